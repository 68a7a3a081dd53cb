// Each block reduces a tile, and the tiles' totals are reduced in the same way.
#pragma once

#include <tilework/parallel/gpu/kernels/tiles.hpp>
#include <tilework/runtime/gpu.hpp>
#include <tilework/simt/fold.hpp>

namespace tilework::detail::gpu {

template <class S, class Fold, class T = typename Fold::Value>
struct ReduceKernel {
  /// With 15 KiB tiles a multiprocessor holds as many threads as it can.
  using Tiles = Shape<T, 64>;
  using Block = typename Tiles::Block;
  struct Shared {
    typename Tiles::Tile tile;
    simt::WarpTotals<T, Block::threads> warps;
  };

  Substitute<S, T> items;
  Fold fold;
  Seed<T> initial;
  T* totals;

  TILEWORK_DEVICE void operator()(Block block, Shared& shared) const {
    const simt::TileRange range(items.size(), Tiles::size, block.index());
    read_tile(block, items, range, shared.tile);
    const Share<Tiles::per_thread> share(block.thread(), range.count);
    const T total = simt::reduce(block, share.total(shared.tile, fold), fold, shared.warps, share.holders);
    if (block.thread() == 0) totals[block.index()] = initial ? fold(*initial, total) : total;
  }
};

/// Reduces one item or more.
template <class S, class T, class Fold>
void reduce_items(const Context& context, const Substitute<S, T>& items, const Seed<T>& initial, const Fold& fold,
                  T* total) {
  using Kernel = ReduceKernel<S, Fold>;
  const Index tiles = simt::blocks_for(items.size(), Kernel::Tiles::size);
  if (tiles == 1) return simt::launch(context, 1, Kernel{items, fold, initial, total});
  const Scratch<T> totals(context, tiles);
  simt::launch(context, tiles, Kernel{items, fold, {}, totals.data()});
  gpu::reduce_items(context, Substitute<S, T>{items.base, totals.data(), tiles}, initial, fold, total);
}

/// Sums are most of the work that reaches the precompiled kernels, so they get kernels that test for no operation.
template <class Fold, class Work>
void with_fixed_sum(const Fold& fold, const Work& work) {
  using T = typename Fold::Value;
  if constexpr (std::same_as<Fold, RuntimeFold<T>> && sizeof(T) >= 4) {
    if (fold.operation == Operation::sum) return work(FixedFold<T, Operation::sum>());
  }
  work(fold);
}

struct Reduce {
  template <class S, class T, class Fold>
  static void run(const CheckedCall& call, const S& items, const Seed<T>& initial, const Fold& fold, T* total) {
    if (items.size() == 0)
      return simt::for_each(call.context(), 1, [initial, total] TILEWORK_DEVICE(Index) { *total = *initial; });
    with_fixed_sum(fold, [&](const auto& chosen) {
      gpu::reduce_items(call.context(), Substitute<S, T>{items, nullptr, items.size()}, initial, chosen, total);
    });
  }
};

template <class T>
struct Candidate {
  Index place;
  T item;
};

template <class S>
struct Candidates {
  using Value = Candidate<typename S::Value>;
  S items;

  TILEWORK_DEVICE Value operator[](Index i) const { return {i, items[i]}; }
};

template <class T, class Beats>
struct ArgBest {
  using Value = Candidate<T>;
  Beats beats;

  TILEWORK_DEVICE Value operator()(const Value& a, const Value& b) const { return beats(b.item, a.item) ? b : a; }
};

struct FindBest {
  template <class S, class Beats>
  static void run(const CheckedCall& call, const S& items, const Beats& beats, Index* place) {
    using T = typename S::Value;
    const Scratch<Candidate<T>> best(call.context(), 1);
    gpu::reduce_items(call.context(), Substitute<Candidates<S>>{{items}, nullptr, items.size()}, {},
                      ArgBest<T, Beats>{beats}, best.data());
    copy_within(call.context(), best.data(), sizeof(Index), place);
  }
};

/// A warp takes a part of a row. Whichever finishes a row's last part picks the best of all its parts.
template <class S, class Beats>
struct BestOfRowsKernel {
  using Block = simt::Block<256>;
  using Shared = simt::NothingShared;
  using Best = Candidate<typename S::Value>;

  S items;
  Beats beats;
  Index rows, length, parts;
  /// For rows of several parts, zeros: one more than the place that each part finds, and each row's finished parts.
  std::uint64_t* found;
  std::uint64_t* finished;
  Index* places;

  TILEWORK_DEVICE void operator()(Block block, Shared& /*shared*/) const {
    const simt::Warp warp = block.warp();
    const Index part_length = simt::blocks_for(length, parts);
    for (Index job = block.index() * block.warps() + warp.index(); job < rows * parts;
         job += block.grid_size() * block.warps()) {
      const Index row = job / parts, first = job % parts * part_length;
      Index place = best_of(warp, row, std::min(part_length, length - first), [&](Index k) { return first + k; });
      if (parts > 1) {
        if (warp.lane() == 0) block.atomic_store(&found[job], static_cast<std::uint64_t>(place + 1));
        const std::uint64_t earlier = warp.lane() == 0 ? block.atomic_add(&finished[row], std::uint64_t{1}) : 0;
        if (static_cast<Index>(warp.shuffle(earlier, 0)) + 1 < parts) continue;
        place = best_of(warp, row, parts, [&](Index part) {
          std::uint64_t word = 0;  // Atomics order nothing, so a part's word may still be on its way.
          while ((word = block.atomic_load(&found[row * parts + part])) == 0) block.pause();
          return static_cast<Index>(word) - 1;
        });
      }
      if (warp.lane() == 0) places[row] = place;
    }
  }

 private:
  /// Among the `count` ascending places that `place_of` gives.
  template <class PlaceOf>
  TILEWORK_DEVICE Index best_of(simt::Warp warp, Index row, Index count, const PlaceOf& place_of) const {
    const auto candidate = [&](Index k) {
      const Index place = place_of(k);
      return Best{place, items[row * length + place]};
    };
    const auto better = [&](const Best& a, const Best& b) {
      return beats(b.item, a.item) || (!beats(a.item, b.item) && b.place < a.place) ? b : a;
    };
    Best best = candidate(std::min<Index>(warp.lane(), count - 1));
    TILEWORK_UNROLL_BY(4)
    for (Index k = warp.lane() + warp.lanes(); k < count; k += warp.lanes()) best = better(best, candidate(k));
    return warp.reduce(best, better).place;
  }
};

struct FindBestOfRows {
  template <class S, class Beats>
  static void run(const CheckedCall& call, const S& items, Index rows, const Beats& beats, Index* places) {
    constexpr Index least_part = 2048, warps_in_block = 4;
    const Context& context = call.context();
    const Index length = items.size() / rows;
    const Index blocks = Index{8} * gpu_info(context.device()).multiprocessors;
    const Index most_parts = std::max<Index>(std::min(length / least_part, 2 * warps_in_block * blocks / rows), 1);
    const Index parts = simt::blocks_for(length, simt::blocks_for(length, most_parts));
    const Index count = parts > 1 ? rows * (parts + 1) : 0;
    const Scratch<std::uint64_t> words(context, count);
    if (count > 0) zero_bytes(context, words.data(), count * Index{sizeof(std::uint64_t)});
    simt::launch(context, std::min(blocks, simt::blocks_for(rows * parts, warps_in_block)),
                 BestOfRowsKernel<S, Beats>{items, beats, rows, length, parts, words.data(),
                                            count > 0 ? words.data() + rows * parts : nullptr, places});
  }
};

}  // namespace tilework::detail::gpu
