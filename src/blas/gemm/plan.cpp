#include "blas/gemm/plan.hpp"

#include <bit>

namespace tilework::blas {
namespace {

/// The extents of at most `count` blocks that cover C. Each packs its own rows of A and columns of B, so squarish ones
/// pack least.
Indices<2> choose_share(const Tuning& tuning, Indices<2> extents, RegisterTile tile, Index count) {
  const auto [m, n] = extents;
  Indices<2> best = extents;
  Index least_cost = std::numeric_limits<Index>::max();
  for (Index down = 1; down <= count && count > 1; ++down) {
    const Index rows = round_up(divide_up(m, down), tile.rows);
    const Index cols = round_up(divide_up(n, count / down), tile.cols);
    const Index cost = std::min(rows, m) * std::min(cols, n) + tuning.packing_cost * (rows + cols);
    if (cost >= least_cost) continue;
    least_cost = cost;
    best = {rows, cols};
  }
  return best;
}

/// The first column of one of `shares` strips that hold equal parts of a band, and are whole multiples of `step` wide.
Index start_of_share(Band band, Index rows, Index cols, Index share, Index shares, Index step) {
  const auto area_at = [&](Index j) { return band.rows_met(rows, {j, step}).count; };
  Index total = 0, j = 0;
  for (Index k = 0; k < cols; k += step) total += area_at(k);
  for (Index area = 0; j < cols && area * shares < total * share; j += step) area += area_at(j);
  return std::min(j, cols);
}

}  // namespace

Index count_partial_sums(Index c_bytes, Index depth) {
  constexpr Index least_depth = 2048;
  constexpr Index most_bytes = 512 * kib;
  if (depth < 2 * least_depth) return 1;
  const Index count = std::min({depth / least_depth, most_bytes / c_bytes, Index{32}});
  return count < 8 && count < depth / least_depth ? 1 : static_cast<Index>(std::bit_floor<std::uint64_t>(count));
}

void share_product(const Context& context, Indices<2> extents, Band band, RegisterTile tile, Index sums, int threads,
                   FunctionRef<void(const Share&)> multiply) {
  const Index m = extents[0];
  const Index n = extents[1];
  const Index blocks = divide_up(threads, sums);
  if (blocks > 1 && !band.covers(m, n) && n >= 4 * tile.cols * blocks) {
    return parallel_for(threads, blocks * sums, [&](Index number) {
      const Index first = start_of_share(band, m, n, number / sums, blocks, tile.cols);
      const Index end = start_of_share(band, m, n, number / sums + 1, blocks, tile.cols);
      if (first < end) multiply({{0, m}, {first, end - first}, number % sums});
    });
  }
  const Indices<2> size = choose_share(tuning_for(context), extents, tile, blocks);
  const Index down = divide_up(m, size[0]);
  parallel_for(threads, down * divide_up(n, size[1]) * sums, [&](Index number) {
    const Index row = number / sums % down * size[0];
    const Index col = number / sums / down * size[1];
    multiply({{row, std::min(size[0], m - row)}, {col, std::min(size[1], n - col)}, number % sums});
  });
}

}  // namespace tilework::blas
