#pragma once

#include <tilework/base/detail/arithmetic.hpp>

namespace tilework {

/// |x|², or 0 if that has left the range or lost digits to underflow.
template <ComplexScalar T>
Real<T> safe_square(T x) {
  using Limits = std::numeric_limits<Real<T>>;
  const Real<T> square = x.real() * x.real() + x.imag() * x.imag();
  return square > Limits::min() / Limits::epsilon() && square <= Limits::max() ? square : 0;
}

// For complex numbers of ordinary size, these two spare a call of the run-time library.

/// a/b
template <Scalar T>
T quotient(T a, T b) {
  if constexpr (ComplexScalar<T>) {
    if (const Real<T> square = safe_square(b); square > 0 && safe_square(a) > 0) return times(a, conjugate(b)) / square;
  }
  return a / b;
}

/// |x|
template <Scalar T>
Real<T> modulus(T x) {
  if constexpr (ComplexScalar<T>) {
    if (const Real<T> square = safe_square(x); square > 0) return std::sqrt(square);
  }
  return std::abs(x);
}

}  // namespace tilework
