/* The C interface of BLAS. Link libtilework_lapack. Complex numbers, even single ones, are passed by address. */
#ifndef TILEWORK_COMPAT_CBLAS_H
#define TILEWORK_COMPAT_CBLAS_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

#define CBLAS_INT int
#define CBLAS_INDEX size_t
#define CBLAS_ORDER CBLAS_LAYOUT

typedef enum CBLAS_LAYOUT { CblasRowMajor = 101, CblasColMajor = 102 } CBLAS_LAYOUT;
typedef enum CBLAS_TRANSPOSE { CblasNoTrans = 111, CblasTrans = 112, CblasConjTrans = 113 } CBLAS_TRANSPOSE;
typedef enum CBLAS_UPLO { CblasUpper = 121, CblasLower = 122 } CBLAS_UPLO;
typedef enum CBLAS_DIAG { CblasNonUnit = 131, CblasUnit = 132 } CBLAS_DIAG;
typedef enum CBLAS_SIDE { CblasLeft = 141, CblasRight = 142 } CBLAS_SIDE;

/* In each list, p is the precision's letter, T an element, S a scalar argument and R a real number. */
/* NOLINTBEGIN(bugprone-macro-parentheses) */
/* clang-format off */
#define TILEWORK_CBLAS_ALL(p, T, S) \
  void cblas_##p##scal(int n, S alpha, T* x, int incx); \
  void cblas_##p##axpy(int n, S alpha, const T* x, int incx, T* y, int incy); \
  void cblas_##p##copy(int n, const T* x, int incx, T* y, int incy); \
  void cblas_##p##swap(int n, T* x, int incx, T* y, int incy); \
  CBLAS_INDEX cblas_i##p##amax(int n, const T* x, int incx); \
  void cblas_##p##gemv(CBLAS_LAYOUT, CBLAS_TRANSPOSE, int m, int n, S alpha, const T* a, int lda, \
                       const T* x, int incx, S beta, T* y, int incy); \
  void cblas_##p##gbmv(CBLAS_LAYOUT, CBLAS_TRANSPOSE, int m, int n, int kl, int ku, S alpha, const T* a, int lda, \
                       const T* x, int incx, S beta, T* y, int incy); \
  TILEWORK_CBLAS_TRIANGLES(p, T, S, m) \
  TILEWORK_CBLAS_TRIANGLES(p, T, S, s) \
  void cblas_##p##gemm(CBLAS_LAYOUT, CBLAS_TRANSPOSE, CBLAS_TRANSPOSE, int m, int n, int k, S alpha, \
                       const T* a, int lda, const T* b, int ldb, S beta, T* c, int ldc); \
  TILEWORK_CBLAS_LEVEL_3(p, sy, T, S, S)

/* `job` is m to multiply, and s to solve. */
#define TILEWORK_CBLAS_TRIANGLES(p, T, S, job) \
  void cblas_##p##tr##job##v(CBLAS_LAYOUT, CBLAS_UPLO, CBLAS_TRANSPOSE, CBLAS_DIAG, int n, const T* a, int lda, \
                             T* x, int incx); \
  void cblas_##p##tb##job##v(CBLAS_LAYOUT, CBLAS_UPLO, CBLAS_TRANSPOSE, CBLAS_DIAG, int n, int k, const T* a, int lda, \
                             T* x, int incx); \
  void cblas_##p##tp##job##v(CBLAS_LAYOUT, CBLAS_UPLO, CBLAS_TRANSPOSE, CBLAS_DIAG, int n, const T* a, T* x, int incx); \
  void cblas_##p##tr##job##m(CBLAS_LAYOUT, CBLAS_SIDE, CBLAS_UPLO, CBLAS_TRANSPOSE, CBLAS_DIAG, int m, int n, S alpha, \
                             const T* a, int lda, T* b, int ldb);

/* `full` is sy or he, and `kind` its first letter. */
#define TILEWORK_CBLAS_LEVEL_2(p, full, kind, T, S, R) \
  void cblas_##p##full##mv(CBLAS_LAYOUT, CBLAS_UPLO, int n, S alpha, const T* a, int lda, const T* x, int incx, \
                           S beta, T* y, int incy); \
  void cblas_##p##kind##bmv(CBLAS_LAYOUT, CBLAS_UPLO, int n, int k, S alpha, const T* a, int lda, const T* x, int incx, \
                            S beta, T* y, int incy); \
  void cblas_##p##kind##pmv(CBLAS_LAYOUT, CBLAS_UPLO, int n, S alpha, const T* a, const T* x, int incx, \
                            S beta, T* y, int incy); \
  void cblas_##p##full##r(CBLAS_LAYOUT, CBLAS_UPLO, int n, R alpha, const T* x, int incx, T* a, int lda); \
  void cblas_##p##kind##pr(CBLAS_LAYOUT, CBLAS_UPLO, int n, R alpha, const T* x, int incx, T* a); \
  void cblas_##p##full##r2(CBLAS_LAYOUT, CBLAS_UPLO, int n, S alpha, const T* x, int incx, const T* y, int incy, \
                           T* a, int lda); \
  void cblas_##p##kind##pr2(CBLAS_LAYOUT, CBLAS_UPLO, int n, S alpha, const T* x, int incx, const T* y, int incy, T* a);

