// Symmetric and Hermitian matrices that need not be definite.
#pragma once

#include <tilework/linalg/ldl.hpp>

#include "lapack/routines/common.hpp"

namespace tilework::netlib {

template <Scalar T>
Int factor_ldl(const Execution& on, const Triangular<T>& a, Integers ipiv, Symmetry symmetry) {
  return export_pivots(ipiv, a.matrix.rows(),
                       [&](const VectorView<Index>& pivots) { return ldl_factor(on.context, a, pivots, symmetry); });
}

template <Scalar T>
Int solve_ldl(const Execution& on, const Triangular<const T>& a, Integers ipiv, Symmetry symmetry,
              const MatrixView<T>& b) {
  if (!b.empty()) ldl_solve<T>(on.context, {a, import_pivots(ipiv, b.rows()).view(), symmetry}, b);
  return 0;
}

template <Scalar T, Symmetry Kind>
Int sytrf(const Caller& caller, Uplo uplo, Int n, T* a, Int lda, Integers ipiv, Workspace<T> work) {
  return run(caller, on_cpu, {{1, uplo.is_valid()}, {2, n >= 0}, {4, caller.spans(lda, n, n)}}, {{7, work, 1, n}},
             [&](const Execution& on) -> Int {
               return factor_ldl(on, triangle_of(on.matrix(a, n, n, lda), uplo), ipiv, Kind);
             });
}

template <Scalar T, Symmetry Kind>
Int sytrs(const Caller& caller, Uplo uplo, Int n, Int nrhs, const T* a, Int lda, Integers ipiv, T* b, Int ldb) {
  return run(caller, on_cpu,
             {{1, uplo.is_valid()},
              {2, n >= 0},
              {3, nrhs >= 0},
              {5, caller.spans(lda, n, n)},
              {8, caller.spans(ldb, n, nrhs)}},
             [&](const Execution& on) -> Int {
               return solve_ldl(on, triangle_of(on.matrix(a, n, n, lda), uplo), ipiv, Kind, on.matrix(b, n, nrhs, ldb));
             });
}

template <Scalar T, Symmetry Kind>
Int sysv(const Caller& caller, Uplo uplo, Int n, Int nrhs, T* a, Int lda, Integers ipiv, T* b, Int ldb,
         Workspace<T> work) {
  return run(caller, on_cpu,
             {{1, uplo.is_valid()},
              {2, n >= 0},
              {3, nrhs >= 0},
              {5, caller.spans(lda, n, n)},
              {8, caller.spans(ldb, n, nrhs)}},
             {{10, work, 1, n}}, [&](const Execution& on) -> Int {
               const Triangular<T> triangle = triangle_of(on.matrix(a, n, n, lda), uplo);
               if (const Int failure = factor_ldl(on, triangle, ipiv, Kind)) return failure;
               return solve_ldl<T>(on, triangle, ipiv, Kind, on.matrix(b, n, nrhs, ldb));
             });
}

/// The first block of D, in the order of elimination, that is one zero; or 0.
template <Scalar T>
Int find_zero_block(const Triangular<const T>& a, Integers ipiv) {
  const Index n = a.matrix.rows();
  for (Index step = 0; step < n; ++step) {
    const Index k = a.triangle == Triangle::upper ? n - 1 - step : step;
    if (ipiv[k] > 0 && a.matrix(k, k) == T{}) return k + 1;
  }
  return 0;
}

template <Scalar T, Symmetry Kind>
Int sytri(const Caller& caller, Uplo uplo, Int n, T* a, Int lda, Integers ipiv, WorkArray<T> /*work*/) {
  return run(caller, on_cpu, {{1, uplo.is_valid()}, {2, n >= 0}, {4, caller.spans(lda, n, n)}},
             [&](const Execution& on) -> Int {
               const Triangular<T> factors = triangle_of(on.matrix(a, n, n, lda), uplo);
               if (const Int zero = find_zero_block<T>(factors, ipiv)) return zero;
               stages::invert_ldl<T>(on.context, factors, import_pivots(ipiv, n).view(), Kind);
               return 0;
             });
}

/// `Work` is the type of the work array that only a real routine has.
template <Scalar T, Symmetry Kind, class... Work>
Int sycon(const Caller& caller, Uplo uplo, Int n, const T* a, Int lda, Integers ipiv, Real<T> anorm, Real<T>* rcond,
          WorkArray<T> /*work*/, WorkArray<Work>... /*unused*/) {
  return run(caller, on_cpu, {{1, uplo.is_valid()}, {2, n >= 0}, {4, caller.spans(lda, n, n)}, {6, !(anorm < 0)}},
             [&](const Execution& on) -> Int {
               const Triangular<const T> factors = triangle_of(on.matrix(a, n, n, lda), uplo);
               *rcond = 0;
               if (find_zero_block(factors, ipiv) != 0) return 0;
               *rcond = 1 / ldl_condition<T>(on.context, {factors, import_pivots(ipiv, n).view(), Kind}, anorm);
               return 0;
             });
}

}  // namespace tilework::netlib
