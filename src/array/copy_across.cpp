// Copies between devices. Only contiguous memory is transferred, and each device packs or unpacks its own side.
#include <cstring>

#include <tilework/array/copy.hpp>
#include <tilework/runtime/gpu.hpp>
#include <tilework/runtime/scratch.hpp>

#include "array/copy_plan.hpp"
#include "runtime/context_state.hpp"
#include "runtime/staging.hpp"

namespace tilework::array {
namespace {

using detail::AnyView;

std::byte* memory_of(const AnyView& view) { return const_cast<std::byte*>(view.data); }

Index bytes_of(const AnyView& view) {
  Index bytes = view.element_size;
  for (const Index extent : view.extents) bytes *= extent;
  return bytes;
}

/// Whether a copy between the two moves one stretch of bytes as it is.
bool is_one_run(const AnyView& source, const AnyView& destination) {
  const CopyAxis axis = plan_copy(source, destination).axes[0];
  const Index element = source.element_size;
  return !source.conjugated && axis.extent * element == bytes_of(source) &&
         (axis.extent == 1 || (axis.source_step == element && axis.destination_step == element));
}

/// A view of that shape in other memory.
AnyView moved(AnyView view, const void* data, std::span<const Index> strides, Device device) {
  view.data = static_cast<const std::byte*>(data);
  view.strides = strides;
  view.device = device;
  view.conjugated = false;
  return view;
}

/// Strides without gaps, in the order of the view's own.
Indices<max_rank> dense_strides(const AnyView& view) {
  Indices<max_rank> strides{};
  for (std::size_t k = 0; k < view.extents.size(); ++k) {
    const auto order = [&](std::size_t axis) { return std::pair(std::abs(view.strides[axis]), axis); };
    strides[k] = 1;
    for (std::size_t other = 0; other < view.extents.size(); ++other)
      strides[k] *= order(other) < order(k) ? view.extents[other] : 1;
  }
  return strides;
}

void copy_across(const Context& context, const AnyView& source, const AnyView& destination) {
  runtime::require_able_to_wait(context);
  const bool is_arriving = destination.device == context.device();
  const AnyView& far = is_arriving ? source : destination;
  const Index bytes = bytes_of(source);
  const Indices<max_rank> all_strides = dense_strides(far);
  const std::span strides(all_strides.data(), far.extents.size());

  const bool needs_far_copy = !is_one_run(far, moved(far, far.data, strides, far.device));
  const detail::Allocation far_memory =
      detail::allocate(far.device, needs_far_copy ? bytes : 0, detail::Contents::unspecified);
  const AnyView far_dense = needs_far_copy ? moved(far, far_memory.get(), strides, far.device) : far;
  const auto copy_far = [&](const AnyView& from, const AnyView& to) {
    if (!needs_far_copy) return;
    const Context other = far.device.is_cpu() ? runtime::host_context(context) : Context({.device = far.device});
    Event(context).precede(other);
    unchecked::copy(other, from, to);
    other.synchronize();
  };

  const AnyView& near = is_arriving ? destination : source;
  const bool needs_near_copy = !is_one_run(near, far_dense);
  const ScratchBytes near_memory(context, needs_near_copy ? bytes : 0);
  const AnyView near_dense = needs_near_copy ? moved(near, near_memory.data(), strides, near.device) : near;
  if (is_arriving) {
    copy_far(source, far_dense);
    detail::copy_bytes(context, far_dense.data, bytes, memory_of(near_dense));
    if (needs_near_copy) unchecked::copy(context, near_dense, destination);
  } else {
    if (needs_near_copy) unchecked::copy(context, source, near_dense);
    detail::copy_bytes(context, near_dense.data, bytes, memory_of(far_dense));
    copy_far(far_dense, destination);
  }
}

}  // namespace

void copy_with_gpu(const Context& context, const AnyView& source, const AnyView& destination) {
  const bool is_fill =
      source.device.is_cpu() && std::ranges::all_of(source.strides, [](Index stride) { return stride == 0; });
  if (is_fill && !source.conjugated && source.element_size <= Index{sizeof(SmallValue)}) {
    // The value travels as a kernel's argument, so that a fill never waits.
    SmallValue value{};
    std::memcpy(value.data(), source.data, source.element_size);
    const ScratchBytes slot(context, source.element_size);
    if constexpr (TILEWORK_HAS_GPU)
      set_on_gpu(context, value, static_cast<std::byte*>(slot.data()), source.element_size);
    copy_with_gpu(context, moved(source, slot.data(), source.strides, context.device()), destination);
  } else if (is_one_run(source, destination)) {
    const auto copy = source.device == destination.device ? detail::copy_within : detail::copy_bytes;
    copy(context, source.data, bytes_of(source), memory_of(destination));
  } else if (source.device != destination.device) {
    copy_across(context, source, destination);
  } else if constexpr (TILEWORK_HAS_GPU) {
    copy_on_gpu(context, plan_copy(source, destination), source, memory_of(destination));
  }
}

}  // namespace tilework::array
