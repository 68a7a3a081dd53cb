// The one timing loop, of `tilework profile` and of the benchmarks.
#pragma once

#include <chrono>

#include <tilework/base/scalar.hpp>
#include <tilework/runtime/context.hpp>

namespace tilework::timing {

/// Seconds that `work` takes.
template <class Work>
double time_once(const Work& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

/// Seconds for so many calls, queued one after another on the context.
template <class Work>
double time_calls(const Context& context, const Work& work, Index count) {
  context.synchronize();
  return time_once([&] {
    for (Index call = 0; call < count; ++call) work();
    context.synchronize();
  });
}

/// The least seconds per call in any batch. `timed_batch(count)` makes that many calls and returns their seconds. A
/// batch lasts a millisecond or more, so that the clock and lucky single calls do not count.
template <class Batch>
double best_time(double budget_seconds, const Batch& timed_batch) {
  constexpr double least_batch_seconds = 1e-3;
  constexpr int least_batches = 3;
  timed_batch(1);  // Starts the threads, touches the buffers and loads the kernels.
  Index count = 1;
  double spent = timed_batch(count);
  while (spent < least_batch_seconds) spent = timed_batch(count *= 2);
  double best = spent;
  for (int batches = 1; spent < budget_seconds || batches < least_batches; ++batches) {
    const double seconds = timed_batch(count);
    best = std::min(best, seconds);
    spent += seconds;
  }
  return best / static_cast<double>(count);
}

}  // namespace tilework::timing
