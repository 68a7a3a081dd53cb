// As a program's BLAS, the library obeys the settings that were meant for the usual ones.
#include <algorithm>
#include <atomic>
#include <cstdlib>

#include <tilework/runtime/threads.hpp>

namespace tilework::netlib {
namespace {

int limit_in(const char* variable) {
  const char* const text = std::getenv(variable);
  const long count = text != nullptr ? std::strtol(text, nullptr, 10) : 0;
  return 0 < count && count < max_threads ? static_cast<int>(count) : max_threads;
}

const int environments_limit = std::min(limit_in("OPENBLAS_NUM_THREADS"), limit_in("MKL_NUM_THREADS"));
std::atomic<int (*)()> hosts_limit = nullptr;

int current_limit() {
  const auto ask_host = hosts_limit.load(std::memory_order_acquire);
  return std::min(environments_limit, ask_host != nullptr ? ask_host() : max_threads);
}

[[maybe_unused]] const bool is_limited = [] {
  if (environments_limit < max_threads) limit_threads_by(current_limit);
  return true;
}();

}  // namespace

/// libtilework_guest passes a function that gives the thread count of the BLAS which we stand in for.
extern "C" TILEWORK_API void tilework_follow_threads(int (*ask_host)()) {
  hosts_limit.store(ask_host, std::memory_order_release);
  limit_threads_by(current_limit);
}

}  // namespace tilework::netlib
