// What a call of tilework.mpi does once its arrays are in memory. Compiled programs and eager calls run the same steps.
#pragma once

#include <functional>

#include <tilework/array/copy.hpp>

#include "ranks.hpp"

namespace tilework::python {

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
  std::span<std::byte> second_output = {};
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

template <class Byte>
VectorView<Byte> view_of(const Context& context, std::span<Byte> bytes) {
  return vector_view(bytes.data(), std::ssize(bytes), 1, context.device());
}

mpi::Communicator communicator_for(const Ranks& ranks, const Operands& operands);
mpi::Call call_for(const CallSettings& settings, const Operands& operands);
void copy_input(const Operands& operands);
void zero_from(Index first, const Operands& operands);
void report(const Operands& operands, const mpi::Status& status);

/// Counts a step that all the ranks take, and has the watchdog mind it. With a `remedy`, JAX has transformed the call,
/// and the ranks first compare their descriptions.
Step counted_step(SharedRanks ranks, Step step, std::string description, std::string remedy);

/// Every byte of the output is written: what MPI leaves is the input's.
Step collective_step(SharedRanks ranks, CallSettings settings);

/// Outputs its input, and ends the job with the complaint unless all ranks have the same, to rounding.
Step compare_step(SharedRanks ranks, Cells cells, std::string complaint);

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
