/* The common part of MAGMA 2's C interface, served by Tilework's solvers. Link libtilework_magma.
 *
 * Matrices are column-major, and pivots count from 1. A plain name takes host memory, _m the same for several GPUs, and
 * _gpu matrices on the current GPU. _batched takes arrays of pointers that lie there too. Without a GPU, "there" is the
 * host. A call that fails says why on standard error. */
#ifndef TILEWORK_COMPAT_MAGMA_V2_H
#define TILEWORK_COMPAT_MAGMA_V2_H

#include "magma_auxiliary.h"
#include "magma_batched.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Products and triangles, on a queue */

#define TILEWORK_GEMM(T, R, name)                                                                             \
  void name(magma_trans_t transa, magma_trans_t transb, magma_int_t m, magma_int_t n, magma_int_t k, T alpha, \
            const T* a, magma_int_t lda, const T* b, magma_int_t ldb, T beta, T* c, magma_int_t ldc,          \
            magma_queue_t queue);
TILEWORK_MAGMA_ALL(TILEWORK_GEMM, magma_sgemm, magma_dgemm, magma_cgemm, magma_zgemm)
TILEWORK_MAGMA_ALL(TILEWORK_GEMM, magmablas_sgemm, magmablas_dgemm, magmablas_cgemm, magmablas_zgemm)

#define TILEWORK_TRSM(T, R, name)                                                                        \
  void name(magma_side_t side, magma_uplo_t uplo, magma_trans_t trans, magma_diag_t diag, magma_int_t m, \
            magma_int_t n, T alpha, const T* a, magma_int_t lda, T* b, magma_int_t ldb, magma_queue_t queue);
TILEWORK_MAGMA_ALL(TILEWORK_TRSM, magma_strsm, magma_dtrsm, magma_ctrsm, magma_ztrsm)
TILEWORK_MAGMA_ALL(TILEWORK_TRSM, magmablas_strsm, magmablas_dtrsm, magmablas_ctrsm, magmablas_ztrsm)

#define TILEWORK_GEMV(T, R, name)                                                                                \
  void name(magma_trans_t trans, magma_int_t m, magma_int_t n, T alpha, const T* a, magma_int_t lda, const T* x, \
            magma_int_t incx, T beta, T* y, magma_int_t incy, magma_queue_t queue);
TILEWORK_MAGMA_ALL(TILEWORK_GEMV, magma_sgemv, magma_dgemv, magma_cgemv, magma_zgemv)
TILEWORK_MAGMA_ALL(TILEWORK_GEMV, magmablas_sgemv, magmablas_dgemv, magmablas_cgemv, magmablas_zgemv)

#define TILEWORK_LACPY(T, R, name)                                                                               \
  void name(magma_uplo_t uplo, magma_int_t m, magma_int_t n, const T* a, magma_int_t lda, T* b, magma_int_t ldb, \
            magma_queue_t queue);
TILEWORK_MAGMA_ALL(TILEWORK_LACPY, magmablas_slacpy, magmablas_dlacpy, magmablas_clacpy, magmablas_zlacpy)

#define TILEWORK_LASET(T, R, name)                                                                              \
  void name(magma_uplo_t uplo, magma_int_t m, magma_int_t n, T off_diagonal, T diagonal, T* a, magma_int_t lda, \
            magma_queue_t queue);
TILEWORK_MAGMA_ALL(TILEWORK_LASET, magmablas_slaset, magmablas_dlaset, magmablas_claset, magmablas_zlaset)

/* LU and Cholesky */

#define TILEWORK_GETRF(T, R, name) \
  magma_int_t name(magma_int_t m, magma_int_t n, T* a, magma_int_t lda, magma_int_t* ipiv, magma_int_t* info);
TILEWORK_MAGMA_ALL(TILEWORK_GETRF, magma_sgetrf, magma_dgetrf, magma_cgetrf, magma_zgetrf)
TILEWORK_MAGMA_ALL(TILEWORK_GETRF, magma_sgetrf_gpu, magma_dgetrf_gpu, magma_cgetrf_gpu, magma_zgetrf_gpu)
TILEWORK_MAGMA_ALL(TILEWORK_GETRF, magma_sgetrf_native, magma_dgetrf_native, magma_cgetrf_native, magma_zgetrf_native)

#define TILEWORK_GETRF_M(T, R, name)                                                                         \
  magma_int_t name(magma_int_t ngpu, magma_int_t m, magma_int_t n, T* a, magma_int_t lda, magma_int_t* ipiv, \
                   magma_int_t* info);
TILEWORK_MAGMA_ALL(TILEWORK_GETRF_M, magma_sgetrf_m, magma_dgetrf_m, magma_cgetrf_m, magma_zgetrf_m)

#define TILEWORK_GETRS_GPU(T, R, name)                                                                             \
  magma_int_t name(magma_trans_t trans, magma_int_t n, magma_int_t nrhs, T* a, magma_int_t lda, magma_int_t* ipiv, \
                   T* b, magma_int_t ldb, magma_int_t* info);
