// The compiler's own vectors, for two things that Highway 1.0.3 lacks: every operator on every type of lane, and a
// constant permutation of two vectors, for which the compiler picks the best instructions.
#pragma once

#include <cstring>
#include <utility>

#include "runtime/cpu/simd.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilework::HWY_NAMESPACE {

template <class T>
inline constexpr int full_lanes = static_cast<int>(hn::MaxLanes(hn::ScalableTag<T>()));

template <class T, int Count>
struct LanesOf {
  typedef T Type __attribute__((vector_size(Count * sizeof(T))));  // NOLINT(modernize-use-using): that drops it.
};

template <class T, int Count = full_lanes<T>>
using Lanes = typename LanesOf<T, Count>::Type;

template <class V>
inline constexpr int lane_count = sizeof(V) / sizeof(std::declval<V>()[0]);

/// Loads a vector or a number, at any alignment and whatever type the memory has.
template <class V>
HWY_INLINE V load_as(const void* from) {
  V v;
  std::memcpy(&v, from, sizeof(V));
  return v;
}
template <class V>
HWY_INLINE void store_to(void* to, V v) {
  std::memcpy(to, &v, sizeof(V));
}

/// Prefetches into the second-level cache. The address need not be valid.
HWY_INLINE void prefetch_far(const void* base, Index bytes) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  __builtin_prefetch(reinterpret_cast<const void*>(reinterpret_cast<std::intptr_t>(base) + bytes), 0, 2);
}

template <auto Source, class V, int... Lane>
HWY_INLINE V permute(V a, V b, std::integer_sequence<int, Lane...> /*lanes*/) {
  return __builtin_shufflevector(a, b, Source(Lane, sizeof...(Lane))...);
}

/// Lane i of the result is lane `Source(i, lanes)` of the concatenation of a and b.
template <auto Source, class V>
HWY_INLINE V permute(V a, V b) {
  return permute<Source>(a, b, std::make_integer_sequence<int, lane_count<V>>());
}

template <int Lane>
struct OneLane {
  constexpr int operator()(int /*lane*/, int /*lanes*/) const { return Lane; }
};

template <class V, class T>
HWY_INLINE V splat(T x) {
  const V first{x};
  return permute<OneLane<0>{}>(first, first);
}

}  // namespace tilework::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
