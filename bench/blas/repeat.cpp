// For routines.py: times a Fortran routine whose arguments it has made.
#include <cstring>

#include "measure.hpp"

namespace tilework::bench {
namespace {

template <std::size_t... K>
void call(void* routine, void* const* arguments, std::index_sequence<K...> /*places*/) {
  reinterpret_cast<void (*)(std::tuple_element_t<0, std::tuple<void*, decltype(K)>>...)>(routine)(arguments[K]...);
}

/// Passing more arguments than a routine takes is harmless, but takes time.
void call(void* routine, void* const* arguments, int count) {
  if (count <= 6) return call(routine, arguments, std::make_index_sequence<6>());
  if (count <= 12) return call(routine, arguments, std::make_index_sequence<12>());
  if (count <= 18) return call(routine, arguments, std::make_index_sequence<18>());
  call(routine, arguments, std::make_index_sequence<32>());
}

}  // namespace

struct Restoration {
  void* place;
  const void* original;
  std::size_t bytes;
};

/// The seconds for one call. `arguments` has 32 elements. What a call overwrites is restored before the next, and the
/// time for that is subtracted.
extern "C" [[gnu::visibility("default")]] double time_routine(void* routine, void* const* arguments, int count,
                                                              const Restoration* restorations, int restored,
                                                              double budget) {
  const auto restore = [&] {
    for (const auto [place, original, bytes] : std::span(restorations, restored)) std::memcpy(place, original, bytes);
  };
  const auto run = [&] { call(routine, arguments, count); };
  budget_seconds = budget;
  restore();
  const double first = time_once(run);
  if (first > budget) return first;
  if (first > 1e-4) return best_time_of(restore, run);
  const double with_restoring = best_time_of([&] {
    restore();
    run();
  });
  budget_seconds /= 4;
  return with_restoring - (restored > 0 ? best_time_of(restore) : 0);
}

}  // namespace tilework::bench
