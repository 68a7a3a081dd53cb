// A Python array as a stack of matrices: its last two axes are a matrix, and any others count the matrices.
#pragma once

#include <nanobind/ndarray.h>
#include <nanobind/stl/complex.h>
#include <nanobind/stl/optional.h>

#include <tilework/linalg/batch.hpp>

#include "bindings.hpp"

namespace tilework::python {

/// A NumPy array or a GpuArray.
template <class Array>
struct Operand : Array {};

using Input = Operand<nb::ndarray<nb::ro>>;
using Output = Operand<nb::ndarray<>>;

/// None declines an output.
using Optional = std::optional<Output>;

inline Output or_none(const Optional& array) { return array.value_or(Output()); }

template <class Array>
const Context& context_of(const Operand<Array>& array) {
  return context_on(device_of(array));
}

template <class Array>
Index matrix_count(const Array& stack) {
  Index count = 1;
  for (std::size_t axis = 0; axis + 2 < stack.ndim(); ++axis) count *= stack.shape_ptr()[axis];
  return count;
}

/// Matrix number `index`, counted in C order. An array with one axis is one column, and None is empty.
template <class T, class Array>
MatrixView<T> matrix_at(const Array& stack, Index index = 0) {
  if (!stack.is_valid()) return {};
  if (stack.ndim() == 0 || stack.dtype() != nb::dtype<std::remove_const_t<T>>()) {
    throw Error("the arrays must have axes, and share one type");
  }
  const Index* const shape = stack.shape_ptr();
  const Index* const strides = stack.stride_ptr();
  T* data = static_cast<T*>(stack.data());
  if (stack.ndim() == 1) return vector_view(data, shape[0], strides[0], device_of(stack)).as_matrix();
  const std::size_t rows = stack.ndim() - 2;
  for (std::size_t axis = rows; axis-- > 0 && index > 0; index /= shape[axis])
    data += index % shape[axis] * strides[axis];
  return {data, {shape[rows], shape[rows + 1]}, {strides[rows], strides[rows + 1]}, device_of(stack)};
}

/// The stack as a batch: a list, unless its matrices are evenly spaced.
template <class T>
class Stack {
 public:
  template <class Array>
  explicit Stack(const Array& stack) {
    if (!stack.is_valid()) return;
    Index count = 1, spacing = 0;
    bool is_even = true;
    for (Index axis = static_cast<Index>(stack.ndim()) - 3; axis >= 0; count *= stack.shape_ptr()[axis--]) {
      if (count == 1) spacing = stack.stride_ptr()[axis];
      is_even = is_even && (stack.shape_ptr()[axis] == 1 || stack.stride_ptr()[axis] == count * spacing);
    }
    const MatrixView<T> first = matrix_at<T>(stack);
    whole_ = {first.data(),
              {first.rows(), first.cols(), count},
              {first.row_stride(), first.col_stride(), spacing},
              first.device()};
    for (Index index = 0; index < count && !is_even; ++index) list_.push_back(matrix_at<T>(stack, index));
  }

  // NOLINTNEXTLINE(google-explicit-constructor)
  operator Batch<T>() const { return list_.empty() ? Batch<T>(whole_) : Batch<T>(list_); }

 private:
  View<T, 3> whole_;
  std::vector<MatrixView<T>> list_;
};

/// Calls `work(T())`, where T is the array's scalar type, without the GIL.
template <class Array, class Work>
void with_scalar_of(const Array& array, const Work& work) {
  const nb::gil_scoped_release released;
  const auto run_if = [&]<class T>(T zero) {
    if (array.dtype() != nb::dtype<T>()) return false;
    work(zero);
    return true;
  };
  if (!run_if(double()) && !run_if(float()) && !run_if(std::complex<double>()) && !run_if(std::complex<float>())) {
    throw Error("the arrays must hold float32, float64, complex64 or complex128");
  }
}

/// Calls `work(T(), index)` for each matrix of the stack.
template <class Array, class Work>
void for_each_matrix(const Array& stack, const Work& work) {
  with_scalar_of(stack, [&](auto zero) {
    for (Index index = 0; index < matrix_count(stack); ++index) work(zero, index);
  });
}

/// Names the matrix that failed, if it is one of several.
inline void require_ok(const Outcome& outcome, Index index, Index count) {
  if (outcome.ok() || count == 1) return outcome.require_ok();
  throw NumericalError(outcome, "matrix " + std::to_string(index + 1) + " of " + std::to_string(count));
}

inline void require_ok(const batched::Outcomes& outcomes) {
  if (const Index k = outcomes.first_failed(); k >= 0) require_ok(outcomes[k], k, outcomes.size());
}

/// A NumPy array that takes over a matrix on the host. It needs the GIL.
template <Scalar T>
nb::object adopted(Matrix<T> matrix) {
  auto* const owned = new Matrix<T>(std::move(matrix));
  const nb::capsule owner(owned, [](void* pointer) noexcept { delete static_cast<Matrix<T>*>(pointer); });
  const auto rows = static_cast<std::size_t>(owned->rows()), cols = static_cast<std::size_t>(owned->cols());
  return nb::cast(nb::ndarray<nb::numpy, T>(owned->data(), {rows, cols}, owner, {1, owned->rows()}));
}

inline Triangle triangle_of(bool is_lower) { return is_lower ? Triangle::lower : Triangle::upper; }

}  // namespace tilework::python

/// Through DLPack a GpuArray would be handed over as if to another library, with all the waiting that this takes.
template <class Array>
struct nanobind::detail::type_caster<tilework::python::Operand<Array>> {
  NB_TYPE_CASTER(tilework::python::Operand<Array>, make_caster<Array>::Name)

  bool from_python(handle source, std::uint8_t flags, cleanup_list* cleanup) noexcept {
    const object array = PyObject_CheckBuffer(source.ptr()) != 0
                             ? borrow(source)
                             : steal(PyObject_CallMethod(source.ptr(), "_capsule", nullptr));
    if (!array) {
      PyErr_Clear();
      return false;
    }
    make_caster<Array> caster;
    if (!caster.from_python(array, flags, cleanup)) return false;
    value = {std::move(caster.value)};
    return true;
  }
};
