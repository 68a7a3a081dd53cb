// LAPACK's solvers for general matrices: full, triangular, band and tridiagonal.
#include <numeric>

#include <tilework/blas/norm.hpp>
#include <tilework/linalg/band.hpp>
#include <tilework/linalg/detail/condition.hpp>
#include <tilework/linalg/triangular.hpp>

#include "lapack.hpp"

namespace tilework::netlib {
namespace {

template <Scalar T>
Int factor_lu(const Context& context, const MatrixView<T>& a, Int* ipiv) {
  return export_pivots(ipiv, std::min(a.rows(), a.cols()),
                       [&](const VectorView<Index>& pivots) { return unchecked::lu_factor(context, a, pivots); });
}

template <Scalar T>
Int solve_lu(const Context& context, const MatrixView<const T>& a, const Int* ipiv, const MatrixView<T>& b,
             Transpose transpose) {
  if (!b.empty()) unchecked::lu_solve(context, lu_factors(a, import_pivots(ipiv, a.rows())), b, transpose);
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
  *info = caller.run({{1, trans.is_valid()},
                      {2, n >= 0},
                      {3, nrhs >= 0},
                      {5, caller.spans(lda, n, n)},
                      {8, caller.spans(ldb, n, nrhs)}},
                     [&](const Context& context) {
                       return solve_lu(context, column_major(a, n, n, lda), ipiv, column_major(b, n, nrhs, ldb),
                                       transpose_of(trans));
                     });
}

template <Scalar T>
void gesv(const Caller& caller, Int n, Int nrhs, T* a, Int lda, Int* ipiv, T* b, Int ldb, Int* info) {
  *info = caller.run({{1, n >= 0}, {2, nrhs >= 0}, {4, caller.spans(lda, n, n)}, {7, caller.spans(ldb, n, nrhs)}},
                     [&](const Context& context) {
                       const MatrixView<T> matrix = column_major(a, n, n, lda);
                       if (const Int failure = factor_lu(context, matrix, ipiv)) return failure;
                       return solve_lu<T>(context, matrix, ipiv, column_major(b, n, nrhs, ldb), Transpose::none);
                     });
}

template <Scalar T>
void getri(const Caller& caller, Int n, T* a, Int lda, const Int* ipiv, T* work, Int lwork, Int* info) {
  *info = run(caller, {{1, n >= 0}, {3, caller.spans(lda, n, n)}}, {{6, work, lwork, n}}, [&](const Context& context) {
    const MatrixView<T> matrix = column_major(a, n, n, lda);
    if (const Int zero = info_of(find_zero_pivot(context, upper(matrix)))) return zero;
    copy(context, lu_inverse(context, lu_factors(matrix, import_pivots(ipiv, n))), matrix);
    return 0;
  });
}

/// Exchanging rows changes neither norm of the inverse, so the estimate needs no pivots. LAPACK's own `latdf` reads the
/// solution that grew most from the second n elements of `work`.
template <Scalar T>
void gecon(const Caller& caller, Option<0, '1', 'O', 'I'> norm, Int n, const T* a, Int lda, Real<T> anorm,
           Real<T>* rcond, T* work, void* /*more_work*/, Int* info) {
  *info = caller.run({{1, norm.is_valid()}, {2, n >= 0}, {4, caller.spans(lda, n, n)}, {5, !(anorm < 0)}},
                     [&](const Context& context) {
                       Vector<Index> pivots(n);
                       std::iota(pivots.data(), pivots.data() + n, 0);
                       const LuFactors<T> factors = lu_factors(column_major(a, n, n, lda), pivots);
                       Real<T> most_growth = 0;
                       const auto solve = [&](const MatrixView<T>& x, Transpose transpose) {
                         const bool is_adjoint = (transpose == Transpose::none) == (norm == 'I');
                         const Real<T> before = one_norm(context, x);
                         unchecked::lu_solve(context, factors, x, is_adjoint ? Transpose::adjoint : Transpose::none);
                         const Real<T> growth = one_norm(context, x) / before;
                         if (transpose != Transpose::none || growth <= most_growth) return;
                         most_growth = growth;
                         std::copy_n(x.data(), n, work + n);
                       };
                       *rcond = 1 / tilework::detail::estimate_condition<T>(n, anorm, solve);
                       return 0;
                     });
}

template <Scalar T>
void trtri(const Caller& caller, Uplo uplo, Diag diag, Int n, T* a, Int lda, Int* info) {
  *info = caller.run({{1, uplo.is_valid()}, {2, diag.is_valid()}, {3, n >= 0}, {5, caller.spans(lda, n, n)}},
                     [&](const Context& context) {
                       const auto [matrix, triangle, stored] = triangle_of(column_major(a, n, n, lda), uplo);
                       return info_of(invert_triangular<T>(context, {matrix, triangle, diagonal_of(diag)}));
                     });
}

template <Scalar T>
void trtrs(const Caller& caller, Uplo uplo, Trans trans, Diag diag, Int n, Int nrhs, const T* a, Int lda, T* b, Int ldb,
           Int* info) {
  *info = caller.run({{1, uplo.is_valid()},
                      {2, trans.is_valid()},
                      {3, diag.is_valid()},
                      {4, n >= 0},
                      {5, nrhs >= 0},
                      {7, caller.spans(lda, n, n)},
                      {9, caller.spans(ldb, n, nrhs)}},
                     [&](const Context& context) {
                       Triangular<const T> triangle =
                           triangle_of(column_major(a, n, n, lda), uplo).conjugated(trans == 'C');
                       triangle.diagonal = diagonal_of(diag);
                       if (const Int zero = info_of(find_zero_pivot(context, triangle))) return zero;
                       unchecked::solve_triangular(context, trans == 'N' ? triangle : triangle.transposed(),
                                                   column_major(b, n, nrhs, ldb));
                       return 0;
                     });
}

template <class T>
BandMatrix<T> band_of(T* ab, Int m, Int n, Int kl, Int ku, Int ldab) {
  return {column_major(ab, Index{2} * kl + ku + 1, n, ldab), kl, ku, m};
}

template <Scalar T>
Int factor_band(const Context& context, const BandMatrix<T>& a, Int* ipiv) {
  return export_pivots(ipiv, std::min(a.rows, a.storage.cols()),
                       [&](const VectorView<Index>& pivots) { return band_lu_factor(context, a, pivots); });
}

template <Scalar T>
void gbtrf(const Caller& caller, Int m, Int n, Int kl, Int ku, T* ab, Int ldab, Int* ipiv, Int* info) {
  *info =
      caller.run({{1, m >= 0}, {2, n >= 0}, {3, kl >= 0}, {4, ku >= 0}, {6, ldab > Index{2} * kl + ku}},
                 [&](const Context& context) { return factor_band(context, band_of(ab, m, n, kl, ku, ldab), ipiv); });
}

template <Scalar T>
void gbtrs(const Caller& caller, Trans trans, Int n, Int kl, Int ku, Int nrhs, const T* ab, Int ldab, const Int* ipiv,
           T* b, Int ldb, Int* info) {
  *info = caller.run({{1, trans.is_valid()},
                      {2, n >= 0},
                      {3, kl >= 0},
                      {4, ku >= 0},
                      {5, nrhs >= 0},
                      {7, ldab > Index{2} * kl + ku},
                      {10, caller.spans(ldb, n, nrhs)}},
                     [&](const Context& context) {
                       band_lu_solve(context, band_of(ab, n, n, kl, ku, ldab), import_pivots(ipiv, n),
                                     column_major(b, n, nrhs, ldb), transpose_of(trans));
                       return 0;
                     });
}

template <Scalar T>
void gbsv(const Caller& caller, Int n, Int kl, Int ku, Int nrhs, T* ab, Int ldab, Int* ipiv, T* b, Int ldb, Int* info) {
  *info = caller.run({{1, n >= 0},
                      {2, kl >= 0},
                      {3, ku >= 0},
                      {4, nrhs >= 0},
                      {6, ldab > Index{2} * kl + ku},
                      {9, caller.spans(ldb, n, nrhs)}},
                     [&](const Context& context) {
                       const BandMatrix<T> a = band_of(ab, n, n, kl, ku, ldab);
                       if (const Int failure = factor_band(context, a, ipiv)) return failure;
                       band_lu_solve(context, a, import_pivots(ipiv, n), column_major(b, n, nrhs, ldb));
                       return 0;
                     });
}

template <Scalar T>
void gtsv(const Caller& caller, Int n, Int nrhs, T* dl, T* d, T* du, T* b, Int ldb, Int* info) {
  *info = caller.run({{1, n >= 0}, {2, nrhs >= 0}, {7, caller.spans(ldb, n, nrhs)}}, [&](const Context& context) {
    const Int shorter = std::max(n - 1, 0);
    return info_of(solve_tridiagonal(context, vector_view(dl, shorter), vector_view(d, n), vector_view(du, shorter),
                                     column_major(b, n, nrhs, ldb)));
  });
}

}  // namespace

TILEWORK_ROUTINES(sgetrf_, dgetrf_, cgetrf_, zgetrf_, 6, getrf)
TILEWORK_ROUTINES(sgetrs_, dgetrs_, cgetrs_, zgetrs_, 9, getrs)
TILEWORK_ROUTINES(sgesv_, dgesv_, cgesv_, zgesv_, 8, gesv)
TILEWORK_ROUTINES(sgetri_, dgetri_, cgetri_, zgetri_, 7, getri)
TILEWORK_ROUTINES(sgecon_, dgecon_, cgecon_, zgecon_, 9, gecon)
TILEWORK_ROUTINES(strtri_, dtrtri_, ctrtri_, ztrtri_, 6, trtri)
TILEWORK_ROUTINES(strtrs_, dtrtrs_, ctrtrs_, ztrtrs_, 10, trtrs)
TILEWORK_ROUTINES(sgbtrf_, dgbtrf_, cgbtrf_, zgbtrf_, 8, gbtrf)
TILEWORK_ROUTINES(sgbtrs_, dgbtrs_, cgbtrs_, zgbtrs_, 11, gbtrs)
TILEWORK_ROUTINES(sgbsv_, dgbsv_, cgbsv_, zgbsv_, 10, gbsv)
TILEWORK_ROUTINES(sgtsv_, dgtsv_, cgtsv_, zgtsv_, 8, gtsv)

}  // namespace tilework::netlib
