#pragma once

#include <tilework/base/detail/arithmetic.hpp>

namespace tilework {

/// |x|², or 0 if that has left the range or lost digits to underflow.
template <ComplexScalar T>
[[gnu::always_inline]] inline Real<T> safe_square(const T& x) {
  using Limits = std::numeric_limits<Real<T>>;
  const Real<T> square = x.real() * x.real() + x.imag() * x.imag();
  return square > Limits::min() / Limits::epsilon() && square <= Limits::max() ? square : 0;
}

// For complex numbers of ordinary size, these two spare a call of the run-time library.

/// a/b
template <Scalar T>
[[gnu::always_inline]] inline T quotient(const T& a, const T& b) {
  if constexpr (ComplexScalar<T>) {
    const Real<T> square = safe_square(b);
    if (square > 0 && (safe_square(a) > 0 || a == T{})) [[likely]]
      return {(a.real() * b.real() + a.imag() * b.imag()) / square,
              (a.imag() * b.real() - a.real() * b.imag()) / square};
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
