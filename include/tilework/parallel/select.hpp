// Choosing items, and keeping their order. A choice is a sequence of flags, or a predicate, which may be asked twice
// about an item and must then give the same answer. An output needs room only
// for the items that it gets, though one that is shorter than the input costs a pass to count them.
#pragma once

#include <tilework/parallel/detail/select.hpp>

namespace tilework {

inline namespace TILEWORK_COMPILER {

/// Copies the chosen items to the start of `out`, and gives their number.
template <Readable Items, class Choice, Writable Out, Writable Count = Returned>
auto select(const Context& context, const Items& items, const Choice& choice, Out&& out, Count&& count = {}) {
  const auto from = as_sequence(items);
  const auto flags = detail::flags_of(from, choice);
  const detail::CheckedCall call("select", context,
                                 {detail::input("items", from), detail::input("flags", flags),
                                  detail::output("out", out), detail::single("count", count)});
  call.require_size("flags", flags.size(), from.size(), "one for each item");
  detail::require_index_type(call, "count", count, from.size());
  if (call.is_on_gpu())
    return detail::gpu::split(call, from, choice, {"out", ""}, as_sequence(out), discarded(from.size()), count);
  const auto counts = detail::distribute_checked(call, context, from, detail::mark_by(context, flags), {"out", ""},
                                                 as_sequence(out), discarded(from.size()));
  return detail::deliver(counts[0], count);
}

/// Fills `out` with the chosen items and then the others, and gives the number of chosen ones.
template <Readable Items, class Choice, Writable Out, Writable Count = Returned>
auto partition(const Context& context, const Items& items, const Choice& choice, Out&& out, Count&& count = {}) {
  const auto from = as_sequence(items);
  const auto flags = detail::flags_of(from, choice);
  const auto to = as_sequence(out);
  const detail::CheckedCall call("partition", context,
                                 {detail::input("items", from), detail::input("flags", flags),
                                  detail::output("out", to), detail::single("count", count)});
  call.require_size("flags", flags.size(), from.size(), "one for each item");
  detail::require_index_type(call, "count", count, from.size());
  call.require_size("out", to.size(), from.size(), "one for each item");
  if (call.is_on_gpu()) {
    using namespace detail::gpu;
    using T = ItemOf<const Items>;
    return deliver<Index>(call, count, [&](Index* chosen) {
      run<Partition>(call, moved<T>(from), Chooser(call, choice).get(), moved<T>(to), chosen);
    });
  }
  Index chosen = 0;
  detail::write_as_array<ItemOf<const Items>>(context, to, call.is_in_place(), [&](auto* array) {
    chosen = detail::group<2>(context, from, detail::mark_by(context, flags), array)[0];
  });
  return detail::deliver(chosen, count);
}

/// Copies the chosen items to one output and the others to another, and gives the number of chosen ones.
template <Readable Items, class Choice, Writable Chosen, Writable Others, Writable Count = Returned>
auto partition_two_way(const Context& context, const Items& items, const Choice& choice, Chosen&& chosen,
                       Others&& others, Count&& count = {}) {
  const auto from = as_sequence(items);
  const auto flags = detail::flags_of(from, choice);
  const detail::CheckedCall call(
      "partition_two_way", context,
      {detail::input("items", from), detail::input("flags", flags), detail::output("chosen", chosen),
       detail::output("others", others), detail::single("count", count)});
  call.require_size("flags", flags.size(), from.size(), "one for each item");
  detail::require_index_type(call, "count", count, from.size());
  if (call.is_on_gpu()) {
    return detail::gpu::split(call, from, choice, {"chosen", "others"}, as_sequence(chosen), as_sequence(others),
                              count);
  }
  const auto counts = detail::distribute_checked(call, context, from, detail::mark_by(context, flags),
                                                 {"chosen", "others"}, as_sequence(chosen), as_sequence(others));
  return detail::deliver(counts[0], count);
}

/// Copies the items of the first choice to `first`, those of the second choice alone to `second`, and the rest to
/// `others`. Gives the first two numbers, as a pair; to keep them on the device, pass two counts `zipped`.
template <Readable Items, class FirstChoice, class SecondChoice, Writable First, Writable Second, Writable Others,
          Writable Counts = Returned>
auto partition_three_way(const Context& context, const Items& items, const FirstChoice& first_choice,
                         const SecondChoice& second_choice, First&& first, Second&& second, Others&& others,
                         Counts&& counts = {}) {
  const auto from = as_sequence(items);
  const auto first_flags = detail::flags_of(from, first_choice);
  const auto second_flags = detail::flags_of(from, second_choice);
  const detail::CheckedCall call(
      "partition_three_way", context,
      {detail::input("items", from), detail::input("first_choice", first_flags),
       detail::input("second_choice", second_flags), detail::output("first", first), detail::output("second", second),
       detail::output("others", others), detail::single("counts", counts)});
  call.require_size("first_choice", first_flags.size(), from.size(), "one for each item");
  call.require_size("second_choice", second_flags.size(), from.size(), "one for each item");
  detail::require_index_type(call, "counts", counts, from.size());
  if (call.is_on_gpu()) {
    return detail::gpu::split_in_three(call, from, first_choice, second_choice, as_sequence(first), as_sequence(second),
                                       as_sequence(others), counts);
  }
  const auto marker = detail::mark_by(context, detail::three_way(first_flags, second_flags));
  const auto found = detail::distribute_checked(call, context, from, marker, {"first", "second", "others"},
                                                as_sequence(first), as_sequence(second), as_sequence(others));
  return detail::deliver(std::pair(found[0], found[1]), counts);
}

}  // namespace TILEWORK_COMPILER
}  // namespace tilework
