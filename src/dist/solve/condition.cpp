// Condition estimates. Every rank runs the serial estimator on its own copy of each vector; the solves are distributed.
#include <tilework/dist/blas.hpp>
#include <tilework/dist/linalg.hpp>
#include <tilework/linalg/condition.hpp>

#include "dist/redistribute/replicated.hpp"
#include "dist/team.hpp"

namespace tilework::dist {
namespace {

template <Scalar T>
double estimate(const View<const T>& a, double norm, FunctionRef<void(const View<T>&, Transpose)> solve) {
  const Matrix<T> spread(a.grid(), a.row_axis(), Axis{1, 1, a.grid().cols()});
  return tilework::estimate_condition<T>(
      a.rows(), static_cast<Real<T>>(norm), [&](const MatrixView<T>& x, Transpose transpose) {
        change_replicated<T>(x, spread, [&](const View<T>& own) { solve(own, transpose); });
      });
}

}  // namespace

template <Scalar T>
double detail::lu_condition(const View<const T>& factors, const VectorView<const Index>& pivots, double norm) {
  return estimate<T>(factors, norm,
                     [&](const View<T>& x, Transpose transpose) { lu_solve(factors, pivots, x, transpose); });
}

template <Scalar T>
double detail::cholesky_condition(const Triangular<const T>& factor, double norm) {
  return estimate<T>(factor.matrix, norm, [&](const View<T>& x, Transpose /*either*/) { cholesky_solve(factor, x); });
}

template <Scalar T>
double detail::triangular_condition(const Triangular<const T>& a) {
  require_stored_diagonal("triangular_condition", a.diagonal);
  const double norm = largest_of(column_norms(a.matrix, 1, a.triangle));
  return estimate<T>(a.matrix, norm, [&](const View<T>& x, Transpose transpose) {
    solve_triangular(transpose == Transpose::none ? a : a.adjoint(), x);
  });
}

TILEWORK_INSTANTIATE(detail::lu_condition)
TILEWORK_INSTANTIATE(detail::cholesky_condition)
TILEWORK_INSTANTIATE(detail::triangular_condition)

}  // namespace tilework::dist
