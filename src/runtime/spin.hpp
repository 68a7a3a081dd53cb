// Waiting for something that is usually microseconds away.
#pragma once

#include <chrono>
#include <thread>

namespace tilework::runtime {

inline void relax_cpu() {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#else
  asm volatile("yield");
#endif
}

/// Polls until `ready()` or until `patience` has run out, and tells which. Between bursts of polling it offers the
/// core to other threads, one of which may be the one that it is waiting for.
template <class Predicate>
bool spin_until(const Predicate& ready, std::chrono::microseconds patience) {
  constexpr int polls_per_burst = 256;
  if (ready()) return true;
  const auto deadline = std::chrono::steady_clock::now() + patience;
  do {
    for (int poll = 0; poll < polls_per_burst; ++poll) {
      relax_cpu();
      if (ready()) return true;
    }
    std::this_thread::yield();
  } while (std::chrono::steady_clock::now() < deadline);
  return false;
}

/// Waits for work that another thread is known to be doing.
template <class Predicate>
void wait_until(const Predicate& ready) {
  using namespace std::chrono_literals;
  if (spin_until(ready, 5ms)) return;
  while (!ready()) std::this_thread::sleep_for(100us);
}

}  // namespace tilework::runtime
