// gesvx and posvx: a solve with scaling, a condition estimate, refinement and error bounds.
#pragma once

#include <tilework/blas/norm.hpp>
#include <tilework/linalg/cholesky.hpp>
#include <tilework/linalg/refine.hpp>
#include <tilework/linalg/triangular.hpp>

#include "lapack/routines/lu.hpp"

namespace tilework::netlib {

using Fact = Option<0, 'N', 'E', 'F'>;

/// The scales of one side of A. A side that is not scaled has none.
template <RealScalar R>
struct SideScales {
  SideScales(bool is_scaled, const R* scales, Int n) : list(vector_view(scales, is_scaled ? std::max<Int>(n, 0) : 0)) {}

  bool are_positive() const {
    return std::none_of(list.data(), list.data() + list.size(), [](R scale) { return scale <= 0; });
  }
  /// The least over the largest.
  R ratio() const {
    if (list.empty()) return 1;
    const auto [least, largest] = std::minmax_element(list.data(), list.data() + list.size());
    return std::max(*least, std::numeric_limits<R>::min()) / std::min(*largest, 1 / std::numeric_limits<R>::min());
  }
  template <Scalar T>
  void apply(const Context& context, const MatrixView<T>& b) const {
    if (!list.empty()) scale_rows(context, list, b);
  }

