// Each block reduces a tile, and the tiles' totals are reduced in the same way.
#pragma once

#include <tilework/parallel/gpu/kernels/tiles.hpp>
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
  std::optional<T> initial;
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
void reduce_items(const Context& context, const Substitute<S, T>& items, const std::optional<T>& initial,
                  const Fold& fold, T* total) {
  using Kernel = ReduceKernel<S, Fold>;
  const Index tiles = simt::blocks_for(items.size(), Kernel::Tiles::size);
  if (tiles == 1) return simt::launch(context, 1, Kernel{items, fold, initial, total});
  const Scratch<T> totals(context, tiles);
  simt::launch(context, tiles, Kernel{items, fold, std::nullopt, totals.data()});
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
  static void run(const CheckedCall& call, const S& items, const T& initial, const Fold& fold, T* total) {
    if (items.size() == 0)
      return simt::for_each(call.context(), 1, [initial, total] TILEWORK_DEVICE(Index) { *total = initial; });
    with_fixed_sum(fold, [&](const auto& chosen) {
      gpu::reduce_items(call.context(), Substitute<S, T>{items, nullptr, items.size()}, std::optional<T>(initial),
                        chosen, total);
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

}  // namespace tilework::detail::gpu
