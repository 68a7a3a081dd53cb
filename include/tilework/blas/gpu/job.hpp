// How a launch's work is dealt to its blocks.
#pragma once

#include <tilework/blas/gpu/elements.hpp>

namespace tilework::detail::gpu {

/// A block's tile of C, a team's part of that, and the length of the ring.
struct Tiling {
  int rows, cols;
  int team_rows, team_cols;
  int stages;
};

/// The tile of C, and the terms, that a block or a cluster works on.
struct Job {
  Index number, split, row, col;
  Range terms;

  constexpr bool meets(const Band& band, int rows, int cols) const {
    return band.from(row, col).rows_met(rows, {0, cols}).count > 0;
  }
};

/// Neighbouring jobs cover a squarish part of C, and so share rows and columns in the second-level cache.
constexpr Job job_of(const Problem& problem, Index index, int tile_rows, int tile_cols) {
  const Index strip = tile_rows > 128 ? 8 : 16;
  const Index down = simt::blocks_for(problem.c.rows, tile_rows);
  const Index across = simt::blocks_for(problem.c.cols, tile_cols);
  const Index part = index / (down * across), tile = index % (down * across);
  const Index top = tile / (strip * across) * strip;
  const Index height = std::min(down - top, Index{strip});
  const Index place = tile - top * across;
  const Index split = part % problem.splits;
  return {part / problem.splits, split, (top + place % height) * tile_rows, place / height * tile_cols,
          problem.terms_of(split)};
}

}  // namespace tilework::detail::gpu
