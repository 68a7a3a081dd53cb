// The implementation of <tilework/parallel/sort.hpp>.
#pragma once

#include <tilework/parallel/detail/offsets.hpp>
#include <tilework/parallel/detail/tiles.hpp>
#include <tilework/parallel/gpu/sorts.hpp>

namespace tilework::detail {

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
}  // namespace tilework::detail
