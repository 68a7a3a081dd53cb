#pragma once

#include <tilework/blas/triangular.hpp>
#include <tilework/linalg/outcome.hpp>

namespace tilework {

namespace detail {
template <Scalar T>
TILEWORK_API Outcome find_zero_pivot(const Context& context, const Triangular<const T>& a);
}

/// Reports the first zero on the diagonal, with which `solve_triangular` would divide.
template <class T>
Outcome find_zero_pivot(const Context& context, const Triangular<T>& a) {
  return detail::find_zero_pivot<std::remove_const_t<T>>(context, a);
}

/// Overwrites a triangle with its inverse, unless it is singular (LAPACK: trtri).
template <Scalar T>
TILEWORK_API Outcome invert_triangular(const Context& context, const Triangular<T>& a);

}  // namespace tilework
