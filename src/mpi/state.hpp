// The private state that the copies of a Communicator share.
#pragma once

#include <mutex>

#include <tilework/mpi/communicator.hpp>

namespace tilework::mpi {

struct Communicator::State {
  State(MPI_Comm its_handle, bool owns, const CommunicatorOptions& its_options);
  State(const State&) = delete;
  State& operator=(const State&) = delete;
  ~State();

  /// Frees the handle, if it is ours.
  void release();

  /// A communicator of the same ranks that is made when it is first needed.
  struct Relative {
    std::once_flag once;
    std::shared_ptr<State> state;
  };

  MPI_Comm handle;
  bool is_owned;
  CommunicatorOptions options;
  int rank = 0;
  int size = 0;
  int largest_tag = 0;
  bool gpu_aware = false;
  Relative reversed, for_halos;
};

/// A duplicate, in which halos' messages cannot meet the user's.
Communicator for_halos(const Communicator& communicator);

/// Ends the job unless MPI reports success.
void require_success(int code, std::string_view operation);

}  // namespace tilework::mpi
