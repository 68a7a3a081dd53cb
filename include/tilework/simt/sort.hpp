// Stable ranking and sorting within a block. Every thread must call each function.
#pragma once

#include <functional>

#include <tilework/base/detail/merge_path.hpp>
#include <tilework/simt/fold.hpp>
#include <tilework/simt/tile.hpp>

namespace tilework::simt {

inline constexpr int radix_bits = 8;
inline constexpr int radix = 1 << radix_bits;

template <int Threads>
struct RankShared {
  std::uint32_t counts[Block<Threads>::most_warps][radix];
  WarpTotals<std::uint32_t, Threads> totals;
};

/// Where the items with one digit start in the ranked tile, and their number.
struct DigitRange {
  std::uint32_t first;
  std::uint32_t count;
};

/// The first half of `radix_rank`, for the warp-striped digits `digit_of(k)`. Thread d gets the range of digit d, and
/// before that `on_count` of its length.
template <int N, int Threads, class DigitOf, class OnCount>
TILEWORK_DEVICE DigitRange count_digits(Block<Threads> block, const DigitOf& digit_of, RankShared<Threads>& shared,
                                        const OnCount& on_count) {
  static_assert(Threads >= radix);
  const Warp warp = block.warp();
  std::uint32_t* const own = shared.counts[warp.index()];
  warp.barrier();  // An earlier call may still be reading the counts.
  for (int d = warp.lane(); d < radix; d += warp.lanes()) own[d] = 0;
  warp.barrier();
  TILEWORK_UNROLL
  for (int k = 0; k < N; ++k) block.atomic_add(&own[digit_of(k)], 1U);
  block.barrier();

  const int digit = block.thread();
  DigitRange range{0, 0};
  if (digit < radix) {
    for (int w = 0; w < block.warps(); ++w) range.count += shared.counts[w][digit];
    on_count(range.count);
  }
  const std::uint32_t before = scan(block, range.count, std::plus<>(), shared.totals).before;
  range.first = digit > 0 ? before : 0;
  for (std::uint32_t next = range.first, w = 0; digit < radix && static_cast<int>(w) < block.warps(); ++w) {
    const std::uint32_t count = shared.counts[w][digit];
    shared.counts[w][digit] = next;
    next += count;
  }
  block.barrier();
  return range;
}

/// The second half, for each of a thread's digits in turn: its place in a stable sort of the tile.
template <int Threads>
TILEWORK_DEVICE std::uint32_t take_place(Block<Threads> block, std::uint32_t digit, RankShared<Threads>& shared) {
  const Warp warp = block.warp();
  const LaneMask peers = warp.match<radix_bits>(digit);
  const int below = warp.count_below(peers);
  std::uint32_t& next = shared.counts[warp.index()][digit];
  const std::uint32_t first = next;
  warp.barrier();
  if (below == 0) next = first + warp.count(peers);
  warp.barrier();
  return first + below;
}

/// Replaces each warp-striped digit by its place in a stable sort of the tile. Thread d gets the range of digit d.
template <int Threads, int N>
TILEWORK_DEVICE DigitRange radix_rank(Block<Threads> block, Slots<std::uint32_t, N>& digits,
                                      RankShared<Threads>& shared) {
  const DigitRange range = count_digits<N>(
      block, [&](int k) { return digits[k]; }, shared, [](std::uint32_t) {});
  TILEWORK_UNROLL
  for (int k = 0; k < N; ++k) digits[k] = take_place(block, digits[k], shared);
  return range;
}

using tilework::detail::merge_path;

/// Fills this thread's slots with the merged items from `place` on, of the runs before and after `middle`.
template <class T, int N, class Less>
TILEWORK_DEVICE void merge_from(const T* runs, int middle, int end, int place, const Less& less, Slots<T, N>& items) {
  if (place >= end) return;
  int a = merge_path(runs, middle, runs + middle, end - middle, place, less);
  int b = middle + place - a;
  TILEWORK_UNROLL
  for (int k = 0; k < N; ++k) {
    if (place + k < end) items[k] = runs[a == middle || (b < end && less(runs[b], runs[a])) ? b++ : a++];
  }
}

/// Sorts the first `count` items of a tile that a barrier has made visible. It ends with a barrier.
template <int Threads, class T, int Size, class Less>
TILEWORK_DEVICE void sort(Block<Threads> block, Tile<T, Size>& tile, int count, const Less& less) {
  static_assert(Size % Threads == 0);
  constexpr int n = Size / Threads;
  const int first = block.thread() * n;
  for (int i = first + 1; i < std::min(first + n, count); ++i) {
    const T item = tile[i];
    int place = i;
    for (; place > first && less(item, tile[place - 1]); --place) tile[place] = tile[place - 1];
    tile[place] = item;
  }
  block.barrier();

  for (int group = 2; group * n / 2 < count; group *= 2) {
    const int start = (block.thread() & -group) * n;
    const int end = std::min(group * n, count - start);
    Slots<T, n> items;
    merge_from(&tile[start], std::min(group * n / 2, end), end, first - start, less, items);
    block.barrier();
    store<Arrangement::blocked>(block, items, count, tile);
    block.barrier();
  }
}

}  // namespace tilework::simt
