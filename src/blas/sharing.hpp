// How a product is shared among threads.
#pragma once

#include <bit>

#include "blas/product.hpp"

namespace tilework {

/// All threads' copies of B together: a share of the last-level cache.
inline constexpr Index b_block_bytes = 8 * mib;
/// Multiply-adds on vectors that repay waking a thread: about 4 µs.
inline constexpr double work_per_thread = 24000;

/// C cut into independent pieces. Each packs its own rows of A and columns of B, so squarish ones pack least.
class Grid {
 public:
  /// At most `count` pieces, of whole tiles.
  Grid(Indices<2> extents, Indices<2> tile, Index count) : extents_(extents), piece_(extents) {
    constexpr Index packing_cost = 16;  // Multiply-adds that take as long as fetching and packing one element.
    const auto [m, n] = extents;
    for (Index down = 1, least = std::numeric_limits<Index>::max(); down <= count && count > 1; ++down) {
      const Index rows = round_up(divide_up(m, down), tile[0]);
      const Index cols = round_up(divide_up(n, count / down), tile[1]);
      const Index cost = std::min(rows, m) * std::min(cols, n) + packing_cost * (rows + cols);
      if (cost < least) {
        least = cost;
        piece_ = {rows, cols};
      }
    }
    down_ = divide_up(m, piece_[0]);
  }

  Index size() const { return down_ * divide_up(extents_[1], piece_[1]); }
  Range rows(Index number) const { return range(0, number % down_); }
  Range cols(Index number) const { return range(1, number / down_); }

 private:
  Range range(int axis, Index k) const {
    return {k * piece_[axis], std::min(piece_[axis], extents_[axis] - k * piece_[axis])};
  }

  Indices<2> extents_, piece_;
  Index down_;
};

/// The first column of one of `shares` strips that hold equal parts of a band, and are whole multiples of `step` wide.
inline Index start_of_share(Band band, Index rows, Index cols, Index share, Index shares, Index step) {
  const auto area_at = [&](Index j) { return band.rows_met(rows, {j, step}).count; };
  Index total = 0, j = 0;
  for (Index k = 0; k < cols; k += step) total += area_at(k);
  for (Index area = 0; j < cols && area * shares < total * share; j += step) area += area_at(j);
  return std::min(j, cols);
}

/// A small C cannot be shared out, so a deep product is cut into this many partial sums instead.
inline Index count_partial_sums(Index c_bytes, Index depth) {
  constexpr Index least_depth = 2048;
  constexpr Index most_bytes = 512 * kib;
  if (depth < 2 * least_depth) return 1;
  const Index count = std::min({depth / least_depth, most_bytes / c_bytes, Index{32}});
  return count < 8 && count < depth / least_depth ? 1 : static_cast<Index>(std::bit_floor<std::uint64_t>(count));
}

/// Calls `visit` on consecutive ranges that cover `whole`, each but the last of `size`.
template <class Visit>
void for_each_block(Range whole, Index size, const Visit& visit) {
  for (Index first = whole.first; first < whole.end(); first += size) {
    visit(Range{first, std::min(size, whole.end() - first)});
  }
}

}  // namespace tilework