TILEWORK_MAGMA_ALL(TILEWORK_GETRS_GPU, magma_sgetrs_gpu, magma_dgetrs_gpu, magma_cgetrs_gpu, magma_zgetrs_gpu)

#define TILEWORK_GESV(T, R, name)                                                                                    \
  magma_int_t name(magma_int_t n, magma_int_t nrhs, T* a, magma_int_t lda, magma_int_t* ipiv, T* b, magma_int_t ldb, \
                   magma_int_t* info);
TILEWORK_MAGMA_ALL(TILEWORK_GESV, magma_sgesv, magma_dgesv, magma_cgesv, magma_zgesv)
TILEWORK_MAGMA_ALL(TILEWORK_GESV, magma_sgesv_gpu, magma_dgesv_gpu, magma_cgesv_gpu, magma_zgesv_gpu)

#define TILEWORK_GETRI_GPU(T, R, name)                                                                  \
  magma_int_t name(magma_int_t n, T* a, magma_int_t lda, magma_int_t* ipiv, T* work, magma_int_t lwork, \
                   magma_int_t* info);
TILEWORK_MAGMA_ALL(TILEWORK_GETRI_GPU, magma_sgetri_gpu, magma_dgetri_gpu, magma_cgetri_gpu, magma_zgetri_gpu)

#define TILEWORK_POTRF(T, R, name) \
  magma_int_t name(magma_uplo_t uplo, magma_int_t n, T* a, magma_int_t lda, magma_int_t* info);
TILEWORK_MAGMA_ALL(TILEWORK_POTRF, magma_spotrf, magma_dpotrf, magma_cpotrf, magma_zpotrf)
TILEWORK_MAGMA_ALL(TILEWORK_POTRF, magma_spotrf_gpu, magma_dpotrf_gpu, magma_cpotrf_gpu, magma_zpotrf_gpu)
TILEWORK_MAGMA_ALL(TILEWORK_POTRF, magma_spotrf_native, magma_dpotrf_native, magma_cpotrf_native, magma_zpotrf_native)

#define TILEWORK_POTRF_M(T, R, name) \
  magma_int_t name(magma_int_t ngpu, magma_uplo_t uplo, magma_int_t n, T* a, magma_int_t lda, magma_int_t* info);
TILEWORK_MAGMA_ALL(TILEWORK_POTRF_M, magma_spotrf_m, magma_dpotrf_m, magma_cpotrf_m, magma_zpotrf_m)

#define TILEWORK_POSV(T, R, name)                                                                                    \
  magma_int_t name(magma_uplo_t uplo, magma_int_t n, magma_int_t nrhs, T* a, magma_int_t lda, T* b, magma_int_t ldb, \
                   magma_int_t* info);
TILEWORK_MAGMA_ALL(TILEWORK_POSV, magma_sposv, magma_dposv, magma_cposv, magma_zposv)
TILEWORK_MAGMA_ALL(TILEWORK_POSV, magma_sposv_gpu, magma_dposv_gpu, magma_cposv_gpu, magma_zposv_gpu)
TILEWORK_MAGMA_ALL(TILEWORK_POSV, magma_spotrs_gpu, magma_dpotrs_gpu, magma_cpotrs_gpu, magma_zpotrs_gpu)

/* These factor in single precision. The last gives its updates to the tensor cores, in f16. */
#define TILEWORK_MIXED(T, S, name)                                                                                 \
  magma_int_t name(magma_trans_t trans, magma_int_t n, magma_int_t nrhs, T* a, magma_int_t lda, magma_int_t* ipiv, \
                   magma_int_t* dipiv, T* b, magma_int_t ldb, T* x, magma_int_t ldx, T* work, S* single_work,      \
                   magma_int_t* iter, magma_int_t* info);
TILEWORK_MIXED(double, float, magma_dsgesv_gpu)
TILEWORK_MIXED(magmaDoubleComplex, magmaFloatComplex, magma_zcgesv_gpu)
TILEWORK_MIXED(double, float, magma_dsgesv_iteref_gpu)
TILEWORK_MIXED(double, float, magma_dhgesv_iteref_gpu)

/* QR and least squares */

#define TILEWORK_GEQRF(T, R, name)                                                                          \
  magma_int_t name(magma_int_t m, magma_int_t n, T* a, magma_int_t lda, T* tau, T* work, magma_int_t lwork, \
                   magma_int_t* info);
TILEWORK_MAGMA_ALL(TILEWORK_GEQRF, magma_sgeqrf, magma_dgeqrf, magma_cgeqrf, magma_zgeqrf)

#define TILEWORK_GEQRF_M(T, R, name)                                                                       \
  magma_int_t name(magma_int_t ngpu, magma_int_t m, magma_int_t n, T* a, magma_int_t lda, T* tau, T* work, \
                   magma_int_t lwork, magma_int_t* info);
