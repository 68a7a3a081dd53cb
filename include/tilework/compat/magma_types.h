/* The types and constants of magma_v2.h. */
#ifndef TILEWORK_COMPAT_MAGMA_TYPES_H
#define TILEWORK_COMPAT_MAGMA_TYPES_H

#include <assert.h>
#include <math.h>
#include <stddef.h>
#include <stdint.h>

/* Programs expect to get CUDA's types and functions from this header. */
#if defined(__has_include) && !defined(TILEWORK_MAGMA_WITHOUT_CUDA)
#if __has_include(<cuComplex.h>) && __has_include(<cuda_runtime.h>)
#include <cuComplex.h>
#include <cuda_runtime.h>
#define TILEWORK_MAGMA_HAS_CUDA_TYPES
#if __has_include(<cublas_v2.h>)
#include <cublas_v2.h>
#endif
#endif
#endif

#ifdef TILEWORK_MAGMA_HAS_CUDA_TYPES
typedef cuFloatComplex magmaFloatComplex;
typedef cuDoubleComplex magmaDoubleComplex;
#else
typedef struct {
  float x, y;
} magmaFloatComplex;
typedef struct {
  double x, y;
} magmaDoubleComplex;
#endif

#ifdef TILEWORK_ILP64
typedef long magma_int_t;
#else
typedef int magma_int_t;
#endif
typedef int magma_index_t;
typedef magma_int_t magma_device_t;
typedef double real_Double_t;
typedef struct magma_queue* magma_queue_t;
typedef struct magma_event* magma_event_t;

typedef void* magma_ptr;
typedef const void* magma_const_ptr;
typedef magma_int_t* magmaInt_ptr;
typedef const magma_int_t* magmaInt_const_ptr;
typedef float* magmaFloat_ptr;
typedef const float* magmaFloat_const_ptr;
typedef double* magmaDouble_ptr;
typedef const double* magmaDouble_const_ptr;
typedef magmaFloatComplex* magmaFloatComplex_ptr;
typedef const magmaFloatComplex* magmaFloatComplex_const_ptr;
typedef magmaDoubleComplex* magmaDoubleComplex_ptr;
typedef const magmaDoubleComplex* magmaDoubleComplex_const_ptr;

typedef enum { MagmaFalse, MagmaTrue } magma_bool_t;
typedef enum { MagmaRowMajor = 101, MagmaColMajor } magma_order_t;
typedef enum { MagmaNoTrans = 111, MagmaTrans, MagmaConjTrans, Magma_ConjTrans = MagmaConjTrans } magma_trans_t;
typedef enum { MagmaUpper = 121, MagmaLower, MagmaFull } magma_uplo_t;
typedef enum { MagmaNonUnit = 131, MagmaUnit } magma_diag_t;
typedef enum { MagmaLeft = 141, MagmaRight } magma_side_t;
typedef enum {
  MagmaOneNorm = 171,
  MagmaTwoNorm = 173,
  MagmaFrobeniusNorm,
  MagmaInfNorm,
  MagmaMaxNorm = 177
} magma_norm_t;
typedef enum { MagmaNoVec = 301, MagmaVec, MagmaIVec, MagmaAllVec, MagmaSomeVec, MagmaOverwriteVec } magma_vec_t;
typedef enum { MagmaRangeAll = 311, MagmaRangeV, MagmaRangeI } magma_range_t;

#define MAGMA_VERSION_MAJOR 2
#define MAGMA_VERSION_MINOR 7
#define MAGMA_VERSION_MICRO 0
#define MagmaMaxGPUs 8

#define MAGMA_SUCCESS 0
#define MAGMA_ERR (-100)
#define MAGMA_ERR_NOT_INITIALIZED (-101)
#define MAGMA_ERR_NOT_SUPPORTED (-103)
#define MAGMA_ERR_HOST_ALLOC (-112)
#define MAGMA_ERR_DEVICE_ALLOC (-113)

/* These declare a routine in several precisions. In each declaration T is the scalar type, and R its real part. */
#define TILEWORK_MAGMA_REAL(Declare, s, d) Declare(float, float, s) Declare(double, double, d)
#define TILEWORK_MAGMA_COMPLEX(Declare, c, z) \
  Declare(magmaFloatComplex, float, c) Declare(magmaDoubleComplex, double, z)
#define TILEWORK_MAGMA_ALL(Declare, s, d, c, z) TILEWORK_MAGMA_REAL(Declare, s, d) TILEWORK_MAGMA_COMPLEX(Declare, c, z)

#define TILEWORK_MAGMA_ARITHMETIC(T, R, make, add, multiply, divide)                                \
  static inline T make(R real, R imaginary) {                                                       \
    T z;                                                                                            \
    z.x = real, z.y = imaginary;                                                                    \
    return z;                                                                                       \
  }                                                                                                 \
  static inline T add(T a, R sign, T b) { return make(a.x + sign * b.x, a.y + sign * b.y); }        \
  static inline T multiply(T a, T b) { return make(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x); } \
  static inline T divide(T a, T b) {                                                                \
    const R length = (R)hypot(b.x, b.y);                                                            \
    return multiply(make(a.x / length, a.y / length), make(b.x / length, -b.y / length));           \
  }
