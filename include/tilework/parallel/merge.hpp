// Stable merging and sorting of any items, with a comparator that is a strict weak order. To carry values along, pass
// them `zipped` with their keys, and compare the keys alone: the default order would sort equal keys by their values.
#pragma once

#include <tilework/parallel/detail/merge.hpp>

namespace tilework {

inline namespace TILEWORK_COMPILER {

/// Merges two sorted sequences. Among equal items, those of `a` come first.
template <Readable A, Readable B, Writable Out, class Less = Ascending>
  requires std::same_as<ItemOf<const A>, ItemOf<const B>>
void merge(const Context& context, const A& a, const B& b, Out&& out, Less less = {}) {
  using T = ItemOf<const A>;
  const auto left = as_sequence(a);
  const auto right = as_sequence(b);
  const auto to = as_sequence(out);
  const detail::CheckedCall call("merge", context,
                                 {detail::input("a", left), detail::input("b", right), detail::output("out", to)});
  call.require_size("out", to.size(), left.size() + right.size(), "as many as a and b together");
  if (call.is_on_gpu()) {
    using namespace detail::gpu;
    return run<Merge>(call, compared<T>(left), compared<T>(right), compared<T>(to), order<T>(less));
  }
  const detail::Whole<T> left_array(context, left);
  const detail::Whole<T> right_array(context, right);
  const detail::RunPair<T> pair{std::span(left_array.data(), left.size()), std::span(right_array.data(), right.size()),
                                0};
  detail::write_as_array<T>(context, to, call.is_in_place(), [&](T* array) {
    detail::merge_tiles(
        context, to.size(), detail::tile_items<T>, [&](Index /*place*/) { return pair; }, array, less);
  });
}

template <Mutable Items, class Less = Ascending>
void merge_sort(const Context& context, Items&& items, Less less = {}) {
  const auto all = as_sequence(items);
  const detail::CheckedCall call("merge_sort", context, {detail::output("items", all)});
  if (call.is_on_gpu()) return detail::gpu::sort_by(call, all, less);
  detail::change_as_array(context, all,
                          [&](auto* array) { detail::merge_sort_array(context, array, all.size(), less); });
}

}  // namespace TILEWORK_COMPILER
}  // namespace tilework
