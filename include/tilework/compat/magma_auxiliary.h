/* The part of magma_v2.h that computes nothing. */
#ifndef TILEWORK_COMPAT_MAGMA_AUXILIARY_H
#define TILEWORK_COMPAT_MAGMA_AUXILIARY_H

#include "magma_types.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Starting, devices and queues */

magma_int_t magma_init(void);
magma_int_t magma_finalize(void);
void magma_version(magma_int_t* major, magma_int_t* minor, magma_int_t* micro);
void magma_print_environment(void);
const char* magma_strerror(magma_int_t info);

/* MAGMA_NUM_GPUS, by default 1. */
magma_int_t magma_num_gpus(void);
void magma_getdevices(magma_device_t* devices, magma_int_t room, magma_int_t* count);
void magma_getdevice(magma_device_t* device);
void magma_setdevice(magma_device_t device);

void magma_queue_create(magma_device_t device, magma_queue_t* queue);
/* The queue keeps `blas` only to give it back. */
void magma_queue_create_from_cuda(magma_device_t device, void* stream, void* blas, void* sparse, magma_queue_t* queue);
void magma_queue_create_from_hip(magma_device_t device, void* stream, void* blas, void* sparse, magma_queue_t* queue);
void magma_queue_destroy(magma_queue_t queue);
void magma_queue_sync(magma_queue_t queue);
magma_int_t magma_queue_get_device(magma_queue_t queue);
struct CUstream_st* magma_queue_get_cuda_stream(magma_queue_t queue);
struct ihipStream_t* magma_queue_get_hip_stream(magma_queue_t queue);
/* Unless the queue was given a handle, the first call loads the vendor's library and makes one. Null if that fails. */
struct cublasContext* magma_queue_get_cublas_handle(magma_queue_t queue);
void* magma_queue_get_hipblas_handle(magma_queue_t queue);
/* Such as 900 for compute capability 9.0, and 0 without a GPU. */
magma_int_t magma_getdevice_arch(void);

void magma_event_create(magma_event_t* event);
void magma_event_create_untimed(magma_event_t* event);
void magma_event_destroy(magma_event_t event);
void magma_event_record(magma_event_t event, magma_queue_t queue);
void magma_event_sync(magma_event_t event);
void magma_queue_wait_event(magma_queue_t queue, magma_event_t event);

double magma_wtime(void);
double magma_sync_wtime(magma_queue_t queue);

/* From LAPACK's letters. */
magma_trans_t magma_trans_const(char letter);
magma_uplo_t magma_uplo_const(char letter);
magma_diag_t magma_diag_const(char letter);
magma_side_t magma_side_const(char letter);
magma_vec_t magma_vec_const(char letter);
magma_range_t magma_range_const(char letter);

/* To LAPACK's letters. */
const char* lapack_trans_const(magma_trans_t constant);
const char* lapack_uplo_const(magma_uplo_t constant);
const char* lapack_diag_const(magma_diag_t constant);
const char* lapack_side_const(magma_side_t constant);
const char* lapack_vec_const(magma_vec_t constant);
const char* lapack_range_const(magma_range_t constant);
char lapacke_trans_const(magma_trans_t constant);
char lapacke_uplo_const(magma_uplo_t constant);
char lapacke_diag_const(magma_diag_t constant);
char lapacke_side_const(magma_side_t constant);
char lapacke_vec_const(magma_vec_t constant);
char lapacke_range_const(magma_range_t constant);

static inline magma_int_t magma_ceildiv(magma_int_t x, magma_int_t y) { return (x + y - 1) / y; }
static inline magma_int_t magma_roundup(magma_int_t x, magma_int_t y) { return magma_ceildiv(x, y) * y; }

/* No routine depends on these. Programs size their workspaces with them. */
#define TILEWORK_SQUARE_NB(T, R, name) magma_int_t name(magma_int_t n);
TILEWORK_MAGMA_ALL(TILEWORK_SQUARE_NB, magma_get_spotrf_nb, magma_get_dpotrf_nb, magma_get_cpotrf_nb,
                   magma_get_zpotrf_nb)
TILEWORK_MAGMA_ALL(TILEWORK_SQUARE_NB, magma_get_sgetri_nb, magma_get_dgetri_nb, magma_get_cgetri_nb,
                   magma_get_zgetri_nb)
TILEWORK_MAGMA_ALL(TILEWORK_SQUARE_NB, magma_get_sgehrd_nb, magma_get_dgehrd_nb, magma_get_cgehrd_nb,
                   magma_get_zgehrd_nb)