TILEWORK_MAGMA_ALL(TILEWORK_GEQRF_M, magma_sgeqrf_m, magma_dgeqrf_m, magma_cgeqrf_m, magma_zgeqrf_m)

#define TILEWORK_GEQRF2_GPU(T, R, name) \
  magma_int_t name(magma_int_t m, magma_int_t n, T* a, magma_int_t lda, T* tau, magma_int_t* info);
TILEWORK_MAGMA_ALL(TILEWORK_GEQRF2_GPU, magma_sgeqrf2_gpu, magma_dgeqrf2_gpu, magma_cgeqrf2_gpu, magma_zgeqrf2_gpu)

/* This too leaves LAPACK's format, and neither it nor the next three use t. */
#define TILEWORK_GEQRF_GPU(T, R, name) \
  magma_int_t name(magma_int_t m, magma_int_t n, T* a, magma_int_t lda, T* tau, T* t, magma_int_t* info);
TILEWORK_MAGMA_ALL(TILEWORK_GEQRF_GPU, magma_sgeqrf_gpu, magma_dgeqrf_gpu, magma_cgeqrf_gpu, magma_zgeqrf_gpu)

#define TILEWORK_ORGQR_GPU(T, R, name)                                                                               \
  magma_int_t name(magma_int_t m, magma_int_t n, magma_int_t k, T* a, magma_int_t lda, T* tau, T* t, magma_int_t nb, \
                   magma_int_t* info);
TILEWORK_MAGMA_ALL(TILEWORK_ORGQR_GPU, magma_sorgqr_gpu, magma_dorgqr_gpu, magma_cungqr_gpu, magma_zungqr_gpu)

#define TILEWORK_ORMQR_GPU(T, R, name)                                                                              \
  magma_int_t name(magma_side_t side, magma_trans_t trans, magma_int_t m, magma_int_t n, magma_int_t k, const T* a, \
                   magma_int_t lda, const T* tau, T* c, magma_int_t ldc, T* work, magma_int_t lwork, T* t,          \
                   magma_int_t nb, magma_int_t* info);
TILEWORK_MAGMA_ALL(TILEWORK_ORMQR_GPU, magma_sormqr_gpu, magma_dormqr_gpu, magma_cunmqr_gpu, magma_zunmqr_gpu)

#define TILEWORK_GEQRS_GPU(T, R, name)                                                                              \
  magma_int_t name(magma_int_t m, magma_int_t n, magma_int_t nrhs, const T* a, magma_int_t lda, const T* tau, T* t, \
                   T* b, magma_int_t ldb, T* work, magma_int_t lwork, magma_int_t* info);
TILEWORK_MAGMA_ALL(TILEWORK_GEQRS_GPU, magma_sgeqrs_gpu, magma_dgeqrs_gpu, magma_cgeqrs_gpu, magma_zgeqrs_gpu)

#define TILEWORK_ORGQR2(T, R, name) \
  magma_int_t name(magma_int_t m, magma_int_t n, magma_int_t k, T* a, magma_int_t lda, T* tau, magma_int_t* info);
TILEWORK_MAGMA_ALL(TILEWORK_ORGQR2, magma_sorgqr2, magma_dorgqr2, magma_cungqr2, magma_zungqr2)

#define TILEWORK_GELS(T, R, name)                                                                                    \
  magma_int_t name(magma_trans_t trans, magma_int_t m, magma_int_t n, magma_int_t nrhs, T* a, magma_int_t lda, T* b, \
                   magma_int_t ldb, T* work, magma_int_t lwork, magma_int_t* info);
TILEWORK_MAGMA_ALL(TILEWORK_GELS, magma_sgels, magma_dgels, magma_cgels, magma_zgels)
TILEWORK_MAGMA_ALL(TILEWORK_GELS, magma_sgels_gpu, magma_dgels_gpu, magma_cgels_gpu, magma_zgels_gpu)

#define TILEWORK_GEQP3(T, R, name)                                                                          \
  magma_int_t name(magma_int_t m, magma_int_t n, T* a, magma_int_t lda, magma_int_t* jpvt, T* tau, T* work, \
                   magma_int_t lwork, magma_int_t* info);
TILEWORK_MAGMA_REAL(TILEWORK_GEQP3, magma_sgeqp3, magma_dgeqp3)
TILEWORK_MAGMA_REAL(TILEWORK_GEQP3, magma_sgeqp3_gpu, magma_dgeqp3_gpu)
#define TILEWORK_COMPLEX_GEQP3(T, R, name)                                                                  \
  magma_int_t name(magma_int_t m, magma_int_t n, T* a, magma_int_t lda, magma_int_t* jpvt, T* tau, T* work, \
                   magma_int_t lwork, R* rwork, magma_int_t* info);
TILEWORK_MAGMA_COMPLEX(TILEWORK_COMPLEX_GEQP3, magma_cgeqp3, magma_zgeqp3)
TILEWORK_MAGMA_COMPLEX(TILEWORK_COMPLEX_GEQP3, magma_cgeqp3_gpu, magma_zgeqp3_gpu)

