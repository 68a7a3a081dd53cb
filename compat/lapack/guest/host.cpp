#include "lapack/guest/host.hpp"

#include <algorithm>
#include <atomic>

namespace tilework::guest {
namespace {

using Getter = int (*)();

constexpr const char* getter_names[]{"scipy_openblas_get_num_threads64_",
                                     "scipy_openblas_get_num_threads",
                                     "openblas_get_num_threads64_",
                                     "openblas_get_num_threads",
                                     "MKL_Get_Max_Threads",
                                     "flexiblas_get_num_threads",
                                     "bli_thread_get_num_threads"};

std::atomic<Getter> getters[8];

}  // namespace

int plain_bits_of(const Loaded& host) {
  // This length is 3 in its low half, and negative as a whole, which makes the vector empty.
  const std::int64_t length = 3 - (std::int64_t{1} << 32), increment = 1;
  const double x[]{1, 2, 1};
  using Fortran = int (*)(const std::int64_t*, const double*, const std::int64_t*);
  using C = int (*)(std::int64_t, const double*, std::int64_t);
  if (void* const idamax = host.find("idamax_"))
    return reinterpret_cast<Fortran>(idamax)(&length, x, &increment) == 2 ? 32 : 64;
  if (void* const idamax = host.find("cblas_idamax"))
    return reinterpret_cast<C>(idamax)(length, x, increment) == 1 ? 32 : 64;
  return 0;
}

void follow_threads_of(const Loaded& host) {
  for (const char* name : getter_names) {
    const auto getter = reinterpret_cast<Getter>(host.find(name));
    if (getter == nullptr) continue;
    host.keep();
    for (std::atomic<Getter>& place : getters) {
      Getter found = nullptr;
      if (place.compare_exchange_strong(found, getter) || found == getter) break;
    }
    return;
  }
}

int hosts_threads() {
  int least = INT_MAX;
  for (const std::atomic<Getter>& place : getters) {
    const Getter getter = place.load(std::memory_order_acquire);
    if (getter == nullptr) break;
    if (const int count = getter(); count > 0) least = std::min(least, count);
  }
  return least;
}

}  // namespace tilework::guest
