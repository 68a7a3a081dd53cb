// Segments, given by offsets: segment k is the items from offsets[k] up to offsets[k + 1].
#pragma once

#include <vector>

#include <tilework/parallel/detail/checks.hpp>
#include <tilework/runtime/parallel.hpp>

namespace tilework::detail {

template <class Offsets>
void check_offsets(const CheckedCall& call, const Offsets& offsets, Index size) {
  call.require_room("offsets", offsets.size(), 1, "one more than there are segments");
  Index previous = 0;
  for (Index k = 0; k < offsets.size(); previous = static_cast<Index>(offsets[k++])) {
    if (previous <= static_cast<Index>(offsets[k]) && static_cast<Index>(offsets[k]) <= size) continue;
    call.refuse("offsets[" + std::to_string(k) + "] is " + std::to_string(offsets[k]) + ", but must be between " +
                std::to_string(previous) + " and " + std::to_string(size) + ": offsets ascend within the items");
  }
}

/// Calls `work(k, first, count)` for each segment. Short segments are shared out among the threads. A segment too long
/// for that is left until last, when its work has all the threads to use.
template <class Offsets, class Work>
void for_each_segment(const Context& context, const Offsets& offsets, const Work& work) {
  // What it costs to start on a segment, and what is worth giving to another thread, both in items.
  constexpr Index start_cost = 16;
  constexpr Index task_cost = Index{32} * 1024;

  const auto start_of = [&](Index k) { return static_cast<Index>(offsets[k]); };
  const auto cost_before = [&](Index k) { return start_of(k) - start_of(0) + k * start_cost; };
  const Index segments = offsets.size() - 1;
  const Index cost = cost_before(segments);
  const int threads = threads_for(context, static_cast<double>(cost), task_cost);
  const Index longest_shared = threads == 1 ? cost : std::max(cost / (4 * threads), 4 * task_cost);

  std::vector<Index> long_ones(threads == 1 ? 0 : 4 * threads);
  std::atomic<Index> long_count = 0;
  parallel_for_blocks(threads, cost, threads == 1 ? cost : task_cost, [&](Index from, Index length) {
    Index k = 0;
    for (Index end = from > 0 ? segments : 0; k < end;) {
      const Index middle = k + (end - k) / 2;
      if (cost_before(middle) < from) {
        k = middle + 1;
      } else {
        end = middle;
      }
    }
    for (; cost_before(k) < from + length; ++k) {
      const Index count = start_of(k + 1) - start_of(k);
      if (count > longest_shared) {
        long_ones[long_count++] = k;
      } else {
        work(k, start_of(k), count);
      }
    }
  });
  for (const Index k : std::span(long_ones).first(long_count)) work(k, start_of(k), start_of(k + 1) - start_of(k));
}

/// The length of each of the rows that a sequence is cut into.
inline Index row_length(const CheckedCall& call, const char* name, Index size, Index rows) {
  if (rows > 0 ? size % rows != 0 : rows < 0 || size > 0) {
    call.refuse(std::string(name) + " has " + std::to_string(size) + " items, which do not make " +
                std::to_string(rows) + " equal rows");
  }
  return rows == 0 ? 0 : size / rows;
}

/// Calls `work(row, first)` for each row, as for segments.
template <class Work>
void for_each_row(const Context& context, Index rows, Index length, const Work& work) {
  for_each_segment(context, counting<Index>(rows + 1, 0, length),
                   [&](Index row, Index first, Index /*count*/) { work(row, first); });
}

}  // namespace tilework::detail
