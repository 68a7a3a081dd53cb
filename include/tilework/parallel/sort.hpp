// Stable sorts of numbers, by their bits. −0 equals +0; NaNs are equal, and last in either direction; all keep their
// bits. A sequence that is not a plain array is copied to scratch memory first.
#pragma once

#include <tilework/parallel/detail/offsets.hpp>
#include <tilework/parallel/detail/tiles.hpp>
#include <tilework/parallel/gpu/sorts.hpp>

namespace tilework {

template <class S>
concept SortKeys = Mutable<S> && Number<ItemOf<S>>;

namespace detail {

TILEWORK_API void sort_keys(const Context& context, const KeyOrder& order, void* keys, Index size);
TILEWORK_API void sort_rows(const Context& context, const KeyOrder& order, void* keys, void* values, Index value_bytes,
                            Index size);
TILEWORK_API void sort_indices(const Context& context, const KeyOrder& order, const void* keys, Index size, Index* out);
/// Puts the right keys at the places from `first` up to `end`, those that belong before them before, and the rest
/// after.
TILEWORK_API void sort_places(const Context& context, const KeyOrder& order, void* keys, Index size, Index first,
                              Index end);

/// The offsets of a single segment.
struct AllOf : Counting<Index> {
  explicit AllOf(Index size) : Counting(counting<Index>(2, 0, size)) {}
};

inline namespace TILEWORK_COMPILER {

template <class Keys, class Offsets>
void sort_segments(const CheckedCall& call, const Context& context, const Keys& keys, const Offsets& offsets,
                   const SortOptions& options) {
  const KeyOrder order(call, number_type<ItemOf<Keys>>, options);
  if (call.is_on_gpu()) {
    if constexpr (std::same_as<Offsets, AllOf>) {
      return gpu::sort(call, order, keys);
    } else {
      return gpu::sort(call, order, keys, gpu::Offsets(call, offsets, keys.size()).segments());
    }
  }
  check_offsets(call, offsets, keys.size());
  change_as_array(context, keys, [&](auto* array) {
    for_each_segment(context, offsets,
                     [&](Index /*k*/, Index first, Index count) { sort_keys(context, order, array + first, count); });
  });
}

template <class Keys, class Values, class Offsets>
void sort_pair_segments(const CheckedCall& call, const Context& context, const Keys& keys, const Values& values,
                        const Offsets& offsets, const SortOptions& options) {
  const KeyOrder order(call, number_type<ItemOf<Keys>>, options);
  call.require_size("values", values.size(), keys.size(), "one for each key");
  if (call.is_on_gpu()) {
    if constexpr (std::same_as<Offsets, AllOf>) {
      return gpu::sort_pairs(call, order, keys, values);
    } else {
      return gpu::sort_pairs(call, order, keys, values, gpu::Offsets(call, offsets, keys.size()).segments());
    }
  }
  check_offsets(call, offsets, keys.size());
  change_as_array(context, keys, [&](auto* key_array) {
    change_as_array(context, values, [&]<class Value>(Value* value_array) {
      for_each_segment(context, offsets, [&](Index /*k*/, Index first, Index count) {
        sort_rows(context, order, key_array + first, value_array + first, sizeof(Value), count);
      });
    });
  });
}

}  // namespace TILEWORK_COMPILER
}  // namespace detail

inline namespace TILEWORK_COMPILER {

template <SortKeys Keys>
void sort(const Context& context, Keys&& keys, const SortOptions& options = {}) {
  const auto all = as_sequence(keys);
  const detail::CheckedCall call("sort", context, {detail::output("keys", all)});
  detail::sort_segments(call, context, all, detail::AllOf(all.size()), options);
}

/// Sorts the keys, and moves each value with its key. For several arrays of values, pass them `zipped`.
template <SortKeys Keys, Mutable Values>
void sort_pairs(const Context& context, Keys&& keys, Values&& values, const SortOptions& options = {}) {
  const auto all = as_sequence(keys);
  const detail::CheckedCall call("sort_pairs", context,
                                 {detail::output("keys", all), detail::output("values", values)});
  detail::sort_pair_segments(call, context, all, as_sequence(values), detail::AllOf(all.size()), options);
}

// These sort the keys from offsets[k] up to offsets[k + 1], for each k.

template <SortKeys Keys, ReadableIndices Offsets>
void segmented_sort(const Context& context, Keys&& keys, const Offsets& offsets, const SortOptions& options = {}) {
  const detail::CheckedCall call("segmented_sort", context,
                                 {detail::output("keys", keys), detail::table("offsets", offsets)});
  detail::sort_segments(call, context, as_sequence(keys), as_sequence(offsets), options);
}

template <SortKeys Keys, Mutable Values, ReadableIndices Offsets>
void segmented_sort_pairs(const Context& context, Keys&& keys, Values&& values, const Offsets& offsets,
                          const SortOptions& options = {}) {
  const detail::CheckedCall call(
      "segmented_sort_pairs", context,
      {detail::output("keys", keys), detail::output("values", values), detail::table("offsets", offsets)});
  detail::sort_pair_segments(call, context, as_sequence(keys), as_sequence(values), as_sequence(offsets), options);
}

/// out[i] is the place of the key that a sort would put at i.
template <Readable Keys, Writable Out>
  requires Number<ItemOf<const Keys>>
void argsort(const Context& context, const Keys& keys, Out&& out, const SortOptions& options = {}) {
  using Key = ItemOf<const Keys>;
  const auto from = as_sequence(keys);
  const auto to = as_sequence(out);
  const detail::CheckedCall call("argsort", context, {detail::input("keys", from), detail::output("out", to)});
  const detail::KeyOrder order(call, number_type<Key>, options);
  call.require_size("out", to.size(), from.size(), "one for each key");
  detail::require_index_type(call, "out", to, from.size() - 1);
  if (call.is_on_gpu()) {
    return detail::gpu::with_array<Index, false, true>(
        call, to, [&](Index* places) { detail::gpu::sort_indices(call, order, from, places); });
  }
  const detail::Whole<Key> array(context, from);
  detail::write_as_array<Index>(context, to, call.is_in_place(), [&](Index* places) {
    detail::sort_indices(context, order, array.data(), from.size(), places);
  });
}

}  // namespace TILEWORK_COMPILER
}  // namespace tilework
