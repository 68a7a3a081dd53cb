#pragma once

#include "gpu/devices.hpp"

namespace tilework::test {

/// The map x ↦ a·x + b. Composing them does not commute. A real item carries a check, and composing anything else gives
/// zeros, which spread to every later result.
struct Affine {
  std::uint32_t a;
  std::uint32_t b;
  std::uint32_t check;

  constexpr bool is_real() const { return check == (a ^ b ^ 0x5a5a5a5a); }
  constexpr bool operator==(const Affine&) const = default;
};

constexpr Affine affine(std::uint32_t a, std::uint32_t b) { return {a | 1, b, (a | 1) ^ b ^ 0x5a5a5a5a}; }

struct Then {
  constexpr Affine operator()(const Affine& f, const Affine& g) const {
    return f.is_real() && g.is_real() ? affine(g.a * f.a, g.a * f.b + g.b) : Affine{};
  }
};

/// Many items are equal in this order, so that it shows whether a sort is stable.
struct ByLowBits {
  constexpr bool operator()(const Affine& f, const Affine& g) const { return f.b % 64 < g.b % 64; }
};

inline std::vector<Affine> random_affines(Dice& dice, Index size) {
  std::vector<Affine> items(size);
  for (Affine& item : items) item = affine(dice.between(0, UINT32_MAX), dice.between(0, UINT32_MAX));
  return items;
}

}  // namespace tilework::test
