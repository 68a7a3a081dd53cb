// What a call of tilework.mpi does once its arrays are in memory. Compiled programs and eager calls run the same steps.
#pragma once

#include <atomic>
#include <functional>

#include <tilework/dist/grid.hpp>
#include <tilework/mpi.hpp>

namespace tilework::python {

/// A communicator that belongs to mpi4py, whose user may free it while programs still refer to it.
struct Ranks {
  explicit Ranks(const mpi::Communicator& borrowed) : communicator(borrowed) {}

  mpi::Communicator communicator;
  std::atomic<bool> is_freed = false;
  /// The first solve makes these: the grid that it factors on, and all the ranks in one column.
  std::optional<std::pair<dist::Grid, dist::Grid>> grids;
};

/// The numbers of a call that may be known only when it runs.
struct Envelope {
  std::int32_t root, destination, source, send_tag, receive_tag;
};

/// Both arrays are contiguous, on the context's device. Either may be empty, and they may be the same.
struct Operands {
  const Context& context;
  std::span<const std::byte> input;
  std::span<std::byte> output;
  Envelope envelope;
  MPI_Status* status;
  std::span<const std::byte> second_input = {};
};

/// The elements of the arrays.
struct Cells {
  mpi::Number number;
  Index bytes;
};

struct CallSettings {
  mpi::Kind kind;
  Cells cells;
  MPI_Op reduction;
  mpi::Counts input_counts, output_counts;
  /// Whether to take the ranks from the last to the first.
  bool reversed;
  std::string label;
};

using Step = std::function<void(const Operands&)>;
using SharedRanks = std::shared_ptr<Ranks>;

mpi::Communicator communicator_for(const Ranks& ranks, const Operands& operands);

/// Every byte of the output is written: what MPI leaves is the input's for a collective, and zero for a message.
Step blocking_step(SharedRanks ranks, CallSettings settings);

/// Starts the call in a copy of the input, and outputs an int32 for `wait_step`. XLA may move any array in between.
Step start_step(SharedRanks ranks, CallSettings settings);
Step wait_step();

/// For a row-major block.
Step halo_step(SharedRanks ranks, Cells cells, std::vector<Index> extents, mpi::HaloOptions options, bool accumulates);

/// Keeps a step for the life of the process, and returns the number by which compiled programs name it.
std::int64_t publish(const Step& step);

/// XLA's handlers, which run a published step.
void* cpu_handler();
void* gpu_handler();

}  // namespace tilework::python
