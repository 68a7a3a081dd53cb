// Householder reflectors in kernels. No kernel can ask the host to rescale and try again, so lengths are always
// measured in a unit that suits the vector.
#pragma once

#include <bit>

#include "linalg/common/gpu/teams.hpp"
#include "linalg/qr/gpu/launches.hpp"

namespace tilework::linalg::gpu {

/// A power of two that brings `largest` near 1, as far as the range allows.
template <RealScalar R>
TILEWORK_DEVICE R unit_for(R largest) {
  using Limits = std::numeric_limits<R>;
  const R bounded = std::fmin(std::fmax(largest, Limits::min()), 1 / Limits::min());
  using Bits = std::conditional_t<sizeof(R) == 4, std::uint32_t, std::uint64_t>;
  const Bits exponent = std::bit_cast<Bits>(bounded) & std::bit_cast<Bits>(Limits::infinity());
  return std::bit_cast<R>(2 * std::bit_cast<Bits>(R{1}) - exponent);
}

/// Hᴴ takes a vector to (β, 0, …), where H = I − τ·v·vᴴ.
template <class K>
struct Reflector {
  using R = RealOf<K>;

  /// `squares` is the sum of those of the other elements, each times `unit`.
  TILEWORK_DEVICE Reflector(K first, R squares, R its_unit) : unit(its_unit), beta(first), tau(), factor() {
    if (squares == 0 && imag(first) == 0) return;
    const K alpha = scaled(first, unit);
    const R length = std::copysign(std::sqrt(squares + square(alpha)), real(alpha));
    beta = number<K>(-length / unit);
    tau = number<K>(1) + divided(alpha, length);
    factor = quotient(number<K>(1), alpha + number<K>(length));
  }

  /// The element of v in the place of this one.
  TILEWORK_DEVICE K element(K x) const { return scaled(x, unit) * factor; }

  R unit;
  K beta, tau, factor;
};

/// Overwrites x with β and the rest of v, and returns τ.
template <class K, int Threads>
TILEWORK_DEVICE K make_reflector(const BlockTeam<K, Threads>& crew, const Strided<K>& x) {
  using R = RealOf<K>;
  const K first = x.at(0);
  const R unit = unit_for(crew.fold({0, x.rows}, R(), Larger(), [&](Index i) { return larger_part(x.at(i)); }));
  const Reflector<K> h(
      first, crew.fold(between(1, x.rows), R(), Add(), [&](Index i) { return square(scaled(x.at(i), unit)); }), unit);
  crew.for_each({0, x.rows}, [&](Index i) { x.at(i) = i == 0 ? h.beta : h.element(x.at(i)); });
  return h.tau;
}

/// The sum of `term(i)` over the range, in every lane.
template <class Term>
TILEWORK_DEVICE auto sum_over(const simt::Warp& warp, Range range, const Term& term) {
  decltype(term(0)) sum{};
  TILEWORK_UNROLL_BY(4)
  for (Index i = range.first + warp.lane(); i < range.end(); i += warp.lanes()) sum = sum + term(i);
  return warp.reduce(sum, Add());
}

}  // namespace tilework::linalg::gpu