#define TILEWORK_CBLAS_LEVEL_3(p, full, T, S, R) \
  void cblas_##p##full##mm(CBLAS_LAYOUT, CBLAS_SIDE, CBLAS_UPLO, int m, int n, S alpha, const T* a, int lda, \
                           const T* b, int ldb, S beta, T* c, int ldc); \
  void cblas_##p##full##rk(CBLAS_LAYOUT, CBLAS_UPLO, CBLAS_TRANSPOSE, int n, int k, R alpha, const T* a, int lda, \
                           R beta, T* c, int ldc); \
  void cblas_##p##full##r2k(CBLAS_LAYOUT, CBLAS_UPLO, CBLAS_TRANSPOSE, int n, int k, S alpha, const T* a, int lda, \
                            const T* b, int ldb, R beta, T* c, int ldc);

#define TILEWORK_CBLAS_OUTER(name, T, S) \
  void name(CBLAS_LAYOUT, int m, int n, S alpha, const T* x, int incx, const T* y, int incy, T* a, int lda);

#define TILEWORK_CBLAS_REAL(p, R) \
  TILEWORK_CBLAS_ALL(p, R, R) \
  TILEWORK_CBLAS_LEVEL_2(p, sy, s, R, R, R) \
  TILEWORK_CBLAS_OUTER(cblas_##p##ger, R, R) \
  R cblas_##p##dot(int n, const R* x, int incx, const R* y, int incy); \
  R cblas_##p##nrm2(int n, const R* x, int incx); \
  R cblas_##p##asum(int n, const R* x, int incx); \
  void cblas_##p##rot(int n, R* x, int incx, R* y, int incy, R c, R s); \
  void cblas_##p##rotg(R* a, R* b, R* c, R* s); \
  void cblas_##p##rotm(int n, R* x, int incx, R* y, int incy, const R* h); \
  void cblas_##p##rotmg(R* d1, R* d2, R* b1, R b2, R* h);

/* r is the letter of the real precision. */
#define TILEWORK_CBLAS_COMPLEX(p, r, R) \
  TILEWORK_CBLAS_ALL(p, void, const void*) \
  TILEWORK_CBLAS_LEVEL_2(p, he, h, void, const void*, R) \
  TILEWORK_CBLAS_LEVEL_3(p, he, void, const void*, R) \
  TILEWORK_CBLAS_OUTER(cblas_##p##geru, void, const void*) \
  TILEWORK_CBLAS_OUTER(cblas_##p##gerc, void, const void*) \
  void cblas_##p##dotu_sub(int n, const void* x, int incx, const void* y, int incy, void* result); \
  void cblas_##p##dotc_sub(int n, const void* x, int incx, const void* y, int incy, void* result); \
  void cblas_##p##r##scal(int n, R alpha, void* x, int incx); \
  R cblas_##r##p##nrm2(int n, const void* x, int incx); \
  R cblas_##r##p##asum(int n, const void* x, int incx); \
  R cblas_##r##cabs1(const void* z); \
  void cblas_##p##r##rot(int n, void* x, int incx, void* y, int incy, R c, R s); \
  void cblas_##p##rotg(void* a, void* b, R* c, void* s);

TILEWORK_CBLAS_REAL(s, float)
TILEWORK_CBLAS_REAL(d, double)
TILEWORK_CBLAS_COMPLEX(c, s, float)
TILEWORK_CBLAS_COMPLEX(z, d, double)
/* clang-format on */
/* NOLINTEND(bugprone-macro-parentheses) */

double cblas_dsdot(int n, const float* x, int incx, const float* y, int incy);
float cblas_sdsdot(int n, float alpha, const float* x, int incx, const float* y, int incy);

/* Called for a bad argument. A program may define its own. */
void cblas_xerbla(int position, const char* routine, const char* format, ...);

#ifdef __cplusplus
}
#endif
#endif
