// Eigenvalues and singular values.
#include "export.hpp"
#include "lapack/routines/general_eigen.hpp"
#include "lapack/routines/hermitian_eigen.hpp"
#include "lapack/routines/svd.hpp"

namespace tilework::magma {
namespace {

using netlib::HermitianProblem, netlib::Spectrum, netlib::WorkArray;

template <Scalar T>
Int solve(const MagmaCaller& caller, const HermitianProblem<T>& problem, auto... spaces) {
  const Query query{problem.n, problem.jobz == 'V' ? 1 + (6 + 2 * problem.n) * problem.n : 0};
  return query.around<T>(
      caller,
      [&](Workspace<T> own) {
        return problem.solve(caller, {{0, own, 1}});
      },
      spaces...);
}

template <Scalar T>
Int syevd(const MagmaCaller& caller, Job jobz, Uplo uplo, Int n, T* a, Int lda, Real<T>* w, auto... spaces) {
  return solve<T>(caller, {jobz, uplo, n, a, lda, w}, spaces...);
}

template <Scalar T>
Int syevd_gpu(const MagmaCaller& caller, Job jobz, Uplo uplo, Int n, T* a, Int lda, Real<T>* w, T* /*wa*/, Int /*ldwa*/,
              auto... spaces) {
  return syevd(caller, jobz, uplo, n, a, lda, w, spaces...);
}

template <Scalar T>
Int syevdx(const MagmaCaller& caller, Job jobz, Spectrum range, Uplo uplo, Int n, T* a, Int lda, Real<T> vl, Real<T> vu,
           Int il, Int iu, Int* found, Real<T>* w, auto... spaces) {
  return solve<T>(caller, {jobz, uplo, n, a, lda, w, std::nullopt, {{range, vl, vu, il, iu, found}}}, spaces...);
}

template <Scalar T>
Int syevdx_gpu(const MagmaCaller& caller, Job jobz, Spectrum range, Uplo uplo, Int n, T* a, Int lda, Real<T> vl,
               Real<T> vu, Int il, Int iu, Int* found, Real<T>* w, T* /*wa*/, Int /*ldwa*/, auto... spaces) {
  return syevdx(caller, jobz, range, uplo, n, a, lda, vl, vu, il, iu, found, w, spaces...);
}

template <Scalar T>
Int sygvd(const MagmaCaller& caller, Int itype, Job jobz, Uplo uplo, Int n, T* a, Int lda, T* b, Int ldb, Real<T>* w,
          auto... spaces) {
  return solve<T>(caller, {jobz, uplo, n, a, lda, w, {{itype, b, ldb}}}, spaces...);
}

template <Scalar T>
Int sygvdx(const MagmaCaller& caller, Int itype, Job jobz, Spectrum range, Uplo uplo, Int n, T* a, Int lda, T* b,
           Int ldb, Real<T> vl, Real<T> vu, Int il, Int iu, Int* found, Real<T>* w, auto... spaces) {
  return solve<T>(caller, {jobz, uplo, n, a, lda, w, {{itype, b, ldb}}, {{range, vl, vu, il, iu, found}}}, spaces...);
}

// These have LAPACK's arguments and workspaces, and run on the host.

template <class T>
Workspace<T> workspace(T* work, Int lwork) {
  return {WorkArray<T>(work), lwork};
}

template <RealScalar T>
Int geev(const MagmaCaller& caller, Job jobvl, Job jobvr, Int n, T* a, Int lda, T* wr, T* wi, T* vl, Int ldvl, T* vr,
         Int ldvr, T* work, Int lwork) {
  return netlib::GeneralOf<T>::geev(caller.with_side(n), jobvl, jobvr, n, a, lda, wr, wi, vl, ldvl, vr, ldvr,
                                    workspace(work, lwork));
}

template <ComplexScalar T>
Int geev(const MagmaCaller& caller, Job jobvl, Job jobvr, Int n, T* a, Int lda, T* w, T* vl, Int ldvl, T* vr, Int ldvr,
         T* work, Int lwork, Real<T>* /*rwork*/) {
  return netlib::GeneralOf<T>::geev(caller.with_side(n), jobvl, jobvr, n, a, lda, w, vl, ldvl, vr, ldvr,
                                    workspace(work, lwork), {});
}

template <Scalar T>
Int gesvd(const MagmaCaller& caller, Letter jobu, Letter jobvt, Int m, Int n, T* a, Int lda, Real<T>* s, T* u, Int ldu,
          T* vt, Int ldvt, T* work, Int lwork, auto... /*unused*/) {
  return netlib::gesvd<T>(caller.with_side(std::min(m, n)), jobu, jobvt, m, n, a, lda, s, u, ldu, vt, ldvt,
                          workspace(work, lwork), {});
}

template <Scalar T>
Int gesdd(const MagmaCaller& caller, Letter jobz, Int m, Int n, T* a, Int lda, Real<T>* s, T* u, Int ldu, T* vt,
          Int ldvt, T* work, Int lwork, auto... /*unused*/) {
  return netlib::gesdd<T>(caller.with_side(std::min(m, n)), jobz, m, n, a, lda, s, u, ldu, vt, ldvt,
                          workspace(work, lwork));
}

}  // namespace

TILEWORK_MAGMA_TWO(magma_ssyevd, magma_dsyevd, syevd)
TILEWORK_MAGMA_TWO(magma_cheevd, magma_zheevd, syevd)
TILEWORK_MAGMA_TWO(magma_ssyevd_m, magma_dsyevd_m, syevd)
TILEWORK_MAGMA_TWO(magma_cheevd_m, magma_zheevd_m, syevd)
TILEWORK_MAGMA_TWO(magma_ssyevd_gpu, magma_dsyevd_gpu, syevd_gpu)
TILEWORK_MAGMA_TWO(magma_cheevd_gpu, magma_zheevd_gpu, syevd_gpu)
TILEWORK_MAGMA_TWO(magma_ssyevdx, magma_dsyevdx, syevdx)
TILEWORK_MAGMA_TWO(magma_cheevdx, magma_zheevdx, syevdx)
TILEWORK_MAGMA_TWO(magma_ssyevdx_m, magma_dsyevdx_m, syevdx)
TILEWORK_MAGMA_TWO(magma_cheevdx_m, magma_zheevdx_m, syevdx)
TILEWORK_MAGMA_TWO(magma_ssyevdx_gpu, magma_dsyevdx_gpu, syevdx_gpu)
TILEWORK_MAGMA_TWO(magma_cheevdx_gpu, magma_zheevdx_gpu, syevdx_gpu)
TILEWORK_MAGMA_TWO(magma_ssygvd, magma_dsygvd, sygvd)
TILEWORK_MAGMA_TWO(magma_chegvd, magma_zhegvd, sygvd)
TILEWORK_MAGMA_TWO(magma_ssygvd_m, magma_dsygvd_m, sygvd)
TILEWORK_MAGMA_TWO(magma_chegvd_m, magma_zhegvd_m, sygvd)
TILEWORK_MAGMA_TWO(magma_ssygvdx, magma_dsygvdx, sygvdx)
TILEWORK_MAGMA_TWO(magma_chegvdx, magma_zhegvdx, sygvdx)
TILEWORK_MAGMA_TWO(magma_ssygvdx_m, magma_dsygvdx_m, sygvdx)
TILEWORK_MAGMA_TWO(magma_chegvdx_m, magma_zhegvdx_m, sygvdx)
TILEWORK_MAGMA_TWO(magma_sgeev, magma_dgeev, geev)
TILEWORK_MAGMA_TWO(magma_sgeev_m, magma_dgeev_m, geev)
TILEWORK_MAGMA_TWO(magma_cgeev, magma_zgeev, geev)
TILEWORK_MAGMA_TWO(magma_cgeev_m, magma_zgeev_m, geev)
TILEWORK_MAGMA_TWO(magma_sgesvd, magma_dgesvd, gesvd)
TILEWORK_MAGMA_TWO(magma_cgesvd, magma_zgesvd, gesvd)
TILEWORK_MAGMA_TWO(magma_sgesdd, magma_dgesdd, gesdd)
TILEWORK_MAGMA_TWO(magma_cgesdd, magma_zgesdd, gesdd)

}  // namespace tilework::magma
