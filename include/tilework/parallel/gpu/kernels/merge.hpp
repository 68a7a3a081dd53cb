// Merging by merge paths, once to cut the output into tiles and again to share a tile among its threads.
#pragma once

#include <tilework/parallel/gpu/kernels/map.hpp>
#include <tilework/simt/sort.hpp>

namespace tilework::detail::gpu {

/// A merge reads shared memory at random, so short stretches for each thread keep many of those reads in flight.
template <class T>
using MergeTiles = Shape<T, 48>;

/// Items that lie in pairs of sorted runs.
template <class S>
struct RunPairs {
  using Value = typename S::Value;
  S items;
  Index first_length;
  Index pair_length;

  struct From {
    const S& all;
    Index first;

    TILEWORK_DEVICE Value operator[](Index i) const { return all[first + i]; }
  };

  struct Pair {
    Index start;
    Index middle;
    Index end;
  };

  TILEWORK_DEVICE Pair pair_at(Index place) const {
    const Index start = place - place % pair_length;
    return {start, std::min(start + first_length, items.size()), std::min(start + pair_length, items.size())};
  }

  /// How far the first run of its pair has got when the output reaches `place`.
  template <class Less>
  TILEWORK_DEVICE Index cut_at(Index place, const Less& less) const {
    const Pair pair = pair_at(place);
    return pair.start + simt::merge_path(From{items, pair.start}, pair.middle - pair.start, From{items, pair.middle},
                                         pair.end - pair.middle, place - pair.start, less);
  }
};

template <class S, class Out, class Less, class T = typename S::Value>
struct MergeKernel {
  using Tiles = MergeTiles<T>;
  using Block = typename Tiles::Block;
  using Shared = typename Tiles::Tile;

  RunPairs<S> runs;
  const Index* cuts;
  Out out;
  Less less;

  TILEWORK_DEVICE void operator()(Block block, Shared& tile) const {
    const simt::TileRange range(runs.items.size(), Tiles::size, block.index());
    const auto pair = runs.pair_at(range.first);
    const Index a = cuts[block.index()];
    const Index a_end = range.first + range.count < pair.end ? cuts[block.index() + 1] : pair.middle;
    const auto from_a = static_cast<int>(std::clamp<Index>(a_end - a, 0, range.count));  // Safe under any comparator.
    const Index b = pair.middle + range.first - a;
    for (int i = block.thread(); i < range.count; i += Block::threads)
      tile[i] = runs.items[i < from_a ? a + i : b + i - from_a];
    block.barrier();

    simt::Slots<T, Tiles::per_thread> merged;
    simt::merge_from(&tile[0], from_a, range.count, block.thread() * Tiles::per_thread, less, merged);
    block.barrier();
    simt::store<simt::Arrangement::blocked>(block, merged, range.count, tile);
    write_tile(block, tile, range, out);
  }
};

template <class S, class Out, class Less>
void merge_pairs(const Context& context, const RunPairs<S>& runs, const Out& out, const Less& less) {
  constexpr Index tile = MergeTiles<typename S::Value>::size;
  const Index tiles = simt::blocks_for(runs.items.size(), tile);
  const Scratch<Index> scratch(context, tiles);
  Index* const cuts = scratch.data();
  simt::for_each(context, tiles,
                 [runs, less, cuts] TILEWORK_DEVICE(Index k) { cuts[k] = runs.cut_at(k * tile, less); });
  simt::launch(context, tiles, MergeKernel<S, Out, Less>{runs, cuts, out, less});
}

template <class A, class B>
struct Joined {
  using Value = typename A::Value;
  A a;
  B b;

  constexpr Index size() const { return a.size() + b.size(); }
  TILEWORK_DEVICE Value operator[](Index i) const { return i < a.size() ? a[i] : b[i - a.size()]; }
};

struct Merge {
  template <class A, class B, class Out, class Less>
  static void run(const CheckedCall& call, const A& a, const B& b, const Out& out, const Less& less) {
    using Both = Joined<A, B>;
    const Snapshot<Both> both(call, Both{a, b});
    merge_pairs(call.context(), RunPairs<Substitute<Both>>{both.items(), a.size(), out.size()}, out, less);
  }
};

template <class T, class Less>
struct SortTilesKernel {
  using Tiles = MergeTiles<T>;
  using Block = typename Tiles::Block;
  using Shared = typename Tiles::Tile;

  const T* from;
  T* to;
  Index size;
  Less less;

  TILEWORK_DEVICE void operator()(Block block, Shared& tile) const {
    const simt::TileRange range(size, Tiles::size, block.index());
    simt::stage(block, from + range.first, range.count, tile);
    simt::sort(block, tile, range.count, less);
    simt::unstage(block, tile, range.count, to + range.first);
  }
};

struct MergeSort {
  template <class T, class Less>
  static void run(const CheckedCall& call, T* items, Index size, const Less& less) {
    if (size < 2) return;
    const Index tiles = simt::blocks_for(size, MergeTiles<T>::size);
    const Scratch<T> spare(call.context(), tiles > 1 ? size : 0);
    const bool has_odd_passes = std::bit_width(static_cast<std::uint64_t>(tiles - 1)) % 2 == 1;
    T* from = has_odd_passes ? spare.data() : items;
    T* to = has_odd_passes ? items : spare.data();
    simt::launch(call.context(), tiles, SortTilesKernel<T, Less>{items, from, size, less});
    for (Index length = MergeTiles<T>::size; length < size; length *= 2, std::swap(from, to)) {
      merge_pairs(call.context(), RunPairs<Plain<T>>{{from, size}, length, 2 * length}, Plain<T>{to, size}, less);
    }
  }
};

template <class S, class Less>
struct ByItem {
  S items;
  Less less;

  TILEWORK_DEVICE bool operator()(Index i, Index j) const { return less(items[i], items[j]); }
};

struct MergeSortIndices {
  template <class S, class Less>
  static void run(const CheckedCall& call, const S& items, const Less& less, Index* places) {
    Copy::run(call, counting(items.size()), Plain<Index>{places, items.size()});
    MergeSort::run(call, places, items.size(), ByItem<S, Less>{items, less});
  }
};

}  // namespace tilework::detail::gpu