/* It needs no workspace. A negative size is a query, which is answered in bytes. */
#define TILEWORK_GEQP3_WORK(T, R, name)                                                                             \
  magma_int_t name(magma_int_t m, magma_int_t n, T* a, magma_int_t lda, magma_int_t* jpvt, T* tau, void* host_work, \
                   magma_int_t* host_bytes, void* device_work, magma_int_t* device_bytes, magma_int_t* info,        \
                   magma_queue_t queue);
TILEWORK_MAGMA_ALL(TILEWORK_GEQP3_WORK, magma_sgeqp3_expert_gpu_work, magma_dgeqp3_expert_gpu_work,
                   magma_cgeqp3_expert_gpu_work, magma_zgeqp3_expert_gpu_work)

/* Indefinite matrices, and factors without pivoting */

#define TILEWORK_SYTRF(T, R, name) \
  magma_int_t name(magma_uplo_t uplo, magma_int_t n, T* a, magma_int_t lda, magma_int_t* ipiv, magma_int_t* info);
TILEWORK_MAGMA_ALL(TILEWORK_SYTRF, magma_ssytrf, magma_dsytrf, magma_chetrf, magma_zhetrf)
TILEWORK_MAGMA_ALL(TILEWORK_SYTRF, magma_ssytrf_gpu, magma_dsytrf_gpu, magma_chetrf_gpu, magma_zhetrf_gpu)

#define TILEWORK_SYTRS(T, R, name)                                                                                     \
  magma_int_t name(magma_uplo_t uplo, magma_int_t n, magma_int_t nrhs, T* a, magma_int_t lda, magma_int_t* ipiv, T* b, \
                   magma_int_t ldb, magma_int_t* info, magma_queue_t queue);
TILEWORK_MAGMA_ALL(TILEWORK_SYTRS, magma_ssytrs_gpu, magma_dsytrs_gpu, magma_chetrs_gpu, magma_zhetrs_gpu)

#define TILEWORK_GETRF_NOPIV(T, R, name) \
  magma_int_t name(magma_int_t m, magma_int_t n, T* a, magma_int_t lda, magma_int_t* info);
TILEWORK_MAGMA_ALL(TILEWORK_GETRF_NOPIV, magma_sgetrf_nopiv, magma_dgetrf_nopiv, magma_cgetrf_nopiv, magma_zgetrf_nopiv)
TILEWORK_MAGMA_ALL(TILEWORK_GETRF_NOPIV, magma_sgetrf_nopiv_gpu, magma_dgetrf_nopiv_gpu, magma_cgetrf_nopiv_gpu,
                   magma_zgetrf_nopiv_gpu)

#define TILEWORK_SYTRF_NOPIV(T, R, name) \
  magma_int_t name(magma_uplo_t uplo, magma_int_t n, T* a, magma_int_t lda, magma_int_t* info);
TILEWORK_MAGMA_ALL(TILEWORK_SYTRF_NOPIV, magma_ssytrf_nopiv_gpu, magma_dsytrf_nopiv_gpu, magma_chetrf_nopiv_gpu,
                   magma_zhetrf_nopiv_gpu)

#define TILEWORK_SYTRS_NOPIV(T, R, name)                                                                             \
  magma_int_t name(magma_uplo_t uplo, magma_int_t n, magma_int_t nrhs, T* a, magma_int_t lda, T* b, magma_int_t ldb, \
                   magma_int_t* info);
TILEWORK_MAGMA_ALL(TILEWORK_SYTRS_NOPIV, magma_ssytrs_nopiv_gpu, magma_dsytrs_nopiv_gpu, magma_chetrs_nopiv_gpu,
                   magma_zhetrs_nopiv_gpu)

/* These count the positive, negative and zero eigenvalues, into device memory: from the factors of sytrf_gpu, and from
 * a diagonal. */
#define TILEWORK_SIINERTIA(T, R, name)                                                                            \
  magma_int_t name(magma_uplo_t uplo, magma_int_t n, const T* a, magma_int_t lda, magma_int_t* ipiv, int* counts, \
                   magma_queue_t queue);
TILEWORK_MAGMA_REAL(TILEWORK_SIINERTIA, magmablas_ssiinertia, magmablas_dsiinertia)

#define TILEWORK_DIINERTIA(T, R, name) \
  magma_int_t name(magma_int_t n, const T* a, magma_int_t lda, int* counts, magma_queue_t queue);
TILEWORK_MAGMA_REAL(TILEWORK_DIINERTIA, magmablas_sdiinertia, magmablas_ddiinertia)

/* From the factors of sytrf. The decimal digits of `job` ask for the inertia, for the determinant, which is
 * det[0]·10^det[1], and for the inverse. */
#define TILEWORK_SIDI(T, R, name)                                                                      \
  magma_int_t name(magma_uplo_t uplo, T* a, magma_int_t lda, magma_int_t n, magma_int_t* ipiv, T* det, \
                   magma_int_t* inertia, T* work, magma_int_t job, magma_int_t* info);
