#pragma once

#include <tilework/array/any_view.hpp>
#include <tilework/array/view.hpp>
#include <tilework/runtime/context.hpp>

namespace tilework {

namespace detail {
TILEWORK_API void check_copy(const Context& context, const AnyView& source, const AnyView& destination);
TILEWORK_API void check_fill(const Context& context, const AnyView& destination);
}  // namespace detail

namespace unchecked {
TILEWORK_API void copy(const Context& context, const detail::AnyView& source, const detail::AnyView& destination);

template <class T, int Rank>
void fill(const Context& context, const View<T, Rank>& destination, const std::type_identity_t<T>& value) {
  unchecked::copy(context, View<const T, Rank>(&value, destination.extents(), {}), destination);
}
}  // namespace unchecked

/// Copies between views of one shape and any strides, so it also transposes, reverses, broadcasts and conjugates.
/// With a GPU context one view may be on another device. Then the call waits until the copy is over.
template <ArrayLike Source, WritableArray Destination>
  requires std::same_as<ValueOf<Source>, ValueOf<Destination>> && std::is_trivially_copyable_v<ValueOf<Source>>
void copy(const Context& context, const Source& source, Destination&& destination) {
  detail::check_copy(context, source.view(), destination.view());
  unchecked::copy(context, source.view(), destination.view());
}

template <WritableArray Destination>
  requires std::is_trivially_copyable_v<ValueOf<Destination>>
void fill(const Context& context, Destination&& destination, const ValueOf<Destination>& value) {
  detail::check_fill(context, destination.view());
  unchecked::fill(context, destination.view(), ValueOf<Destination>(value));  // `value` may lie in the destination.
}

}  // namespace tilework
