// Binary searches for many queries. That `sorted` is in order is not checked, which would cost more than searching it.
#pragma once

#include <tilework/parallel/detail/search.hpp>

namespace tilework {

inline namespace TILEWORK_COMPILER {

/// out[i] is the number of sorted items that are less than queries[i].
template <Readable Sorted, Readable Queries, Writable Out, class Less = Ascending>
void lower_bound(const Context& context, const Sorted& sorted, const Queries& queries, Out&& out, Less less = {}) {
  detail::search<detail::Bound::lower>("lower_bound", context, as_sequence(sorted), as_sequence(queries),
                                       as_sequence(out), less);
}

/// out[i] is the number of sorted items that are not greater than queries[i].
template <Readable Sorted, Readable Queries, Writable Out, class Less = Ascending>
void upper_bound(const Context& context, const Sorted& sorted, const Queries& queries, Out&& out, Less less = {}) {
  detail::search<detail::Bound::upper>("upper_bound", context, as_sequence(sorted), as_sequence(queries),
                                       as_sequence(out), less);
}

/// out[i] is whether some sorted item is neither less nor greater than queries[i].
template <Readable Sorted, Readable Queries, Writable Out, class Less = Ascending>
void binary_search(const Context& context, const Sorted& sorted, const Queries& queries, Out&& out, Less less = {}) {
  detail::search<detail::Bound::is_met>("binary_search", context, as_sequence(sorted), as_sequence(queries),
                                        as_sequence(out), less);
}

}  // namespace TILEWORK_COMPILER
}  // namespace tilework
