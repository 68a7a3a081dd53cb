// LAPACK's linear solvers. Its pivots are 32-bit and count from 1; ours are 64-bit and count from 0.
#include <vector>

#include <tilework/linalg/cholesky.hpp>
#include <tilework/linalg/lu.hpp>

#include "export.hpp"

namespace tilework::netlib {
namespace {

Int info_of(const Outcome& outcome) { return static_cast<Int>(outcome.index() + 1); }

template <Scalar T>
Int factor_lu(const Context& context, const MatrixView<T>& a, Int* ipiv) {
  std::vector<Index> pivots(std::min(a.rows(), a.cols()));
  const Outcome outcome = unchecked::lu_factor(context, a, vector_view(pivots.data(), std::ssize(pivots)));
  std::ranges::transform(pivots, ipiv, [](Index row) { return static_cast<Int>(row + 1); });
  return info_of(outcome);
}

template <Scalar T>
Int solve_lu(const Context& context, const MatrixView<const T>& a, const Int* ipiv, const MatrixView<T>& b,
             Transpose transpose) {
  if (b.empty()) return 0;
  std::vector<Index> pivots(a.rows());
  std::transform(ipiv, ipiv + a.rows(), pivots.begin(), [](Int row) { return row - 1; });
  unchecked::lu_solve(context, lu_factors(a, vector_view(pivots.data(), a.rows())), b, transpose);
  return 0;
}

template <Scalar T>
void getrf(const Caller& caller, Int m, Int n, T* a, Int lda, Int* ipiv, Int* info) {
  *info = caller.run({{1, m >= 0}, {2, n >= 0}, {4, caller.spans(lda, m, n)}},
                     [&](const Context& context) { return factor_lu(context, column_major(a, m, n, lda), ipiv); });
}

template <Scalar T>
void getrs(const Caller& caller, Trans trans, Int n, Int nrhs, const T* a, Int lda, const Int* ipiv, T* b, Int ldb,
           Int* info) {
  const Transpose transpose = trans == 'N' ? Transpose::none : trans == 'T' ? Transpose::transpose : Transpose::adjoint;
  *info =
      caller.run({{1, trans.is_valid()},
                  {2, n >= 0},
                  {3, nrhs >= 0},
                  {5, caller.spans(lda, n, n)},
                  {8, caller.spans(ldb, n, nrhs)}},
                 [&](const Context& context) {
                   return solve_lu(context, column_major(a, n, n, lda), ipiv, column_major(b, n, nrhs, ldb), transpose);
                 });
}

template <Scalar T>
void gesv(const Caller& caller, Int n, Int nrhs, T* a, Int lda, Int* ipiv, T* b, Int ldb, Int* info) {
  *info = caller.run({{1, n >= 0}, {2, nrhs >= 0}, {4, caller.spans(lda, n, n)}, {7, caller.spans(ldb, n, nrhs)}},
                     [&](const Context& context) {
                       const MatrixView<T> matrix = column_major(a, n, n, lda);
                       const Int failure = factor_lu(context, matrix, ipiv);
                       return failure != 0
                                  ? failure
                                  : solve_lu<T>(context, matrix, ipiv, column_major(b, n, nrhs, ldb), Transpose::none);
                     });
}

template <Scalar T>
void potrf(const Caller& caller, Uplo uplo, Int n, T* a, Int lda, Int* info) {
  *info = caller.run({{1, uplo.is_valid()}, {2, n >= 0}, {4, caller.spans(lda, n, n)}}, [&](const Context& context) {
    return info_of(unchecked::cholesky_factor(context, triangle_of(column_major(a, n, n, lda), uplo)));
  });
}

/// posv, or potrs if A is const and so holds the factor already.
template <class A>
void posv(const Caller& caller, Uplo uplo, Int n, Int nrhs, A* a, Int lda, std::remove_const_t<A>* b, Int ldb,
          Int* info) {
  *info = caller.run({{1, uplo.is_valid()},
                      {2, n >= 0},
                      {3, nrhs >= 0},
                      {5, caller.spans(lda, n, n)},
                      {7, caller.spans(ldb, n, nrhs)}},
                     [&](const Context& context) {
                       const Triangular<A> factor = triangle_of(column_major(a, n, n, lda), uplo);
                       if constexpr (!std::is_const_v<A>) {
                         if (const Int failure = info_of(unchecked::cholesky_factor(context, factor))) return failure;
                       }
                       unchecked::cholesky_solve(context, factor, column_major(b, n, nrhs, ldb));
                       return 0;
                     });
}

}  // namespace

TILEWORK_FORTRAN(sgetrf_, 6, getrf<float>)
TILEWORK_FORTRAN(dgetrf_, 6, getrf<double>)
TILEWORK_FORTRAN(cgetrf_, 6, getrf<C64>)
TILEWORK_FORTRAN(zgetrf_, 6, getrf<C128>)
TILEWORK_FORTRAN(sgetrs_, 9, getrs<float>)
TILEWORK_FORTRAN(dgetrs_, 9, getrs<double>)
TILEWORK_FORTRAN(cgetrs_, 9, getrs<C64>)
TILEWORK_FORTRAN(zgetrs_, 9, getrs<C128>)
TILEWORK_FORTRAN(sgesv_, 8, gesv<float>)
TILEWORK_FORTRAN(dgesv_, 8, gesv<double>)
TILEWORK_FORTRAN(cgesv_, 8, gesv<C64>)
TILEWORK_FORTRAN(zgesv_, 8, gesv<C128>)

TILEWORK_FORTRAN(spotrf_, 5, potrf<float>)
TILEWORK_FORTRAN(dpotrf_, 5, potrf<double>)
TILEWORK_FORTRAN(cpotrf_, 5, potrf<C64>)
TILEWORK_FORTRAN(zpotrf_, 5, potrf<C128>)
TILEWORK_FORTRAN(spotrs_, 8, posv<const float>)
TILEWORK_FORTRAN(dpotrs_, 8, posv<const double>)
TILEWORK_FORTRAN(cpotrs_, 8, posv<const C64>)
TILEWORK_FORTRAN(zpotrs_, 8, posv<const C128>)
TILEWORK_FORTRAN(sposv_, 8, posv<float>)
TILEWORK_FORTRAN(dposv_, 8, posv<double>)
TILEWORK_FORTRAN(cposv_, 8, posv<C64>)
TILEWORK_FORTRAN(zposv_, 8, posv<C128>)

}  // namespace tilework::netlib
