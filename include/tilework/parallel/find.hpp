// Linear searches, which stop soon after they have found something. Each gives a place, or the number of items if there
// is none. `equal` gets an item first, and then what is looked for.
#pragma once

#include <tilework/parallel/detail/find.hpp>

namespace tilework {

inline namespace TILEWORK_COMPILER {

/// The first item that equals the next.
template <Readable Items, class Equal = Same, Writable Result = Returned>
auto adjacent_find(const Context& context, const Items& items, Equal equal = {}, Result&& result = {}) {
  return detail::find<detail::EqualNeighbours>("adjacent_find", context, as_sequence(items), detail::Nothing(), equal,
                                               result);
}

/// The first item that equals any of the keys.
template <Readable Items, Readable Keys, class Equal = Same, Writable Result = Returned>
auto find_first_of(const Context& context, const Items& items, const Keys& keys, Equal equal = {},
                   Result&& result = {}) {
  return detail::find<detail::AnyKey>("find_first_of", context, as_sequence(items), as_sequence(keys), equal, result);
}

/// Where the pattern first starts. An empty one starts at 0.
template <Readable Items, Readable Pattern, class Equal = Same, Writable Result = Returned>
auto search(const Context& context, const Items& items, const Pattern& pattern, Equal equal = {},
            Result&& result = {}) {
  return detail::find<detail::FirstPattern>("search", context, as_sequence(items), as_sequence(pattern), equal, result);
}

/// Where the pattern last starts. An empty one starts at the end.
template <Readable Items, Readable Pattern, class Equal = Same, Writable Result = Returned>
auto find_end(const Context& context, const Items& items, const Pattern& pattern, Equal equal = {},
              Result&& result = {}) {
  return detail::find<detail::LastPattern>("find_end", context, as_sequence(items), as_sequence(pattern), equal,
                                           result);
}

/// Where `count` neighbours first all equal `value`.
template <Readable Items, class Equal = Same, Writable Result = Returned>
auto search_n(const Context& context, const Items& items, Index count, const ItemOf<const Items>& value,
              Equal equal = {}, Result&& result = {}) {
  if (count < 0) throw Error("search_n: count is " + std::to_string(count) + ", but must not be negative");
  const detail::Repeats<ItemOf<const Items>> wanted{value, count};
  return detail::find<detail::RunOfValue>("search_n", context, as_sequence(items), wanted, equal, result);
}

}  // namespace TILEWORK_COMPILER
}  // namespace tilework
