// Whether views share memory. Interleaved views, such as the blocks of one matrix, are told apart exactly. Only for
// strides so tangled that the search gives up is the answer a cautious "yes".
#pragma once

#include <tilework/array/detail/any_view.hpp>

namespace tilework::array {

/// The addresses from a view's first byte to just past its last.
struct Bounds {
  Index begin, end;
};

TILEWORK_API Bounds bounds_of(const detail::AnyView& a);

/// Whether some byte belongs to both views.
TILEWORK_API bool overlap(const detail::AnyView& a, const detail::AnyView& b);

/// Whether two positions of the view are one element.
TILEWORK_API bool overlaps_itself(const detail::AnyView& a);

}  // namespace tilework::array