TILEWORK_MAGMA_REAL(TILEWORK_SIDI, magma_ssidi, magma_dsidi)

/* Matrices in parts, one on each GPU. Blocks of magma_get_*_nb columns are dealt to the parts in turn, or blocks of
 * rows for a lower Cholesky factor. */

#define TILEWORK_GETRF_MGPU(T, R, name)                                                                          \
  magma_int_t name(magma_int_t ngpu, magma_int_t m, magma_int_t n, T** parts, magma_int_t ld, magma_int_t* ipiv, \
                   magma_int_t* info);
TILEWORK_MAGMA_ALL(TILEWORK_GETRF_MGPU, magma_sgetrf_mgpu, magma_dgetrf_mgpu, magma_cgetrf_mgpu, magma_zgetrf_mgpu)

#define TILEWORK_POTRF_MGPU(T, R, name) \
  magma_int_t name(magma_int_t ngpu, magma_uplo_t uplo, magma_int_t n, T** parts, magma_int_t ld, magma_int_t* info);
TILEWORK_MAGMA_ALL(TILEWORK_POTRF_MGPU, magma_spotrf_mgpu, magma_dpotrf_mgpu, magma_cpotrf_mgpu, magma_zpotrf_mgpu)

#define TILEWORK_GEQRF_MGPU(T, R, name)                                                               \
  magma_int_t name(magma_int_t ngpu, magma_int_t m, magma_int_t n, T** parts, magma_int_t ld, T* tau, \
                   magma_int_t* info);
TILEWORK_MAGMA_ALL(TILEWORK_GEQRF_MGPU, magma_sgeqrf2_mgpu, magma_dgeqrf2_mgpu, magma_cgeqrf2_mgpu, magma_zgeqrf2_mgpu)

#define TILEWORK_SET_CYCLIC(T, R, name)                                                                             \
  void name(magma_int_t ngpu, magma_int_t m, magma_int_t n, magma_int_t nb, const T* a, magma_int_t lda, T** parts, \
            magma_int_t ld, magma_queue_t* queues);
TILEWORK_MAGMA_ALL(TILEWORK_SET_CYCLIC, magma_ssetmatrix_1D_col_bcyclic, magma_dsetmatrix_1D_col_bcyclic,
                   magma_csetmatrix_1D_col_bcyclic, magma_zsetmatrix_1D_col_bcyclic)
TILEWORK_MAGMA_ALL(TILEWORK_SET_CYCLIC, magma_ssetmatrix_1D_row_bcyclic, magma_dsetmatrix_1D_row_bcyclic,
                   magma_csetmatrix_1D_row_bcyclic, magma_zsetmatrix_1D_row_bcyclic)

#define TILEWORK_GET_CYCLIC(T, R, name)                                                                            \
  void name(magma_int_t ngpu, magma_int_t m, magma_int_t n, magma_int_t nb, T const* const* parts, magma_int_t ld, \
            T* a, magma_int_t lda, magma_queue_t* queues);
TILEWORK_MAGMA_ALL(TILEWORK_GET_CYCLIC, magma_sgetmatrix_1D_col_bcyclic, magma_dgetmatrix_1D_col_bcyclic,
                   magma_cgetmatrix_1D_col_bcyclic, magma_zgetmatrix_1D_col_bcyclic)
TILEWORK_MAGMA_ALL(TILEWORK_GET_CYCLIC, magma_sgetmatrix_1D_row_bcyclic, magma_dgetmatrix_1D_row_bcyclic,
                   magma_cgetmatrix_1D_row_bcyclic, magma_zgetmatrix_1D_row_bcyclic)

/* Eigenvalues and singular values */

#define TILEWORK_SYEVD(T, R, name)                                                                           \
  magma_int_t name(magma_vec_t jobz, magma_uplo_t uplo, magma_int_t n, T* a, magma_int_t lda, R* w, T* work, \
                   magma_int_t lwork, magma_int_t* iwork, magma_int_t liwork, magma_int_t* info);
TILEWORK_MAGMA_REAL(TILEWORK_SYEVD, magma_ssyevd, magma_dsyevd)
#define TILEWORK_COMPLEX_SYEVD(T, R, name)                                                                   \
  magma_int_t name(magma_vec_t jobz, magma_uplo_t uplo, magma_int_t n, T* a, magma_int_t lda, R* w, T* work, \
                   magma_int_t lwork, R* rwork, magma_int_t lrwork, magma_int_t* iwork, magma_int_t liwork,  \
                   magma_int_t* info);
TILEWORK_MAGMA_COMPLEX(TILEWORK_COMPLEX_SYEVD, magma_cheevd, magma_zheevd)

#define TILEWORK_SYEVD_M(T, R, name)                                                                                  \
  magma_int_t name(magma_int_t ngpu, magma_vec_t jobz, magma_uplo_t uplo, magma_int_t n, T* a, magma_int_t lda, R* w, \
                   T* work, magma_int_t lwork, magma_int_t* iwork, magma_int_t liwork, magma_int_t* info);
