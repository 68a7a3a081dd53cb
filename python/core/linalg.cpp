// Products and solvers. Each fills its last arguments, which may be the very array that they are computed from.
#include <tilework/linalg/cholesky.hpp>
#include <tilework/linalg/triangular.hpp>

#include "stack.hpp"

namespace tilework::python {
namespace {

/// `to`, with the values of `from`.
template <class T>
Stack<T> copied(const Input& from, const Output& to) {
  const Stack<const T> source(from);
  Stack<T> destination(to);
  if (from.data() == to.data()) return destination;
  const Batch<const T> a = source;
  const Batch<T> b = destination;
  if (!a.is_list() && !b.is_list()) return copy(default_context(), a.whole(), b.whole()), destination;
  for (Index k = 0; k < a.size(); ++k) copy(default_context(), a[k], b[k]);
  return destination;
}

void multiply(const Input& a, const Input& b, const Output& c) {
  for_each_matrix(c, [&]<class T>(T, Index i) {
    gemm(default_context(), matrix_at<const T>(a, i), matrix_at<const T>(b, i), matrix_at<T>(c, i));
  });
}

void solve(const Input& a, const Input& b, const Output& x) {
  with_scalar_of(a, [&]<class T>(T) {
    require_ok(batched::solve<T>(default_context(), Stack<const T>(a), Stack<const T>(b), Stack<T>(x)));
  });
}

void invert(const Input& a, const Output& inverse) {
  with_scalar_of(
      a, [&]<class T>(T) { require_ok(batched::inverse<T>(default_context(), Stack<const T>(a), Stack<T>(inverse))); });
}

/// The results are stacks of 1×1 matrices.
void log_determinant(const Input& a, const Output& signs, const Output& logarithms) {
  with_scalar_of(a, [&]<class T>(T) {
    for (Index i = 0; const auto& [sign, log_abs] : batched::log_determinant<T>(default_context(), Stack<const T>(a))) {
      matrix_at<T>(signs, i)(0, 0) = sign;
      matrix_at<Real<T>>(logarithms, i++)(0, 0) = log_abs;
    }
  });
}

/// Returns the first zero pivot of any matrix, or −1. The pivots are a stack of columns.
Index factor_lu(const Input& a, const Output& factors, const Output& pivots) {
  Index first_zero = -1;
  with_scalar_of(a, [&]<class T>(T) {
    for (const Outcome& outcome :
         batched::lu_factor<T>(default_context(), copied<T>(a, factors), Stack<Index>(pivots))) {
      if (first_zero < 0) first_zero = outcome.index();
    }
  });
  return first_zero;
}

void solve_lu(const Input& factors, const Input& pivots, int transpose, const Input& b, const Output& x) {
  with_scalar_of(factors, [&]<class T>(T) {
    batched::lu_solve<T>(default_context(), Stack<const T>(factors), Stack<const Index>(pivots), copied<T>(b, x),
                         static_cast<Transpose>(transpose));
  });
}

/// The other triangle of the factor is set to zero.
void factor_cholesky(const Input& a, bool is_lower, const Output& factor) {
  with_scalar_of(a, [&]<class T>(T) {
    const Stack<T> stack = copied<T>(a, factor);
    const Batch<T> batch = stack;
    require_ok(batched::cholesky_factor(default_context(), batch, triangle_of(is_lower)));
    for (Index i = 0; i < batch.size(); ++i) {
      const MatrixView<T> l = is_lower ? batch[i] : batch[i].transposed();
      const bool by_rows = std::abs(l.col_stride()) < std::abs(l.row_stride());
      for (Index k = 0; k < l.rows(); ++k) {
        const VectorView<T> zeros = by_rows ? l.row(k).rows_from(k + 1) : l.col(k).row_range(0, k);
        for (Index j = 0; j < zeros.size(); ++j) zeros(j) = 0;
      }
    }
  });
}

void solve_cholesky(const Input& factor, bool is_lower, const Input& b, const Output& x) {
  with_scalar_of(factor, [&]<class T>(T) {
    batched::cholesky_solve<T>(default_context(), Stack<const T>(factor), copied<T>(b, x), triangle_of(is_lower));
  });
}

void solve_triangle(const Input& a, bool is_lower, bool is_unit, int transpose, const Input& b, const Output& x) {
  with_scalar_of(a, [&]<class T>(T) {
    copied<T>(b, x);
    for (Index i = 0; i < matrix_count(a); ++i) {
      Triangular<const T> triangle{matrix_at<const T>(a, i), triangle_of(is_lower),
                                   is_unit ? Diagonal::unit : Diagonal::stored};
      require_ok(find_zero_pivot(default_context(), triangle), i, matrix_count(a));
      if (static_cast<Transpose>(transpose) != Transpose::none) triangle = triangle.transposed();
      solve_triangular(default_context(), triangle.conjugated(static_cast<Transpose>(transpose) == Transpose::adjoint),
                       matrix_at<T>(x, i));
    }
  });
}

/// All are stacks of columns, and `x` holds B.
void solve_tridiagonal(const Input& below, const Input& diagonal, const Input& above, const Output& x) {
  with_scalar_of(x, [&]<class T>(T) {
    require_ok(batched::solve_tridiagonal<T>(default_context(), Stack<const T>(below), Stack<const T>(diagonal),
                                             Stack<const T>(above), Stack<T>(x)));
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
  core.def("solve_tridiagonal", solve_tridiagonal);
}

}  // namespace tilework::python
