#pragma once

#include <tilework/blas/triangular.hpp>
#include <tilework/linalg/detail/entries.hpp>
#include <tilework/linalg/outcome.hpp>

namespace tilework {

/// Reports the first zero on the diagonal, with which `solve_triangular` would divide.
template <class T>
Outcome find_zero_pivot(const Context& context, const Triangular<T>& a) {
  return detail::find_zero_pivot<std::remove_const_t<T>>(context, a);
}

/// Copies a triangle, or a trapezoid, to the same places of B. A unit diagonal is not copied (LAPACK: lacpy).
template <WritableMatrix B>
void copy_triangle(const Context& context, const detail::TriangularInput<ValueOf<B>>& a, B&& b) {
  detail::copy_triangle<ValueOf<B>>(context, a, as_matrix(b));
}

/// Overwrites a triangle with its inverse, unless it is singular (LAPACK: trtri).
template <Scalar T>
TILEWORK_API Outcome invert_triangular(const Context& context, const Triangular<T>& a);

}  // namespace tilework
