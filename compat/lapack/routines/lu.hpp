// LU of a full matrix.
#pragma once

#include <numeric>

#include <tilework/blas/norm.hpp>
#include <tilework/linalg/condition.hpp>
#include <tilework/linalg/triangular.hpp>

#include "lapack/routines/common.hpp"

namespace tilework::netlib {

template <Scalar T>
Int factor_lu(const Execution& on, const MatrixView<T>& a, Integers ipiv) {
  return export_pivots(ipiv, std::min(a.rows(), a.cols()), [&](const VectorView<Index>& pivots) {
    return unchecked::lu_factor(on.context, a, pivots, on.factoring());
  });
}

template <Scalar T>
Int solve_lu(const Execution& on, const MatrixView<const T>& a, Integers ipiv, const MatrixView<T>& b,
             Transpose transpose) {
  if (!b.empty()) unchecked::lu_solve(on.context, lu_factors(a, import_pivots(ipiv, a.rows())), b, transpose);
  return 0;
}

template <Scalar T>
Int getrf(const Caller& caller, Int m, Int n, T* a, Int lda, Integers ipiv) {
  return run(caller, std::min(m, n), {{1, m >= 0}, {2, n >= 0}, {4, caller.spans(lda, m, n)}},
             [&](const Execution& on) -> Int { return factor_lu(on, on.matrix(a, m, n, lda), ipiv); });
}

template <Scalar T>
Int getrs(const Caller& caller, Trans trans, Int n, Int nrhs, const T* a, Int lda, Integers ipiv, T* b, Int ldb) {
  return run(caller, n,
             {{1, trans.is_valid()},
              {2, n >= 0},
              {3, nrhs >= 0},
              {5, caller.spans(lda, n, n)},
              {8, caller.spans(ldb, n, nrhs)}},
             [&](const Execution& on) -> Int {
               return solve_lu(on, on.matrix(a, n, n, lda), ipiv, on.matrix(b, n, nrhs, ldb), transpose_of(trans));
             });
}

template <Scalar T>
Int gesv(const Caller& caller, Int n, Int nrhs, T* a, Int lda, Integers ipiv, T* b, Int ldb) {
  return run(caller, n, {{1, n >= 0}, {2, nrhs >= 0}, {4, caller.spans(lda, n, n)}, {7, caller.spans(ldb, n, nrhs)}},
             [&](const Execution& on) -> Int {
               const MatrixView<T> matrix = on.matrix(a, n, n, lda);
               if (const Int failure = factor_lu(on, matrix, ipiv)) return failure;
               return solve_lu<T>(on, matrix, ipiv, on.matrix(b, n, nrhs, ldb), Transpose::none);
             });
}

template <Scalar T>
Int getri(const Caller& caller, Int n, T* a, Int lda, Integers ipiv, Workspace<T> work) {
  return run(caller, n, {{1, n >= 0}, {3, caller.spans(lda, n, n)}}, {{6, work, n}}, [&](const Execution& on) -> Int {
    const MatrixView<T> matrix = on.matrix(a, n, n, lda);
    if (const Int zero = info_of(find_zero_pivot(on.context, upper(matrix)))) return zero;
    copy(on.context, lu_inverse(on.context, lu_factors(matrix, import_pivots(ipiv, n))), matrix);
    return 0;
  });
}

/// Exchanging rows changes neither norm of the inverse, so the estimate needs no pivots. LAPACK's own `latdf` reads the
/// solution that grew most from the second n elements of `work`.
template <Scalar T>
Int gecon(const Caller& caller, Option<0, '1', 'O', 'I'> norm, Int n, const T* a, Int lda, Real<T> anorm,
          Real<T>* rcond, WorkArray<T> work, WorkArray<Real<T>> /*more_work*/) {
  return run(caller, on_cpu, {{1, norm.is_valid()}, {2, n >= 0}, {4, caller.spans(lda, n, n)}, {5, !(anorm < 0)}},
             [&](const Execution& on) -> Int {
               Vector<Index> pivots(n);
               std::iota(pivots.data(), pivots.data() + n, 0);
               const LuFactors<T> factors = lu_factors(on.matrix(a, n, n, lda), pivots);
               Real<T> most_growth = 0;
               const auto solve = [&](const MatrixView<T>& x, Transpose transpose) {
                 const bool is_adjoint = (transpose == Transpose::none) == (norm == 'I');
                 const Real<T> before = one_norm(on.context, x);
                 unchecked::lu_solve(on.context, factors, x, is_adjoint ? Transpose::adjoint : Transpose::none);
                 const Real<T> growth = one_norm(on.context, x) / before;
                 if (transpose != Transpose::none || growth <= most_growth) return;
                 most_growth = growth;
                 if (work.data() != nullptr) std::copy_n(x.data(), n, work.data() + n);
               };
               *rcond = 1 / estimate_condition<T>(n, anorm, solve);
               return 0;
             });
}

}  // namespace tilework::netlib
