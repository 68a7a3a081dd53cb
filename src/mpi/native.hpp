// From our calls to MPI's, whose counts and offsets are ints.
#pragma once

#include <list>

#include "mpi/stage.hpp"
#include "mpi/state.hpp"

namespace tilework::mpi {

/// Makes the MPI calls for one of ours, and keeps what they refer to.
class Native {
 public:
  /// Gives the request for the next MPI call, or null if that is to block.
  using NextRequest = FunctionRef<MPI_Request*()>;

  explicit Native(const Communicator::State& state) : state_(state) {}
  Native(const Native&) = delete;
  Native& operator=(const Native&) = delete;
  ~Native();

  // Each returns MPI's code.

  int send(const Call& call, const std::byte* input, Index bytes, MPI_Request& request);
  int receive(const Call& call, std::byte* output, Index bytes, MPI_Request& request);
  /// Blocks.
  int exchange(const Call& call, const std::byte* input, std::byte* output, MPI_Status& status);

  /// Runs an elementwise collective on `bytes` bytes. A pointer that this rank does not use is null.
  int combine(const Call& call, const std::byte* input, std::byte* output, Index bytes, MPI_Request* request);
  /// Runs the whole of a collective that is not elementwise.
  int distribute(const Call& call, const std::byte* input, std::byte* output, NextRequest next);

 private:
  struct Run {
    int count;
    MPI_Datatype type;
  };
  /// What is exchanged with each rank.
  struct Shares {
    std::vector<int> counts, offsets;
    std::vector<MPI_Datatype> types;
  };

  Run bytes_at(Index offset, Index bytes);
  Run run_of(Index bytes) {
    return bytes <= state_.options.largest_count ? Run{static_cast<int>(bytes), MPI_BYTE} : bytes_at(0, bytes);
  }
  const Shares& keep(const std::vector<Chunk>& pieces, Index unit = 1);

  int reduce_scatter(const Call& call, const std::byte* input, std::byte* output, NextRequest next);
  int distribute_equally(const Call& call, const std::byte* input, std::byte* output, MPI_Request* request);
  int distribute_unequally(const Call& call, const std::byte* input, std::byte* output, MPI_Request* request);

  const Communicator::State& state_;
  std::vector<MPI_Datatype> types_;
  std::list<Shares> shares_;
};

}  // namespace tilework::mpi