  VectorView<const R> list;
};

/// What both drivers do once A is factored. `solve` is for A, which may be the transpose of the caller's.
template <Scalar T>
Int solve_with_bounds(const Context& context, const MatrixView<const T>& a, const MatrixView<const T>& b,
                      const MatrixView<T>& x, const SideScales<Real<T>>& unknowns,
                      FunctionRef<void(const MatrixView<T>&, Transpose)> solve, Real<T>* rcond, Real<T>* ferr,
                      Real<T>* berr) {
  *rcond = 1 / estimate_condition<T>(a.rows(), stages::matrix_norm(context, a, stages::Norm::one), solve);
  unchecked::copy(context, b, x);
  if (!x.empty()) solve(x, Transpose::none);
  stages::refine_with_bounds(context, a, b, x, solve, ferr, berr);
  unknowns.apply(context, x);
  for (Index j = 0; j < x.cols(); ++j) ferr[j] /= unknowns.ratio();
  return *rcond < unit_roundoff<T> ? a.rows() + 1 : 0;
}

/// The largest element of A over that of U, in the same columns.
template <Scalar T>
Real<T> reciprocal_growth(const Context& context, const MatrixView<const T>& a, const MatrixView<const T>& factors) {
  const stages::Work<T> u(context, a.cols(), a.cols());
  unchecked::fill(context, u.view(), 0);
  copy_triangle(context, upper(factors.block(0, 0, a.cols(), a.cols())), u.view());
  const Real<T> largest = stages::matrix_norm<T>(context, u, stages::Norm::largest);
  return largest == 0 ? 1 : stages::matrix_norm(context, a, stages::Norm::largest) / largest;
}

template <Scalar T>
Int gesvx(const Caller& caller, Fact fact, Trans trans, Int n, Int nrhs, T* a, Int lda, T* af, Int ldaf, Integers ipiv,
          char* equed, Real<T>* r, Real<T>* c, T* b, Int ldb, T* x, Int ldx, Real<T>* rcond, Real<T>* ferr,
          Real<T>* berr, WorkArray<T> work, SecondWork<T> more_work, LapackeOutput<Real<T>> rpivot) {
  using Scales = SideScales<Real<T>>;
  const Option<0, 'N', 'R', 'C', 'B'> given(fact == 'F' ? equed : "N");
  Scales rows(given == 'R' || given == 'B', r, n), cols(given == 'C' || given == 'B', c, n);
  return run(
      caller, on_cpu,
      {{1, fact.is_valid()},
       {2, trans.is_valid()},
       {3, n >= 0},
       {4, nrhs >= 0},
       {6, caller.spans(lda, n, n)},
       {8, caller.spans(ldaf, n, n)},
       {10, given.is_valid()},
       {11, rows.are_positive()},
       {12, cols.are_positive()},
       {14, caller.spans(ldb, n, nrhs)},
       {16, caller.spans(ldx, n, nrhs)}},
      [&](const Execution& on) -> Int {
        const MatrixView<T> matrix = on.matrix(a, n, n, lda), factors = on.matrix(af, n, n, ldaf),
                            sides = on.matrix(b, n, nrhs, ldb);
        Int info = 0;
        if (fact != 'F') {
          const stages::ScaledSides scaled =
              fact == 'E' ? stages::equilibrate_by_largest(matrix, r, c) : stages::ScaledSides();
          *equed = "NRCB"[(scaled.rows ? 1 : 0) + (scaled.cols ? 2 : 0)];
          rows = Scales(scaled.rows, r, n);
          cols = Scales(scaled.cols, c, n);
          unchecked::copy(on.context, matrix, factors);
          info = factor_lu(on, factors, ipiv);
        }
        (trans == 'N' ? rows : cols).apply(on.context, sides);
        const Real<T> growth = reciprocal_growth<T>(on.context, matrix.col_range(0, info > 0 ? info : n), factors);
        Real<T>* place = rpivot.data;
        if constexpr (RealScalar<T>) {
          place = place != nullptr ? place : work.data();
        } else {
          place = place != nullptr ? place : more_work.data();
        }
        if (place != nullptr) *place = growth;
        *rcond = 0;
        if (info > 0) return info;

        const Vector<Index> pivots = import_pivots(ipiv, n);
        const auto solve = [&](const MatrixView<T>& y, Transpose transpose) {
          const bool is_plain = (transpose == Transpose::none) == (trans == 'N');
          // The adjoint of Aᵀ is Ā.
          const bool conjugates = ComplexScalar<T> && trans == 'T' && is_plain;
          if (conjugates) conjugate_elements(y);
          unchecked::lu_solve(on.context, lu_factors(factors, pivots), y,
                              is_plain       ? Transpose::none
                              : trans == 'T' ? Transpose::transpose
                                             : Transpose::adjoint);
          if (conjugates) conjugate_elements(y);
        };
        return solve_with_bounds<T>(on.context, caller.operand<T>(trans, a, n, n, lda), sides,
                                    on.matrix(x, n, nrhs, ldx), trans == 'N' ? cols : rows, solve, rcond, ferr, berr);
      });
}

template <Scalar T>
Int posvx(const Caller& caller, Fact fact, Uplo uplo, Int n, Int nrhs, T* a, Int lda, T* af, Int ldaf, char* equed,
          Real<T>* s, T* b, Int ldb, T* x, Int ldx, Real<T>* rcond, Real<T>* ferr, Real<T>* berr, WorkArray<T> /*work*/,
          SecondWork<T> /*more_work*/) {
  const Option<0, 'N', 'Y'> given(fact == 'F' ? equed : "N");
  SideScales<Real<T>> scales(given == 'Y', s, n);
  return run(caller, on_cpu,
             {{1, fact.is_valid()},
              {2, uplo.is_valid()},
              {3, n >= 0},
              {4, nrhs >= 0},
              {6, caller.spans(lda, n, n)},
              {8, caller.spans(ldaf, n, n)},
              {9, given.is_valid()},
              {10, scales.are_positive()},
              {12, caller.spans(ldb, n, nrhs)},
              {14, caller.spans(ldx, n, nrhs)}},
             [&](const Execution& on) -> Int {
               const Triangular<T> triangle = triangle_of(on.matrix(a, n, n, lda), uplo),
                                   factor = triangle_of(on.matrix(af, n, n, ldaf), uplo);
               const MatrixView<T> sides = on.matrix(b, n, nrhs, ldb);
               Int info = 0;
               if (fact != 'F') {
                 *equed = fact == 'E' && stages::equilibrate_by_diagonal(triangle, s) ? 'Y' : 'N';
                 scales = {*equed == 'Y', s, n};
                 copy_triangle(on.context, triangle, factor.matrix);
                 info = info_of(unchecked::cholesky_factor(on.context, factor, on.factoring()));
               }
               scales.apply(on.context, sides);
               *rcond = 0;
               if (info > 0) return info;

               const stages::Work<T> whole(on.context, n, n);
               copy_triangle(on.context, triangle, whole.view());
               copy_triangle(on.context, triangle.transposed().conjugated(true), whole.view());
               for (Index i = 0; i < n; ++i) whole(i, i) = std::real(whole(i, i));
               const auto solve = [&](const MatrixView<T>& y, Transpose /*either*/) {
                 unchecked::cholesky_solve(on.context, factor, y);
               };
               return solve_with_bounds<T>(on.context, whole, sides, on.matrix(x, n, nrhs, ldx), scales, solve, rcond,
                                           ferr, berr);
             });
}

}  // namespace tilework::netlib
