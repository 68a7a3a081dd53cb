// Triangular matrices.
#pragma once

#include <tilework/linalg/triangular.hpp>

#include "lapack/routines/common.hpp"

namespace tilework::netlib {

template <Scalar T>
Int trtri(const Caller& caller, Uplo uplo, Diag diag, Int n, T* a, Int lda) {
  return run(caller, on_cpu, {{1, uplo.is_valid()}, {2, diag.is_valid()}, {3, n >= 0}, {5, caller.spans(lda, n, n)}},
             [&](const Execution& on) -> Int {
               const auto [matrix, triangle, stored] = triangle_of(on.matrix(a, n, n, lda), uplo);
               return info_of(invert_triangular<T>(on.context, {matrix, triangle, diagonal_of(diag)}));
             });
}

template <Scalar T>
Int trtrs(const Caller& caller, Uplo uplo, Trans trans, Diag diag, Int n, Int nrhs, const T* a, Int lda, T* b,
          Int ldb) {
  return run(caller, on_cpu,
             {{1, uplo.is_valid()},
              {2, trans.is_valid()},
              {3, diag.is_valid()},
              {4, n >= 0},
              {5, nrhs >= 0},
              {7, caller.spans(lda, n, n)},
              {9, caller.spans(ldb, n, nrhs)}},
             [&](const Execution& on) -> Int {
               Triangular<const T> triangle = triangle_of(on.matrix(a, n, n, lda), uplo).conjugated(trans == 'C');
               triangle.diagonal = diagonal_of(diag);
               if (const Int zero = info_of(find_zero_pivot(on.context, triangle))) return zero;
               unchecked::solve_triangular(on.context, trans == 'N' ? triangle : triangle.transposed(),
                                           on.matrix(b, n, nrhs, ldb));
               return 0;
             });
}

template <Scalar T>
Int trcon(const Caller& caller, OneOrInfinity norm, Uplo uplo, Diag diag, Int n, const T* a, Int lda, Real<T>* rcond,
          WorkArray<T> /*work*/, SecondWork<T> /*more_work*/) {
  return run(
      caller, on_cpu,
      {{1, norm.is_valid()}, {2, uplo.is_valid()}, {3, diag.is_valid()}, {4, n >= 0}, {6, caller.spans(lda, n, n)}},
      [&](const Execution& on) -> Int {
        Triangular<const T> triangle = triangle_of(on.matrix(a, n, n, lda), uplo);
        triangle.diagonal = diagonal_of(diag);
        if (norm == 'I') triangle = triangle.transposed();
        const auto solve = [&](const MatrixView<T>& x, Transpose transpose) {
          unchecked::solve_triangular(
              on.context, transpose == Transpose::none ? triangle : triangle.transposed().conjugated(true), x);
        };
        *rcond = 1 / estimate_condition<T>(n, stages::triangle_norm(on.context, triangle), solve);
        return 0;
      });
}

}  // namespace tilework::netlib
