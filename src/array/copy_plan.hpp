#pragma once

#include <tilework/array/detail/any_view.hpp>
#include <tilework/runtime/context.hpp>

#include "array/kernels.hpp"

namespace tilework::array {

/// The axes of a copy, with those that continue each other merged. The first is densest in the destination, and the
/// second is the densest of the others in the source. There are at least two.
struct CopyPlan {
  std::array<CopyAxis, max_rank> axes;
  std::size_t rank = 0;
};

CopyPlan plan_copy(const detail::AnyView& source, const detail::AnyView& destination);

/// For a GPU context, and views that are not empty. One of them may be on another device.
void copy_with_gpu(const Context& context, const detail::AnyView& source, const detail::AnyView& destination);

// The kernels.

using SmallValue = std::array<std::byte, 64>;

void copy_on_gpu(const Context& context, const CopyPlan& plan, const detail::AnyView& source, std::byte* destination);
void set_on_gpu(const Context& context, const SmallValue& value, std::byte* destination, Index bytes);

}  // namespace tilework::array
