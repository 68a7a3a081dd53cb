#pragma once

#include <bit>

#include <tilework/base/scalar.hpp>

namespace tilework::simt {

/// A GPU takes some 80 instructions to divide 64-bit numbers. This multiplies by a reciprocal instead, and is exact for
/// every Index that is not negative (Granlund and Montgomery, 1994).
class Divisor {
  __extension__ using Wide = unsigned __int128;

 public:
  Divisor() = default;
  constexpr explicit Divisor(Index value)
      : value_(value),
        shift_(std::bit_width(static_cast<std::uint64_t>(value - 1))),
        reciprocal_(static_cast<std::uint64_t>((Wide{1} << (63 + shift_)) / static_cast<Wide>(value) + 1)) {}

  constexpr Index value() const { return value_; }

  /// Returns the quotient, and leaves the remainder.
  constexpr Index divide(Index& n) const {
    const auto high = static_cast<std::uint64_t>(Wide{reciprocal_} * (2 * static_cast<std::uint64_t>(n)) >> 64);
    const auto quotient = static_cast<Index>(high >> shift_);
    n -= quotient * value_;
    return quotient;
  }

 private:
  Index value_;
  int shift_;
  std::uint64_t reciprocal_;
};

}  // namespace tilework::simt
