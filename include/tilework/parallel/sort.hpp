// Stable sorts of numbers, by their bits. −0 equals +0; NaNs are equal, and last in either direction; all keep their
// bits. A sequence that is not a plain array is copied to scratch memory first.
#pragma once

#include <tilework/parallel/detail/sort.hpp>

namespace tilework {

template <class S>
concept SortKeys = Mutable<S> && Number<ItemOf<S>>;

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
