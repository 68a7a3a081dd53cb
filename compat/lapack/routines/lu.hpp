// LU of a full matrix.
#pragma once

#include <numeric>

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
Int gecon(const Caller& caller, OneOrInfinity norm, Int n, const T* a, Int lda, Real<T> anorm, Real<T>* rcond,
          WorkArray<T> work, SecondWork<T> /*more_work*/) {
  return run(caller, on_cpu, {{1, norm.is_valid()}, {2, n >= 0}, {4, caller.spans(lda, n, n)}, {5, !(anorm < 0)}},
             [&](const Execution& on) -> Int {
               Vector<Index> pivots(n);
               std::iota(pivots.data(), pivots.data() + n, 0);
               const LuFactors<T> factors = lu_factors(on.matrix(a, n, n, lda), pivots);
               Real<T> most_growth = 0;
               const auto solve = [&](const MatrixView<T>& x, Transpose transpose) {
                 const Real<T> before = stages::matrix_norm<T>(on.context, x, stages::Norm::one);
                 unchecked::lu_solve(on.context, factors, x, for_norm(norm, transpose));
                 const Real<T> growth = stages::matrix_norm<T>(on.context, x, stages::Norm::one) / before;
                 if (transpose != Transpose::none || growth <= most_growth) return;
                 most_growth = growth;
                 if (work.data() != nullptr) std::copy_n(x.data(), n, work.data() + n);
               };
               *rcond = 1 / estimate_condition<T>(n, anorm, solve);
               return 0;
             });
}

/// It has no `info`, and so refuses nothing.
template <Scalar T>
Real<T> lange(const Caller& caller, Option<0, 'M', '1', 'O', 'I', 'F', 'E'> norm, Int m, Int n, const T* a, Int lda,
              WorkArray<Real<T>> /*work*/) {
  using enum stages::Norm;
  const stages::Norm kind = norm == 'M'                  ? largest
                            : norm == 'I'                ? infinity
                            : norm == 'F' || norm == 'E' ? frobenius
                                                         : one;
  return caller.compute([&](const Context& context) {
    return stages::matrix_norm(context, caller.matrix(a, std::max<Int>(m, 0), std::max<Int>(n, 0), lda), kind);
  });
}

}  // namespace tilework::netlib
