// Products and solvers. Each fills its last arguments, which may be the very array that they are computed from.
#include <nanobind/stl/complex.h>

#include <tilework/linalg/cholesky.hpp>
#include <tilework/linalg/lu.hpp>

#include "stack.hpp"

namespace tilework::python {
namespace {

/// Matrix `index` of `to`, with the values of that of `from`.
template <class T>
MatrixView<T> copied(const Input& from, const Output& to, Index index) {
  const MatrixView<const T> source = matrix_at<const T>(from, index);
  const MatrixView<T> destination = matrix_at<T>(to, index);
  if (source.data() != destination.data()) copy(default_context(), source, destination);
  return destination;
}

/// Names the matrix that failed, if it is one of several.
void require_ok(const Outcome& outcome, const Input& stack, Index index) {
  if (outcome.ok() || stack.ndim() <= 2) return outcome.require_ok();
  throw NumericalError(outcome, "matrix " + std::to_string(index + 1) + " of " + std::to_string(matrix_count(stack)));
}

/// The factors of a copy. Unlike Lu, it spends nothing on the norm that a condition estimate needs.
template <class T>
struct Factored {
  explicit Factored(const MatrixView<const T>& a)
      : matrix(to_array(a)),
        pivots(Vector<Index>::uninitialized({a.rows()})),
        outcome(lu_factor(default_context(), matrix, pivots)) {}

  LuFactors<T> factors() const { return lu_factors(matrix, pivots); }

  Matrix<T> matrix;
  Vector<Index> pivots;
  Outcome outcome;
};

Triangle triangle_of(bool is_lower) { return is_lower ? Triangle::lower : Triangle::upper; }

void multiply(const Input& a, const Input& b, const Output& c) {
  for_each_matrix(c, [&]<class T>(T, Index i) {
    gemm(default_context(), matrix_at<const T>(a, i), matrix_at<const T>(b, i), matrix_at<T>(c, i));
  });
}

void solve(const Input& a, const Input& b, const Output& x) {
  for_each_matrix(a, [&]<class T>(T, Index i) {
    const Factored<T> factored(matrix_at<const T>(a, i));
    require_ok(factored.outcome, a, i);
    lu_solve(default_context(), factored.factors(), copied<T>(b, x, i));
  });
}

void invert(const Input& a, const Output& inverse) {
  for_each_matrix(a, [&]<class T>(T, Index i) {
    const Factored<T> factored(matrix_at<const T>(a, i));
    require_ok(factored.outcome, a, i);
    copy(default_context(), lu_inverse(default_context(), factored.factors()), matrix_at<T>(inverse, i));
  });
}

/// The results are stacks of 1×1 matrices.
void log_determinant(const Input& a, const Output& signs, const Output& logarithms) {
  for_each_matrix(a, [&]<class T>(T, Index i) {
    const auto [sign, log_abs] = lu_log_determinant(default_context(), Factored<T>(matrix_at<const T>(a, i)).factors());
    matrix_at<T>(signs, i)(0, 0) = sign;
    matrix_at<Real<T>>(logarithms, i)(0, 0) = log_abs;
  });
}

/// Returns the first zero pivot of any matrix, or −1. The pivots are a stack of columns.
Index factor_lu(const Input& a, const Output& factors, const Output& pivots) {
  Index first_zero = -1;
  for_each_matrix(a, [&]<class T>(T, Index i) {
    const Outcome outcome = lu_factor(default_context(), copied<T>(a, factors, i), matrix_at<Index>(pivots, i).col(0));
    if (first_zero < 0) first_zero = outcome.index();
  });
  return first_zero;
}

void solve_lu(const Input& factors, const Input& pivots, int transpose, const Input& b, const Output& x) {
  for_each_matrix(factors, [&]<class T>(T, Index i) {
    const LuFactors<T> lu{matrix_at<const T>(factors, i), matrix_at<const Index>(pivots, i).col(0)};
    lu_solve(default_context(), lu, copied<T>(b, x, i), static_cast<Transpose>(transpose));
  });
}

/// The other triangle of the factor is set to zero.
void factor_cholesky(const Input& a, bool is_lower, const Output& factor) {
  for_each_matrix(a, [&]<class T>(T, Index i) {
    const Triangular<T> triangle{copied<T>(a, factor, i), triangle_of(is_lower)};
    require_ok(cholesky_factor(default_context(), triangle), a, i);
    const MatrixView<T> l = triangle.as_lower().matrix;
    const bool by_rows = std::abs(l.col_stride()) < std::abs(l.row_stride());
    for (Index k = 0; k < l.rows(); ++k) {
      const VectorView<T> zeros = by_rows ? l.row(k).rows_from(k + 1) : l.col(k).row_range(0, k);
      for (Index j = 0; j < zeros.size(); ++j) zeros(j) = 0;
    }
  });
}

void solve_cholesky(const Input& factor, bool is_lower, const Input& b, const Output& x) {
  for_each_matrix(factor, [&]<class T>(T, Index i) {
    cholesky_solve(default_context(), {matrix_at<const T>(factor, i), triangle_of(is_lower)}, copied<T>(b, x, i));
  });
}

void solve_triangle(const Input& a, bool is_lower, bool is_unit, int transpose, const Input& b, const Output& x) {
  for_each_matrix(a, [&]<class T>(T, Index i) {
    Triangular<const T> triangle{matrix_at<const T>(a, i), triangle_of(is_lower),
                                 is_unit ? Diagonal::unit : Diagonal::stored};
    for (Index k = 0; !is_unit && k < triangle.matrix.rows(); ++k) {
      if (triangle.matrix(k, k) == T()) require_ok({Status::singular, k}, a, i);
    }
    if (static_cast<Transpose>(transpose) != Transpose::none) triangle = triangle.transposed();
    solve_triangular(default_context(), triangle.conjugated(static_cast<Transpose>(transpose) == Transpose::adjoint),
                     copied<T>(b, x, i));
  });
}

}  // namespace

void bind_linalg(nb::module_& core) {
  core.def("multiply", multiply);
  core.def("solve", solve);
  core.def("invert", invert);
  core.def("log_determinant", log_determinant);
  core.def("factor_lu", factor_lu);
  core.def("solve_lu", solve_lu);
  core.def("factor_cholesky", factor_cholesky);
  core.def("solve_cholesky", solve_cholesky);
  core.def("solve_triangle", solve_triangle);
}

}  // namespace tilework::python
