/* The C interface of BLAS. Link libtilework_lapack. Complex numbers, even single ones, are passed by address. */
#ifndef TILEWORK_COMPAT_CBLAS_H
#define TILEWORK_COMPAT_CBLAS_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#ifdef TILEWORK_ILP64
#define CBLAS_INT int64_t
#else
#define CBLAS_INT int32_t
#endif
#define CBLAS_INDEX size_t
#define CBLAS_ORDER CBLAS_LAYOUT

typedef enum CBLAS_LAYOUT { CblasRowMajor = 101, CblasColMajor = 102 } CBLAS_LAYOUT;
typedef enum CBLAS_TRANSPOSE { CblasNoTrans = 111, CblasTrans = 112, CblasConjTrans = 113 } CBLAS_TRANSPOSE;
typedef enum CBLAS_UPLO { CblasUpper = 121, CblasLower = 122 } CBLAS_UPLO;
typedef enum CBLAS_DIAG { CblasNonUnit = 131, CblasUnit = 132 } CBLAS_DIAG;
typedef enum CBLAS_SIDE { CblasLeft = 141, CblasRight = 142 } CBLAS_SIDE;

/* In each list, `end` is the suffix, which is _64 for 64-bit integers. p is the precision's letter,
 * T an element, S a scalar argument and R a real number. */
/* NOLINTBEGIN(bugprone-macro-parentheses) */
/* clang-format off */
#define TILEWORK_CBLAS_ALL(end, Int, p, T, S) \
  void cblas_##p##scal##end(Int n, S alpha, T* x, Int incx); \
  void cblas_##p##axpy##end(Int n, S alpha, const T* x, Int incx, T* y, Int incy); \
  void cblas_##p##copy##end(Int n, const T* x, Int incx, T* y, Int incy); \
  void cblas_##p##swap##end(Int n, T* x, Int incx, T* y, Int incy); \
  CBLAS_INDEX cblas_i##p##amax##end(Int n, const T* x, Int incx); \
  void cblas_##p##gemv##end(CBLAS_LAYOUT, CBLAS_TRANSPOSE, Int m, Int n, S alpha, const T* a, Int lda, const T* x, \
      Int incx, S beta, T* y, Int incy); \
  void cblas_##p##gbmv##end(CBLAS_LAYOUT, CBLAS_TRANSPOSE, Int m, Int n, Int kl, Int ku, S alpha, const T* a, \
      Int lda, const T* x, Int incx, S beta, T* y, Int incy); \
  TILEWORK_CBLAS_TRIANGLES(end, Int, p, T, S, m) \
  TILEWORK_CBLAS_TRIANGLES(end, Int, p, T, S, s) \
  void cblas_##p##gemm##end(CBLAS_LAYOUT, CBLAS_TRANSPOSE, CBLAS_TRANSPOSE, Int m, Int n, Int k, S alpha, const T* a, \
      Int lda, const T* b, Int ldb, S beta, T* c, Int ldc); \
  void cblas_##p##gemmtr##end(CBLAS_LAYOUT, CBLAS_UPLO, CBLAS_TRANSPOSE, CBLAS_TRANSPOSE, Int n, Int k, S alpha, \
      const T* a, Int lda, const T* b, Int ldb, S beta, T* c, Int ldc); \
  TILEWORK_CBLAS_LEVEL_3(end, Int, p, sy, T, S, S)

/* `job` is m to multiply, and s to solve. */
#define TILEWORK_CBLAS_TRIANGLES(end, Int, p, T, S, job) \
  void cblas_##p##tr##job##v##end(CBLAS_LAYOUT, CBLAS_UPLO, CBLAS_TRANSPOSE, CBLAS_DIAG, Int n, const T* a, Int lda, \
      T* x, Int incx); \
  void cblas_##p##tb##job##v##end(CBLAS_LAYOUT, CBLAS_UPLO, CBLAS_TRANSPOSE, CBLAS_DIAG, Int n, Int k, const T* a, \
      Int lda, T* x, Int incx); \
  void cblas_##p##tp##job##v##end(CBLAS_LAYOUT, CBLAS_UPLO, CBLAS_TRANSPOSE, CBLAS_DIAG, Int n, const T* a, T* x, \
      Int incx); \
  void cblas_##p##tr##job##m##end(CBLAS_LAYOUT, CBLAS_SIDE, CBLAS_UPLO, CBLAS_TRANSPOSE, CBLAS_DIAG, Int m, Int n, \
      S alpha, const T* a, Int lda, T* b, Int ldb);

/* `full` is sy or he, and `kind` its first letter. */
#define TILEWORK_CBLAS_LEVEL_2(end, Int, p, full, kind, T, S, R) \
  void cblas_##p##full##mv##end(CBLAS_LAYOUT, CBLAS_UPLO, Int n, S alpha, const T* a, Int lda, const T* x, Int incx, \
      S beta, T* y, Int incy); \
  void cblas_##p##kind##bmv##end(CBLAS_LAYOUT, CBLAS_UPLO, Int n, Int k, S alpha, const T* a, Int lda, const T* x, \
      Int incx, S beta, T* y, Int incy); \
  void cblas_##p##kind##pmv##end(CBLAS_LAYOUT, CBLAS_UPLO, Int n, S alpha, const T* a, const T* x, Int incx, S beta, \
      T* y, Int incy); \
  void cblas_##p##full##r##end(CBLAS_LAYOUT, CBLAS_UPLO, Int n, R alpha, const T* x, Int incx, T* a, Int lda); \
  void cblas_##p##kind##pr##end(CBLAS_LAYOUT, CBLAS_UPLO, Int n, R alpha, const T* x, Int incx, T* a); \
  void cblas_##p##full##r2##end(CBLAS_LAYOUT, CBLAS_UPLO, Int n, S alpha, const T* x, Int incx, const T* y, Int incy, \
      T* a, Int lda); \
  void cblas_##p##kind##pr2##end(CBLAS_LAYOUT, CBLAS_UPLO, Int n, S alpha, const T* x, Int incx, const T* y, \
      Int incy, T* a);

