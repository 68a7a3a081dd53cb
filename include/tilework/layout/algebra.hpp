// The layout algebra. The operations and their names are those of NVIDIA's CuTe.
// Each either returns a layout that obeys the law in its comment, or refuses.
#pragma once

#include <tilework/layout/detail/algebra.hpp>

namespace tilework::layout {

/// The same function with the fewest modes. With a profile such as {1, 1}, each mode is coalesced on its own.
constexpr Layout coalesce(const Layout& a, const Tiler& profile = 1) {
  return detail::by_mode(a, profile,
                         [](const Layout& part, const Layout& /*unused*/) { return detail::coalesced(part); });
}

/// Coalesces, and drops the modes of stride 0: the same offsets without those repeats.
constexpr Layout filter(const Layout& a, const Tiler& profile = 1) {
  return detail::by_mode(a, profile, [](const Layout& part, const Layout& /*unused*/) {
    Modes fewest;
    part.tree.for_each([&](Mode mode) { fewest.coalesce(mode.stride == 0 ? Mode{1, 0} : mode); });
    return Layout(fewest.tree());
  });
}

/// R(c) = A(B(c)) for every coordinate c of B.
constexpr Layout composition(const Layout& a, const Tiler& b) {
  return detail::by_mode(a, b, [](const Layout& left, const Layout& right) { return detail::compose(left, right); });
}

/// The increasing offsets at which copies of A start, so that no two copies meet and together they reach `bound`.
/// They cover every offset if each of A's strides is a multiple of the span below it; other padding stays empty.
constexpr Layout complement(const Layout& a, Index bound = 1) {
  detail::require(bound >= 1, "complement: the bound is ", bound, ", but must be positive");
  return detail::Gaps(a, "complement").up_to(bound);
}

/// A(R(i)) = i, for as many i as A's modes count through from 0 without a gap.
constexpr Layout right_inverse(const Layout& a) {
  Modes inverse;
  Index reached = 1;
  for (const auto [extent, stride, weight] : detail::Ladder(a)) {
    if (stride != reached) continue;
    inverse.coalesce({extent, weight});
    reached *= extent;
  }
  return Layout(inverse.tree());
}

/// R(A(i)) = i for every index i of A. A must be one-to-one, and each of its strides must divide the next larger.
constexpr Layout left_inverse(const Layout& a) {
  detail::require(filter(a).size() == a.size(), "left_inverse: ", a, " maps several indices to one offset");
  Modes inverse;
  Index spare_weight = a.size();  // Offsets in A's gaps map to indices past its size.
  detail::Ladder::Rung below{1, 1, 0};
  for (const auto rung : detail::Ladder(a)) {
    const Index room = rung.stride / below.stride;
    detail::require(rung.stride % below.stride == 0 && room >= below.extent, "left_inverse: the modes of ", a,
                    " overlap or run backwards, or their strides do not divide each other");
    const Index gap = room % below.extent == 0 ? room / below.extent : 1;
    inverse.coalesce({room / gap, below.weight});
    inverse.coalesce({gap, spare_weight});
    spare_weight = detail::multiply_add(spare_weight, gap);
    below = rung;
  }
  inverse.coalesce({below.extent, below.weight});
  return Layout(inverse.tree());
}

/// A in tiles: (position in the tile, which tile). If the tiles do not fit exactly, the last reaches past A's size.
constexpr Layout logical_divide(const Layout& a, const Tiler& tile) {
  return detail::by_mode(a, tile, [](const Layout& left, const Layout& right) { return detail::divide(left, right); });
}

/// Copies of A that do not meet, arranged as B: (position in the copy, which copy).
constexpr Layout logical_product(const Layout& a, const Tiler& b) {
  return detail::by_mode(a, b, [](const Layout& left, const Layout& right) { return detail::multiply(left, right); });
}

// With a list as the tiler, the logical forms give ((tile m, rest m), (tile n, rest n)). The zipped forms regroup that
// as ((tile m, tile n), (rest m, rest n)), and the tiled forms as ((tile m, tile n), rest m, rest n).

constexpr Layout zipped_divide(const Layout& a, const Tiler& tile) {
  return detail::unzip(logical_divide(a, tile), tile);
}
constexpr Layout zipped_product(const Layout& a, const Tiler& b) { return detail::unzip(logical_product(a, b), b); }
constexpr Layout tiled_divide(const Layout& a, const Tiler& tile) {
  return detail::unpack_second(zipped_divide(a, tile));
}
constexpr Layout tiled_product(const Layout& a, const Tiler& b) { return detail::unpack_second(zipped_product(a, b)); }

}  // namespace tilework::layout
