// The implementation of <tilework/parallel/reduce.hpp>.
#pragma once

#include <tilework/parallel/detail/fold.hpp>
#include <tilework/parallel/detail/offsets.hpp>
#include <tilework/parallel/detail/tiles.hpp>
#include <tilework/parallel/gpu/folds.hpp>

namespace tilework::detail {

/// Sets totals[k] = reduce(array, count) for each tile k.
template <class T, class S, class Reduce>
void reduce_tiles(const Context& context, const S& items, T* totals, const Reduce& reduce) {
  for_each_tile<T>(context, items.size(), [&](Index first, Index count) {
    totals[first / tile_items<T>] = reduce(Tile<T>(context, items, first, count).data(), count);
  });
}

/// Reduces one item or more. The tiles' totals are reduced recursively, which keeps a long sum accurate.
template <class S, class Fold, class T = typename Fold::Value>
T reduce_items(const Context& context, const S& items, const Fold& fold) {
  if (items.size() <= tile_items<T>) return fold.reduce(Tile<T>(context, items, 0, items.size()).data(), items.size());
  const Index tiles = (items.size() - 1) / tile_items<T> + 1;
  const Scratch<T> totals(context, tiles);
  reduce_tiles(context, items, totals.data(), [&](const T* tile, Index count) { return fold.reduce(tile, count); });
  return reduce_items(context, stored<const T>(totals.data(), tiles), fold);
}

template <class T, class S, class Fold>
T reduce_from(const Context& context, const S& items, const T& initial, const Fold& fold) {
  return items.size() == 0 ? initial : static_cast<T>(fold(initial, reduce_items(context, items, fold)));
}

/// The place of the first number that is the same as `value`.
template <class T>
Index place_of(T value, const T* x, Index count) {
  constexpr Index block = 32;  // A loop of fixed length that cannot end early is one that compilers vectorize.
  Index first = 0;
  for (; !is_nan(value) && first + block <= count; first += block) {
    int matches = 0;
    for (Index i = 0; i < block; ++i) matches += x[first + i] == value;
    if (matches > 0) break;
  }
  return std::find_if(x + first, x + count, [value](T item) { return Same()(item, value); }) - x;
}

/// The place of the first item that no other `beats`. `best_of(array, count)` gives such an item of a tile.
template <class T, class S, class Beats, class BestOf>
Index find_best(const Context& context, const S& items, const Beats& beats, const BestOf& best_of) {
  Index first = 0;
  if (items.size() > tile_items<T>) {
    const Index tiles = (items.size() - 1) / tile_items<T> + 1;
    const Scratch<T> bests(context, tiles);
    reduce_tiles(context, items, bests.data(), best_of);
    first = (std::min_element(bests.data(), bests.data() + tiles, beats) - bests.data()) * tile_items<T>;
  }
  const Index count = std::min(tile_items<T>, items.size() - first);
  const Tile<T> tile(context, items, first, count);
  if constexpr (Number<T> && std::is_empty_v<Beats> && requires { Beats::finds_extreme; }) {
    return first + place_of<T>(best_of(tile.data(), count), tile.data(), count);
  } else {
    return first + (std::min_element(tile.data(), tile.data() + count, beats) - tile.data());
  }
}

/// The order in which Min or Max prefers items: a NaN before all others.
template <class Extreme>
struct Preferred {
  static constexpr bool finds_extreme = true;

  template <class T>
  constexpr bool operator()(const T& a, const T& b) const {
    return (std::same_as<Extreme, Min> ? a < b : b < a) || (is_nan(a) && !is_nan(b));
  }
};

template <class Extreme, class S, class T = typename S::Value>
Index place_of_extreme(const CheckedCall& call, const Context& context, const S& items) {
  const Extreme extreme;
  const auto fold = make_fold<T, T>(call, context, extreme);
  const auto best_of = [&](const Accumulator<T>* tile, Index count) { return fold.reduce(tile, count); };
  return find_best<Accumulator<T>>(context, items, Preferred<Extreme>(), best_of);
}

template <class Less>
struct Flipped {
  Less less;

  template <class T>
  constexpr bool operator()(const T& a, const T& b) const {
    return less(b, a);
  }
};

inline namespace TILEWORK_COMPILER {

template <class Extreme, class S, class Beats, class Result>
auto find_extreme(const char* operation, const Context& context, const S& items, const Beats& beats, Result& result) {
  using T = typename S::Value;
  const CheckedCall call(operation, context, {input("items", items), single("result", result)});
  call.require_room("items", items.size(), 1, "an empty sequence has no such place");
  require_index_type(call, "result", result, items.size() - 1);
  if (call.is_on_gpu()) {
    return gpu::deliver<Index>(call, result, [&](Index* place) {
      gpu::run<gpu::FindBest>(call, gpu::as<Accumulator<T>>(items), beats, place);
    });
  }
  if constexpr (std::same_as<Beats, Preferred<Extreme>>) {
    return deliver(place_of_extreme<Extreme>(call, context, items), result);
  } else {
    const auto best_of = [&](const T* tile, Index count) { return *std::min_element(tile, tile + count, beats); };
    return deliver(find_best<T>(context, items, beats, best_of), result);
  }
}

template <class Extreme, class S, class Places>
void find_row_extremes(const char* operation, const Context& context, const S& items, const Places& places) {
  const CheckedCall call(operation, context, {table("items", items), output("places", places)});
  const Index length = row_length(call, "items", items.size(), places.size());
  if (places.size() == 0) return;
  call.require_room("a row of items", length, 1, "an empty one has no such place");
  require_index_type(call, "places", places, length - 1);
  if (call.is_on_gpu()) {
    return gpu::with_array<Index, false, true>(call, places, [&](Index* found) {
      gpu::run<gpu::FindBestOfRows>(call, gpu::as<Accumulator<typename S::Value>>(items), places.size(),
                                    Preferred<Extreme>(), found);
    });
  }
  for_each_row(context, places.size(), length, [&](Index row, Index first) {
    places.set(row, place_of_extreme<Extreme>(call, context, part_of(items, first, length)));
  });
}

}  // namespace TILEWORK_COMPILER
}  // namespace tilework::detail