TILEWORK_MAGMA_REAL(TILEWORK_SYEVD_M, magma_ssyevd_m, magma_dsyevd_m)
#define TILEWORK_COMPLEX_SYEVD_M(T, R, name)                                                                          \
  magma_int_t name(magma_int_t ngpu, magma_vec_t jobz, magma_uplo_t uplo, magma_int_t n, T* a, magma_int_t lda, R* w, \
                   T* work, magma_int_t lwork, R* rwork, magma_int_t lrwork, magma_int_t* iwork, magma_int_t liwork,  \
                   magma_int_t* info);
TILEWORK_MAGMA_COMPLEX(TILEWORK_COMPLEX_SYEVD_M, magma_cheevd_m, magma_zheevd_m)

#define TILEWORK_SYEVD_GPU(T, R, name)                                                                     \
  magma_int_t name(magma_vec_t jobz, magma_uplo_t uplo, magma_int_t n, T* a, magma_int_t lda, R* w, T* wa, \
                   magma_int_t ldwa, T* work, magma_int_t lwork, magma_int_t* iwork, magma_int_t liwork,   \
                   magma_int_t* info);
TILEWORK_MAGMA_REAL(TILEWORK_SYEVD_GPU, magma_ssyevd_gpu, magma_dsyevd_gpu)
#define TILEWORK_COMPLEX_SYEVD_GPU(T, R, name)                                                                     \
  magma_int_t name(magma_vec_t jobz, magma_uplo_t uplo, magma_int_t n, T* a, magma_int_t lda, R* w, T* wa,         \
                   magma_int_t ldwa, T* work, magma_int_t lwork, R* rwork, magma_int_t lrwork, magma_int_t* iwork, \
                   magma_int_t liwork, magma_int_t* info);
TILEWORK_MAGMA_COMPLEX(TILEWORK_COMPLEX_SYEVD_GPU, magma_cheevd_gpu, magma_zheevd_gpu)

#define TILEWORK_SYEVDX(T, R, name)                                                                                 \
  magma_int_t name(magma_vec_t jobz, magma_range_t range, magma_uplo_t uplo, magma_int_t n, T* a, magma_int_t lda,  \
                   R vl, R vu, magma_int_t il, magma_int_t iu, magma_int_t* mout, R* w, T* work, magma_int_t lwork, \
                   magma_int_t* iwork, magma_int_t liwork, magma_int_t* info);
TILEWORK_MAGMA_REAL(TILEWORK_SYEVDX, magma_ssyevdx, magma_dsyevdx)
#define TILEWORK_COMPLEX_SYEVDX(T, R, name)                                                                         \
  magma_int_t name(magma_vec_t jobz, magma_range_t range, magma_uplo_t uplo, magma_int_t n, T* a, magma_int_t lda,  \
                   R vl, R vu, magma_int_t il, magma_int_t iu, magma_int_t* mout, R* w, T* work, magma_int_t lwork, \
                   R* rwork, magma_int_t lrwork, magma_int_t* iwork, magma_int_t liwork, magma_int_t* info);
TILEWORK_MAGMA_COMPLEX(TILEWORK_COMPLEX_SYEVDX, magma_cheevdx, magma_zheevdx)

#define TILEWORK_SYEVDX_M(T, R, name)                                                                               \
  magma_int_t name(magma_int_t ngpu, magma_vec_t jobz, magma_range_t range, magma_uplo_t uplo, magma_int_t n, T* a, \
                   magma_int_t lda, R vl, R vu, magma_int_t il, magma_int_t iu, magma_int_t* mout, R* w, T* work,   \
                   magma_int_t lwork, magma_int_t* iwork, magma_int_t liwork, magma_int_t* info);
TILEWORK_MAGMA_REAL(TILEWORK_SYEVDX_M, magma_ssyevdx_m, magma_dsyevdx_m)
#define TILEWORK_COMPLEX_SYEVDX_M(T, R, name)                                                                       \
  magma_int_t name(magma_int_t ngpu, magma_vec_t jobz, magma_range_t range, magma_uplo_t uplo, magma_int_t n, T* a, \
                   magma_int_t lda, R vl, R vu, magma_int_t il, magma_int_t iu, magma_int_t* mout, R* w, T* work,   \
                   magma_int_t lwork, R* rwork, magma_int_t lrwork, magma_int_t* iwork, magma_int_t liwork,         \
                   magma_int_t* info);
TILEWORK_MAGMA_COMPLEX(TILEWORK_COMPLEX_SYEVDX_M, magma_cheevdx_m, magma_zheevdx_m)

#define TILEWORK_SYEVDX_GPU(T, R, name)                                                                            \
  magma_int_t name(magma_vec_t jobz, magma_range_t range, magma_uplo_t uplo, magma_int_t n, T* a, magma_int_t lda, \
                   R vl, R vu, magma_int_t il, magma_int_t iu, magma_int_t* mout, R* w, T* wa, magma_int_t ldwa,   \
                   T* work, magma_int_t lwork, magma_int_t* iwork, magma_int_t liwork, magma_int_t* info);
