/* MAGMA's names for common routines of the BLAS and LAPACK that the program links. */
#ifndef TILEWORK_COMPAT_MAGMA_LAPACK_H
#define TILEWORK_COMPAT_MAGMA_LAPACK_H

#include "magma_types.h"

#ifdef __cplusplus
extern "C" {
#endif

#define blasf77_saxpy saxpy_
#define blasf77_daxpy daxpy_
#define blasf77_caxpy caxpy_
#define blasf77_zaxpy zaxpy_
#define TILEWORK_F77_AXPY(T, R, name) \
  void name(const magma_int_t* n, const T* alpha, const T* x, const magma_int_t* incx, T* y, const magma_int_t* incy);
TILEWORK_MAGMA_ALL(TILEWORK_F77_AXPY, saxpy_, daxpy_, caxpy_, zaxpy_)

#define blasf77_scopy scopy_
#define blasf77_dcopy dcopy_
#define blasf77_ccopy ccopy_
#define blasf77_zcopy zcopy_
#define TILEWORK_F77_COPY(T, R, name) \
  void name(const magma_int_t* n, const T* x, const magma_int_t* incx, T* y, const magma_int_t* incy);
TILEWORK_MAGMA_ALL(TILEWORK_F77_COPY, scopy_, dcopy_, ccopy_, zcopy_)

#define blasf77_sscal sscal_
#define blasf77_dscal dscal_
#define blasf77_cscal cscal_
#define blasf77_zscal zscal_
#define TILEWORK_F77_SCAL(T, R, name) void name(const magma_int_t* n, const T* alpha, T* x, const magma_int_t* incx);
TILEWORK_MAGMA_ALL(TILEWORK_F77_SCAL, sscal_, dscal_, cscal_, zscal_)

#define blasf77_sswap sswap_
#define blasf77_dswap dswap_
#define blasf77_cswap cswap_
#define blasf77_zswap zswap_
#define TILEWORK_F77_SWAP(T, R, name) \
  void name(const magma_int_t* n, T* x, const magma_int_t* incx, T* y, const magma_int_t* incy);
TILEWORK_MAGMA_ALL(TILEWORK_F77_SWAP, sswap_, dswap_, cswap_, zswap_)

#define blasf77_sgemv sgemv_
#define blasf77_dgemv dgemv_
#define blasf77_cgemv cgemv_
#define blasf77_zgemv zgemv_
#define TILEWORK_F77_GEMV(T, R, name)                                                                  \
  void name(const char* trans, const magma_int_t* m, const magma_int_t* n, const T* alpha, const T* a, \
            const magma_int_t* lda, const T* x, const magma_int_t* incx, const T* beta, T* y,          \
            const magma_int_t* incy);
TILEWORK_MAGMA_ALL(TILEWORK_F77_GEMV, sgemv_, dgemv_, cgemv_, zgemv_)

#define blasf77_sgemm sgemm_
#define blasf77_dgemm dgemm_
#define blasf77_cgemm cgemm_
#define blasf77_zgemm zgemm_
#define TILEWORK_F77_GEMM(T, R, name)                                                                                 \
  void name(const char* transa, const char* transb, const magma_int_t* m, const magma_int_t* n, const magma_int_t* k, \
            const T* alpha, const T* a, const magma_int_t* lda, const T* b, const magma_int_t* ldb, const T* beta,    \
            T* c, const magma_int_t* ldc);
TILEWORK_MAGMA_ALL(TILEWORK_F77_GEMM, sgemm_, dgemm_, cgemm_, zgemm_)

#define blasf77_strsm strsm_
#define blasf77_dtrsm dtrsm_
#define blasf77_ctrsm ctrsm_
#define blasf77_ztrsm ztrsm_
#define TILEWORK_F77_TRSM(T, R, name)                                                                      \
  void name(const char* side, const char* uplo, const char* trans, const char* diag, const magma_int_t* m, \
            const magma_int_t* n, const T* alpha, const T* a, const magma_int_t* lda, T* b, const magma_int_t* ldb);
TILEWORK_MAGMA_ALL(TILEWORK_F77_TRSM, strsm_, dtrsm_, ctrsm_, ztrsm_)

#define blasf77_strmm strmm_
#define blasf77_dtrmm dtrmm_
#define blasf77_ctrmm ctrmm_
#define blasf77_ztrmm ztrmm_
#define TILEWORK_F77_TRMM(T, R, name)                                                                      \
  void name(const char* side, const char* uplo, const char* trans, const char* diag, const magma_int_t* m, \
            const magma_int_t* n, const T* alpha, const T* a, const magma_int_t* lda, T* b, const magma_int_t* ldb);
TILEWORK_MAGMA_ALL(TILEWORK_F77_TRMM, strmm_, dtrmm_, ctrmm_, ztrmm_)

#define lapackf77_sgetrf sgetrf_
#define lapackf77_dgetrf dgetrf_
#define lapackf77_cgetrf cgetrf_
#define lapackf77_zgetrf zgetrf_
#define TILEWORK_F77_GETRF(T, R, name)                                                                   \
  void name(const magma_int_t* m, const magma_int_t* n, T* a, const magma_int_t* lda, magma_int_t* ipiv, \
            magma_int_t* info);
TILEWORK_MAGMA_ALL(TILEWORK_F77_GETRF, sgetrf_, dgetrf_, cgetrf_, zgetrf_)

#define lapackf77_sgetrs sgetrs_
#define lapackf77_dgetrs dgetrs_
#define lapackf77_cgetrs cgetrs_
#define lapackf77_zgetrs zgetrs_
#define TILEWORK_F77_GETRS(T, R, name)                                                                            \
  void name(const char* trans, const magma_int_t* n, const magma_int_t* nrhs, const T* a, const magma_int_t* lda, \
            const magma_int_t* ipiv, T* b, const magma_int_t* ldb, magma_int_t* info);
TILEWORK_MAGMA_ALL(TILEWORK_F77_GETRS, sgetrs_, dgetrs_, cgetrs_, zgetrs_)

#define lapackf77_sgetri sgetri_
#define lapackf77_dgetri dgetri_
#define lapackf77_cgetri cgetri_
#define lapackf77_zgetri zgetri_
#define TILEWORK_F77_GETRI(T, R, name)                                                            \
  void name(const magma_int_t* n, T* a, const magma_int_t* lda, const magma_int_t* ipiv, T* work, \
            const magma_int_t* lwork, magma_int_t* info);
TILEWORK_MAGMA_ALL(TILEWORK_F77_GETRI, sgetri_, dgetri_, cgetri_, zgetri_)

#define lapackf77_sgesv sgesv_
#define lapackf77_dgesv dgesv_
#define lapackf77_cgesv cgesv_
#define lapackf77_zgesv zgesv_
#define TILEWORK_F77_GESV(T, R, name)                                                                             \
  void name(const magma_int_t* n, const magma_int_t* nrhs, T* a, const magma_int_t* lda, magma_int_t* ipiv, T* b, \
            const magma_int_t* ldb, magma_int_t* info);
TILEWORK_MAGMA_ALL(TILEWORK_F77_GESV, sgesv_, dgesv_, cgesv_, zgesv_)

#define lapackf77_spotrf spotrf_
#define lapackf77_dpotrf dpotrf_
#define lapackf77_cpotrf cpotrf_
#define lapackf77_zpotrf zpotrf_
#define TILEWORK_F77_POTRF(T, R, name) \
  void name(const char* uplo, const magma_int_t* n, T* a, const magma_int_t* lda, magma_int_t* info);
TILEWORK_MAGMA_ALL(TILEWORK_F77_POTRF, spotrf_, dpotrf_, cpotrf_, zpotrf_)

#define lapackf77_spotrs spotrs_
#define lapackf77_dpotrs dpotrs_
#define lapackf77_cpotrs cpotrs_
#define lapackf77_zpotrs zpotrs_
#define TILEWORK_F77_POTRS(T, R, name)                                                                                 \
  void name(const char* uplo, const magma_int_t* n, const magma_int_t* nrhs, const T* a, const magma_int_t* lda, T* b, \
            const magma_int_t* ldb, magma_int_t* info);
TILEWORK_MAGMA_ALL(TILEWORK_F77_POTRS, spotrs_, dpotrs_, cpotrs_, zpotrs_)

#define lapackf77_sposv sposv_
#define lapackf77_dposv dposv_
#define lapackf77_cposv cposv_
#define lapackf77_zposv zposv_
#define TILEWORK_F77_POSV(T, R, name)                                                                            \
  void name(const char* uplo, const magma_int_t* n, const magma_int_t* nrhs, T* a, const magma_int_t* lda, T* b, \
            const magma_int_t* ldb, magma_int_t* info);
TILEWORK_MAGMA_ALL(TILEWORK_F77_POSV, sposv_, dposv_, cposv_, zposv_)

#define lapackf77_ssytrf ssytrf_
#define lapackf77_dsytrf dsytrf_
#define lapackf77_chetrf chetrf_
#define lapackf77_zhetrf zhetrf_
#define TILEWORK_F77_SYTRF(T, R, name)                                                                        \
  void name(const char* uplo, const magma_int_t* n, T* a, const magma_int_t* lda, magma_int_t* ipiv, T* work, \
            const magma_int_t* lwork, magma_int_t* info);
TILEWORK_MAGMA_ALL(TILEWORK_F77_SYTRF, ssytrf_, dsytrf_, chetrf_, zhetrf_)

#define lapackf77_ssytrs ssytrs_
#define lapackf77_dsytrs dsytrs_
#define lapackf77_chetrs chetrs_
#define lapackf77_zhetrs zhetrs_
#define TILEWORK_F77_SYTRS(T, R, name)                                                                           \
  void name(const char* uplo, const magma_int_t* n, const magma_int_t* nrhs, const T* a, const magma_int_t* lda, \
            const magma_int_t* ipiv, T* b, const magma_int_t* ldb, magma_int_t* info);
TILEWORK_MAGMA_ALL(TILEWORK_F77_SYTRS, ssytrs_, dsytrs_, chetrs_, zhetrs_)

#define lapackf77_sgeqrf sgeqrf_
#define lapackf77_dgeqrf dgeqrf_
#define lapackf77_cgeqrf cgeqrf_
#define lapackf77_zgeqrf zgeqrf_
#define TILEWORK_F77_GEQRF(T, R, name)                                                                 \
  void name(const magma_int_t* m, const magma_int_t* n, T* a, const magma_int_t* lda, T* tau, T* work, \
            const magma_int_t* lwork, magma_int_t* info);
TILEWORK_MAGMA_ALL(TILEWORK_F77_GEQRF, sgeqrf_, dgeqrf_, cgeqrf_, zgeqrf_)

#define lapackf77_sorgqr sorgqr_
#define lapackf77_dorgqr dorgqr_
#define lapackf77_cungqr cungqr_
#define lapackf77_zungqr zungqr_
#define TILEWORK_F77_ORGQR(T, R, name)                                                                      \
  void name(const magma_int_t* m, const magma_int_t* n, const magma_int_t* k, T* a, const magma_int_t* lda, \
            const T* tau, T* work, const magma_int_t* lwork, magma_int_t* info);
TILEWORK_MAGMA_ALL(TILEWORK_F77_ORGQR, sorgqr_, dorgqr_, cungqr_, zungqr_)

#define lapackf77_sgels sgels_
#define lapackf77_dgels dgels_
#define lapackf77_cgels cgels_
#define lapackf77_zgels zgels_
#define TILEWORK_F77_GELS(T, R, name)                                                                     \
  void name(const char* trans, const magma_int_t* m, const magma_int_t* n, const magma_int_t* nrhs, T* a, \
            const magma_int_t* lda, T* b, const magma_int_t* ldb, T* work, const magma_int_t* lwork,      \
            magma_int_t* info);
TILEWORK_MAGMA_ALL(TILEWORK_F77_GELS, sgels_, dgels_, cgels_, zgels_)

#define lapackf77_slange slange_
#define lapackf77_dlange dlange_
#define lapackf77_clange clange_
#define lapackf77_zlange zlange_
#define TILEWORK_F77_LANGE(T, R, name) \
  R name(const char* norm, const magma_int_t* m, const magma_int_t* n, const T* a, const magma_int_t* lda, R* work);
TILEWORK_MAGMA_ALL(TILEWORK_F77_LANGE, slange_, dlange_, clange_, zlange_)

#define lapackf77_slacpy slacpy_
#define lapackf77_dlacpy dlacpy_
#define lapackf77_clacpy clacpy_
#define lapackf77_zlacpy zlacpy_
#define TILEWORK_F77_LACPY(T, R, name)                                                                              \
  void name(const char* uplo, const magma_int_t* m, const magma_int_t* n, const T* a, const magma_int_t* lda, T* b, \
            const magma_int_t* ldb);
TILEWORK_MAGMA_ALL(TILEWORK_F77_LACPY, slacpy_, dlacpy_, clacpy_, zlacpy_)

#define lapackf77_slaset slaset_
#define lapackf77_dlaset dlaset_
#define lapackf77_claset claset_
#define lapackf77_zlaset zlaset_
#define TILEWORK_F77_LASET(T, R, name)                                                                              \
  void name(const char* uplo, const magma_int_t* m, const magma_int_t* n, const T* off_diagonal, const T* diagonal, \
            T* a, const magma_int_t* lda);
TILEWORK_MAGMA_ALL(TILEWORK_F77_LASET, slaset_, dlaset_, claset_, zlaset_)

#define lapackf77_slarnv slarnv_
#define lapackf77_dlarnv dlarnv_
#define lapackf77_clarnv clarnv_
#define lapackf77_zlarnv zlarnv_
#define TILEWORK_F77_LARNV(T, R, name) \
  void name(const magma_int_t* distribution, magma_int_t* seed, const magma_int_t* n, T* x);
TILEWORK_MAGMA_ALL(TILEWORK_F77_LARNV, slarnv_, dlarnv_, clarnv_, zlarnv_)

#ifdef __cplusplus
}
#endif

#endif
