#pragma once

#include <tilework/array/triangular.hpp>

namespace tilework::detail {

struct Range {
  Index first = 0;
  Index count = 0;

  constexpr Index end() const { return first + count; }
};

/// The elements (i, j) of a matrix with lowest ≤ i − j ≤ highest: by default, all of them.
struct Band {
  static constexpr Index unbounded = Index{1} << 61;

  Index lowest = -unbounded;
  Index highest = unbounded;

  static constexpr Band of(Triangle triangle) {
    return triangle == Triangle::lower ? Band{.lowest = 0} : Band{.highest = 0};
  }
  constexpr Band transposed() const { return {-highest, -lowest}; }
  /// The band as seen by a block that starts at (i, j).
  constexpr Band from(Index i, Index j) const { return {lowest - i + j, highest - i + j}; }

  constexpr bool covers(Index rows, Index cols) const { return lowest <= 1 - cols && rows - 1 <= highest; }
  /// Which of the first `rows` rows meet the band in some of the columns `cols`.
  constexpr Range rows_met(Index rows, Range cols) const {
    const Index first = std::clamp<Index>(cols.first + lowest, 0, rows);
    return {first, std::clamp(cols.end() + highest, first, rows) - first};
  }
};

/// Calls `visit` on consecutive ranges that cover `whole`, each but the last of `size`.
template <class Visit>
void for_each_block(Range whole, Index size, const Visit& visit) {
  for (Index first = whole.first; first < whole.end(); first += size) {
    visit(Range{first, std::min(size, whole.end() - first)});
  }
}

}  // namespace tilework::detail
