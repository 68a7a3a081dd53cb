/* The types and constants of magma_v2.h. */
#ifndef TILEWORK_COMPAT_MAGMA_TYPES_H
#define TILEWORK_COMPAT_MAGMA_TYPES_H

#include <math.h>
#include <stddef.h>

/* Programs expect to get CUDA's types and functions from this header. */
#if defined(__has_include) && !defined(TILEWORK_MAGMA_WITHOUT_CUDA)
#if __has_include(<cuComplex.h>) && __has_include(<cuda_runtime.h>)
#include <cuComplex.h>
#include <cuda_runtime.h>
#define TILEWORK_MAGMA_HAS_CUDA_TYPES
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

typedef int magma_int_t;
typedef int magma_device_t;
typedef double real_Double_t;
typedef struct magma_queue* magma_queue_t;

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

static inline magmaFloatComplex tilework_magma_c(float real, float imaginary) {
  magmaFloatComplex z;
  z.x = real, z.y = imaginary;
  return z;
}
static inline magmaDoubleComplex tilework_magma_z(double real, double imaginary) {
  magmaDoubleComplex z;
  z.x = real, z.y = imaginary;
  return z;
}

#define MAGMA_S_MAKE(real, imaginary) ((float)(real))
#define MAGMA_S_REAL(a) (a)
#define MAGMA_S_IMAG(a) MAGMA_S_ZERO
#define MAGMA_S_ABS(a) fabsf(a)
#define MAGMA_S_ZERO MAGMA_S_MAKE(0, 0)
#define MAGMA_S_ONE MAGMA_S_MAKE(1, 0)
#define MAGMA_S_NEG_ONE MAGMA_S_MAKE(-1, 0)

#define MAGMA_D_MAKE(real, imaginary) ((double)(real))
#define MAGMA_D_REAL(a) (a)
#define MAGMA_D_IMAG(a) MAGMA_D_ZERO
#define MAGMA_D_ABS(a) fabs(a)
#define MAGMA_D_ZERO MAGMA_D_MAKE(0, 0)
#define MAGMA_D_ONE MAGMA_D_MAKE(1, 0)
#define MAGMA_D_NEG_ONE MAGMA_D_MAKE(-1, 0)

#define MAGMA_C_MAKE(real, imaginary) tilework_magma_c(real, imaginary)
#define MAGMA_C_REAL(a) (a).x
#define MAGMA_C_IMAG(a) (a).y
#define MAGMA_C_ABS(a) hypotf((a).x, (a).y)
#define MAGMA_C_ZERO MAGMA_C_MAKE(0, 0)
#define MAGMA_C_ONE MAGMA_C_MAKE(1, 0)
#define MAGMA_C_NEG_ONE MAGMA_C_MAKE(-1, 0)

#define MAGMA_Z_MAKE(real, imaginary) tilework_magma_z(real, imaginary)
#define MAGMA_Z_REAL(a) (a).x
#define MAGMA_Z_IMAG(a) (a).y
#define MAGMA_Z_ABS(a) hypot((a).x, (a).y)
#define MAGMA_Z_ZERO MAGMA_Z_MAKE(0, 0)
#define MAGMA_Z_ONE MAGMA_Z_MAKE(1, 0)
#define MAGMA_Z_NEG_ONE MAGMA_Z_MAKE(-1, 0)

#endif
