#pragma once

#include <cstddef>
#include <span>

#include <tilework/array/view.hpp>

namespace tilework::detail {

/// A view with its type and rank erased, for code that needs only its geometry. It refers to the view that it was made
/// from, so it serves as a function's argument and nothing else.
struct AnyView {
  template <class T, int Rank>
  AnyView(const View<T, Rank>& view)  // NOLINT(google-explicit-constructor)
      : data(reinterpret_cast<const std::byte*>(view.data())),
        element_size(sizeof(T)),
        extents(view.extents()),
        strides(view.strides()),
        device(view.device()),
        conjugated(view.is_conjugated()) {}

  AnyView(const void* first, Index bytes, std::span<const Index> counts, std::span<const Index> steps, Device where,
          bool is_conjugated = false)
      : data(static_cast<const std::byte*>(first)),
        element_size(bytes),
        extents(counts),
        strides(steps),
        device(where),
        conjugated(is_conjugated) {}

  Index rows() const { return extents.front(); }
  Index cols() const { return extents.back(); }

  const std::byte* data;
  Index element_size;
  std::span<const Index> extents;
  std::span<const Index> strides;
  Device device;
  bool conjugated;
};

}  // namespace tilework::detail