#define TILEWORK_CBLAS_LEVEL_3(end, Int, p, full, T, S, R) \
  void cblas_##p##full##mm##end(CBLAS_LAYOUT, CBLAS_SIDE, CBLAS_UPLO, Int m, Int n, S alpha, const T* a, Int lda, \
      const T* b, Int ldb, S beta, T* c, Int ldc); \
  void cblas_##p##full##rk##end(CBLAS_LAYOUT, CBLAS_UPLO, CBLAS_TRANSPOSE, Int n, Int k, R alpha, const T* a, \
      Int lda, R beta, T* c, Int ldc); \
  void cblas_##p##full##r2k##end(CBLAS_LAYOUT, CBLAS_UPLO, CBLAS_TRANSPOSE, Int n, Int k, S alpha, const T* a, \
      Int lda, const T* b, Int ldb, R beta, T* c, Int ldc);

#define TILEWORK_CBLAS_OUTER(end, Int, name, T, S) \
  void name##end(CBLAS_LAYOUT, Int m, Int n, S alpha, const T* x, Int incx, const T* y, Int incy, T* a, Int lda);

#define TILEWORK_CBLAS_REAL(end, Int, p, R) \
  TILEWORK_CBLAS_ALL(end, Int, p, R, R) \
  TILEWORK_CBLAS_LEVEL_2(end, Int, p, sy, s, R, R, R) \
  TILEWORK_CBLAS_OUTER(end, Int, cblas_##p##ger, R, R) \
  R cblas_##p##dot##end(Int n, const R* x, Int incx, const R* y, Int incy); \
  R cblas_##p##nrm2##end(Int n, const R* x, Int incx); \
  R cblas_##p##asum##end(Int n, const R* x, Int incx); \
  void cblas_##p##rot##end(Int n, R* x, Int incx, R* y, Int incy, R c, R s); \
  void cblas_##p##rotg##end(R* a, R* b, R* c, R* s); \
  void cblas_##p##rotm##end(Int n, R* x, Int incx, R* y, Int incy, const R* h); \
  void cblas_##p##rotmg##end(R* d1, R* d2, R* b1, R b2, R* h);

/* r is the letter of the real precision. */
#define TILEWORK_CBLAS_COMPLEX(end, Int, p, r, R) \
  TILEWORK_CBLAS_ALL(end, Int, p, void, const void*) \
  TILEWORK_CBLAS_LEVEL_2(end, Int, p, he, h, void, const void*, R) \
  TILEWORK_CBLAS_LEVEL_3(end, Int, p, he, void, const void*, R) \
  TILEWORK_CBLAS_OUTER(end, Int, cblas_##p##geru, void, const void*) \
  TILEWORK_CBLAS_OUTER(end, Int, cblas_##p##gerc, void, const void*) \
  void cblas_##p##dotu_sub##end(Int n, const void* x, Int incx, const void* y, Int incy, void* result); \
  void cblas_##p##dotc_sub##end(Int n, const void* x, Int incx, const void* y, Int incy, void* result); \
  void cblas_##p##r##scal##end(Int n, R alpha, void* x, Int incx); \
  R cblas_##r##p##nrm2##end(Int n, const void* x, Int incx); \
  R cblas_##r##p##asum##end(Int n, const void* x, Int incx); \
  R cblas_##r##cabs1##end(const void* z); \
  void cblas_##p##r##rot##end(Int n, void* x, Int incx, void* y, Int incy, R c, R s); \
  void cblas_##p##rotg##end(void* a, void* b, R* c, void* s);

#define TILEWORK_CBLAS_WIDTH(end, Int) \
  TILEWORK_CBLAS_REAL(end, Int, s, float) \
  TILEWORK_CBLAS_REAL(end, Int, d, double) \
  TILEWORK_CBLAS_COMPLEX(end, Int, c, s, float) \
  TILEWORK_CBLAS_COMPLEX(end, Int, z, d, double) \
  double cblas_dsdot##end(Int n, const float* x, Int incx, const float* y, Int incy); \
  float cblas_sdsdot##end(Int n, float alpha, const float* x, Int incx, const float* y, Int incy);

TILEWORK_CBLAS_WIDTH(, CBLAS_INT)
TILEWORK_CBLAS_WIDTH(_64, int64_t)
/* clang-format on */
/* NOLINTEND(bugprone-macro-parentheses) */

/* Called for a bad argument. A program may define its own. */
void cblas_xerbla(CBLAS_INT position, const char* routine, const char* format, ...);

#ifdef __cplusplus
}
#endif
#endif
