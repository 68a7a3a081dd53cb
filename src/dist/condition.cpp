// Every rank runs the estimator of one machine, on its own copy of each vector.
#include "linalg/condition.hpp"

#include <tilework/dist/blas.hpp>
#include <tilework/dist/linalg.hpp>

#include "blas/column_sizes.hpp"

namespace tilework::dist {
namespace {

template <Scalar T>
double estimate(const View<const T>& a, double norm, FunctionRef<void(const View<T>&, Transpose)> solve) {
  const Matrix<T> spread(a.grid(), a.row_axis(), Axis{1, 1, a.grid().cols()});
  return estimate_condition<T>(a.rows(), static_cast<Real<T>>(norm), [&](const MatrixView<T>& x, Transpose transpose) {
    scatter(x, spread);
    solve(spread, transpose);
    gather(spread, x);
    a.grid().everyone().broadcast(x, 0);
  });
}

}  // namespace

template <Scalar T>
double lu_condition(const Input<T>& factors, const VectorArgument<const Index>& pivots, double norm) {
  return estimate<T>(factors, norm,
                     [&](const View<T>& x, Transpose transpose) { lu_solve(factors, pivots, x, transpose); });
}

template <Scalar T>
double cholesky_condition(const Input<T>& factor, Triangle triangle, double norm) {
  return estimate<T>(factor, norm,
                     [&](const View<T>& x, Transpose /*either*/) { cholesky_solve(factor, triangle, x); });
}

template <Scalar T>
double triangular_condition(const Input<T>& a, Triangle triangle) {
  return estimate<T>(a, largest_of(detail::column_norms(a, 1, triangle)), [&](const View<T>& x, Transpose transpose) {
    transpose == Transpose::none ? solve_triangular(a, triangle, x)
                                 : solve_triangular(a.adjoint(), opposite(triangle), x);
  });
}

TILEWORK_INSTANTIATE(lu_condition)
TILEWORK_INSTANTIATE(cholesky_condition)
TILEWORK_INSTANTIATE(triangular_condition)

}  // namespace tilework::dist
