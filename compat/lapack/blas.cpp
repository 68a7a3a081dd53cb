// Level-3 BLAS.
#include <tilework/blas/solve_triangular.hpp>

#include "arguments.hpp"

namespace tilework::fortran {
namespace {

/// BLAS has no way to report a failure, so a result that could not be computed is made unmistakable.
template <Scalar T>
void poison(const MatrixView<T>& output) {
  for (Index j = 0; j < output.cols(); ++j) {
    std::fill_n(output.pointer(0, j), output.rows(), std::numeric_limits<Real<T>>::quiet_NaN());
  }
}

template <Scalar T>
void gemm(std::string_view routine, Letter transa, Letter transb, Int m, Int n, Int k, T alpha, const T* a, Int lda,
          const T* b, Int ldb, T beta, T* c, Int ldc) {
  const MatrixView<T> output = column_major(c, m, n, ldc);
  const Int info = run(routine,
                       {{1, transa.is_one_of('N', 'T', 'C')},
                        {2, transb.is_one_of('N', 'T', 'C')},
                        {3, m >= 0},
                        {4, n >= 0},
                        {5, k >= 0},
                        leading_dimension(8, lda, transa == 'N' ? m : k),
                        leading_dimension(10, ldb, transb == 'N' ? k : n),
                        leading_dimension(13, ldc, m)},
                       [&] {
                         unchecked::gemm<T>(default_context(), operand(transa, a, m, k, lda),
                                            operand(transb, b, k, n, ldb), output, {alpha, beta});
                         return 0;
                       });
  if (info == could_not_run) poison(output);
}

template <Scalar T>
void trsm(std::string_view routine, Letter side, Letter uplo, Letter transa, Letter diag, Int m, Int n, T alpha,
          const T* a, Int lda, T* b, Int ldb) {
  const Int order = side == 'L' ? m : n;
  const Triangular<const T> triangle{operand(transa, a, order, order, lda),
                                     (uplo == 'U') == (transa == 'N') ? Triangle::upper : Triangle::lower,
                                     diag == 'U' ? Diagonal::unit : Diagonal::stored};
  const MatrixView<T> output = column_major(b, m, n, ldb);
  const Int info = run(routine,
                       {{1, side.is_one_of('L', 'R')},
                        {2, uplo.is_one_of('L', 'U')},
                        {3, transa.is_one_of('N', 'T', 'C')},
                        {4, diag.is_one_of('N', 'U')},
                        {5, m >= 0},
                        {6, n >= 0},
                        leading_dimension(9, lda, order),
                        leading_dimension(11, ldb, m)},
                       [&] {
                         unchecked::solve_triangular<T>(default_context(), triangle, output,
                                                        {side == 'L' ? Side::left : Side::right, alpha});
                         return 0;
                       });
  if (info == could_not_run) poison(output);
}

}  // namespace

#define GEMM(symbol, routine, T)                                                                                       \
  TILEWORK_FORTRAN symbol(const char* transa, const char* transb, const Int* m, const Int* n, const Int* k,            \
                          const T* alpha, const T* a, const Int* lda, const T* b, const Int* ldb, const T* beta, T* c, \
                          const Int* ldc) {                                                                            \
    gemm(routine, Letter(transa), Letter(transb), *m, *n, *k, *alpha, a, *lda, b, *ldb, *beta, c, *ldc);               \
  }
GEMM(sgemm_, "SGEMM ", float)
GEMM(dgemm_, "DGEMM ", double)
GEMM(cgemm_, "CGEMM ", C64)
GEMM(zgemm_, "ZGEMM ", C128)

#define TRSM(symbol, routine, T)                                                                                  \
  TILEWORK_FORTRAN symbol(const char* side, const char* uplo, const char* transa, const char* diag, const Int* m, \
                          const Int* n, const T* alpha, const T* a, const Int* lda, T* b, const Int* ldb) {       \
    trsm(routine, Letter(side), Letter(uplo), Letter(transa), Letter(diag), *m, *n, *alpha, a, *lda, b, *ldb);    \
  }
TRSM(strsm_, "STRSM ", float)
TRSM(dtrsm_, "DTRSM ", double)
TRSM(ctrsm_, "CTRSM ", C64)
TRSM(ztrsm_, "ZTRSM ", C128)

}  // namespace tilework::fortran
