// The compiled functions that the templates in array/ call, once they have erased the element type.
#pragma once

#include <tilework/array/detail/any_view.hpp>
#include <tilework/runtime/context.hpp>

namespace tilework::detail {

/// Throws for a negative extent, or for a size that overflows.
TILEWORK_API Index array_bytes(std::span<const Index> extents, Index element_size);

TILEWORK_API void require_valid(const Context& context, const AnyView& a);

TILEWORK_API void copy_view(const Context& context, const AnyView& source, const AnyView& destination);
/// `value` is one element on the host, with the destination's extents and strides of 0.
TILEWORK_API void fill_view(const Context& context, const AnyView& value, const AnyView& destination);

template <Scalar T>
TILEWORK_API void fill_random(const Context& context, const MatrixView<T>& a, std::uint64_t seed, Indices<2> origin);

}  // namespace tilework::detail
