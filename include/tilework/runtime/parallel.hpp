// Fork and join on the process's one thread pool.
//
// The caller always takes part and never waits for a thread to arrive. So a sleeping pool, a pool that is busy with
// another caller, and a call from inside a task all end the same way: the caller does the remaining work itself.
#pragma once

#include <algorithm>
#include <atomic>

#include <tilework/base/function_ref.hpp>
#include <tilework/base/scalar.hpp>
#include <tilework/runtime/context.hpp>
#include <tilework/runtime/detail/team.hpp>

namespace tilework {

/// How many threads are worth using on `work`, if each should get at least `grain` of it.
inline int threads_for(const Context& context, double work, double grain) {
  if (work < 2 * grain) return 1;
  return static_cast<int>(std::min<double>(detail::usable_threads(context), work / grain));
}

/// Calls `task(i)` for each i below `count`, in no particular order.
template <class Task>
void parallel_for(int threads, Index count, const Task& task) {
  if (threads <= 1 || count <= 1) {
    for (Index i = 0; i < count; ++i) task(i);
    return;
  }
  std::atomic<Index> next = 0;
  detail::run_team(static_cast<int>(std::min<Index>(threads, count)), [&](bool /*is_caller*/) {
    for (Index i = 0; (i = next.fetch_add(1, std::memory_order_relaxed)) < count;) task(i);
  });
}

/// Calls `task(first, size)` on consecutive ranges that cover [0, extent), each but the last of size `block`.
template <class Task>
void parallel_for_blocks(int threads, Index extent, Index block, const Task& task) {
  if (extent <= block) {
    if (extent > 0) task(Index{0}, extent);
    return;
  }
  parallel_for(threads, (extent + block - 1) / block,
               [&](Index i) { task(i * block, std::min(block, extent - i * block)); });
}

}  // namespace tilework
