#pragma once

#include <bit>
#include <cmath>

#include <tilework/base/scalar.hpp>

namespace tilework {

/// x·2ⁿ
template <Scalar T>
T shifted(T x, int n) {
  if constexpr (ComplexScalar<T>) {
    return {shifted(x.real(), n), shifted(x.imag(), n)};
  } else if (std::abs(n) < 1023) {
    return static_cast<T>(x * std::bit_cast<double>(static_cast<std::uint64_t>(n + 1023) << 52));
  } else {
    return std::ldexp(x, n);
  }
}

}  // namespace tilework
