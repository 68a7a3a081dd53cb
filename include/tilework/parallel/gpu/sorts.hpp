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

/// Keys, with values of any size.
struct Rows {
  void* keys;
  void* values;
  Index value_bytes;
  Index size;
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

template <class S, class Out, class Places, class Less, class T = typename S::Value>
void top_k(const CheckedCall& call, const S& items, const Out& out, const Places& places, const Less& less) {
  const Array<Index> all(call, items.size());
  if constexpr (is_known_order<Less, T>) {
    gpu::sort_indices(call, KeyOrder(call, number_type<T>, {is_descending<Less, T>}), items, all.data());
  } else {
    run<MergeSortIndices>(call, items, less, all.data());
  }
  run<Gather>(call, moved<T>(items), all.data(), moved<T>(out));
  gpu::copy(call, stored(all.data(), out.size()), places);
}

}  // namespace TILEWORK_COMPILER
}  // namespace tilework::detail::gpu