TILEWORK_MAGMA_ARITHMETIC(magmaFloatComplex, float, tilework_c, tilework_c_add, tilework_c_multiply, tilework_c_divide)
TILEWORK_MAGMA_ARITHMETIC(magmaDoubleComplex, double, tilework_z, tilework_z_add, tilework_z_multiply,
                          tilework_z_divide)

#define MAGMA_S_MAKE(real, imaginary) ((float)(real))
#define MAGMA_S_REAL(a) (a)
#define MAGMA_S_IMAG(a) MAGMA_S_ZERO
#define MAGMA_S_CONJ(a) (a)
#define MAGMA_S_ABS(a) fabsf(a)
#define MAGMA_S_ABS1(a) fabsf(a)
#define MAGMA_S_ADD(a, b) ((a) + (b))
#define MAGMA_S_SUB(a, b) ((a) - (b))
#define MAGMA_S_MUL(a, b) ((a) * (b))
#define MAGMA_S_DIV(a, b) ((a) / (b))
#define MAGMA_S_ZERO MAGMA_S_MAKE(0, 0)
#define MAGMA_S_HALF MAGMA_S_MAKE(0.5, 0)
#define MAGMA_S_ONE MAGMA_S_MAKE(1, 0)
#define MAGMA_S_NEG_ONE MAGMA_S_MAKE(-1, 0)

#define MAGMA_D_MAKE(real, imaginary) ((double)(real))
#define MAGMA_D_REAL(a) (a)
#define MAGMA_D_IMAG(a) MAGMA_D_ZERO
#define MAGMA_D_CONJ(a) (a)
#define MAGMA_D_ABS(a) fabs(a)
#define MAGMA_D_ABS1(a) fabs(a)
#define MAGMA_D_ADD(a, b) ((a) + (b))
#define MAGMA_D_SUB(a, b) ((a) - (b))
#define MAGMA_D_MUL(a, b) ((a) * (b))
#define MAGMA_D_DIV(a, b) ((a) / (b))
#define MAGMA_D_ZERO MAGMA_D_MAKE(0, 0)
#define MAGMA_D_HALF MAGMA_D_MAKE(0.5, 0)
#define MAGMA_D_ONE MAGMA_D_MAKE(1, 0)
#define MAGMA_D_NEG_ONE MAGMA_D_MAKE(-1, 0)

#define MAGMA_C_MAKE(real, imaginary) tilework_c(real, imaginary)
#define MAGMA_C_REAL(a) (a).x
#define MAGMA_C_IMAG(a) (a).y
#define MAGMA_C_CONJ(a) tilework_c((a).x, -(a).y)
#define MAGMA_C_ABS(a) hypotf((a).x, (a).y)
#define MAGMA_C_ABS1(a) (fabsf((a).x) + fabsf((a).y))
#define MAGMA_C_ADD(a, b) tilework_c_add(a, 1, b)
#define MAGMA_C_SUB(a, b) tilework_c_add(a, -1, b)
#define MAGMA_C_MUL(a, b) tilework_c_multiply(a, b)
#define MAGMA_C_DIV(a, b) tilework_c_divide(a, b)
#define MAGMA_C_ZERO MAGMA_C_MAKE(0, 0)
#define MAGMA_C_HALF MAGMA_C_MAKE(0.5, 0)
#define MAGMA_C_ONE MAGMA_C_MAKE(1, 0)
#define MAGMA_C_NEG_ONE MAGMA_C_MAKE(-1, 0)

#define MAGMA_Z_MAKE(real, imaginary) tilework_z(real, imaginary)
#define MAGMA_Z_REAL(a) (a).x
#define MAGMA_Z_IMAG(a) (a).y
#define MAGMA_Z_CONJ(a) tilework_z((a).x, -(a).y)
#define MAGMA_Z_ABS(a) hypot((a).x, (a).y)
#define MAGMA_Z_ABS1(a) (fabs((a).x) + fabs((a).y))
#define MAGMA_Z_ADD(a, b) tilework_z_add(a, 1, b)
#define MAGMA_Z_SUB(a, b) tilework_z_add(a, -1, b)
#define MAGMA_Z_MUL(a, b) tilework_z_multiply(a, b)
#define MAGMA_Z_DIV(a, b) tilework_z_divide(a, b)
#define MAGMA_Z_ZERO MAGMA_Z_MAKE(0, 0)
#define MAGMA_Z_HALF MAGMA_Z_MAKE(0.5, 0)
#define MAGMA_Z_ONE MAGMA_Z_MAKE(1, 0)
#define MAGMA_Z_NEG_ONE MAGMA_Z_MAKE(-1, 0)

#endif
