// Solves, the inverse and other uses of the factorization A = L·Lᴴ.
#include <tilework/linalg/cholesky.hpp>
#include <tilework/linalg/condition.hpp>

#include "array/checks.hpp"
#include "linalg/common/placement.hpp"
#include "linalg/common/triangular_factor.hpp"
#include "linalg/common/work.hpp"

namespace tilework {

using namespace linalg;

namespace {

template <Scalar T>
void check_triangle(const array::CallChecker& call, const char* name, const Triangular<const T>& a) {
  call.require_hermitian({name, a.matrix}, a.diagonal);
  call.reads({{name, a.matrix}});
}

/// L, whether it is stored as it is or as U = Lᴴ.
template <Scalar T>
Triangular<const T> lower_factor(const Triangular<const T>& factor) {
  return factor.triangle == Triangle::lower ? factor : factor.adjoint();
}

void check_cholesky_solve(const Context& context, const detail::AnyView& factor, Diagonal diagonal,
                          const detail::AnyView& b) {
  const array::CallChecker call("cholesky_solve", context);
  call.require_hermitian({"factor", factor}, diagonal);
  call.require(factor.rows() == b.rows(), {"factor", factor}, {"b", b}, "their rows must be equal");
  call.writes({"b", b}, {{"factor", factor}});
}

template <Scalar T>
void solve_with_factor(const Context& context, const detail::TriangularInput<T>& factor, const MatrixView<T>& b) {
  const Triangular<const T> l = lower_factor(factor);
  unchecked::solve_triangular(context, l, b);
  unchecked::solve_triangular(context, l.adjoint(), b);
}

template <Scalar T>
Matrix<T> invert(const Context& context, const Triangular<const T>& factor) {
  // A trailing block of A⁻¹ is the inverse of what the trailing block of L factors.
  const MatrixView<const T> l = lower_factor(factor).matrix;
  Matrix<T> x = solve_for_identity<T>(context, l.rows(), [&](Range cols, const MatrixView<T>& block) {
    unchecked::cholesky_solve(context, lower(trailing(l, cols.first)), block);
  });
  mirror_lower(context, x.view());
  return x;
}

}  // namespace

template <Scalar T>
Matrix<T> detail::copy_lower(const Context& context, const MatrixView<const T>& a) {
  check_triangle(array::CallChecker("cholesky", context), "a", lower(a));
  auto l = Matrix<T>::zeros(a.extents(), context.device());
  copy_band(context, Relocation(context, context.device())(a), l.view(), Band::of(Triangle::lower));
  return l;
}

template <Scalar T>
void unchecked::cholesky_solve(const Context& context, const detail::TriangularInput<T>& factor,
                               const MatrixView<T>& b) {
  run_on(factor.matrix.device(), context, solve_with_factor<T>, factor, b);
}

template <Scalar T>
Matrix<T> detail::cholesky_inverse(const Context& context, const Triangular<const T>& factor) {
  check_triangle(array::CallChecker("cholesky_inverse", context), "factor", factor);
  return run_on_device(context, invert<T>, factor);
}

template <Scalar T>
LogDeterminant<T> detail::cholesky_log_determinant(const Context& context, const Triangular<const T>& factor) {
  check_triangle(array::CallChecker("cholesky_log_determinant", context), "factor", factor);
  return {1, 2 * log_product(Relocation(context, Device::cpu())(factor.matrix.diagonal())).log_abs};
}

template <Scalar T>
Real<T> detail::cholesky_condition(const Context& context, const Triangular<const T>& factor, Real<T> norm) {
  check_triangle(array::CallChecker("cholesky_condition", context), "factor", factor);
  return estimate_condition<T>(factor.matrix.rows(), norm, [&](const MatrixView<T>& x, Transpose /*either*/) {
    unchecked::cholesky_solve(context, factor, x);
  });
}

template <Scalar T>
void detail::cholesky_solve(const Context& context, const TriangularInput<T>& factor, const MatrixView<T>& b) {
  check_cholesky_solve(context, factor.matrix, factor.diagonal, b);
  unchecked::cholesky_solve<T>(context, factor, b);
}

TILEWORK_INSTANTIATE(detail::cholesky_solve)
TILEWORK_INSTANTIATE(detail::copy_lower)
TILEWORK_INSTANTIATE(unchecked::cholesky_solve)
TILEWORK_INSTANTIATE(detail::cholesky_inverse)
TILEWORK_INSTANTIATE(detail::cholesky_log_determinant)
TILEWORK_INSTANTIATE(detail::cholesky_condition)

}  // namespace tilework
