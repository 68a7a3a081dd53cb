#pragma once

#include <tilework/array/view.hpp>
#include <tilework/base/number_format.hpp>

namespace tilework {

/// A vector, a matrix, or a batch of matrices that its third axis counts.
template <class A>
concept BatchLike = ArrayLike<A> && HasFormat<ValueOf<A>> && (ViewOf<A>::rank <= 3);

/// A view of such an array whose element type is a run-time value. Strides count elements.
struct AnyMatrix {
  constexpr AnyMatrix() = default;

  template <BatchLike A>
  constexpr AnyMatrix(A&& array) {  // NOLINT(google-explicit-constructor, bugprone-forwarding-reference-overload)
    const auto view = array.view();
    data = const_cast<ValueOf<A>*>(view.data());
    format = format_of<ValueOf<A>>;
    conjugated = view.is_conjugated();
    device = view.device();
    rows = view.extent(0);
    row_stride = view.stride(0);
    if constexpr (view.rank >= 2) {
      cols = view.extent(1);
      col_stride = view.stride(1);
    }
    if constexpr (view.rank == 3) {
      count = view.extent(2);
      batch_stride = view.stride(2);
    }
  }

  void* data = nullptr;
  NumberFormat format = NumberFormat::f64;
  bool conjugated = false;
  /// Whether `data` is an array of pointers, one to each matrix.
  bool indirect = false;
  Device device;
  Index rows = 0, cols = 1, count = 1;
  Index row_stride = 0, col_stride = 0, batch_stride = 0;

  constexpr AnyMatrix transposed() const {
    AnyMatrix result = *this;
    result.rows = cols;
    result.row_stride = col_stride;
    result.cols = rows;
    result.col_stride = row_stride;
    return result;
  }

  /// One matrix of the batch. A batch of one stands for that matrix repeated.
  TILEWORK_HOST_DEVICE AnyMatrix member(Index number) const {
    AnyMatrix result = *this;
    const Index offset = count == 1 ? 0 : number * batch_stride;
    result.data = indirect ? static_cast<void* const*>(data)[offset] : moved_by(offset);
    result.count = 1;
    result.indirect = false;
    return result;
  }

  /// Where that matrix starts, if its type is T or it is behind a pointer.
  template <class T>
  TILEWORK_HOST_DEVICE T* address(Index number) const {
    const Index offset = count == 1 ? 0 : number * batch_stride;
    return indirect ? static_cast<T*>(static_cast<void* const*>(data)[offset]) : static_cast<T*>(data) + offset;
  }

  // The functions below need `indirect` to be false.

  TILEWORK_HOST_DEVICE AnyMatrix block(Index first_row, Index first_col, Index row_count, Index col_count) const {
    AnyMatrix result = *this;
    result.data = moved_by(first_row * row_stride + first_col * col_stride);
    result.rows = row_count;
    result.cols = col_count;
    return result;
  }

  /// The first matrix, if its type is T.
  template <class T>
  MatrixView<T> as() const {
    const MatrixView<T> view(static_cast<T*>(data), {rows, cols}, {row_stride, col_stride}, device);
    if constexpr (std::is_const_v<T>) return view.conjugated(conjugated);
    return view;
  }

 private:
  TILEWORK_HOST_DEVICE void* moved_by(Index elements) const {
    return data == nullptr ? nullptr : static_cast<char*>(data) + elements * element_size(format);
  }
};

/// Matrices of one shape and strides, wherever `pointers` says. Those lie on the device that the matrices are on.
template <class Pointer, class T = std::remove_pointer_t<std::remove_const_t<Pointer>>>
AnyMatrix pointer_batch(const VectorView<Pointer>& pointers, Indices<2> extents, Indices<2> strides) {
  AnyMatrix batch = View<T, 3>(nullptr, {extents[0], extents[1], pointers.size()},
                               {strides[0], strides[1], pointers.stride(0)}, pointers.device());
  batch.data = const_cast<T**>(pointers.data());
  batch.indirect = true;
  return batch;
}

/// An operand that is repeated along each axis on which it has one element. As in NumPy, a vector is a row.
struct Broadcast : AnyMatrix {
  constexpr Broadcast(const AnyMatrix& matrix) : AnyMatrix(matrix) {}  // NOLINT(google-explicit-constructor)

  template <BatchLike A>
  constexpr Broadcast(const A& array)  // NOLINT(google-explicit-constructor)
      : AnyMatrix(ViewOf<A>::rank == 1 ? AnyMatrix(array).transposed() : AnyMatrix(array)) {}
};

}  // namespace tilework
