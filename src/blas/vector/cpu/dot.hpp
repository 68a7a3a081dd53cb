// Sums along a contiguous run.
#pragma once

#include "runtime/cpu/simd.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilework::HWY_NAMESPACE {

/// Calls `step(i, count)` for each vector of a run, where the step is long enough without unrolling.
template <Scalar T, class Step>
HWY_INLINE void for_each_row(Index n, const Step& step) {
  Index i = 0;
  for (; i + lanes<T> <= n; i += lanes<T>) step(i, lanes<T>);
  if (i < n) step(i, n - i);
}

template <RealScalar R>
HWY_INLINE R total(Vec<R> v) {
  return hn::GetLane(hn::SumOfLanes(Tag<R>(), v));
}

/// Σ xᵢ·yᵢ, lane by lane. A complex one keeps the four real products apart until the end.
template <Scalar T>
struct Dot {
  HWY_INLINE Dot() : straight(zero<T>()), crossed(zero<T>()) {}

  HWY_INLINE void add(Vec<T> x, Vec<T> y) {
    straight = hn::MulAdd(x, y, straight);
    if constexpr (ComplexScalar<T>) crossed = hn::MulAdd(x, swap_parts(y), crossed);
  }
  HWY_INLINE void add(const Dot& other) {
    straight = hn::Add(straight, other.straight);
    crossed = hn::Add(crossed, other.crossed);
  }

  HWY_INLINE T value(bool conjugates_x) const {
    using R = Real<T>;
    if constexpr (ComplexScalar<T>) {
      const R sign = conjugates_x ? -1 : 1;
      return {total<R>(hn::Mul(straight, alternate<R>(1, -sign))), total<R>(hn::Mul(crossed, alternate<R>(1, sign)))};
    } else {
      return total<R>(straight);
    }
  }

  Vec<T> straight, crossed;
};

}  // namespace tilework::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
