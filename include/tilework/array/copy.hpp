#pragma once

#include <tilework/array/detail/any_view.hpp>
#include <tilework/array/detail/entries.hpp>
#include <tilework/array/view.hpp>
#include <tilework/runtime/context.hpp>

namespace tilework {

/// Copies between views of one shape and any strides, so it also transposes, reverses, broadcasts and conjugates.
/// With a GPU context one view may be on another device. Then the call waits until the copy is over.
template <ArrayLike Source, WritableArray Destination>
  requires std::same_as<ValueOf<Source>, ValueOf<Destination>> && std::is_trivially_copyable_v<ValueOf<Source>>
void copy(const Context& context, const Source& source, Destination&& destination) {
  detail::copy_view(context, source.view(), destination.view());
}

template <WritableArray Destination>
  requires std::is_trivially_copyable_v<ValueOf<Destination>>
void fill(const Context& context, Destination&& destination, const ValueOf<Destination>& value) {
  const ValueOf<Destination> kept = value;  // `value` may lie in the destination.
  detail::fill_view(
      context, View<const ValueOf<Destination>, ViewOf<Destination>::rank>(&kept, destination.view().extents(), {}),
      destination.view());
}

/// `copy` and `fill` without the checks of their arguments.
namespace unchecked {
TILEWORK_API void copy(const Context& context, const detail::AnyView& source, const detail::AnyView& destination);

template <class T, int Rank>
void fill(const Context& context, const View<T, Rank>& destination, const std::type_identity_t<T>& value) {
  unchecked::copy(context, View<const T, Rank>(&value, destination.extents(), {}), destination);
}
}  // namespace unchecked

}  // namespace tilework
