#pragma once

#include <tilework/array/detail/any_view.hpp>
#include <tilework/array/triangular.hpp>
#include <tilework/blas/detail/entries.hpp>
#include <tilework/runtime/context.hpp>

namespace tilework {

/// The sum of the absolute values in each column, on the host.
template <MatrixLike A>
std::vector<Real<ValueOf<A>>> column_sums(const Context& context, const A& a) {
  return detail::column_sums<ValueOf<A>>(context, as_matrix(a));
}

/// ‖A‖₁, the largest sum of absolute values in a column. NaN if any element is.
template <MatrixLike A>
Real<ValueOf<A>> one_norm(const Context& context, const A& a) {
  return detail::one_norm<ValueOf<A>>(context, as_matrix(a));
}

/// ‖A‖∞, the largest sum of absolute values in a row.
template <MatrixLike A>
Real<ValueOf<A>> infinity_norm(const Context& context, const A& a) {
  return one_norm(context, as_matrix(a).transposed());
}

/// The 1-norm, which is also the infinity norm, of the Hermitian matrix that has the given triangle.
template <class T>
Real<std::remove_const_t<T>> hermitian_norm(const Context& context, const Triangular<T>& a) {
  return detail::hermitian_norm<std::remove_const_t<T>>(context, a);
}

}  // namespace tilework
