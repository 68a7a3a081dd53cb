// How a launch's work is dealt to its blocks.
#pragma once

#include <tilework/blas/gpu/elements.hpp>

namespace tilework::detail::gpu {

/// Sums are finished this many neighbours at a time.
inline constexpr int run_length = 4;

/// A block's tile of C, a team's part of that tile, and the number of pipeline stages.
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

/// Where one part of some sums waits for the others, in rows of runs. Without data the sums are whole.
struct PartialSums {
  void* data = nullptr;
  Index offset = 0, runs_in_row = 0;

  /// The part for one split of one product.
  static constexpr PartialSums of_split(const GpuWork& work, Index number, Index split) {
    const Problem& problem = work.problem;
    if (problem.splits <= 1) return {};
    const Index runs = simt::blocks_for(problem.c.cols, run_length);
    return {work.partial_sums, (number * problem.splits + split) * problem.c.rows * runs, runs};
  }

  /// For an element of C.
  constexpr Index run_at(Index row, Index col) const { return offset + row * runs_in_row + col / run_length; }
};

/// The shares of Stream-K, which count terms in steps that no kernel's step straddles.
class Shares {
 public:
  static constexpr Index step = Problem::split_alignment;

  constexpr explicit Shares(const GpuWork& work)
      : work_(work),
        per_tile_(simt::blocks_for(work.problem.depth(), step)),
        each_(simt::blocks_for(work.streamed * per_tile_, work.sharers)) {}

  /// The first tile that a share meets, counted among the streamed tiles.
  constexpr Index first_tile_of(Index sharer) const { return sharer * each_ / per_tile_; }
  constexpr Range sharers_of(Index tile) const {
    const Index first = tile * per_tile_ / each_;
    return {first, ((tile + 1) * per_tile_ - 1) / each_ - first + 1};
  }

  /// The terms of a tile's sum that belong to a share. The range is empty if its count is not positive.
  constexpr Range terms_of(Index sharer, Index tile) const {
    const Index first = std::max<Index>(sharer * each_ - tile * per_tile_, 0) * step;
    const Index end = std::min(((sharer + 1) * each_ - tile * per_tile_) * step, work_.problem.depth());
    return {first, tile < work_.streamed ? end - first : 0};
  }

  /// The tile has these extents, and starts where the job does.
  constexpr PartialSums place_of(Index sharer, Index tile, const Job& job, int rows, int cols) const {
    const Index runs = cols / run_length, slot = 2 * sharer + tile - first_tile_of(sharer);
    return {work_.partial_sums, (slot * rows - job.row) * runs - job.col / run_length, runs};
  }

 private:
  const GpuWork& work_;
  Index per_tile_, each_;
};

}  // namespace tilework::detail::gpu
