#pragma once

#include <tilework/base/detail/arithmetic.hpp>

namespace tilework {

/// a/b, without a call of the run-time library unless b is so large or small that its square would leave the range.
template <Scalar T>
T quotient(T a, T b) {
  if constexpr (ComplexScalar<T>) {
    using Limits = std::numeric_limits<Real<T>>;
    const Real<T> square = b.real() * b.real() + b.imag() * b.imag();
    if (square > Limits::min() / Limits::epsilon() && square <= Limits::max()) return times(a, conjugate(b) / square);
  }
  return a / b;
}

}  // namespace tilework
