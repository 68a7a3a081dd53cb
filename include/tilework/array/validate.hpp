#pragma once

#include <tilework/array/detail/entries.hpp>

namespace tilework {

/// Throws Error unless the view's memory is on its device, and that is the host or the context's. A front end can call
/// this on its own operands, and then use the functions in `unchecked`.
template <ArrayLike A>
void require_valid(const Context& context, const A& a) {
  detail::require_valid(context, a.view());
}

}  // namespace tilework
