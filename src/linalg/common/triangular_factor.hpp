// What LU and Cholesky both derive from a triangular factor.
#pragma once

#include <tilework/blas/triangular.hpp>
#include <tilework/linalg/outcome.hpp>

#include "linalg/common/kernels.hpp"

namespace tilework::linalg {

/// Calls `solve(cols, x)` for blocks of columns of a new identity matrix, and returns it. `x` leaves out the rows above
/// the block, which stay zero in a solve with a lower triangle: that saves two thirds of the work.
template <Scalar T, class Solve>
Matrix<T> solve_for_identity(const Context& context, Index n, const Solve& solve) {
  auto x = Matrix<T>::zeros({n, n}, context.device());
  unchecked::fill(context, x.view().diagonal(), 1);
  const Index width = runtime::kernels<CommonKernels<T>>(context).identity_block(n);
  for (Index first = 0; first < n; first += width) {
    const Range cols{first, std::min(width, n - first)};
    solve(cols, x.view().col_range(cols.first, cols.count).rows_from(first));
  }
  return x;
}

/// The block of a square matrix from (first, first) to its last element.
template <class T>
MatrixView<T> trailing(const MatrixView<T>& a, Index first) {
  return a.split(first).bottom_right;
}

/// The determinant of a triangular matrix with this diagonal. The sum is in double precision for every T.
template <Scalar T>
LogDeterminant<T> log_product(const VectorView<const T>& diagonal) {
  T sign = 1;
  double log_abs = 0;
  for (Index i = 0; i < diagonal.size(); ++i) {
    const Real<T> size = std::abs(diagonal(i));
    if (size == 0) return {0, -std::numeric_limits<Real<T>>::infinity()};
    sign = times(sign, RealScalar<T> && std::isinf(size) ? T(std::copysign(Real<T>{1}, std::real(diagonal(i))))
                                                         : diagonal(i) / size);
    log_abs += std::log(static_cast<double>(size));
  }
  return {sign / std::abs(sign), static_cast<Real<T>>(log_abs)};
}

}  // namespace tilework::linalg
