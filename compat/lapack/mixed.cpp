// LAPACK's mixed-precision solvers. After a fallback they leave the double-precision factors in A.
#include <tilework/linalg/cholesky.hpp>

#include "lapack.hpp"
#include "try_mixed.hpp"

namespace tilework::netlib {
namespace {

template <Scalar T, class... Work>
void gesv(const Caller& caller, Int n, Int nrhs, T* a, Int lda, Int* ipiv, const T* b, Int ldb, T* x, Int ldx,
          Work*... /*unused*/, Int* iter, Int* info) {
  *iter = 0;
  *info = caller.run(
      {{1, n >= 0},
       {2, nrhs >= 0},
       {4, caller.spans(lda, n, n)},
       {7, caller.spans(ldb, n, nrhs)},
       {9, caller.spans(ldx, n, nrhs)}},
      [&](const Context& context) {
        const MatrixView<T> matrix = column_major(a, n, n, lda), solution = column_major(x, n, nrhs, ldx);
        return export_pivots(ipiv, n, [&](const VectorView<Index>& pivots) {
          if (try_mixed<T>(context, matrix, column_major(b, n, nrhs, ldb), solution, {.pivots = pivots}, iter))
            return Outcome();
          Outcome outcome = lu_factor(context, matrix, pivots);
          if (outcome.ok()) lu_solve(context, lu_factors(matrix, pivots), solution);
          return outcome;
        });
      });
}

template <Scalar T, class... Work>
void posv(const Caller& caller, Uplo uplo, Int n, Int nrhs, T* a, Int lda, const T* b, Int ldb, T* x, Int ldx,
          Work*... /*unused*/, Int* iter, Int* info) {
  *iter = 0;
  *info = caller.run({{1, uplo.is_valid()},
                      {2, n >= 0},
                      {3, nrhs >= 0},
                      {5, caller.spans(lda, n, n)},
                      {7, caller.spans(ldb, n, nrhs)},
                      {9, caller.spans(ldx, n, nrhs)}},
                     [&](const Context& context) {
                       const Triangular<T> triangle = triangle_of(column_major(a, n, n, lda), uplo);
                       const MatrixView<T> solution = column_major(x, n, nrhs, ldx);
                       if (try_mixed<T>(context, triangle.matrix, column_major(b, n, nrhs, ldb), solution,
                                        {.positive_definite = triangle.triangle}, iter))
                         return 0;
                       if (const Int failure = info_of(cholesky_factor(context, triangle))) return failure;
                       cholesky_solve(context, triangle, solution);
                       return 0;
                     });
}

}  // namespace

TILEWORK_FORTRAN(dsgesv_, 13, gesv<double, double, float>)
TILEWORK_FORTRAN(zcgesv_, 14, gesv<C128, C128, C64, double>)
TILEWORK_FORTRAN(dsposv_, 13, posv<double, double, float>)
TILEWORK_FORTRAN(zcposv_, 14, posv<C128, C128, C64, double>)

}  // namespace tilework::netlib
