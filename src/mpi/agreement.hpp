// The optional checks that ranks make the same calls. Each ends the job when they do not.
#pragma once

#include <string>

#include "mpi/state.hpp"

namespace tilework::mpi {

/// A comparison of all ranks' descriptions of a collective.
class Agreement {
 public:
  /// Starts an all-gather of the descriptions.
  Agreement(const Communicator::State& state, const std::string& description, MPI_Request& request);
  Agreement(const Agreement&) = delete;
  Agreement& operator=(const Agreement&) = delete;

  /// Ends the job if the descriptions differ. The request must have completed.
  void require() const;

 private:
  struct Claim {
    std::size_t hash;
    char text[248];
  };

  Claim mine_;
  std::vector<Claim> claims_;
};

/// The blocking form of `Agreement`.
void require_agreement(const Communicator::State& state, const std::string& description);

/// For an `all_to_all` with counts: each rank must expect what each sends to it.
void require_matching_counts(const Communicator::State& state, const Call& call);

/// MPI_Wait with a timeout: ends the job after `options.patience` seconds.
void wait_with_timeout(const Communicator::State& state, MPI_Request& request, MPI_Status& status,
                       std::string_view description);

}  // namespace tilework::mpi