TILEWORK_MAGMA_REAL(TILEWORK_SYEVDX_GPU, magma_ssyevdx_gpu, magma_dsyevdx_gpu)
#define TILEWORK_COMPLEX_SYEVDX_GPU(T, R, name)                                                                      \
  magma_int_t name(magma_vec_t jobz, magma_range_t range, magma_uplo_t uplo, magma_int_t n, T* a, magma_int_t lda,   \
                   R vl, R vu, magma_int_t il, magma_int_t iu, magma_int_t* mout, R* w, T* wa, magma_int_t ldwa,     \
                   T* work, magma_int_t lwork, R* rwork, magma_int_t lrwork, magma_int_t* iwork, magma_int_t liwork, \
                   magma_int_t* info);
TILEWORK_MAGMA_COMPLEX(TILEWORK_COMPLEX_SYEVDX_GPU, magma_cheevdx_gpu, magma_zheevdx_gpu)

#define TILEWORK_SYGVD(T, R, name)                                                                                     \
  magma_int_t name(magma_int_t itype, magma_vec_t jobz, magma_uplo_t uplo, magma_int_t n, T* a, magma_int_t lda, T* b, \
                   magma_int_t ldb, R* w, T* work, magma_int_t lwork, magma_int_t* iwork, magma_int_t liwork,          \
                   magma_int_t* info);
TILEWORK_MAGMA_REAL(TILEWORK_SYGVD, magma_ssygvd, magma_dsygvd)
#define TILEWORK_COMPLEX_SYGVD(T, R, name)                                                                             \
  magma_int_t name(magma_int_t itype, magma_vec_t jobz, magma_uplo_t uplo, magma_int_t n, T* a, magma_int_t lda, T* b, \
                   magma_int_t ldb, R* w, T* work, magma_int_t lwork, R* rwork, magma_int_t lrwork,                    \
                   magma_int_t* iwork, magma_int_t liwork, magma_int_t* info);
TILEWORK_MAGMA_COMPLEX(TILEWORK_COMPLEX_SYGVD, magma_chegvd, magma_zhegvd)

#define TILEWORK_SYGVD_M(T, R, name)                                                                              \
  magma_int_t name(magma_int_t ngpu, magma_int_t itype, magma_vec_t jobz, magma_uplo_t uplo, magma_int_t n, T* a, \
                   magma_int_t lda, T* b, magma_int_t ldb, R* w, T* work, magma_int_t lwork, magma_int_t* iwork,  \
                   magma_int_t liwork, magma_int_t* info);
TILEWORK_MAGMA_REAL(TILEWORK_SYGVD_M, magma_ssygvd_m, magma_dsygvd_m)
#define TILEWORK_COMPLEX_SYGVD_M(T, R, name)                                                                      \
  magma_int_t name(magma_int_t ngpu, magma_int_t itype, magma_vec_t jobz, magma_uplo_t uplo, magma_int_t n, T* a, \
                   magma_int_t lda, T* b, magma_int_t ldb, R* w, T* work, magma_int_t lwork, R* rwork,            \
                   magma_int_t lrwork, magma_int_t* iwork, magma_int_t liwork, magma_int_t* info);
TILEWORK_MAGMA_COMPLEX(TILEWORK_COMPLEX_SYGVD_M, magma_chegvd_m, magma_zhegvd_m)

#define TILEWORK_SYGVDX(T, R, name)                                                                                  \
  magma_int_t name(magma_int_t itype, magma_vec_t jobz, magma_range_t range, magma_uplo_t uplo, magma_int_t n, T* a, \
                   magma_int_t lda, T* b, magma_int_t ldb, R vl, R vu, magma_int_t il, magma_int_t iu,               \
                   magma_int_t* mout, R* w, T* work, magma_int_t lwork, magma_int_t* iwork, magma_int_t liwork,      \
                   magma_int_t* info);
TILEWORK_MAGMA_REAL(TILEWORK_SYGVDX, magma_ssygvdx, magma_dsygvdx)
#define TILEWORK_COMPLEX_SYGVDX(T, R, name)                                                                          \
  magma_int_t name(magma_int_t itype, magma_vec_t jobz, magma_range_t range, magma_uplo_t uplo, magma_int_t n, T* a, \
                   magma_int_t lda, T* b, magma_int_t ldb, R vl, R vu, magma_int_t il, magma_int_t iu,               \
                   magma_int_t* mout, R* w, T* work, magma_int_t lwork, R* rwork, magma_int_t lrwork,                \
                   magma_int_t* iwork, magma_int_t liwork, magma_int_t* info);
TILEWORK_MAGMA_COMPLEX(TILEWORK_COMPLEX_SYGVDX, magma_chegvdx, magma_zhegvdx)

