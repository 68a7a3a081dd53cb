// Selections from each of many rows. The items are `rows` rows of one length, laid end to end, and so are the outputs.
// Places count from the start of a row. A GPU does all the rows in the same launches, and takes only numbers.
#pragma once

#include <tilework/parallel/rank.hpp>
#include <tilework/parallel/reduce.hpp>

namespace tilework {
inline namespace TILEWORK_COMPILER {

/// `nth_element` of each row.
template <SortKeys Items>
void batched_nth_element(const Context& context, Items&& items, Index rows, Index rank, bool descending = false) {
  const auto all = as_sequence(items);
  const detail::CheckedCall call("batched_nth_element", context, {detail::output("items", all)});
  const Index length = detail::row_length(call, "items", all.size(), rows);
  if (rows == 0) return;
  if (rank < 0 || rank >= length) {
    call.refuse("rank " + std::to_string(rank) + " is outside the " + std::to_string(length) + " items of a row");
  }
  const detail::KeyOrder order(call, number_type<ItemOf<Items>>, {descending});
  if (call.is_on_gpu()) return detail::gpu::place_rank(call, order, all, rows, rank);
  detail::change_as_array(context, all, [&](auto* array) {
    detail::for_each_row(context, rows, length, [&](Index /*row*/, Index first) {
      detail::sort_places(context, order, array + first, length, rank, rank + 1);
    });
  });
}

/// `top_k` of each row, where k is the length of a row of `places`.
template <Readable Items, Writable Out, Writable Places>
  requires Number<ItemOf<const Items>>
void batched_top_k(const Context& context, const Items& items, Index rows, Out&& out, Places&& places,
                   bool descending = true) {
  const auto from = as_sequence(items);
  const auto to = as_sequence(out);
  const auto where = as_sequence(places);
  const detail::CheckedCall call(
      "batched_top_k", context,
      {detail::table("items", from), detail::output("out", to), detail::output("places", where)});
  const Index length = detail::row_length(call, "items", from.size(), rows);
  const Index k = detail::row_length(call, "places", where.size(), rows);
  call.require_size("out", to.size(), where.size(), "as places has");
  call.require_room("a row of items", length, k, "as many as a row of places has");
  detail::require_index_type(call, "places", where, length - 1);
  if (k == 0) return;
  if (call.is_on_gpu()) return detail::gpu::top_numbers(call, from, rows, to, where, descending);
  detail::for_each_row(context, rows, length, [&](Index row, Index first) {
    const auto find = [&](auto order) {
      detail::top_k(call, context, detail::part_of(from, first, length), detail::part_of(to, row * k, k),
                    detail::part_of(where, row * k, k), order);
    };
    if (descending) {
      find(Descending());
    } else {
      find(Ascending());
    }
  });
}

/// `argmin` of each row, with one place for each.
template <Readable Items, Writable Places>
void batched_argmin(const Context& context, const Items& items, Places&& places) {
  detail::find_row_extremes<Min>("batched_argmin", context, as_sequence(items), as_sequence(places));
}

template <Readable Items, Writable Places>
void batched_argmax(const Context& context, const Items& items, Places&& places) {
  detail::find_row_extremes<Max>("batched_argmax", context, as_sequence(items), as_sequence(places));
}

}  // namespace TILEWORK_COMPILER
}  // namespace tilework
