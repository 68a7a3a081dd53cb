// Finding the items of some ranks, without sorting them all. With `Ascending` or `Descending`, numbers are compared in
// SIMD. Where the order of items is left open, it still does not depend on the threads. A GPU selects numbers
// by their digits, and sorts all the items if they have another comparator.
#pragma once

#include <tilework/parallel/detail/rank.hpp>

namespace tilework {

inline namespace TILEWORK_COMPILER {

/// Puts the item of that rank where a sort would, with no greater item before it and no lesser one after.
template <Mutable Items, class Less = Ascending>
void nth_element(const Context& context, Items&& items, Index rank, Less less = {}) {
  const auto all = as_sequence(items);
  const detail::CheckedCall call("nth_element", context, {detail::output("items", all)});
  if (rank < 0 || rank >= all.size()) {
    call.refuse("rank " + std::to_string(rank) + " is outside the " + std::to_string(all.size()) + " items");
  }
  if (call.is_on_gpu()) return detail::gpu::place(call, all, rank, rank + 1, less);
  detail::change_as_array(context, all,
                          [&](auto* array) { detail::place(call, context, array, all.size(), rank, rank + 1, less); });
}

/// Puts the `count` least items first, in order. Equal items may change places.
template <Mutable Items, class Less = Ascending>
void partial_sort(const Context& context, Items&& items, Index count, Less less = {}) {
  const auto all = as_sequence(items);
  const detail::CheckedCall call("partial_sort", context, {detail::output("items", all)});
  if (count < 0 || count > all.size()) {
    call.refuse("count is " + std::to_string(count) + ", but must be between 0 and " + std::to_string(all.size()));
  }
  if (call.is_on_gpu()) return detail::gpu::place(call, all, 0, count, less);
  detail::change_as_array(context, all,
                          [&](auto* array) { detail::place(call, context, array, all.size(), 0, count, less); });
}

/// Fills `out` with the items that a stable sort would put first, by default the greatest, and `places` with where
/// they are.
template <Readable Items, Writable Out, Writable Places, class Less = Descending>
void top_k(const Context& context, const Items& items, Out&& out, Places&& places, Less less = {}) {
  const auto [from, to, where] = std::tuple(as_sequence(items), as_sequence(out), as_sequence(places));
  const detail::CheckedCall call(
      "top_k", context, {detail::input("items", from), detail::output("out", to), detail::output("places", where)});
  call.require_room("items", from.size(), to.size(), "as many as out has");
  call.require_size("places", where.size(), to.size(), "as out has");
  detail::require_index_type(call, "places", where, from.size() - 1);
  if (to.size() == 0) return;
  if (call.is_on_gpu()) return detail::gpu::top_k(call, from, to, where, less);
  if constexpr (detail::is_known_order<Less, ItemOf<const Items>>) {
    detail::top_k(call, context, from, to, where, detail::NansLast<detail::is_descending<Less, ItemOf<const Items>>>());
  } else {
    detail::top_k(call, context, from, to, where, less);
  }
}

}  // namespace TILEWORK_COMPILER
}  // namespace tilework
