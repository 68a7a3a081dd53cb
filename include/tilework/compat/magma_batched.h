/* The part of magma_v2.h for batches. Their pointers, pivots and infos lie on the queue's device. */
#ifndef TILEWORK_COMPAT_MAGMA_BATCHED_H
#define TILEWORK_COMPAT_MAGMA_BATCHED_H

#include "magma_types.h"

#ifdef __cplusplus
extern "C" {
#endif

#define TILEWORK_TRSM_BATCHED(T, R, name)                                                                \
  void name(magma_side_t side, magma_uplo_t uplo, magma_trans_t trans, magma_diag_t diag, magma_int_t m, \
            magma_int_t n, T alpha, T** a, magma_int_t lda, T** b, magma_int_t ldb, magma_int_t count,   \
            magma_queue_t queue);
TILEWORK_MAGMA_ALL(TILEWORK_TRSM_BATCHED, magmablas_strsm_batched, magmablas_dtrsm_batched, magmablas_ctrsm_batched,
                   magmablas_ztrsm_batched)

#define TILEWORK_GEMM_BATCHED(T, R, name)                                                                           \
  void name(magma_trans_t transa, magma_trans_t transb, magma_int_t m, magma_int_t n, magma_int_t k, T alpha,       \
            T const* const* a, magma_int_t lda, T const* const* b, magma_int_t ldb, T beta, T** c, magma_int_t ldc, \
            magma_int_t count, magma_queue_t queue);
TILEWORK_MAGMA_ALL(TILEWORK_GEMM_BATCHED, magma_sgemm_batched, magma_dgemm_batched, magma_cgemm_batched,
                   magma_zgemm_batched)
TILEWORK_MAGMA_ALL(TILEWORK_GEMM_BATCHED, magmablas_sgemm_batched, magmablas_dgemm_batched, magmablas_cgemm_batched,
                   magmablas_zgemm_batched)

#define TILEWORK_GETRF_BATCHED(T, R, name)                                                                         \
  magma_int_t name(magma_int_t m, magma_int_t n, T** a, magma_int_t lda, magma_int_t** pivots, magma_int_t* infos, \
                   magma_int_t count, magma_queue_t queue);
TILEWORK_MAGMA_ALL(TILEWORK_GETRF_BATCHED, magma_sgetrf_batched, magma_dgetrf_batched, magma_cgetrf_batched,
                   magma_zgetrf_batched)

#define TILEWORK_GETRS_BATCHED(T, R, name)                                                                             \
  magma_int_t name(magma_trans_t trans, magma_int_t n, magma_int_t nrhs, T** a, magma_int_t lda, magma_int_t** pivots, \
                   T** b, magma_int_t ldb, magma_int_t count, magma_queue_t queue);
TILEWORK_MAGMA_ALL(TILEWORK_GETRS_BATCHED, magma_sgetrs_batched, magma_dgetrs_batched, magma_cgetrs_batched,
                   magma_zgetrs_batched)

#define TILEWORK_GESV_BATCHED(T, R, name)                                                                \
  magma_int_t name(magma_int_t n, magma_int_t nrhs, T** a, magma_int_t lda, magma_int_t** pivots, T** b, \
                   magma_int_t ldb, magma_int_t* infos, magma_int_t count, magma_queue_t queue);
TILEWORK_MAGMA_ALL(TILEWORK_GESV_BATCHED, magma_sgesv_batched, magma_dgesv_batched, magma_cgesv_batched,
                   magma_zgesv_batched)

#define TILEWORK_GETRI_OUTOFPLACE_BATCHED(T, R, name)                                                          \
  magma_int_t name(magma_int_t n, T** a, magma_int_t lda, magma_int_t** pivots, T** inverses, magma_int_t ldi, \
                   magma_int_t* infos, magma_int_t count, magma_queue_t queue);
TILEWORK_MAGMA_ALL(TILEWORK_GETRI_OUTOFPLACE_BATCHED, magma_sgetri_outofplace_batched, magma_dgetri_outofplace_batched,
                   magma_cgetri_outofplace_batched, magma_zgetri_outofplace_batched)

#define TILEWORK_POTRF_BATCHED(T, R, name)                                                                          \
  magma_int_t name(magma_uplo_t uplo, magma_int_t n, T** a, magma_int_t lda, magma_int_t* infos, magma_int_t count, \
                   magma_queue_t queue);
TILEWORK_MAGMA_ALL(TILEWORK_POTRF_BATCHED, magma_spotrf_batched, magma_dpotrf_batched, magma_cpotrf_batched,
                   magma_zpotrf_batched)

#define TILEWORK_POTRS_BATCHED(T, R, name)                                                                             \
  magma_int_t name(magma_uplo_t uplo, magma_int_t n, magma_int_t nrhs, T** a, magma_int_t lda, T** b, magma_int_t ldb, \
                   magma_int_t count, magma_queue_t queue);
TILEWORK_MAGMA_ALL(TILEWORK_POTRS_BATCHED, magma_spotrs_batched, magma_dpotrs_batched, magma_cpotrs_batched,
                   magma_zpotrs_batched)

#define TILEWORK_POSV_BATCHED(T, R, name)                                                                              \
  magma_int_t name(magma_uplo_t uplo, magma_int_t n, magma_int_t nrhs, T** a, magma_int_t lda, T** b, magma_int_t ldb, \
                   magma_int_t* infos, magma_int_t count, magma_queue_t queue);
TILEWORK_MAGMA_ALL(TILEWORK_POSV_BATCHED, magma_sposv_batched, magma_dposv_batched, magma_cposv_batched,
                   magma_zposv_batched)

#define TILEWORK_GEQRF_BATCHED(T, R, name)                                                            \
  magma_int_t name(magma_int_t m, magma_int_t n, T** a, magma_int_t lda, T** tau, magma_int_t* infos, \
                   magma_int_t count, magma_queue_t queue);
TILEWORK_MAGMA_ALL(TILEWORK_GEQRF_BATCHED, magma_sgeqrf_batched, magma_dgeqrf_batched, magma_cgeqrf_batched,
                   magma_zgeqrf_batched)

#define TILEWORK_GETRF_NOPIV_BATCHED(T, R, name)                                                                \
  magma_int_t name(magma_int_t m, magma_int_t n, T** a, magma_int_t lda, magma_int_t* infos, magma_int_t count, \
                   magma_queue_t queue);
TILEWORK_MAGMA_ALL(TILEWORK_GETRF_NOPIV_BATCHED, magma_sgetrf_nopiv_batched, magma_dgetrf_nopiv_batched,
                   magma_cgetrf_nopiv_batched, magma_zgetrf_nopiv_batched)

#define TILEWORK_GEMM_STRIDED(T, R, name)                                                                           \
  void name(magma_trans_t transa, magma_trans_t transb, magma_int_t m, magma_int_t n, magma_int_t k, T alpha,       \
            const T* a, magma_int_t lda, magma_int_t a_spacing, const T* b, magma_int_t ldb, magma_int_t b_spacing, \
            T beta, T* c, magma_int_t ldc, magma_int_t c_spacing, magma_int_t count, magma_queue_t queue);
TILEWORK_MAGMA_ALL(TILEWORK_GEMM_STRIDED, magmablas_sgemm_batched_strided, magmablas_dgemm_batched_strided,
                   magmablas_cgemm_batched_strided, magmablas_zgemm_batched_strided)

#define TILEWORK_GEMV_BATCHED(T, R, name)                                                                   \
  void name(magma_trans_t trans, magma_int_t m, magma_int_t n, T alpha, T const* const* a, magma_int_t lda, \
            T const* const* x, magma_int_t incx, T beta, T** y, magma_int_t incy, magma_int_t count,        \
            magma_queue_t queue);
TILEWORK_MAGMA_ALL(TILEWORK_GEMV_BATCHED, magmablas_sgemv_batched, magmablas_dgemv_batched, magmablas_cgemv_batched,
                   magmablas_zgemv_batched)

/* Members of different sizes. Those lie on the device too, and are always checked. The maxima are not used. */

#define TILEWORK_GEMM_VBATCHED(T, R, name)                                                                             \
  void name(magma_trans_t transa, magma_trans_t transb, magma_int_t* m, magma_int_t* n, magma_int_t* k, T alpha,       \
            T const* const* a, magma_int_t* lda, T const* const* b, magma_int_t* ldb, T beta, T** c, magma_int_t* ldc, \
            magma_int_t count, magma_queue_t queue);
TILEWORK_MAGMA_ALL(TILEWORK_GEMM_VBATCHED, magmablas_sgemm_vbatched, magmablas_dgemm_vbatched, magmablas_cgemm_vbatched,
                   magmablas_zgemm_vbatched)
TILEWORK_MAGMA_ALL(TILEWORK_GEMM_VBATCHED, magmablas_sgemm_vbatched_nocheck, magmablas_dgemm_vbatched_nocheck,
                   magmablas_cgemm_vbatched_nocheck, magmablas_zgemm_vbatched_nocheck)

#define TILEWORK_GEMM_VBATCHED_MAX(T, R, name)                                                                         \
  void name(magma_trans_t transa, magma_trans_t transb, magma_int_t* m, magma_int_t* n, magma_int_t* k, T alpha,       \
            T const* const* a, magma_int_t* lda, T const* const* b, magma_int_t* ldb, T beta, T** c, magma_int_t* ldc, \
            magma_int_t count, magma_int_t max_m, magma_int_t max_n, magma_int_t max_k, magma_queue_t queue);
TILEWORK_MAGMA_ALL(TILEWORK_GEMM_VBATCHED_MAX, magmablas_sgemm_vbatched_max_nocheck,
                   magmablas_dgemm_vbatched_max_nocheck, magmablas_cgemm_vbatched_max_nocheck,
                   magmablas_zgemm_vbatched_max_nocheck)

#define TILEWORK_GEMV_VBATCHED(T, R, name)                                                                \
  void name(magma_trans_t trans, magma_int_t* m, magma_int_t* n, T alpha, T** a, magma_int_t* lda, T** x, \
            magma_int_t* incx, T beta, T** y, magma_int_t* incy, magma_int_t count, magma_queue_t queue);
TILEWORK_MAGMA_ALL(TILEWORK_GEMV_VBATCHED, magmablas_sgemv_vbatched, magmablas_dgemv_vbatched, magmablas_cgemv_vbatched,
                   magmablas_zgemv_vbatched)

#define TILEWORK_GEMV_VBATCHED_MAX(T, R, name)                                                            \
  void name(magma_trans_t trans, magma_int_t* m, magma_int_t* n, T alpha, T** a, magma_int_t* lda, T** x, \
            magma_int_t* incx, T beta, T** y, magma_int_t* incy, magma_int_t count, magma_int_t max_m,    \
            magma_int_t max_n, magma_queue_t queue);
TILEWORK_MAGMA_ALL(TILEWORK_GEMV_VBATCHED_MAX, magmablas_sgemv_vbatched_max_nocheck,
                   magmablas_dgemv_vbatched_max_nocheck, magmablas_cgemv_vbatched_max_nocheck,
                   magmablas_zgemv_vbatched_max_nocheck)

#define TILEWORK_TRSM_VBATCHED(T, R, name)                                                                \
  void name(magma_side_t side, magma_uplo_t uplo, magma_trans_t trans, magma_diag_t diag, magma_int_t* m, \
            magma_int_t* n, T alpha, T** a, magma_int_t* lda, T** b, magma_int_t* ldb, magma_int_t count, \
            magma_queue_t queue);
TILEWORK_MAGMA_ALL(TILEWORK_TRSM_VBATCHED, magmablas_strsm_vbatched, magmablas_dtrsm_vbatched, magmablas_ctrsm_vbatched,
                   magmablas_ztrsm_vbatched)

#define TILEWORK_TRSM_VBATCHED_MAX(T, R, name)                                                               \
  void name(magma_side_t side, magma_uplo_t uplo, magma_trans_t trans, magma_diag_t diag, magma_int_t max_m, \
            magma_int_t max_n, magma_int_t* m, magma_int_t* n, T alpha, T** a, magma_int_t* lda, T** b,      \
            magma_int_t* ldb, magma_int_t count, magma_queue_t queue);
TILEWORK_MAGMA_ALL(TILEWORK_TRSM_VBATCHED_MAX, magmablas_strsm_vbatched_max_nocheck,
                   magmablas_dtrsm_vbatched_max_nocheck, magmablas_ctrsm_vbatched_max_nocheck,
                   magmablas_ztrsm_vbatched_max_nocheck)

#define TILEWORK_GETRF_VBATCHED(T, R, name)                                                                           \
  magma_int_t name(magma_int_t* m, magma_int_t* n, T** a, magma_int_t* lda, magma_int_t** pivots, magma_int_t* infos, \
                   magma_int_t count, magma_queue_t queue);
TILEWORK_MAGMA_ALL(TILEWORK_GETRF_VBATCHED, magma_sgetrf_vbatched, magma_dgetrf_vbatched, magma_cgetrf_vbatched,
                   magma_zgetrf_vbatched)

/* A negative size of the workspace is a query, which is answered in bytes. */
#define TILEWORK_GETRF_VBATCHED_WORK(T, R, name)                                                                   \
  magma_int_t name(magma_int_t* m, magma_int_t* n, magma_int_t max_m, magma_int_t max_n, magma_int_t max_diagonal, \
                   magma_int_t max_size, T** a, magma_int_t* lda, magma_int_t** pivots, magma_int_t* infos,        \
                   void* work, magma_int_t* bytes, magma_int_t count, magma_queue_t queue);
TILEWORK_MAGMA_ALL(TILEWORK_GETRF_VBATCHED_WORK, magma_sgetrf_vbatched_max_nocheck_work,
                   magma_dgetrf_vbatched_max_nocheck_work, magma_cgetrf_vbatched_max_nocheck_work,
                   magma_zgetrf_vbatched_max_nocheck_work)

#define TILEWORK_POTRF_VBATCHED(T, R, name)                                                                           \
  magma_int_t name(magma_uplo_t uplo, magma_int_t* n, T** a, magma_int_t* lda, magma_int_t* infos, magma_int_t count, \
                   magma_queue_t queue);
TILEWORK_MAGMA_ALL(TILEWORK_POTRF_VBATCHED, magma_spotrf_vbatched, magma_dpotrf_vbatched, magma_cpotrf_vbatched,
                   magma_zpotrf_vbatched)

#define TILEWORK_POTRF_VBATCHED_MAX(T, R, name)                                                                       \
  magma_int_t name(magma_uplo_t uplo, magma_int_t* n, T** a, magma_int_t* lda, magma_int_t* infos, magma_int_t count, \
                   magma_int_t max_n, magma_queue_t queue);
TILEWORK_MAGMA_ALL(TILEWORK_POTRF_VBATCHED_MAX, magma_spotrf_vbatched_max_nocheck, magma_dpotrf_vbatched_max_nocheck,
                   magma_cpotrf_vbatched_max_nocheck, magma_zpotrf_vbatched_max_nocheck)

#ifdef __cplusplus
}
#endif

#endif
