#pragma once

#include <span>

#include <tilework/array/view.hpp>
#include <tilework/base/number_format.hpp>

namespace tilework {

template <class A>
concept TensorLike = ArrayLike<A> && HasFormat<ValueOf<A>> && (3 <= ViewOf<A>::rank && ViewOf<A>::rank <= 5);

/// A view of three to five axes whose element type and rank are run-time values. Strides count elements.
struct AnyTensor {
  AnyTensor() = default;

  template <TensorLike A>
  AnyTensor(const A& array)  // NOLINT(google-explicit-constructor)
      : data(const_cast<ValueOf<A>*>(array.view().data())),
        format(format_of<ValueOf<A>>),
        conjugated(array.view().is_conjugated()),
        device(array.view().device()),
        rank(ViewOf<A>::rank) {
    for (int axis = 0; axis < ViewOf<A>::rank; ++axis) {
      extents[axis] = array.view().extent(axis);
      strides[axis] = array.view().stride(axis);
    }
  }

  std::span<const Index> shape() const { return std::span(extents).first(rank); }

  void* data = nullptr;
  NumberFormat format = NumberFormat::f64;
  bool conjugated = false;
  Device device;
  int rank = 4;
  /// Only the first `rank` of each count.
  Indices<5> extents{};
  Indices<5> strides{};
};

}  // namespace tilework
