// 16-bit and 8-bit floating-point numbers, for storage. Arithmetic happens in float, to which they convert exactly.
#pragma once

#include <algorithm>
#include <bit>
#include <concepts>
#include <cstdint>
#include <limits>

namespace tilework {

/// The conversions have no branch, so that a loop of them becomes SIMD code, and ignore the rounding mode.
template <class Storage, int ExponentBits>
struct SmallFloat {
  static constexpr int fraction_bits = std::numeric_limits<Storage>::digits - 1 - ExponentBits;
  static constexpr int bias = (1 << (ExponentBits - 1)) - 1;
  static constexpr int sign_bit = 1 << (ExponentBits + fraction_bits);
  /// E4M3 has no infinity: its largest exponent holds numbers too, and only the all-ones fraction there is NaN.
  static constexpr bool has_infinity = ExponentBits > 4;
  /// The bit pattern after the largest finite number: infinity, or NaN if there is no infinity.
  static constexpr int overflow_bits = sign_bit - (has_infinity ? 1 << fraction_bits : 1);

  SmallFloat() = default;
  /// These round to nearest, and ties to even.
  constexpr explicit SmallFloat(float x) : bits(rounded<std::int32_t>(x)) {}
  constexpr explicit SmallFloat(double x) : bits(rounded<std::int64_t>(x)) {}
  constexpr explicit SmallFloat(std::integral auto x) : SmallFloat(static_cast<double>(x)) {}

  constexpr operator float() const {  // NOLINT(google-explicit-constructor)
    const std::int32_t magnitude = bits & (sign_bit - 1);
    std::int32_t wide = magnitude << (23 - fraction_bits);
    if constexpr (bias != 127) {
      constexpr float least = 1.0F / (1 << (bias + fraction_bits - 1));
      const auto subnormal = std::bit_cast<std::int32_t>(static_cast<float>(magnitude) * least);
      const std::int32_t if_subnormal = -static_cast<std::int32_t>(magnitude < 1 << fraction_bits);
      wide += (127 - bias) << (magnitude < overflow_bits ? 23 : 24);
      wide = (subnormal & if_subnormal) | (wide & ~if_subnormal);
    }
    return std::bit_cast<float>(wide | (bits & sign_bit) << (31 - ExponentBits - fraction_bits));
  }

  Storage bits;

 private:
  template <class Bits, class Wide>
  static constexpr Storage rounded(Wide x) {
    constexpr int wide_fraction_bits = std::numeric_limits<Wide>::digits - 1;
    constexpr int wide_bias = std::numeric_limits<Wide>::max_exponent - 1;
    constexpr Bits one = 1;
    const Bits sign = std::bit_cast<Bits>(x) < 0 ? sign_bit : 0;
    const Bits magnitude = std::bit_cast<Bits>(x) & std::numeric_limits<Bits>::max();
    const Bits wide_exponent = std::max(magnitude >> wide_fraction_bits, one);
    const Bits significand = magnitude - ((wide_exponent - 1) << wide_fraction_bits);

    // A subnormal result drops more bits. A carry out of the significand rightly raises the exponent.
    const Bits exponent = wide_exponent - wide_bias + bias;
    const Bits dropped =
        std::min<Bits>(wide_fraction_bits - fraction_bits + std::max(exponent, one) - exponent, wide_fraction_bits + 2);
    const Bits kept = (significand + (one << (dropped - 1)) - 1 + (significand >> dropped & 1)) >> dropped;
    // A reference to `overflow_bits` itself would become a trap in a GPU's code.
    const Bits number = std::min<Bits>(((std::max(exponent, one) - 1) << fraction_bits) + kept, Bits{overflow_bits});
    const bool is_nan = magnitude > std::bit_cast<Bits>(std::numeric_limits<Wide>::infinity());
    return static_cast<Storage>(sign | number | (is_nan ? one << (fraction_bits - 1) : 0));
  }
};

/// IEEE 754's binary16.
using Half = SmallFloat<std::uint16_t, 5>;
/// The upper half of a float.
using BFloat16 = SmallFloat<std::uint16_t, 8>;
/// The two 8-bit types of the Open Compute Project. The first ends at 448, and overflows to NaN.
using Float8E4M3 = SmallFloat<std::uint8_t, 4>;
using Float8E5M2 = SmallFloat<std::uint8_t, 5>;

template <class T>
concept HalfWidth = std::same_as<T, Half> || std::same_as<T, BFloat16>;

}  // namespace tilework

template <class Storage, int ExponentBits>
struct std::numeric_limits<tilework::SmallFloat<Storage, ExponentBits>> : std::numeric_limits<float> {
 private:
  using T = tilework::SmallFloat<Storage, ExponentBits>;

  static constexpr T from_bits(int bits) { return std::bit_cast<T>(static_cast<Storage>(bits)); }
  static constexpr T two_to(int exponent) { return from_bits((T::bias + exponent) << T::fraction_bits); }
  /// n·log₁₀2, rounded toward zero.
  static constexpr int decimal(int n) { return n * 30103 / 100000; }

 public:
  static constexpr bool is_iec559 = std::same_as<T, tilework::Half>;
  static constexpr bool has_infinity = T::has_infinity;
  static constexpr int digits = T::fraction_bits + 1;
  static constexpr int digits10 = decimal(digits - 1);
  static constexpr int max_digits10 = decimal(digits) + 2;
  static constexpr int min_exponent = 2 - T::bias;
  static constexpr int max_exponent = T::bias + (has_infinity ? 1 : 2);
  static constexpr int min_exponent10 = decimal(min_exponent - 1);
  static constexpr int max_exponent10 = decimal(max_exponent);

  static constexpr T min() { return two_to(1 - T::bias); }
  static constexpr T max() { return from_bits(T::overflow_bits - 1); }
  static constexpr T lowest() { return from_bits(T::sign_bit | (T::overflow_bits - 1)); }
  static constexpr T epsilon() { return two_to(-T::fraction_bits); }
  static constexpr T round_error() { return two_to(-1); }
  static constexpr T denorm_min() { return from_bits(1); }
  static constexpr T infinity() { return from_bits(T::overflow_bits); }
  // NOLINTBEGIN(readability-identifier-naming)
  static constexpr T quiet_NaN() { return from_bits(T::overflow_bits | 1 << (T::fraction_bits - 1)); }
  static constexpr T signaling_NaN() { return from_bits(T::overflow_bits | 1); }
  // NOLINTEND(readability-identifier-naming)
};
