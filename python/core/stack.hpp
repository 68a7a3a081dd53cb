// A Python array as a stack of matrices: its last two axes are a matrix, and any others count the matrices.
#pragma once

#include <nanobind/ndarray.h>

#include <tilework/array/view.hpp>
#include <tilework/base/error.hpp>

#include "bindings.hpp"

namespace tilework::python {

using Input = nb::ndarray<nb::ro, nb::device::cpu>;
using Output = nb::ndarray<nb::device::cpu>;

template <class Array>
Index matrix_count(const Array& stack) {
  Index count = 1;
  for (std::size_t axis = 0; axis + 2 < stack.ndim(); ++axis) count *= stack.shape_ptr()[axis];
  return count;
}

/// Matrix number `index`, counted in C order. An array with one axis is one column.
template <class T, class Array>
MatrixView<T> matrix_at(const Array& stack, Index index = 0) {
  if (stack.ndim() == 0 || stack.dtype() != nb::dtype<std::remove_const_t<T>>()) {
    throw Error("the arrays must have axes, and share one type");
  }
  const Index* const shape = stack.shape_ptr();
  const Index* const strides = stack.stride_ptr();
  T* data = static_cast<T*>(stack.data());
  if (stack.ndim() == 1) return vector_view(data, shape[0], strides[0]).as_matrix();
  const std::size_t rows = stack.ndim() - 2;
  for (std::size_t axis = rows; axis-- > 0; index /= shape[axis]) data += index % shape[axis] * strides[axis];
  return {data, {shape[rows], shape[rows + 1]}, {strides[rows], strides[rows + 1]}};
}

/// Calls `work(T(), index)` for each matrix of the stack, whose scalar type is T, without the GIL.
template <class Array, class Work>
void for_each_matrix(const Array& stack, const Work& work) {
  const nb::gil_scoped_release released;
  const auto run_if = [&]<class T>(T zero) {
    if (stack.dtype() != nb::dtype<T>()) return false;
    for (Index index = 0; index < matrix_count(stack); ++index) work(zero, index);
    return true;
  };
  if (!run_if(double()) && !run_if(float()) && !run_if(std::complex<double>()) && !run_if(std::complex<float>())) {
    throw Error("the arrays must hold float32, float64, complex64 or complex128");
  }
}

}  // namespace tilework::python