TILEWORK_MAGMA_ALL(TILEWORK_SQUARE_NB, magma_get_ssytrd_nb, magma_get_dsytrd_nb, magma_get_chetrd_nb,
                   magma_get_zhetrd_nb)
TILEWORK_MAGMA_ALL(TILEWORK_SQUARE_NB, magma_get_ssygst_nb, magma_get_dsygst_nb, magma_get_chegst_nb,
                   magma_get_zhegst_nb)

#define TILEWORK_GENERAL_NB(T, R, name) magma_int_t name(magma_int_t m, magma_int_t n);
TILEWORK_MAGMA_ALL(TILEWORK_GENERAL_NB, magma_get_sgetrf_nb, magma_get_dgetrf_nb, magma_get_cgetrf_nb,
                   magma_get_zgetrf_nb)
TILEWORK_MAGMA_ALL(TILEWORK_GENERAL_NB, magma_get_sgeqrf_nb, magma_get_dgeqrf_nb, magma_get_cgeqrf_nb,
                   magma_get_zgeqrf_nb)
TILEWORK_MAGMA_ALL(TILEWORK_GENERAL_NB, magma_get_sgeqp3_nb, magma_get_dgeqp3_nb, magma_get_cgeqp3_nb,
                   magma_get_zgeqp3_nb)
TILEWORK_MAGMA_ALL(TILEWORK_GENERAL_NB, magma_get_sgelqf_nb, magma_get_dgelqf_nb, magma_get_cgelqf_nb,
                   magma_get_zgelqf_nb)
TILEWORK_MAGMA_ALL(TILEWORK_GENERAL_NB, magma_get_sgebrd_nb, magma_get_dgebrd_nb, magma_get_cgebrd_nb,
                   magma_get_zgebrd_nb)
TILEWORK_MAGMA_ALL(TILEWORK_GENERAL_NB, magma_get_sgesvd_nb, magma_get_dgesvd_nb, magma_get_cgesvd_nb,
                   magma_get_zgesvd_nb)

/* Memory */

magma_int_t magma_malloc(void** memory, size_t bytes);
magma_int_t magma_malloc_cpu(void** memory, size_t bytes);
magma_int_t magma_malloc_pinned(void** memory, size_t bytes);
magma_int_t magma_free(void* memory);
magma_int_t magma_free_cpu(void* memory);
magma_int_t magma_free_pinned(void* memory);

#define TILEWORK_ANY_MATRIX(name)                                                                                  \
  void name(magma_int_t m, magma_int_t n, magma_int_t item_bytes, const void* from, magma_int_t from_ld, void* to, \
            magma_int_t to_ld, magma_queue_t queue);
TILEWORK_ANY_MATRIX(magma_setmatrix)
TILEWORK_ANY_MATRIX(magma_getmatrix)
TILEWORK_ANY_MATRIX(magma_copymatrix)
TILEWORK_ANY_MATRIX(magma_setmatrix_async)
TILEWORK_ANY_MATRIX(magma_getmatrix_async)
TILEWORK_ANY_MATRIX(magma_copymatrix_async)

#define TILEWORK_ANY_VECTOR(name)                                                                    \
  void name(magma_int_t n, magma_int_t item_bytes, const void* from, magma_int_t from_inc, void* to, \
            magma_int_t to_inc, magma_queue_t queue);
TILEWORK_ANY_VECTOR(magma_setvector)
TILEWORK_ANY_VECTOR(magma_getvector)
TILEWORK_ANY_VECTOR(magma_copyvector)
TILEWORK_ANY_VECTOR(magma_setvector_async)
TILEWORK_ANY_VECTOR(magma_getvector_async)
TILEWORK_ANY_VECTOR(magma_copyvector_async)

#define TILEWORK_MALLOC(T, R, name) magma_int_t name(T** array, size_t count);
TILEWORK_MAGMA_ALL(TILEWORK_MALLOC, magma_smalloc, magma_dmalloc, magma_cmalloc, magma_zmalloc)
TILEWORK_MAGMA_ALL(TILEWORK_MALLOC, magma_smalloc_cpu, magma_dmalloc_cpu, magma_cmalloc_cpu, magma_zmalloc_cpu)
TILEWORK_MAGMA_ALL(TILEWORK_MALLOC, magma_smalloc_pinned, magma_dmalloc_pinned, magma_cmalloc_pinned,
                   magma_zmalloc_pinned)

