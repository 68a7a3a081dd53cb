// LU and Cholesky.
#include <numeric>

#include "export.hpp"
#include "lapack/routines/cholesky.hpp"
#include "lapack/routines/lu.hpp"
#include "lapack/routines/mixed.hpp"

namespace tilework::magma {
namespace {

using netlib::gesv, netlib::getrf, netlib::getrs, netlib::posv, netlib::potrf, netlib::potrs;

template <Scalar T>
Int getri(const MagmaCaller& caller, Int n, T* a, Int lda, const Int* ipiv, T* /*work*/, Int /*lwork*/) {
  return netlib::getri(caller, n, a, lda, ipiv, {});
}

/// Row i of A is moved to row `moves[i]`, counted from 1.
void export_moves(const Execution& on, const Int* ipiv, Int n, Int* moves) {
  std::vector<Int> rows(n), places(n);
  std::iota(rows.begin(), rows.end(), 0);
  for (Int i = 0; i < n; ++i) std::swap(rows[i], rows[ipiv[i] - 1]);
  for (Int i = 0; i < n; ++i) places[rows[i]] = i + 1;
  copy(on.context, column_major(places.data(), n, 1), on.matrix(moves, n, 1, n));
  on.context.synchronize();
}

/// After a fallback, A holds its factors in double precision.
template <bool InHalf, Scalar T>
Int gesv_mixed(const MagmaCaller& caller, Trans trans, Int n, Int nrhs, T* a, Int lda, Int* ipiv, Int* dipiv,
               const T* b, Int ldb, T* x, Int ldx, T* /*work*/, Single<T>* /*single_work*/, Int* iter) {
  *iter = 0;
  return run(caller, n,
             {{1, trans.is_valid()},
              {2, n >= 0},
              {3, nrhs >= 0},
              {5, caller.spans(lda, n, n)},
              {9, caller.spans(ldb, n, nrhs)},
              {11, caller.spans(ldx, n, nrhs)}},
             [&](const Execution& on) {
               const MatrixView<T> stored = on.matrix(a, n, n, lda);
               const MatrixView<const T> system = trans == 'N' ? stored : stored.transposed().conjugated(trans == 'C');
               const Updates updates = InHalf && on.context.device().is_gpu() ? Updates::half : Updates::exact;
               bool is_solved = false;
               export_pivots(ipiv, n, [&](const VectorView<Index>& pivots) {
                 is_solved = netlib::try_mixed<T>(on, system, on.matrix(b, n, nrhs, ldb), on.matrix(x, n, nrhs, ldx),
                                                  {.pivots = pivots, .updates = updates}, iter);
                 return Outcome();
               });
               Index info = 0;
               if (!is_solved) {
                 info = netlib::factor_lu(on, stored, ipiv);
                 if (info == 0) info = netlib::getrs(caller, trans, n, nrhs, a, lda, ipiv, x, ldx);
               } else if (!(trans == 'N')) {  // The pivots must be those of A itself.
                 Matrix<T> factors = to_array(on.context, stored);
                 netlib::factor_lu(on, factors.view(), ipiv);
               }
               if (dipiv != nullptr) export_moves(on, ipiv, n, dipiv);
               return info;
             });
}

}  // namespace

TILEWORK_MAGMA_FOUR(magma_sgetrf, magma_dgetrf, magma_cgetrf, magma_zgetrf, getrf)
TILEWORK_MAGMA_FOUR(magma_sgetrf_gpu, magma_dgetrf_gpu, magma_cgetrf_gpu, magma_zgetrf_gpu, getrf)
TILEWORK_MAGMA_FOUR(magma_sgetrf_native, magma_dgetrf_native, magma_cgetrf_native, magma_zgetrf_native, getrf)
TILEWORK_MAGMA_FOUR(magma_sgetrf_m, magma_dgetrf_m, magma_cgetrf_m, magma_zgetrf_m, getrf)
TILEWORK_MAGMA_FOUR(magma_sgetrs_gpu, magma_dgetrs_gpu, magma_cgetrs_gpu, magma_zgetrs_gpu, getrs)
TILEWORK_MAGMA_FOUR(magma_sgesv, magma_dgesv, magma_cgesv, magma_zgesv, gesv)
TILEWORK_MAGMA_FOUR(magma_sgesv_gpu, magma_dgesv_gpu, magma_cgesv_gpu, magma_zgesv_gpu, gesv)
TILEWORK_MAGMA_FOUR(magma_sgetri_gpu, magma_dgetri_gpu, magma_cgetri_gpu, magma_zgetri_gpu, getri)
TILEWORK_MAGMA_FOUR(magma_spotrf, magma_dpotrf, magma_cpotrf, magma_zpotrf, potrf)
TILEWORK_MAGMA_FOUR(magma_spotrf_gpu, magma_dpotrf_gpu, magma_cpotrf_gpu, magma_zpotrf_gpu, potrf)
TILEWORK_MAGMA_FOUR(magma_spotrf_native, magma_dpotrf_native, magma_cpotrf_native, magma_zpotrf_native, potrf)
TILEWORK_MAGMA_FOUR(magma_spotrf_m, magma_dpotrf_m, magma_cpotrf_m, magma_zpotrf_m, potrf)
TILEWORK_MAGMA_FOUR(magma_sposv, magma_dposv, magma_cposv, magma_zposv, posv)
TILEWORK_MAGMA_FOUR(magma_sposv_gpu, magma_dposv_gpu, magma_cposv_gpu, magma_zposv_gpu, posv)
TILEWORK_MAGMA_FOUR(magma_spotrs_gpu, magma_dpotrs_gpu, magma_cpotrs_gpu, magma_zpotrs_gpu, potrs)
TILEWORK_MAGMA(magma_dsgesv_gpu, gesv_mixed<false>)
TILEWORK_MAGMA(magma_zcgesv_gpu, gesv_mixed<false>)
TILEWORK_MAGMA(magma_dsgesv_iteref_gpu, gesv_mixed<false>)
TILEWORK_MAGMA(magma_dhgesv_iteref_gpu, gesv_mixed<true>)

}  // namespace tilework::magma
