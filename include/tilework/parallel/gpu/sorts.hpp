// Sorting on the GPU. The radix sort sees only bytes, so it is all precompiled.
#pragma once

#include <tilework/parallel/detail/key_order.hpp>
#include <tilework/parallel/gpu/run.hpp>

#if TILEWORK_COMPILES_KERNELS
#include <tilework/parallel/gpu/kernels/merge.hpp>
#endif

namespace tilework::detail::gpu {

struct SortRows;
struct SortIndices;
struct Merge;
struct MergeSort;
struct MergeSortIndices;
struct Gather;
struct SelectRanks;
struct CountOffsets;

/// Keys, with values of any size.
struct Rows {
  void* keys;
  void* values;
  Index value_bytes;
  Index size;
};

/// Each row is partitioned stably about its key of this rank. The first `kept` keys of each are written, with their
/// places unless those are null.
struct Selection {
  const void* keys;
  Index rows, length, rank, kept;
  void* keys_out;
  Index* places;
};

inline namespace TILEWORK_COMPILER {

template <class Keys>
void sort(const CheckedCall& call, const KeyOrder& order, const Keys& keys, const Segments& segments = {}) {
  with_array<typename Keys::Value, true, true>(call, keys, [&](void* array) {
    run_precompiled<SortRows>(call, order, Rows{array, nullptr, 0, keys.size()}, segments);
  });
}

template <class Keys, class Values>
void sort_pairs(const CheckedCall& call, const KeyOrder& order, const Keys& keys, const Values& values,
                const Segments& segments = {}) {
  using Value = typename Values::Value;
  with_array<typename Keys::Value, true, true>(call, keys, [&](void* key_array) {
    with_array<Value, true, true>(call, values, [&](void* value_array) {
      run_precompiled<SortRows>(call, order, Rows{key_array, value_array, sizeof(Value), keys.size()}, segments);
    });
  });
}

template <class Keys>
void sort_indices(const CheckedCall& call, const KeyOrder& order, const Keys& keys, Index* places) {
  with_array<typename Keys::Value, true, false>(
      call, keys, [&](const void* array) { run_precompiled<SortIndices>(call, order, array, keys.size(), places); });
}

template <class S, class Less, class T = typename S::Value>
void sort_by(const CheckedCall& call, const S& items, const Less& less) {
  if constexpr (is_known_order<Less, T>) {
    gpu::sort(call, KeyOrder(call, number_type<T>, {is_descending<Less, T>}), items);
  } else {
    with_array<T, true, true>(call, items, [&](T* array) { run<MergeSort>(call, array, items.size(), less); });
  }
}

/// `nth_element` of each row of numbers.
template <class S, class T = typename S::Value>
void place_rank(const CheckedCall& call, const KeyOrder& order, const S& items, Index rows, Index rank) {
  const Array<T> partitioned(call, items.size());
  const Index length = items.size() / rows;
  with_array<T, true, false>(call, items, [&](const void* keys) {
    run_precompiled<SelectRanks>(call, order, Selection{keys, rows, length, rank, length, partitioned.data(), nullptr});
  });
  gpu::copy(call, partitioned.items(), items);
}

/// Puts the right items at the places from `first` up to `end`, where `first` is 0 or `end` − 1.
template <class S, class Less, class T = typename S::Value>
void place(const CheckedCall& call, const S& items, Index first, Index end, const Less& less) {
  if (first == end) return;
  if constexpr (is_known_order<Less, T>) {
    const KeyOrder order(call, number_type<T>, {is_descending<Less, T>});
    gpu::place_rank(call, order, items, 1, end - 1);
    if (end - first > 1) gpu::sort(call, order, part_of(items, first, end - first));
  } else {
    gpu::sort_by(call, items, less);
  }
}

/// `top_k` of each row of numbers.
template <class S, class Out, class Places, class T = typename S::Value>
void top_numbers(const CheckedCall& call, const S& items, Index rows, const Out& out, const Places& places,
                 bool descending) {
  const KeyOrder order(call, number_type<T>, {descending});
  const Index k = places.size() / rows;
  const Array<T> keys(call, places.size());
  const Array<Index> found(call, places.size());
  with_array<T, true, false>(call, items, [&](const void* all) {
    run_precompiled<SelectRanks>(call, order,
                                 Selection{all, rows, items.size() / rows, k - 1, k, keys.data(), found.data()});
  });
  const Array<Index> offsets(call, rows > 1 ? rows + 1 : 0);
  if (rows > 1) run_precompiled<CountOffsets>(call, rows + 1, k, offsets.data());
  if (k > 1) gpu::sort_pairs(call, order, keys.items(), found.items(), {offsets.data(), rows});
  gpu::copy(call, found.items(), places);
  if constexpr (!std::same_as<Out, Discarded>) gpu::copy(call, keys.items(), out);
}

template <class S, class Out, class Places, class Less, class T = typename S::Value>
void top_k(const CheckedCall& call, const S& items, const Out& out, const Places& places, const Less& less) {
  if constexpr (is_known_order<Less, T>) {
    gpu::top_numbers(call, items, 1, out, places, is_descending<Less, T>);
  } else {
    const Array<Index> all(call, items.size());
    run<MergeSortIndices>(call, items, less, all.data());
    run<Gather>(call, moved<T>(items), all.data(), moved<T>(out));
    gpu::copy(call, stored(all.data(), out.size()), places);
  }
}

}  // namespace TILEWORK_COMPILER
}  // namespace tilework::detail::gpu
