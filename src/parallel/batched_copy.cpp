#include <cstring>

#include <fmt/format.h>

#include <tilework/base/detail/arithmetic.hpp>
#include <tilework/parallel/batched_copy.hpp>
#include <tilework/parallel/sort.hpp>

#include "runtime/driver.hpp"

namespace tilework::detail {
namespace {

/// About 20 µs of copying, counting a cache line for each buffer.
constexpr Index task_bytes = 256 * kib;

std::uintptr_t address_of(const void* pointer) { return reinterpret_cast<std::uintptr_t>(pointer); }

void check_overlaps(const CheckedCall& call, const Context& context, std::span<const BufferCopy> copies) {
  const Scratch<std::uintptr_t> starts(context, std::ssize(copies));
  const Scratch<Index> owners(context, std::ssize(copies));
  Index count = 0;
  for (Index k = 0; k < std::ssize(copies); ++k) {
    if (copies[k].bytes == 0) continue;
    starts.data()[count] = address_of(copies[k].destination);
    owners.data()[count++] = k;
  }
  if (count == 0) return;
  const std::span sorted(starts.data(), count);
  if (!std::ranges::is_sorted(sorted)) sort_pairs(context, sorted, stored(owners.data(), count));
  const auto end_of = [&](Index i) { return sorted[i] + copies[owners.data()[i]].bytes; };

  for (Index i = 1; i < count; ++i) {
    if (end_of(i - 1) <= sorted[i]) continue;
    call.refuse(fmt::format("the destinations of copies {} and {} overlap", owners.data()[i - 1], owners.data()[i]));
  }
  for (Index k = 0; k < std::ssize(copies); ++k) {
    const auto [source, destination, bytes] = copies[k];
    const std::uintptr_t start = address_of(source);
    if (bytes == 0 || source == destination || start + bytes <= sorted[0] || end_of(count - 1) <= start) continue;
    const Index last = std::ranges::lower_bound(sorted, start + bytes) - sorted.begin() - 1;
    if (end_of(last) <= start) continue;
    call.refuse(fmt::format("the destination of copy {} overlaps the source of copy {}", owners.data()[last], k));
  }
}

}  // namespace

void check_buffers(const CheckedCall& call, const Context& context, std::span<const BufferCopy> copies) {
  for (Index k = 0; k < std::ssize(copies); ++k) {
    const auto [source, destination, bytes] = copies[k];
    if (bytes < 0) call.refuse(fmt::format("copy {} has {} bytes, but a size may not be negative", k, bytes));
    if (bytes > 0 && (source == nullptr || destination == nullptr))
      call.refuse(fmt::format("copy {} has a null pointer", k));
    if (bytes == 0 || !call.is_on_gpu()) continue;
    for (const void* const buffer : {source, static_cast<const void*>(destination)}) {
      if (const auto why = runtime::why_unreachable(call.context(), buffer, call.context().device()))
        call.refuse(fmt::format("copy {} {}", k, *why));
    }
  }
  check_overlaps(call, context, copies);
}

void copy_buffers(const CheckedCall& call, const Context& context, std::span<const BufferCopy> copies) {
  check_buffers(call, context, copies);

  // The copies are laid end to end and cut into equal tasks, so that a large one is shared and small ones are grouped.
  const Scratch<Index> scratch(context, std::ssize(copies) + 1);
  const std::span starts(scratch.data(), copies.size() + 1);
  starts[0] = 0;
  for (std::size_t k = 0; k < copies.size(); ++k) starts[k + 1] = starts[k] + copies[k].bytes + cache_line;
  const int threads = threads_for(context, static_cast<double>(starts.back()), task_bytes);
  parallel_for_blocks(threads, starts.back(), task_bytes, [&](Index first, Index count) {
    for (Index k = std::ranges::upper_bound(starts, first) - starts.begin() - 1; starts[k] < first + count; ++k) {
      const auto [source, destination, bytes] = copies[k];
      const Index from = std::max<Index>(first - starts[k], 0);
      const Index end = std::min(first + count - starts[k], bytes);
      if (from >= end || source == destination) continue;
      std::memcpy(static_cast<std::byte*>(destination) + from, static_cast<const std::byte*>(source) + from,
                  end - from);
    }
  });
}

}  // namespace tilework::detail
