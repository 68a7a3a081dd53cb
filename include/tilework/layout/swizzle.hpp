#pragma once

#include <tilework/layout/layout.hpp>

namespace tilework::layout {

/// A permutation of offsets that spreads a tile's columns over shared memory's banks. The `bits` bits from position
/// `base` up are XORed with those `shift` places higher; with a negative shift, the higher ones are changed instead.
/// It is its own inverse. The default changes nothing.
struct Swizzle {
  int bits = 0;
  int base = 0;
  int shift = 0;

  constexpr Swizzle() = default;
  constexpr Swizzle(Index bit_count, Index lowest_bit, Index distance)
      : bits(static_cast<int>(bit_count)), base(static_cast<int>(lowest_bit)), shift(static_cast<int>(distance)) {
    const auto is_small = [](Index n) { return -63 < n && n < 63; };
    const bool are_small = is_small(bit_count) && is_small(lowest_bit) && is_small(distance);
    detail::require(are_small && bits >= 0 && base >= 0 && bits <= reach() && base + reach() + bits < 63,
                    "swizzle: bits, base and shift are ", bit_count, ", ", lowest_bit, " and ", distance,
                    ", but need 0 ≤ bits ≤ |shift|, 0 ≤ base, and a sum below 63");
  }

  constexpr Index operator()(Index offset) const {
    const Index low = ((Index{1} << bits) - 1) << base;
    return offset ^ (shift >= 0 ? (offset >> shift) & low : (offset & low) << -shift);
  }

  /// It permutes each aligned range of this many offsets.
  constexpr Index size() const { return Index{1} << (base + reach() + bits); }

  constexpr bool operator==(const Swizzle&) const = default;

 private:
  constexpr int reach() const { return shift < 0 ? -shift : shift; }
};

/// The function swizzle(offset + layout(coordinate)).
struct SwizzledLayout {
  Layout layout;
  Swizzle swizzle = {};
  Index offset = 0;

  constexpr Index operator()(const auto&... coordinate) const {
    return swizzle(detail::multiply_add(layout(coordinate...), 1, offset));
  }
  constexpr bool operator==(const SwizzledLayout&) const = default;
};

inline std::string to_string(const Swizzle& s) {
  return "Sw<" + std::to_string(s.bits) + "," + std::to_string(s.base) + "," + std::to_string(s.shift) + ">";
}

inline std::string to_string(const SwizzledLayout& s) {
  if (s.swizzle == Swizzle() && s.offset == 0) return to_string(s.layout);
  return to_string(s.swizzle) + " o " + std::to_string(s.offset) + " o " + to_string(s.layout);
}

}  // namespace tilework::layout
