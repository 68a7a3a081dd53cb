#pragma once

#include "runtime/cpu/simd.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilework::HWY_NAMESPACE {

/// Divides by a pivot. Multiplying by its reciprocal would not give exactly 1 for an equal element, and a matrix with
/// two equal rows would then not come out singular.
template <Scalar T, class D = Tag<T>>
class Divisor {
  using V = hn::Vec<D>;

 public:
  HWY_INLINE explicit Divisor(T pivot) {
    if constexpr (ComplexScalar<T>) {
      // v/p = (v/s)·conj(q) / |q|², where q = p/s and s is p's larger part, so that nothing overflows.
      const Real<T> s = std::max(std::abs(pivot.real()), std::abs(pivot.imag()));
      const T q = pivot / s;
      scale_ = hn::Set(D(), s);
      real_ = hn::Set(D(), q.real());
      imaginary_ = pairs_of(q.imag(), -q.imag());
      norm_ = hn::Set(D(), q.real() * q.real() + q.imag() * q.imag());
    } else {
      scale_ = hn::Set(D(), pivot);
    }
  }

  HWY_INLINE V divide(V v) const {
    v = hn::Div(v, scale_);
    if constexpr (ComplexScalar<T>)
      return hn::Div(hn::Add(hn::Mul(v, real_), hn::Mul(swap_parts(v), imaginary_)), norm_);
    return v;
  }

  HWY_INLINE T divide_one(T x) const {
    if constexpr (ComplexScalar<T>) {
      const V quotient = divide(pairs_of(x.real(), x.imag()));
      return {hn::GetLane(quotient), hn::GetLane(swap_parts(quotient))};
    } else {
      return x / hn::GetLane(scale_);
    }
  }

 private:
  static HWY_INLINE V pairs_of(Real<T> even, Real<T> odd) { return hn::OddEven(hn::Set(D(), odd), hn::Set(D(), even)); }

  V scale_, real_, imaginary_, norm_;
};

/// For one element at a time: a wider division takes longer.
template <Scalar T>
using NarrowDivisor = Divisor<T, hn::Full128<Real<T>>>;

}  // namespace tilework::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
