// LAPACK's linear solvers. Its pivots are 32-bit and count from 1; ours are 64-bit and count from 0.
#include <vector>

#include <tilework/linalg/cholesky.hpp>
#include <tilework/linalg/lu.hpp>

#include "arguments.hpp"

namespace tilework::fortran {
namespace {

Int info_of(const Outcome& outcome) { return static_cast<Int>(outcome.index() + 1); }

template <Scalar T>
Int factor_lu(const MatrixView<T>& a, Int* ipiv) {
  std::vector<Index> pivots(std::min(a.rows(), a.cols()));
  const Outcome outcome = unchecked::lu_factor(default_context(), a, vector_view(pivots.data(), std::ssize(pivots)));
  std::ranges::transform(pivots, ipiv, [](Index row) { return static_cast<Int>(row + 1); });
  return info_of(outcome);
}

template <Scalar T>
Int solve_lu(const MatrixView<const T>& a, const Int* ipiv, const MatrixView<T>& b, Transpose transpose) {
  if (b.empty()) return 0;
  std::vector<Index> pivots(a.rows());
  std::transform(ipiv, ipiv + a.rows(), pivots.begin(), [](Int row) { return row - 1; });
  unchecked::lu_solve(default_context(), lu_factors(a, vector_view(pivots.data(), a.rows())), b, transpose);
  return 0;
}

template <Scalar T>
Int getrf(std::string_view routine, Int m, Int n, T* a, Int lda, Int* ipiv) {
  return run(routine, {{1, m >= 0}, {2, n >= 0}, leading_dimension(4, lda, m)},
             [&] { return factor_lu(column_major(a, m, n, lda), ipiv); });
}

template <Scalar T>
Int getrs(std::string_view routine, Letter trans, Int n, Int nrhs, const T* a, Int lda, const Int* ipiv, T* b,
          Int ldb) {
  const Transpose transpose = trans == 'N' ? Transpose::none : trans == 'T' ? Transpose::transpose : Transpose::adjoint;
  return run(routine,
             {{1, trans.is_one_of('N', 'T', 'C')},
              {2, n >= 0},
              {3, nrhs >= 0},
              leading_dimension(5, lda, n),
              leading_dimension(8, ldb, n)},
             [&] { return solve_lu(column_major(a, n, n, lda), ipiv, column_major(b, n, nrhs, ldb), transpose); });
}

template <Scalar T>
Int gesv(std::string_view routine, Int n, Int nrhs, T* a, Int lda, Int* ipiv, T* b, Int ldb) {
  return run(routine, {{1, n >= 0}, {2, nrhs >= 0}, leading_dimension(4, lda, n), leading_dimension(7, ldb, n)}, [&] {
    const MatrixView<T> matrix = column_major(a, n, n, lda);
    const Int info = factor_lu(matrix, ipiv);
    return info != 0 ? info : solve_lu<T>(matrix, ipiv, column_major(b, n, nrhs, ldb), Transpose::none);
  });
}

template <Scalar T>
Int potrf(std::string_view routine, Letter uplo, Int n, T* a, Int lda) {
  return run(routine, {{1, uplo.is_one_of('L', 'U')}, {2, n >= 0}, leading_dimension(4, lda, n)}, [&] {
    return info_of(unchecked::cholesky_factor(default_context(), triangle_of(column_major(a, n, n, lda), uplo)));
  });
}

/// posv, or potrs if `a` is const and so holds the factor already.
template <class A, Scalar T>
Int posv(std::string_view routine, Letter uplo, Int n, Int nrhs, A* a, Int lda, T* b, Int ldb) {
  return run(routine,
             {{1, uplo.is_one_of('L', 'U')},
              {2, n >= 0},
              {3, nrhs >= 0},
              leading_dimension(5, lda, n),
              leading_dimension(7, ldb, n)},
             [&] {
               const Triangular<A> factor = triangle_of(column_major(a, n, n, lda), uplo);
               if constexpr (!std::is_const_v<A>) {
                 if (const Int info = info_of(unchecked::cholesky_factor(default_context(), factor))) return info;
               }
               unchecked::cholesky_solve(default_context(), factor, column_major(b, n, nrhs, ldb));
               return 0;
             });
}

}  // namespace

#define GETRF(symbol, routine, T)                                                                   \
  TILEWORK_FORTRAN symbol(const Int* m, const Int* n, T* a, const Int* lda, Int* ipiv, Int* info) { \
    *info = getrf(routine, *m, *n, a, *lda, ipiv);                                                  \
  }
GETRF(sgetrf_, "SGETRF", float)
GETRF(dgetrf_, "DGETRF", double)
GETRF(cgetrf_, "CGETRF", C64)
GETRF(zgetrf_, "ZGETRF", C128)

#define GETRS(symbol, routine, T)                                                                       \
  TILEWORK_FORTRAN symbol(const char* trans, const Int* n, const Int* nrhs, const T* a, const Int* lda, \
                          const Int* ipiv, T* b, const Int* ldb, Int* info) {                           \
    *info = getrs(routine, Letter(trans), *n, *nrhs, a, *lda, ipiv, b, *ldb);                           \
  }
GETRS(sgetrs_, "SGETRS", float)
GETRS(dgetrs_, "DGETRS", double)
GETRS(cgetrs_, "CGETRS", C64)
GETRS(zgetrs_, "ZGETRS", C128)

#define GESV(symbol, routine, T)                                                                                \
  TILEWORK_FORTRAN symbol(const Int* n, const Int* nrhs, T* a, const Int* lda, Int* ipiv, T* b, const Int* ldb, \
                          Int* info) {                                                                          \
    *info = gesv(routine, *n, *nrhs, a, *lda, ipiv, b, *ldb);                                                   \
  }
GESV(sgesv_, "SGESV ", float)
GESV(dgesv_, "DGESV ", double)
GESV(cgesv_, "CGESV ", C64)
GESV(zgesv_, "ZGESV ", C128)

#define POTRF(symbol, routine, T)                                                            \
  TILEWORK_FORTRAN symbol(const char* uplo, const Int* n, T* a, const Int* lda, Int* info) { \
    *info = potrf(routine, Letter(uplo), *n, a, *lda);                                       \
  }
POTRF(spotrf_, "SPOTRF", float)
POTRF(dpotrf_, "DPOTRF", double)
POTRF(cpotrf_, "CPOTRF", C64)
POTRF(zpotrf_, "ZPOTRF", C128)

#define POTRS(symbol, routine, T)                                                                            \
  TILEWORK_FORTRAN symbol(const char* uplo, const Int* n, const Int* nrhs, const T* a, const Int* lda, T* b, \
                          const Int* ldb, Int* info) {                                                       \
    *info = posv(routine, Letter(uplo), *n, *nrhs, a, *lda, b, *ldb);                                        \
  }
POTRS(spotrs_, "SPOTRS", float)
POTRS(dpotrs_, "DPOTRS", double)
POTRS(cpotrs_, "CPOTRS", C64)
POTRS(zpotrs_, "ZPOTRS", C128)

#define POSV(symbol, routine, T)                                                                                       \
  TILEWORK_FORTRAN symbol(const char* uplo, const Int* n, const Int* nrhs, T* a, const Int* lda, T* b, const Int* ldb, \
                          Int* info) {                                                                                 \
    *info = posv(routine, Letter(uplo), *n, *nrhs, a, *lda, b, *ldb);                                                  \
  }
POSV(sposv_, "SPOSV ", float)
POSV(dposv_, "DPOSV ", double)
POSV(cposv_, "CPOSV ", C64)
POSV(zposv_, "ZPOSV ", C128)

}  // namespace tilework::fortran
