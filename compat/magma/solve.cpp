// LU and Cholesky.
#include <numeric>

#include <tilework/linalg/cholesky.hpp>
#include <tilework/linalg/triangular.hpp>

#include "export.hpp"
#include "lapack/try_mixed.hpp"

namespace tilework::magma {
namespace {

template <Scalar T>
Int factor_lu(const Call& call, const Context& context, const MatrixView<T>& a, Int* ipiv) {
  return export_pivots(ipiv, std::min(a.rows(), a.cols()), [&](const VectorView<Index>& pivots) {
    return lu_factor(context, a, pivots, call.factoring());
  });
}

template <Scalar T>
Int getrf(const Call& call, Int m, Int n, T* a, Int lda, Int* ipiv) {
  return call.drive(std::min(m, n), {{1, m >= 0}, {2, n >= 0}, {4, call.spans(lda, m, n)}},
                    [&](const Context& context) { return factor_lu(call, context, call.matrix(a, m, n, lda), ipiv); });
}

template <Scalar T>
Int getrs(const Call& call, Trans trans, Int n, Int nrhs, T* a, Int lda, const Int* ipiv, T* b, Int ldb) {
  return call.drive(
      n,
      {{1, trans.is_valid()}, {2, n >= 0}, {3, nrhs >= 0}, {5, call.spans(lda, n, n)}, {8, call.spans(ldb, n, nrhs)}},
      [&](const Context& context) {
        lu_solve(context, lu_factors(call.matrix(a, n, n, lda), import_pivots(ipiv, n)), call.matrix(b, n, nrhs, ldb),
                 transpose_of(trans));
        return 0;
      });
}

template <Scalar T>
Int gesv(const Call& call, Int n, Int nrhs, T* a, Int lda, Int* ipiv, T* b, Int ldb) {
  return call.drive(n, {{1, n >= 0}, {2, nrhs >= 0}, {4, call.spans(lda, n, n)}, {7, call.spans(ldb, n, nrhs)}},
                    [&](const Context& context) {
                      const Int info = factor_lu(call, context, call.matrix(a, n, n, lda), ipiv);
                      return info != 0 ? info : getrs(call, Trans("N"), n, nrhs, a, lda, ipiv, b, ldb);
                    });
}

template <Scalar T>
Int getri(const Call& call, Int n, T* a, Int lda, const Int* ipiv, T* /*work*/, Int /*lwork*/) {
  return call.drive(n, {{1, n >= 0}, {3, call.spans(lda, n, n)}}, [&](const Context& context) {
    const MatrixView<T> factors = call.matrix(a, n, n, lda);
    const Int info = info_of(find_zero_pivot(context, upper(factors)));
    if (info == 0) copy(context, lu_inverse(context, lu_factors(factors, import_pivots(ipiv, n))), factors);
    return info;
  });
}

template <Scalar T>
Int potrf(const Call& call, Uplo uplo, Int n, T* a, Int lda) {
  return call.drive(n, {{1, uplo.is_valid()}, {2, n >= 0}, {4, call.spans(lda, n, n)}}, [&](const Context& context) {
    return info_of(cholesky_factor(context, triangle_of(call.matrix(a, n, n, lda), uplo), call.factoring()));
  });
}

template <bool Factors, Scalar T>
Int posv(const Call& call, Uplo uplo, Int n, Int nrhs, T* a, Int lda, T* b, Int ldb) {
  return call.drive(
      n, {{1, uplo.is_valid()}, {2, n >= 0}, {3, nrhs >= 0}, {5, call.spans(lda, n, n)}, {7, call.spans(ldb, n, nrhs)}},
      [&](const Context& context) {
        const Int info = Factors ? potrf(call, uplo, n, a, lda) : 0;
        if (info == 0)
          cholesky_solve(context, triangle_of(call.matrix(a, n, n, lda), uplo), call.matrix(b, n, nrhs, ldb));
        return info;
      });
}

/// Row i of A is moved to row `moves[i]`, counted from 1.
void export_moves(const Call& call, const Context& context, const Int* ipiv, Int n, Int* moves) {
  std::vector<Int> rows(n), places(n);
  std::iota(rows.begin(), rows.end(), 0);
  for (Int i = 0; i < n; ++i) std::swap(rows[i], rows[ipiv[i] - 1]);
  for (Int i = 0; i < n; ++i) places[rows[i]] = i + 1;
  copy(context, column_major(places.data(), n, 1), call.matrix(moves, n, 1, n));
  context.synchronize();
}

/// After a fallback, A holds its factors in double precision.
template <bool InHalf, Scalar T>
Int gesv_mixed(const Call& call, Trans trans, Int n, Int nrhs, T* a, Int lda, Int* ipiv, Int* dipiv, const T* b,
               Int ldb, T* x, Int ldx, T* /*work*/, Single<T>* /*single_work*/, Int* iter) {
  *iter = 0;
  return call.drive(
      n,
      {{1, trans.is_valid()},
       {2, n >= 0},
       {3, nrhs >= 0},
       {5, call.spans(lda, n, n)},
       {9, call.spans(ldb, n, nrhs)},
       {11, call.spans(ldx, n, nrhs)}},
      [&](const Context& context) {
        const MatrixView<T> stored = call.matrix(a, n, n, lda);
        const MatrixView<const T> system = trans == 'N' ? stored : stored.transposed().conjugated(trans == 'C');
        const Updates updates = InHalf && context.device().is_gpu() ? Updates::half : Updates::exact;
        bool is_solved = false;
        export_pivots(ipiv, n, [&](const VectorView<Index>& pivots) {
          is_solved = netlib::try_mixed<T>(context, system, call.matrix(b, n, nrhs, ldb), call.matrix(x, n, nrhs, ldx),
                                           {.pivots = pivots, .updates = updates}, iter);
          return Outcome();
        });
        Int info = 0;
        if (!is_solved) {
          info = factor_lu(call, context, stored, ipiv);
          if (info == 0) info = getrs(call, trans, n, nrhs, a, lda, ipiv, x, ldx);
        } else if (!(trans == 'N')) {  // The pivots must be those of A itself.
          Matrix<T> factors = to_array(context, stored);
          factor_lu(call, context, factors.view(), ipiv);
        }
        if (dipiv != nullptr) export_moves(call, context, ipiv, n, dipiv);
        return info;
      });
}

}  // namespace

TILEWORK_MAGMA_FOUR(magma_sgetrf, magma_dgetrf, magma_cgetrf, magma_zgetrf, 6, getrf)
TILEWORK_MAGMA_FOUR(magma_sgetrf_gpu, magma_dgetrf_gpu, magma_cgetrf_gpu, magma_zgetrf_gpu, 6, getrf)
TILEWORK_MAGMA_FOUR(magma_sgetrf_native, magma_dgetrf_native, magma_cgetrf_native, magma_zgetrf_native, 6, getrf)
TILEWORK_MAGMA_FOUR(magma_sgetrf_m, magma_dgetrf_m, magma_cgetrf_m, magma_zgetrf_m, 7, getrf)
TILEWORK_MAGMA_FOUR(magma_sgetrs_gpu, magma_dgetrs_gpu, magma_cgetrs_gpu, magma_zgetrs_gpu, 9, getrs)
TILEWORK_MAGMA_FOUR(magma_sgesv, magma_dgesv, magma_cgesv, magma_zgesv, 8, gesv)
TILEWORK_MAGMA_FOUR(magma_sgesv_gpu, magma_dgesv_gpu, magma_cgesv_gpu, magma_zgesv_gpu, 8, gesv)
TILEWORK_MAGMA_FOUR(magma_sgetri_gpu, magma_dgetri_gpu, magma_cgetri_gpu, magma_zgetri_gpu, 7, getri)
TILEWORK_MAGMA_FOUR(magma_spotrf, magma_dpotrf, magma_cpotrf, magma_zpotrf, 5, potrf)
TILEWORK_MAGMA_FOUR(magma_spotrf_gpu, magma_dpotrf_gpu, magma_cpotrf_gpu, magma_zpotrf_gpu, 5, potrf)
TILEWORK_MAGMA_FOUR(magma_spotrf_native, magma_dpotrf_native, magma_cpotrf_native, magma_zpotrf_native, 5, potrf)
TILEWORK_MAGMA_FOUR(magma_spotrf_m, magma_dpotrf_m, magma_cpotrf_m, magma_zpotrf_m, 6, potrf)
TILEWORK_MAGMA_FOUR(magma_sposv, magma_dposv, magma_cposv, magma_zposv, 8, posv<true>)
TILEWORK_MAGMA_FOUR(magma_sposv_gpu, magma_dposv_gpu, magma_cposv_gpu, magma_zposv_gpu, 8, posv<true>)
TILEWORK_MAGMA_FOUR(magma_spotrs_gpu, magma_dpotrs_gpu, magma_cpotrs_gpu, magma_zpotrs_gpu, 8, posv<false>)
TILEWORK_MAGMA(magma_dsgesv_gpu, 15, gesv_mixed<false>)
TILEWORK_MAGMA(magma_zcgesv_gpu, 15, gesv_mixed<false>)
TILEWORK_MAGMA(magma_dsgesv_iteref_gpu, 15, gesv_mixed<false>)
TILEWORK_MAGMA(magma_dhgesv_iteref_gpu, 15, gesv_mixed<true>)

}  // namespace tilework::magma
