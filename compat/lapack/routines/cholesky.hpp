// Positive definite matrices.
#pragma once

#include <tilework/linalg/cholesky.hpp>
#include <tilework/linalg/triangular.hpp>

#include "lapack/routines/common.hpp"

namespace tilework::netlib {

template <Scalar T>
Int potrf(const Caller& caller, Uplo uplo, Int n, T* a, Int lda) {
  return run(caller, n, {{1, uplo.is_valid()}, {2, n >= 0}, {4, caller.spans(lda, n, n)}},
             [&](const Execution& on) -> Int {
               return info_of(
                   unchecked::cholesky_factor(on.context, triangle_of(on.matrix(a, n, n, lda), uplo), on.factoring()));
             });
}

/// potrs and posv have the same arguments.
template <bool Factors, Scalar T>
Int solve_definite(const Caller& caller, Uplo uplo, Int n, Int nrhs, T* a, Int lda, T* b, Int ldb) {
  return run(
      caller, n,
      {{1, uplo.is_valid()},
       {2, n >= 0},
       {3, nrhs >= 0},
       {5, caller.spans(lda, n, n)},
       {7, caller.spans(ldb, n, nrhs)}},
      [&](const Execution& on) -> Int {
        const Triangular<T> factor = triangle_of(on.matrix(a, n, n, lda), uplo);
        if (const Int failure = Factors ? info_of(unchecked::cholesky_factor(on.context, factor, on.factoring())) : 0)
          return failure;
        unchecked::cholesky_solve(on.context, factor, on.matrix(b, n, nrhs, ldb));
        return 0;
      });
}

template <Scalar T>
Int potrs(const Caller& caller, Uplo uplo, Int n, Int nrhs, T* a, Int lda, T* b, Int ldb) {
  return solve_definite<false>(caller, uplo, n, nrhs, a, lda, b, ldb);
}

template <Scalar T>
Int posv(const Caller& caller, Uplo uplo, Int n, Int nrhs, T* a, Int lda, T* b, Int ldb) {
  return solve_definite<true>(caller, uplo, n, nrhs, a, lda, b, ldb);
}

template <Scalar T>
Int potri(const Caller& caller, Uplo uplo, Int n, T* a, Int lda) {
  return run(caller, on_cpu, {{1, uplo.is_valid()}, {2, n >= 0}, {4, caller.spans(lda, n, n)}},
             [&](const Execution& on) -> Int {
               const Triangular<T> factor = triangle_of(on.matrix(a, n, n, lda), uplo);
               if (const Int zero = info_of(find_zero_pivot(on.context, factor))) return zero;
               const Matrix<T> inverse = cholesky_inverse(on.context, factor);
               copy_triangle(on.context, {inverse.view(), factor.triangle}, factor.matrix);
               return 0;
             });
}

template <Scalar T>
Int pocon(const Caller& caller, Uplo uplo, Int n, const T* a, Int lda, Real<T> anorm, Real<T>* rcond,
          WorkArray<T> /*work*/, SecondWork<T> /*more_work*/) {
  return run(caller, on_cpu, {{1, uplo.is_valid()}, {2, n >= 0}, {4, caller.spans(lda, n, n)}, {5, !(anorm < 0)}},
             [&](const Execution& on) -> Int {
               *rcond = 1 / cholesky_condition(on.context, triangle_of(on.matrix(a, n, n, lda), uplo), anorm);
               return 0;
             });
}

template <Scalar T>
Int pstrf(const Caller& caller, Uplo uplo, Int n, T* a, Int lda, Integers piv, Integers rank, Real<T> tol,
          WorkArray<Real<T>> /*work*/) {
  return run(caller, on_cpu, {{1, uplo.is_valid()}, {2, n >= 0}, {4, caller.spans(lda, n, n)}},
             [&](const Execution& on) -> Int {
               if (n == 0) return 0;
               const Scratch<Index> order(on.context, n);
               rank.set(0, stages::pivoted_cholesky_factor(on.context, triangle_of(on.matrix(a, n, n, lda), uplo),
                                                           order.data(), tol));
               for (Index j = 0; j < n; ++j) piv.set(j, order.data()[j] + 1);
               return rank[0] < n ? 1 : 0;
             });
}

}  // namespace tilework::netlib
