#pragma once

#include <tilework/sparse/matrix.hpp>

#include "array/checks.hpp"

namespace tilework::sparse {

/// For a call in which A maps the columns of `x` to those of `y`. One of the two is written.
template <Scalar T>
void check_shapes(const array::CallChecker& call, const SparseView<T>& a, const array::CallChecker::Operand& x,
                  const array::CallChecker::Operand& y) {
  if (a.cols() != x.view.rows()) {
    call.refuse("a is {}×{} and {} is {}, but a's columns must equal {}'s rows", a.rows(), a.cols(), x.name,
                array::shape_of(x.view), x.name);
  }
  if (a.rows() != y.view.rows()) {
    call.refuse("a is {}×{} and {} is {}, but their rows must be equal", a.rows(), a.cols(), y.name,
                array::shape_of(y.view));
  }
  call.require(x.view.cols() == y.view.cols(), x, y, "their columns must be equal");
}

/// The same for a call on the host.
template <Scalar T>
void check_operands(const array::CallChecker& call, const SparseView<T>& a, const array::CallChecker::Operand& x,
                    const array::CallChecker::Operand& y) {
  check_shapes(call, a, x, y);
  call.require_on(x, Device::cpu());
  call.require_on(y, Device::cpu());
}

template <Scalar T>
void require_square(const char* operation, const SparseView<T>& a) {
  if (a.rows() != a.cols())
    throw Error(fmt::format("{}: a is {}×{}, but must be square", operation, a.rows(), a.cols()));
}

template <Scalar T>
VectorView<const T> values_of(const SparseView<T>& a) {
  return vector_view(a.values().data(), a.entries());
}

}  // namespace tilework::sparse