#define TILEWORK_SYGVDX_M(T, R, name)                                                                             \
  magma_int_t name(magma_int_t ngpu, magma_int_t itype, magma_vec_t jobz, magma_range_t range, magma_uplo_t uplo, \
                   magma_int_t n, T* a, magma_int_t lda, T* b, magma_int_t ldb, R vl, R vu, magma_int_t il,       \
                   magma_int_t iu, magma_int_t* mout, R* w, T* work, magma_int_t lwork, magma_int_t* iwork,       \
                   magma_int_t liwork, magma_int_t* info);
TILEWORK_MAGMA_REAL(TILEWORK_SYGVDX_M, magma_ssygvdx_m, magma_dsygvdx_m)
#define TILEWORK_COMPLEX_SYGVDX_M(T, R, name)                                                                         \
  magma_int_t name(magma_int_t ngpu, magma_int_t itype, magma_vec_t jobz, magma_range_t range, magma_uplo_t uplo,     \
                   magma_int_t n, T* a, magma_int_t lda, T* b, magma_int_t ldb, R vl, R vu, magma_int_t il,           \
                   magma_int_t iu, magma_int_t* mout, R* w, T* work, magma_int_t lwork, R* rwork, magma_int_t lrwork, \
                   magma_int_t* iwork, magma_int_t liwork, magma_int_t* info);
TILEWORK_MAGMA_COMPLEX(TILEWORK_COMPLEX_SYGVDX_M, magma_chegvdx_m, magma_zhegvdx_m)

#define TILEWORK_GEEV(T, R, name)                                                                                   \
  magma_int_t name(magma_vec_t jobvl, magma_vec_t jobvr, magma_int_t n, T* a, magma_int_t lda, T* wr, T* wi, T* vl, \
                   magma_int_t ldvl, T* vr, magma_int_t ldvr, T* work, magma_int_t lwork, magma_int_t* info);
TILEWORK_MAGMA_REAL(TILEWORK_GEEV, magma_sgeev, magma_dgeev)
TILEWORK_MAGMA_REAL(TILEWORK_GEEV, magma_sgeev_m, magma_dgeev_m)
#define TILEWORK_COMPLEX_GEEV(T, R, name)                                                                   \
  magma_int_t name(magma_vec_t jobvl, magma_vec_t jobvr, magma_int_t n, T* a, magma_int_t lda, T* w, T* vl, \
                   magma_int_t ldvl, T* vr, magma_int_t ldvr, T* work, magma_int_t lwork, R* rwork,         \
                   magma_int_t* info);
TILEWORK_MAGMA_COMPLEX(TILEWORK_COMPLEX_GEEV, magma_cgeev, magma_zgeev)
TILEWORK_MAGMA_COMPLEX(TILEWORK_COMPLEX_GEEV, magma_cgeev_m, magma_zgeev_m)

#define TILEWORK_GESVD(T, R, name)                                                                                 \
  magma_int_t name(magma_vec_t jobu, magma_vec_t jobvt, magma_int_t m, magma_int_t n, T* a, magma_int_t lda, R* s, \
                   T* u, magma_int_t ldu, T* vt, magma_int_t ldvt, T* work, magma_int_t lwork, magma_int_t* info);
TILEWORK_MAGMA_REAL(TILEWORK_GESVD, magma_sgesvd, magma_dgesvd)
#define TILEWORK_COMPLEX_GESVD(T, R, name)                                                                         \
  magma_int_t name(magma_vec_t jobu, magma_vec_t jobvt, magma_int_t m, magma_int_t n, T* a, magma_int_t lda, R* s, \
                   T* u, magma_int_t ldu, T* vt, magma_int_t ldvt, T* work, magma_int_t lwork, R* rwork,           \
                   magma_int_t* info);
TILEWORK_MAGMA_COMPLEX(TILEWORK_COMPLEX_GESVD, magma_cgesvd, magma_zgesvd)

#define TILEWORK_GESDD(T, R, name)                                                                                     \
  magma_int_t name(magma_vec_t jobz, magma_int_t m, magma_int_t n, T* a, magma_int_t lda, R* s, T* u, magma_int_t ldu, \
                   T* vt, magma_int_t ldvt, T* work, magma_int_t lwork, magma_int_t* iwork, magma_int_t* info);
TILEWORK_MAGMA_REAL(TILEWORK_GESDD, magma_sgesdd, magma_dgesdd)
#define TILEWORK_COMPLEX_GESDD(T, R, name)                                                                             \
  magma_int_t name(magma_vec_t jobz, magma_int_t m, magma_int_t n, T* a, magma_int_t lda, R* s, T* u, magma_int_t ldu, \
                   T* vt, magma_int_t ldvt, T* work, magma_int_t lwork, R* rwork, magma_int_t* iwork,                  \
                   magma_int_t* info);
TILEWORK_MAGMA_COMPLEX(TILEWORK_COMPLEX_GESDD, magma_cgesdd, magma_zgesdd)

#ifdef __cplusplus
}
#endif

#endif