#define TILEWORK_MOVE_MATRIX(T, R, name)                                                                \
  void name(magma_int_t m, magma_int_t n, const T* from, magma_int_t from_ld, T* to, magma_int_t to_ld, \
            magma_queue_t queue);
TILEWORK_MAGMA_ALL(TILEWORK_MOVE_MATRIX, magma_ssetmatrix, magma_dsetmatrix, magma_csetmatrix, magma_zsetmatrix)
TILEWORK_MAGMA_ALL(TILEWORK_MOVE_MATRIX, magma_sgetmatrix, magma_dgetmatrix, magma_cgetmatrix, magma_zgetmatrix)
TILEWORK_MAGMA_ALL(TILEWORK_MOVE_MATRIX, magma_scopymatrix, magma_dcopymatrix, magma_ccopymatrix, magma_zcopymatrix)
TILEWORK_MAGMA_ALL(TILEWORK_MOVE_MATRIX, magma_ssetmatrix_async, magma_dsetmatrix_async, magma_csetmatrix_async,
                   magma_zsetmatrix_async)
TILEWORK_MAGMA_ALL(TILEWORK_MOVE_MATRIX, magma_sgetmatrix_async, magma_dgetmatrix_async, magma_cgetmatrix_async,
                   magma_zgetmatrix_async)
TILEWORK_MAGMA_ALL(TILEWORK_MOVE_MATRIX, magma_scopymatrix_async, magma_dcopymatrix_async, magma_ccopymatrix_async,
                   magma_zcopymatrix_async)

#define TILEWORK_MOVE_VECTOR(T, R, name) \
  void name(magma_int_t n, const T* from, magma_int_t from_inc, T* to, magma_int_t to_inc, magma_queue_t queue);
TILEWORK_MAGMA_ALL(TILEWORK_MOVE_VECTOR, magma_ssetvector, magma_dsetvector, magma_csetvector, magma_zsetvector)
TILEWORK_MAGMA_ALL(TILEWORK_MOVE_VECTOR, magma_sgetvector, magma_dgetvector, magma_cgetvector, magma_zgetvector)
TILEWORK_MAGMA_ALL(TILEWORK_MOVE_VECTOR, magma_scopyvector, magma_dcopyvector, magma_ccopyvector, magma_zcopyvector)
TILEWORK_MAGMA_ALL(TILEWORK_MOVE_VECTOR, magma_ssetvector_async, magma_dsetvector_async, magma_csetvector_async,
                   magma_zsetvector_async)
TILEWORK_MAGMA_ALL(TILEWORK_MOVE_VECTOR, magma_sgetvector_async, magma_dgetvector_async, magma_cgetvector_async,
                   magma_zgetvector_async)
TILEWORK_MAGMA_ALL(TILEWORK_MOVE_VECTOR, magma_scopyvector_async, magma_dcopyvector_async, magma_ccopyvector_async,
                   magma_zcopyvector_async)

#define TILEWORK_SET_POINTER(T, R, name)                                                                   \
  void name(T** pointers, T* first, magma_int_t ld, magma_int_t row, magma_int_t col, magma_int_t spacing, \
            magma_int_t count, magma_queue_t queue);
TILEWORK_MAGMA_ALL(TILEWORK_SET_POINTER, magma_sset_pointer, magma_dset_pointer, magma_cset_pointer, magma_zset_pointer)

#define TILEWORK_PRINT(T, R, name) void name(magma_int_t m, magma_int_t n, const T* a, magma_int_t lda);
TILEWORK_MAGMA_ALL(TILEWORK_PRINT, magma_sprint, magma_dprint, magma_cprint, magma_zprint)

#define TILEWORK_PRINT_GPU(T, R, name) \
  void name(magma_int_t m, magma_int_t n, const T* a, magma_int_t lda, magma_queue_t queue);
TILEWORK_MAGMA_ALL(TILEWORK_PRINT_GPU, magma_sprint_gpu, magma_dprint_gpu, magma_cprint_gpu, magma_zprint_gpu)

TILEWORK_MALLOC(magma_int_t, void, magma_imalloc)
TILEWORK_MALLOC(magma_int_t, void, magma_imalloc_cpu)
TILEWORK_MALLOC(magma_int_t, void, magma_imalloc_pinned)
TILEWORK_MOVE_VECTOR(magma_int_t, void, magma_isetvector)
TILEWORK_MOVE_VECTOR(magma_int_t, void, magma_igetvector)
TILEWORK_SET_POINTER(magma_int_t, void, magma_iset_pointer)

#ifdef __cplusplus
}
#endif

#endif
