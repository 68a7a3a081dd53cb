// A checked range of packed bytes on its way to or from memory.
#pragma once

#include <tilework/base/detail/arithmetic.hpp>
#include <tilework/runtime/context.hpp>

#include "datatype/description/node.hpp"

namespace tilework::datatype {

/// About 20 µs of copying: enough to repay handing it to another thread.
inline constexpr Index bytes_per_task = 256 * kib;

/// The size of a staging buffer that fits the first-level cache. A multiple of every element that has operations.
inline constexpr Index stage_bytes = 8 * kib;

/// With runs this long, a call for each costs less than staging them.
inline constexpr Index long_run = 512;

/// An address as a number, since the base of a datatype that holds addresses is null.
inline Index address_of(const void* pointer) { return reinterpret_cast<Index>(pointer); }
inline std::byte* pointer_to(Index address) {
  return reinterpret_cast<std::byte*>(address);  // NOLINT(performance-no-int-to-ptr)
}

struct Transfer {
  const Datatype::Node* type;
  Direction direction;
  /// The address of the items.
  Index base;
  /// Holds the `bytes` bytes from packed offset `first` on.
  std::byte* packed;
  Index first;
  Index bytes;
  /// Whether `packed` is the context's scratch memory.
  bool is_staged = false;

  Transfer part(Index from, Index count) const { return {type, direction, base, packed + from, first + from, count}; }
};

inline bool has_long_runs(const Datatype::Node& type) {
  const Outline body = type.plan().stream.outline(0);
  return body.bytes / long_run >= body.runs;
}

/// These two run on the calling thread, and need at least one byte.
void move(const Context& context, const Transfer& transfer);
void accumulate(const Context& context, const Transfer& transfer, Operation operation);

inline void run_serially(const Context& context, const Transfer& transfer, Operation operation) {
  if (operation == Operation::replace) {
    move(context, transfer);
  } else {
    accumulate(context, transfer, operation);
  }
}

void run_in_parallel(const Context& context, const Transfer& transfer, Operation operation);

/// On as many threads as are worth it.
inline void run_on_cpu(const Context& context, const Transfer& transfer, Operation operation) {
  if (transfer.bytes >= 2 * bytes_per_task) return run_in_parallel(context, transfer, operation);
  if (transfer.bytes > 0) run_serially(context, transfer, operation);
}

/// For a build with a GPU: finds out where the memory lies, and runs the transfer on the GPU or the CPU accordingly.
void run_near_gpu(const Context& context, const Transfer& transfer, Operation operation);
void require_reachable(const char* call, const char* what, const void* memory, const Context& context);

inline void run(const Context& context, const Transfer& transfer, Operation operation) {
  if (TILEWORK_HAS_GPU) {
    run_near_gpu(context, transfer, operation);
  } else {
    run_on_cpu(context, transfer, operation);
  }
}

/// Refuses an operation that an element lacks, and a null base for items that do not hold addresses.
void check_items(const char* call, const void* base, Index count, const Datatype::Node& type, Operation operation);

}  // namespace tilework::datatype
