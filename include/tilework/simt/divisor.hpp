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
    const auto quotient = static_cast<Index>(high_product(reciprocal_, 2 * static_cast<std::uint64_t>(n)) >> shift_);
    n -= quotient * value_;
    return quotient;
  }

 private:
  static constexpr std::uint64_t high_product(std::uint64_t a, std::uint64_t b) {
#if defined(__SYCL_DEVICE_ONLY__)  // SPIR-V has no integers of 128 bits.
    constexpr std::uint64_t low = 0xFFFFFFFF;
    const std::uint64_t middle = (a >> 32) * (b & low) + ((a & low) * (b & low) >> 32);
    return (a >> 32) * (b >> 32) + (middle >> 32) + (((a & low) * (b >> 32) + (middle & low)) >> 32);
#else
    return static_cast<std::uint64_t>(Wide{a} * b >> 64);
#endif
  }

  Index value_;
  int shift_;
  std::uint64_t reciprocal_;
};

}  // namespace tilework::simt
