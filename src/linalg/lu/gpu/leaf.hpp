// A leaf of LU, whose rows are held by one block or by several.
#pragma once

#include "linalg/common/gpu/cooperative_leaf.hpp"
#include "linalg/lu/gpu/launches.hpp"

namespace tilework::linalg::gpu {

/// The best of a warp's candidates, in every lane. Sizes that are not negative have the order of their bits.
template <RealScalar R>
TILEWORK_DEVICE Candidate<R> best_in(const simt::Warp& warp, Candidate<R> own) {
  auto words = std::bit_cast<std::array<std::uint32_t, sizeof(R) / 4>>(own.size);
  bool leads = own.size >= 0;
  TILEWORK_UNROLL
  for (int k = sizeof(R) / 4 - 1; k >= 0; --k) {
    const std::uint32_t largest = warp.maximum(leads ? words[k] : 0);
    leads = leads && words[k] == largest;
    words[k] = largest;
  }
  const std::uint32_t inverted_row = warp.maximum(leads ? ~own.row : 0);
  return inverted_row == 0 ? Candidate<R>::none() : Candidate<R>{std::bit_cast<R>(words), ~inverted_row};
}

template <RealScalar R>
TILEWORK_DEVICE int lane_with(const simt::Warp& warp, Candidate<R> own, Candidate<R> best) {
  return warp.lowest(warp.ballot(own.row == best.row && own.size == best.size));
}

/// Factors some columns of a panel, and exchanges the rows of all the others too. A thread keeps its row throughout: an
/// exchange changes only the place to which it will be written.
template <class K, int Threads>
struct LuLeaf {
  using Pivot = Candidate<RealOf<K>>;
  using Row = LeafRow<K>;
  using Block = simt::Block<Threads>;
  struct Shared {
    /// Of each warp.
    alignas(16) K best_rows[Block::most_warps][Row::size];
    Pivot bests[Block::most_warps];
    alignas(16) K pivot_row[Row::size];
    std::uint32_t pivots[Row::size];
  };

  /// The panel from the leaf's first row down. The leaf has `steps` columns from `first`.
  Strided<K> panel;
  int first, steps;
  Strided<Index> pivots;
  Index first_row;
  FailureSlot failure;

  /// For block `rank` of `blocks`. In each step its first warp calls `agree(step, best, item)` with the block's best
  /// row, of which each lane has an item, and that replaces them with the best of all blocks.
  template <class Agree>
  TILEWORK_DEVICE void factor(Block block, Shared& shared, int rank, int blocks, const Agree& agree) const {
    const simt::Warp warp = block.warp();
    const Strided<K> a = panel.block(0, first, panel.rows, steps);
    auto place = static_cast<std::uint32_t>(rank * Threads + block.thread());
    const bool has_row = place < a.rows;
    Row row(a, place);

    TILEWORK_UNROLL_BY(1)
    for (std::uint32_t j = 0; j < static_cast<std::uint32_t>(steps); ++j) {
      const bool takes_part = has_row && place >= j;
      const Pivot best = best_in(warp, takes_part ? Pivot::of(row.items[0], place) : Pivot::none());
      if (takes_part && best.row == place) row.copy_to(shared.best_rows[warp.index()]);
      if (warp.lane() == 0) shared.bests[warp.index()] = best;
      block.barrier();
      if (warp.index() == 0) choose_pivot(block, shared, static_cast<int>(j), rank, agree);
      block.barrier();

      const std::uint32_t chosen = shared.pivots[j];
      const K pivot = shared.pivot_row[0];
      place = place == chosen ? j : place == j ? chosen : place;
      if (has_row && place > j && !is_zero(pivot)) {
        const K l = multiplier(row.items[0], pivot);
        row.subtract_and_rotate(l, shared.pivot_row, l);
      } else {
        row.rotate(row.items[0]);
      }
    }

    row.complete_rotation(steps);
    if (has_row) row.store(a, place);
    if (rank == 0 && block.thread() < steps) pivots.at(block.thread()) = first_row + shared.pivots[block.thread()];
    exchange_other_columns(block, shared.pivots, rank, blocks);
  }

 private:
  template <class Agree>
  TILEWORK_DEVICE void choose_pivot(Block block, Shared& shared, int j, int rank, const Agree& agree) const {
    const simt::Warp warp = block.warp();
    const int lane = warp.lane();
    const Pivot of_warp = lane < block.warps() ? shared.bests[lane] : Pivot::none();
    Pivot best = best_in(warp, of_warp);
    K item = shared.best_rows[lane_with(warp, of_warp, best)][lane % Row::size];
    agree(j, best, item);
    if (lane < Row::size) shared.pivot_row[lane] = lane < Row::size - j ? item : K();  // Finished columns stay.
    if (lane == 0) shared.pivots[j] = best.row;
    if (lane == 0 && rank == 0 && is_zero(item)) failure.record(j);
  }

  /// A thread traces which row ends up in one of the places that the exchanges touch, and moves it in several columns.
  TILEWORK_DEVICE void exchange_other_columns(Block block, const std::uint32_t* partners, int rank, int blocks) const {
    constexpr int places = 2 * Row::size, groups = Block::threads / places, each = 128 / sizeof(K);
    const int step = block.thread() % Row::size, others = static_cast<int>(panel.cols) - steps;
    const bool is_used = step < steps;
    const std::uint32_t place = !is_used || block.thread() % places < Row::size ? step : partners[step];
    std::uint32_t source = place;
    TILEWORK_UNROLL_BY(8)
    for (int j = steps - 1; j >= 0; --j) {
      const auto upper = static_cast<std::uint32_t>(j);
      source = source == upper ? partners[j] : source == partners[j] ? upper : source;
    }

    const int stride = blocks * groups;
    const int own = rank * groups + block.thread() / places;
    for (int done = 0; done < others; done += each * stride) {
      const auto is_moved = [&](int k) { return is_used && source != place && done + own + k * stride < others; };
      const auto column = [&](int k) {
        const int other = done + own + k * stride;
        return other < first ? other : other + steps;
      };
      K held[each];
      TILEWORK_UNROLL
      for (int k = 0; k < each; ++k) held[k] = is_moved(k) ? panel.at(source, column(k)) : K();
      block.barrier();
      TILEWORK_UNROLL
      for (int k = 0; k < each; ++k) {
        if (is_moved(k)) panel.at(place, column(k)) = held[k];
      }
    }
  }
};

}  // namespace tilework::linalg::gpu
