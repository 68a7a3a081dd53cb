// The mixed-precision solvers. After a fallback they leave the double-precision factors in A.
#pragma once

#include <tilework/linalg/cholesky.hpp>
#include <tilework/linalg/refine.hpp>

#include "lapack/routines/common.hpp"

namespace tilework::netlib {

/// Solves, or returns false with B copied to X. `iter` gets LAPACK's count of steps.
template <Scalar T>
bool try_mixed(const Execution& on, const MatrixView<const T>& a, const MatrixView<const T>& b, const MatrixView<T>& x,
               MixedOptions options, Integers iter) {
  options.falls_back = false;
  const MixedOutcome outcome = solve_mixed(on.context, a, b, x, options);
  const Int steps = std::array{outcome.steps, -2, -3, -31, -31}[static_cast<std::size_t>(outcome.fallback)];
  iter.set(0, steps);
  if (steps < 0) copy(on.context, b, x);
  return steps >= 0;
}

template <Scalar T, class... Work>
Int mixed_gesv(const Caller& caller, Int n, Int nrhs, T* a, Int lda, Integers ipiv, const T* b, Int ldb, T* x, Int ldx,
               WorkArray<Work>... /*unused*/, Integers iter) {
  iter.set(0, 0);
  return run(caller, on_cpu,
             {{1, n >= 0},
              {2, nrhs >= 0},
              {4, caller.spans(lda, n, n)},
              {7, caller.spans(ldb, n, nrhs)},
              {9, caller.spans(ldx, n, nrhs)}},
             [&](const Execution& on) -> Int {
               const MatrixView<T> matrix = on.matrix(a, n, n, lda), solution = on.matrix(x, n, nrhs, ldx);
               return export_pivots(ipiv, n, [&](const VectorView<Index>& pivots) {
                 if (try_mixed<T>(on, matrix, on.matrix(b, n, nrhs, ldb), solution, {.pivots = pivots}, iter))
                   return Outcome();
                 Outcome outcome = lu_factor(on.context, matrix, pivots);
                 if (outcome.ok()) lu_solve(on.context, lu_factors(matrix, pivots), solution);
                 return outcome;
               });
             });
}

template <Scalar T, class... Work>
Int mixed_posv(const Caller& caller, Uplo uplo, Int n, Int nrhs, T* a, Int lda, const T* b, Int ldb, T* x, Int ldx,
               WorkArray<Work>... /*unused*/, Integers iter) {
  iter.set(0, 0);
  return run(caller, on_cpu,
             {{1, uplo.is_valid()},
              {2, n >= 0},
              {3, nrhs >= 0},
              {5, caller.spans(lda, n, n)},
              {7, caller.spans(ldb, n, nrhs)},
              {9, caller.spans(ldx, n, nrhs)}},
             [&](const Execution& on) -> Int {
               const Triangular<T> triangle = triangle_of(on.matrix(a, n, n, lda), uplo);
               const MatrixView<T> solution = on.matrix(x, n, nrhs, ldx);
               if (try_mixed<T>(on, triangle.matrix, on.matrix(b, n, nrhs, ldb), solution,
                                {.positive_definite = triangle.triangle}, iter))
                 return 0;
               if (const Int failure = info_of(cholesky_factor(on.context, triangle))) return failure;
               cholesky_solve(on.context, triangle, solution);
               return 0;
             });
}

}  // namespace tilework::netlib
