// LAPACK's solvers for Hermitian and symmetric matrices.
#include <tilework/linalg/band.hpp>
#include <tilework/linalg/ldl.hpp>
#include <tilework/linalg/triangular.hpp>

#include "lapack.hpp"

namespace tilework::netlib {
namespace {

template <Scalar T>
void potrf(const Caller& caller, Uplo uplo, Int n, T* a, Int lda, Int* info) {
  *info = caller.run({{1, uplo.is_valid()}, {2, n >= 0}, {4, caller.spans(lda, n, n)}}, [&](const Context& context) {
    return info_of(unchecked::cholesky_factor(context, triangle_of(column_major(a, n, n, lda), uplo)));
  });
}

template <Scalar T, bool Factors>
void posv(const Caller& caller, Uplo uplo, Int n, Int nrhs, T* a, Int lda, T* b, Int ldb, Int* info) {
  *info = caller.run({{1, uplo.is_valid()},
                      {2, n >= 0},
                      {3, nrhs >= 0},
                      {5, caller.spans(lda, n, n)},
                      {7, caller.spans(ldb, n, nrhs)}},
                     [&](const Context& context) {
                       const Triangular<T> factor = triangle_of(column_major(a, n, n, lda), uplo);
                       if (const Int failure = Factors ? info_of(unchecked::cholesky_factor(context, factor)) : 0)
                         return failure;
                       unchecked::cholesky_solve(context, factor, column_major(b, n, nrhs, ldb));
                       return 0;
                     });
}

template <Scalar T>
void potri(const Caller& caller, Uplo uplo, Int n, T* a, Int lda, Int* info) {
  *info = caller.run({{1, uplo.is_valid()}, {2, n >= 0}, {4, caller.spans(lda, n, n)}}, [&](const Context& context) {
    const Triangular<T> factor = triangle_of(column_major(a, n, n, lda), uplo);
    if (const Int zero = info_of(find_zero_pivot(context, factor))) return zero;
    const Matrix<T> inverse = cholesky_inverse(context, factor);
    for (Index j = 0; j < n; ++j) {
      const Index first = uplo == 'U' ? 0 : j;
      std::copy_n(inverse.view().pointer(first, j), uplo == 'U' ? j + 1 : n - j, factor.matrix.pointer(first, j));
    }
    return 0;
  });
}

template <Scalar T>
void pocon(const Caller& caller, Uplo uplo, Int n, const T* a, Int lda, Real<T> anorm, Real<T>* rcond, T* /*work*/,
           void* /*more_work*/, Int* info) {
  *info = caller.run({{1, uplo.is_valid()}, {2, n >= 0}, {4, caller.spans(lda, n, n)}, {5, !(anorm < 0)}},
                     [&](const Context& context) {
                       *rcond = 1 / cholesky_condition(context, triangle_of(column_major(a, n, n, lda), uplo), anorm);
                       return 0;
                     });
}

template <Scalar T>
void pbsv(const Caller& caller, Uplo uplo, Int n, Int kd, Int nrhs, T* ab, Int ldab, T* b, Int ldb, Int* info) {
  *info = caller.run({{1, uplo.is_valid()},
                      {2, n >= 0},
                      {3, kd >= 0},
                      {4, nrhs >= 0},
                      {6, ldab > kd},
                      {8, caller.spans(ldb, n, nrhs)}},
                     [&](const Context& context) {
                       const auto [storage, triangle, stored] = triangle_of(column_major(ab, kd + 1, n, ldab), uplo);
                       if (const Int failure = info_of(band_cholesky_factor<T>(context, {storage, triangle})))
                         return failure;
                       band_cholesky_solve(context, {storage, triangle}, column_major(b, n, nrhs, ldb));
                       return 0;
                     });
}

template <Scalar T>
Int factor_ldl(const Context& context, const Triangular<T>& a, Int* ipiv, Symmetry symmetry) {
  return export_pivots(ipiv, a.matrix.rows(),
                       [&](const VectorView<Index>& pivots) { return ldl_factor(context, a, pivots, symmetry); });
}

template <Scalar T>
Int solve_ldl(const Context& context, const Triangular<const T>& a, const Int* ipiv, Symmetry symmetry,
              const MatrixView<T>& b) {
  if (!b.empty()) ldl_solve<T>(context, {a, import_pivots(ipiv, b.rows()).view(), symmetry}, b);
  return 0;
}

template <Scalar T, Symmetry Kind>
void sytrf(const Caller& caller, Uplo uplo, Int n, T* a, Int lda, Int* ipiv, T* work, Int lwork, Int* info) {
  *info = run(caller, {{1, uplo.is_valid()}, {2, n >= 0}, {4, caller.spans(lda, n, n)}}, {{7, work, lwork, 1, n}},
              [&](const Context& context) {
                return factor_ldl(context, triangle_of(column_major(a, n, n, lda), uplo), ipiv, Kind);
              });
}

template <Scalar T, Symmetry Kind>
void sytrs(const Caller& caller, Uplo uplo, Int n, Int nrhs, const T* a, Int lda, const Int* ipiv, T* b, Int ldb,
           Int* info) {
  *info = caller.run({{1, uplo.is_valid()},
                      {2, n >= 0},
                      {3, nrhs >= 0},
                      {5, caller.spans(lda, n, n)},
                      {8, caller.spans(ldb, n, nrhs)}},
                     [&](const Context& context) {
                       return solve_ldl(context, triangle_of(column_major(a, n, n, lda), uplo), ipiv, Kind,
                                        column_major(b, n, nrhs, ldb));
                     });
}

template <Scalar T, Symmetry Kind>
void sysv(const Caller& caller, Uplo uplo, Int n, Int nrhs, T* a, Int lda, Int* ipiv, T* b, Int ldb, T* work, Int lwork,
          Int* info) {
  *info = run(caller,
              {{1, uplo.is_valid()},
               {2, n >= 0},
               {3, nrhs >= 0},
               {5, caller.spans(lda, n, n)},
               {8, caller.spans(ldb, n, nrhs)}},
              {{10, work, lwork, 1, n}}, [&](const Context& context) {
                const Triangular<T> triangle = triangle_of(column_major(a, n, n, lda), uplo);
                if (const Int failure = factor_ldl(context, triangle, ipiv, Kind)) return failure;
                return solve_ldl<T>(context, triangle, ipiv, Kind, column_major(b, n, nrhs, ldb));
              });
}

}  // namespace

TILEWORK_ROUTINES(spotrf_, dpotrf_, cpotrf_, zpotrf_, 5, potrf)
TILEWORK_ROUTINES(spotrs_, dpotrs_, cpotrs_, zpotrs_, 8, posv, false)
TILEWORK_ROUTINES(sposv_, dposv_, cposv_, zposv_, 8, posv, true)
TILEWORK_ROUTINES(spotri_, dpotri_, cpotri_, zpotri_, 5, potri)
TILEWORK_ROUTINES(spocon_, dpocon_, cpocon_, zpocon_, 9, pocon)
TILEWORK_ROUTINES(spbsv_, dpbsv_, cpbsv_, zpbsv_, 9, pbsv)
TILEWORK_ROUTINES(ssytrf_, dsytrf_, csytrf_, zsytrf_, 8, sytrf, Symmetry::symmetric)
TILEWORK_ROUTINES(ssytrs_, dsytrs_, csytrs_, zsytrs_, 9, sytrs, Symmetry::symmetric)
TILEWORK_ROUTINES(ssysv_, dsysv_, csysv_, zsysv_, 11, sysv, Symmetry::symmetric)
TILEWORK_COMPLEX_ROUTINES(chetrf_, zhetrf_, 8, sytrf, Symmetry::hermitian)
TILEWORK_COMPLEX_ROUTINES(chetrs_, zhetrs_, 9, sytrs, Symmetry::hermitian)
TILEWORK_COMPLEX_ROUTINES(chesv_, zhesv_, 11, sysv, Symmetry::hermitian)

}  // namespace tilework::netlib
