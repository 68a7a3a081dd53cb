// The implementation of <tilework/parallel/merge.hpp>.
#pragma once

#include <tilework/base/detail/merge_path.hpp>
#include <tilework/parallel/detail/checks.hpp>
#include <tilework/parallel/detail/tiles.hpp>
#include <tilework/parallel/gpu/sorts.hpp>
#include <tilework/parallel/operators.hpp>

namespace tilework::detail {

/// Merges from both ends at once, which makes two independent chains of loads and comparisons, and no branch. As many
/// steps as the shorter run has items cannot leave either run, whatever the comparator says.
template <class T, class Less>
void merge_runs(const T* a, const T* a_end, const T* b, const T* b_end, T* __restrict out, const Less& less) {
  T* out_end = out + (a_end - a) + (b_end - b);
  while (a < a_end && b < b_end) {
    const auto [a_left, b_left, out_left] = std::tuple(std::span(a, a_end), std::span(b, b_end), out);
    for (Index steps = std::min(a_end - a, b_end - b); steps > 0; --steps) {
      const Index takes_b = static_cast<bool>(less(*b, *a));
      const Index takes_a = static_cast<bool>(less(b_end[-1], a_end[-1]));
      const T* const fronts[]{a, b};
      const T* const backs[]{b_end, a_end};
      *out++ = *fronts[takes_b];
      *--out_end = backs[takes_a][-1];
      b += takes_b;
      a += 1 - takes_b;
      a_end -= takes_a;
      b_end -= 1 - takes_a;
    }
    if (a > a_end || b > b_end) {  // Both ends took the same item, so the comparator is no order. Lose nothing.
      std::copy(b_left.begin(), b_left.end(), std::copy(a_left.begin(), a_left.end(), out_left));
      return;
    }
  }
  std::copy_n(a < a_end ? a : b, out_end - out, out);
}

/// Two runs, and where their merged items start in the output.
template <class T>
struct RunPair {
  std::span<const T> a;
  std::span<const T> b;
  Index start;
};

/// Fills `out` tile by tile. `pair_at(place)` gives the runs that the tile at that place comes from.
template <class T, class PairAt, class Less>
void merge_tiles(const Context& context, Index size, Index tile, const PairAt& pair_at, T* out, const Less& less) {
  const int threads = threads_for(context, static_cast<double>(size), static_cast<double>(tile));
  const Index tiles = (size + tile - 1) / tile;
  Buffer<Index> buffer(tiles);
  Index* const cuts = buffer.data();
  parallel_for(threads, tiles, [&](Index k) {
    const RunPair<T> pair = pair_at(k * tile);
    cuts[k] = merge_path<Index>(pair.a, std::ssize(pair.a), pair.b, std::ssize(pair.b), k * tile - pair.start, less);
  });
  for (Index k = 1; k < tiles; ++k) {  // This changes nothing, unless the comparator is no order.
    if (pair_at(k * tile).start < k * tile) cuts[k] = std::clamp(cuts[k], cuts[k - 1], cuts[k - 1] + tile);
  }
  parallel_for_blocks(threads, size, tile, [&](Index first, Index count) {
    const auto [a, b, start] = pair_at(first);
    const Index end = first - start + count;
    const Index i = cuts[first / tile];
    const Index i_end = end < std::ssize(a) + std::ssize(b) ? cuts[first / tile + 1] : std::ssize(a);
    merge_runs(a.data() + i, a.data() + i_end, b.data() + (first - start - i), b.data() + (end - i_end), out + first,
               less);
  });
}

template <class T, class Less>
void merge_sort_array(const Context& context, T* items, Index size, const Less& less) {
  if (size < 2) return;
  constexpr Index tile = static_cast<Index>(std::bit_floor(std::size_t{tile_items<T>}));
  const Scratch<T> spare(context, size);
  const int threads = threads_for(context, static_cast<double>(size), tile);
  // Runs of 2ᵏ items lie in the array that leaves the last pass writing to `items`.
  const int passes = std::bit_width(static_cast<std::uint64_t>(size - 1));
  const auto home_of = [&](Index run) {
    return (passes - std::countr_zero(static_cast<std::uint64_t>(run))) % 2 == 0 ? items : spare.data();
  };

  parallel_for_blocks(threads, size, tile, [&](Index first, Index count) {
    if (home_of(1) != items) std::copy_n(items + first, count, spare.data() + first);
    for (Index run = 1; run < std::min(tile, size); run *= 2) {
      const T* const from = home_of(run) + first;
      T* const to = home_of(2 * run) + first;
      for (Index i = 0; i < count; i += 2 * run) {
        const T* const middle = from + std::min(i + run, count);
        merge_runs(from + i, middle, middle, from + std::min(i + 2 * run, count), to + i, less);
      }
    }
  });
  for (Index run = tile; run < size; run *= 2) {
    const auto pair_at = [&](Index place) {
      const Index start = place - place % (2 * run);
      const std::span<const T> pair(home_of(run) + start, std::min(2 * run, size - start));
      const Index middle = std::min(run, std::ssize(pair));
      return RunPair<T>{pair.first(middle), pair.subspan(middle), start};
    };
    merge_tiles(context, size, tile, pair_at, home_of(2 * run), less);
  }
}

}  // namespace tilework::detail
