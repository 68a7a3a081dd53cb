/* The C interface of LAPACK. Link libtilework_lapack. If the system has a lapacke.h, this takes every routine from
 * that, and otherwise declares those that are Tilework's own. Each of those has a `_work` form, and each of the two a
 * `_64` form with 64-bit integers. */
#ifndef TILEWORK_COMPAT_LAPACKE_H
#define TILEWORK_COMPAT_LAPACKE_H

#pragma GCC system_header

#include <stdint.h>

#if __has_include_next(<lapacke.h>) && !defined(TILEWORK_LAPACKE_ALONE)
#if defined(TILEWORK_ILP64) && !defined(LAPACK_ILP64)
#define LAPACK_ILP64
#endif
#include_next <lapacke.h>
#else
#define TILEWORK_DECLARES_PLAIN_LAPACKE

#ifdef TILEWORK_ILP64
#define lapack_int int64_t
#else
#define lapack_int int32_t
#endif
#define lapack_logical lapack_int

/* A program may first define these as any types that hold two reals. */
#ifndef lapack_complex_float
#if defined(__cplusplus) && defined(LAPACK_COMPLEX_CPP)
#include <complex>
#define lapack_complex_float std::complex<float>
#define lapack_complex_double std::complex<double>
#else
#define lapack_complex_float float _Complex
#define lapack_complex_double double _Complex
#endif
#endif

#define LAPACK_ROW_MAJOR 101
#define LAPACK_COL_MAJOR 102
#define LAPACK_WORK_MEMORY_ERROR (-1010)
#define LAPACK_TRANSPOSE_MEMORY_ERROR (-1011)

typedef lapack_logical (*LAPACK_S_SELECT2)(const float*, const float*);
typedef lapack_logical (*LAPACK_S_SELECT3)(const float*, const float*, const float*);
typedef lapack_logical (*LAPACK_D_SELECT2)(const double*, const double*);
typedef lapack_logical (*LAPACK_D_SELECT3)(const double*, const double*, const double*);
typedef lapack_logical (*LAPACK_C_SELECT1)(const lapack_complex_float*);
typedef lapack_logical (*LAPACK_C_SELECT2)(const lapack_complex_float*, const lapack_complex_float*);
typedef lapack_logical (*LAPACK_Z_SELECT1)(const lapack_complex_double*);
typedef lapack_logical (*LAPACK_Z_SELECT2)(const lapack_complex_double*, const lapack_complex_double*);
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* In each list, `letter` is the precision's, `end` the suffix, Int an integer, T an element and R a real number. */
/* NOLINTBEGIN(bugprone-macro-parentheses) */
/* clang-format off */
#define TILEWORK_ITEMS(...) __VA_ARGS__
#define TILEWORK_PAIR(name, end, Result, arguments, work_arguments) \
  Result LAPACKE_##name##end arguments; \
  Result LAPACKE_##name##_work##end work_arguments;
/* For the usual case, in which the workspaces come last. */
#define TILEWORK_ROUTINE(name, end, Result, arguments, workspaces) \
  Result LAPACKE_##name##end arguments; \
  Result LAPACKE_##name##_work##end(TILEWORK_ITEMS arguments TILEWORK_ITEMS workspaces);

#define TILEWORK_LAPACKE_ALL(letter, end, Int, T, R) \
  TILEWORK_ROUTINE(letter##getrf, end, Int, (int layout, Int m, Int n, T* a, Int lda, Int* ipiv), ()) \
  TILEWORK_ROUTINE(letter##getrs, end, Int, (int layout, char trans, Int n, Int nrhs, const T* a, Int lda, \
      const Int* ipiv, T* b, Int ldb), ()) \
  TILEWORK_ROUTINE(letter##gesv, end, Int, (int layout, Int n, Int nrhs, T* a, Int lda, Int* ipiv, T* b, Int ldb), ()) \
  TILEWORK_ROUTINE(letter##getri, end, Int, (int layout, Int n, T* a, Int lda, const Int* ipiv), (, T* work, \
      Int lwork)) \
  TILEWORK_ROUTINE(letter##lange, end, R, (int layout, char norm, Int m, Int n, const T* a, Int lda), (, R* work)) \
  TILEWORK_ROUTINE(letter##potrf, end, Int, (int layout, char uplo, Int n, T* a, Int lda), ()) \
  TILEWORK_ROUTINE(letter##potrs, end, Int, (int layout, char uplo, Int n, Int nrhs, const T* a, Int lda, T* b, \
      Int ldb), ()) \
  TILEWORK_ROUTINE(letter##posv, end, Int, (int layout, char uplo, Int n, Int nrhs, T* a, Int lda, T* b, Int ldb), ()) \
  TILEWORK_ROUTINE(letter##potri, end, Int, (int layout, char uplo, Int n, T* a, Int lda), ()) \
  TILEWORK_ROUTINE(letter##pstrf, end, Int, (int layout, char uplo, Int n, T* a, Int lda, Int* piv, Int* rank, R tol), \
      (, R* work)) \
  TILEWORK_ROUTINE(letter##sytrf, end, Int, (int layout, char uplo, Int n, T* a, Int lda, Int* ipiv), (, T* work, \
      Int lwork)) \
  TILEWORK_ROUTINE(letter##sytrs, end, Int, (int layout, char uplo, Int n, Int nrhs, const T* a, Int lda, \
      const Int* ipiv, T* b, Int ldb), ()) \
  TILEWORK_ROUTINE(letter##sysv, end, Int, (int layout, char uplo, Int n, Int nrhs, T* a, Int lda, Int* ipiv, T* b, \
      Int ldb), (, T* work, Int lwork)) \
  TILEWORK_ROUTINE(letter##sytri, end, Int, (int layout, char uplo, Int n, T* a, Int lda, const Int* ipiv), \
      (, T* work)) \
  TILEWORK_ROUTINE(letter##trtri, end, Int, (int layout, char uplo, char diag, Int n, T* a, Int lda), ()) \
  TILEWORK_ROUTINE(letter##trtrs, end, Int, (int layout, char uplo, char trans, char diag, Int n, Int nrhs, \
      const T* a, Int lda, T* b, Int ldb), ()) \
  TILEWORK_ROUTINE(letter##gbtrf, end, Int, (int layout, Int m, Int n, Int kl, Int ku, T* ab, Int ldab, Int* ipiv), \
      ()) \
  TILEWORK_ROUTINE(letter##gbtrs, end, Int, (int layout, char trans, Int n, Int kl, Int ku, Int nrhs, const T* ab, \
      Int ldab, const Int* ipiv, T* b, Int ldb), ()) \
  TILEWORK_ROUTINE(letter##gbsv, end, Int, (int layout, Int n, Int kl, Int ku, Int nrhs, T* ab, Int ldab, Int* ipiv, \
      T* b, Int ldb), ()) \
  TILEWORK_ROUTINE(letter##pbtrf, end, Int, (int layout, char uplo, Int n, Int kd, T* ab, Int ldab), ()) \
  TILEWORK_ROUTINE(letter##pbtrs, end, Int, (int layout, char uplo, Int n, Int kd, Int nrhs, const T* ab, Int ldab, \
      T* b, Int ldb), ()) \
  TILEWORK_ROUTINE(letter##pbsv, end, Int, (int layout, char uplo, Int n, Int kd, Int nrhs, T* ab, Int ldab, T* b, \
      Int ldb), ()) \
  TILEWORK_ROUTINE(letter##gttrf, end, Int, (Int n, T* dl, T* d, T* du, T* du2, Int* ipiv), ()) \
  TILEWORK_ROUTINE(letter##gttrs, end, Int, (int layout, char trans, Int n, Int nrhs, const T* dl, const T* d, \
      const T* du, const T* du2, const Int* ipiv, T* b, Int ldb), ()) \
  TILEWORK_ROUTINE(letter##gtsv, end, Int, (int layout, Int n, Int nrhs, T* dl, T* d, T* du, T* b, Int ldb), ()) \
  TILEWORK_ROUTINE(letter##ptsv, end, Int, (int layout, Int n, Int nrhs, R* d, T* e, T* b, Int ldb), ()) \
  TILEWORK_ROUTINE(letter##geqrf, end, Int, (int layout, Int m, Int n, T* a, Int lda, T* tau), (, T* work, Int lwork)) \
  TILEWORK_ROUTINE(letter##gelqf, end, Int, (int layout, Int m, Int n, T* a, Int lda, T* tau), (, T* work, Int lwork)) \
  TILEWORK_ROUTINE(letter##geqrt, end, Int, (int layout, Int m, Int n, Int nb, T* a, Int lda, T* t, Int ldt), \
      (, T* work)) \
  TILEWORK_ROUTINE(letter##gemqrt, end, Int, (int layout, char side, char trans, Int m, Int n, Int k, Int nb, \
      const T* v, Int ldv, const T* t, Int ldt, T* c, Int ldc), (, T* work)) \
  TILEWORK_ROUTINE(letter##gels, end, Int, (int layout, char trans, Int m, Int n, Int nrhs, T* a, Int lda, T* b, \
      Int ldb), (, T* work, Int lwork)) \
  TILEWORK_ROUTINE(letter##gebrd, end, Int, (int layout, Int m, Int n, T* a, Int lda, R* d, R* e, T* tauq, T* taup), \
      (, T* work, Int lwork)) \
  TILEWORK_ROUTINE(letter##bdsqr, end, Int, (int layout, char uplo, Int n, Int ncvt, Int nru, Int ncc, R* d, R* e, \
      T* vt, Int ldvt, T* u, Int ldu, T* c, Int ldc), (, R* work)) \
  TILEWORK_ROUTINE(letter##stemr, end, Int, (int layout, char jobz, char range, Int n, R* d, R* e, R vl, R vu, Int il, \
      Int iu, Int* m, R* w, T* z, Int ldz, Int nzc, Int* isuppz, Int* tryrac), (, R* work, Int lwork, Int* iwork, \
      Int liwork)) \
  TILEWORK_PAIR(letter##stein, end, Int, (int layout, Int n, const R* d, const R* e, Int m, const R* w, \
      const Int* iblock, const Int* isplit, T* z, Int ldz, Int* ifail), (int layout, Int n, const R* d, const R* e, \
      Int m, const R* w, const Int* iblock, const Int* isplit, T* z, Int ldz, R* work, Int* iwork, Int* ifail)) \
  TILEWORK_ROUTINE(letter##gebal, end, Int, (int layout, char job, Int n, T* a, Int lda, Int* ilo, Int* ihi, \
      R* scale), ()) \
  TILEWORK_ROUTINE(letter##gebak, end, Int, (int layout, char job, char side, Int n, Int ilo, Int ihi, const R* scale, \
      Int m, T* v, Int ldv), ()) \
  TILEWORK_ROUTINE(letter##gehrd, end, Int, (int layout, Int n, Int ilo, Int ihi, T* a, Int lda, T* tau), (, T* work, \
      Int lwork)) \
  TILEWORK_ROUTINE(letter##trsyl, end, Int, (int layout, char trana, char tranb, Int isgn, Int m, Int n, const T* a, \
      Int lda, const T* b, Int ldb, T* c, Int ldc, R* scale), ())

#define TILEWORK_LAPACKE_REAL(letter, end, Int, T, R, SELECT, SELECT_PAIR) \
  TILEWORK_LAPACKE_ALL(letter, end, Int, T, R) \
  TILEWORK_PAIR(letter##gesvx, end, Int, (int layout, char fact, char trans, Int n, Int nrhs, T* a, Int lda, T* af, \
      Int ldaf, Int* ipiv, char* equed, R* r, R* c, T* b, Int ldb, T* x, Int ldx, R* rcond, R* ferr, R* berr, \
      R* rpivot), (int layout, char fact, char trans, Int n, Int nrhs, T* a, Int lda, T* af, Int ldaf, Int* ipiv, \
      char* equed, R* r, R* c, T* b, Int ldb, T* x, Int ldx, R* rcond, R* ferr, R* berr, T* work, Int* iwork)) \
  TILEWORK_ROUTINE(letter##gecon, end, Int, (int layout, char norm, Int n, const T* a, Int lda, R anorm, R* rcond), \
      (, T* work, Int* iwork)) \
  TILEWORK_ROUTINE(letter##posvx, end, Int, (int layout, char fact, char uplo, Int n, Int nrhs, T* a, Int lda, T* af, \
      Int ldaf, char* equed, R* s, T* b, Int ldb, T* x, Int ldx, R* rcond, R* ferr, R* berr), (, T* work, Int* iwork)) \
  TILEWORK_ROUTINE(letter##pocon, end, Int, (int layout, char uplo, Int n, const T* a, Int lda, R anorm, R* rcond), \
      (, T* work, Int* iwork)) \
  TILEWORK_ROUTINE(letter##sycon, end, Int, (int layout, char uplo, Int n, const T* a, Int lda, const Int* ipiv, \
      R anorm, R* rcond), (, T* work, Int* iwork)) \
  TILEWORK_ROUTINE(letter##trcon, end, Int, (int layout, char norm, char uplo, char diag, Int n, const T* a, Int lda, \
      R* rcond), (, T* work, Int* iwork)) \
  TILEWORK_ROUTINE(letter##gbcon, end, Int, (int layout, char norm, Int n, Int kl, Int ku, const T* ab, Int ldab, \
      const Int* ipiv, R anorm, R* rcond), (, T* work, Int* iwork)) \
  TILEWORK_ROUTINE(letter##orgqr, end, Int, (int layout, Int m, Int n, Int k, T* a, Int lda, const T* tau), \
      (, T* work, Int lwork)) \
  TILEWORK_ROUTINE(letter##ormqr, end, Int, (int layout, char side, char trans, Int m, Int n, Int k, const T* a, \
      Int lda, const T* tau, T* c, Int ldc), (, T* work, Int lwork)) \
  TILEWORK_ROUTINE(letter##geqp3, end, Int, (int layout, Int m, Int n, T* a, Int lda, Int* jpvt, T* tau), (, T* work, \
      Int lwork)) \
  TILEWORK_ROUTINE(letter##gelsd, end, Int, (int layout, Int m, Int n, Int nrhs, T* a, Int lda, T* b, Int ldb, R* s, \
      R rcond, Int* rank), (, T* work, Int lwork, Int* iwork)) \
  TILEWORK_ROUTINE(letter##gelss, end, Int, (int layout, Int m, Int n, Int nrhs, T* a, Int lda, T* b, Int ldb, R* s, \
      R rcond, Int* rank), (, T* work, Int lwork)) \
  TILEWORK_ROUTINE(letter##gelsy, end, Int, (int layout, Int m, Int n, Int nrhs, T* a, Int lda, T* b, Int ldb, \
      Int* jpvt, R rcond, Int* rank), (, T* work, Int lwork)) \
  TILEWORK_PAIR(letter##gesvd, end, Int, (int layout, char jobu, char jobvt, Int m, Int n, T* a, Int lda, R* s, T* u, \
      Int ldu, T* vt, Int ldvt, R* superb), (int layout, char jobu, char jobvt, Int m, Int n, T* a, Int lda, R* s, \
      T* u, Int ldu, T* vt, Int ldvt, T* work, Int lwork)) \
  TILEWORK_ROUTINE(letter##gesdd, end, Int, (int layout, char jobz, Int m, Int n, T* a, Int lda, R* s, T* u, Int ldu, \
      T* vt, Int ldvt), (, T* work, Int lwork, Int* iwork)) \
  TILEWORK_PAIR(letter##ggsvd3, end, Int, (int layout, char jobu, char jobv, char jobq, Int m, Int n, Int p, Int* k, \
      Int* l, T* a, Int lda, T* b, Int ldb, R* alpha, R* beta, T* u, Int ldu, T* v, Int ldv, T* q, Int ldq, \
      Int* iwork), (int layout, char jobu, char jobv, char jobq, Int m, Int n, Int p, Int* k, Int* l, T* a, Int lda, \
      T* b, Int ldb, R* alpha, R* beta, T* u, Int ldu, T* v, Int ldv, T* q, Int ldq, T* work, Int lwork, Int* iwork)) \
  TILEWORK_ROUTINE(letter##orgbr, end, Int, (int layout, char vect, Int m, Int n, Int k, T* a, Int lda, const T* tau), \
      (, T* work, Int lwork)) \
  TILEWORK_ROUTINE(letter##ormbr, end, Int, (int layout, char vect, char side, char trans, Int m, Int n, Int k, \
      const T* a, Int lda, const T* tau, T* c, Int ldc), (, T* work, Int lwork)) \
  TILEWORK_ROUTINE(letter##syev, end, Int, (int layout, char jobz, char uplo, Int n, T* a, Int lda, R* w), (, T* work, \
      Int lwork)) \
  TILEWORK_ROUTINE(letter##syevd, end, Int, (int layout, char jobz, char uplo, Int n, T* a, Int lda, R* w), \
      (, T* work, Int lwork, Int* iwork, Int liwork)) \
  TILEWORK_ROUTINE(letter##syevr, end, Int, (int layout, char jobz, char range, char uplo, Int n, T* a, Int lda, R vl, \
      R vu, Int il, Int iu, R abstol, Int* m, R* w, T* z, Int ldz, Int* isuppz), (, T* work, Int lwork, Int* iwork, \
      Int liwork)) \
  TILEWORK_PAIR(letter##syevx, end, Int, (int layout, char jobz, char range, char uplo, Int n, T* a, Int lda, R vl, \
      R vu, Int il, Int iu, R abstol, Int* m, R* w, T* z, Int ldz, Int* ifail), (int layout, char jobz, char range, \
      char uplo, Int n, T* a, Int lda, R vl, R vu, Int il, Int iu, R abstol, Int* m, R* w, T* z, Int ldz, T* work, \
      Int lwork, Int* iwork, Int* ifail)) \
  TILEWORK_ROUTINE(letter##sygv, end, Int, (int layout, Int itype, char jobz, char uplo, Int n, T* a, Int lda, T* b, \
      Int ldb, R* w), (, T* work, Int lwork)) \
  TILEWORK_ROUTINE(letter##sygvd, end, Int, (int layout, Int itype, char jobz, char uplo, Int n, T* a, Int lda, T* b, \
      Int ldb, R* w), (, T* work, Int lwork, Int* iwork, Int liwork)) \
  TILEWORK_PAIR(letter##sygvx, end, Int, (int layout, Int itype, char jobz, char range, char uplo, Int n, T* a, \
      Int lda, T* b, Int ldb, R vl, R vu, Int il, Int iu, R abstol, Int* m, R* w, T* z, Int ldz, Int* ifail), \
      (int layout, Int itype, char jobz, char range, char uplo, Int n, T* a, Int lda, T* b, Int ldb, R vl, R vu, \
      Int il, Int iu, R abstol, Int* m, R* w, T* z, Int ldz, T* work, Int lwork, Int* iwork, Int* ifail)) \
  TILEWORK_ROUTINE(letter##sytrd, end, Int, (int layout, char uplo, Int n, T* a, Int lda, R* d, R* e, T* tau), \
      (, T* work, Int lwork)) \
  TILEWORK_ROUTINE(letter##orgtr, end, Int, (int layout, char uplo, Int n, T* a, Int lda, const T* tau), (, T* work, \
      Int lwork)) \
  TILEWORK_ROUTINE(letter##ormtr, end, Int, (int layout, char side, char uplo, char trans, Int m, Int n, const T* a, \
      Int lda, const T* tau, T* c, Int ldc), (, T* work, Int lwork)) \
  TILEWORK_ROUTINE(letter##stev, end, Int, (int layout, char jobz, Int n, R* d, R* e, R* z, Int ldz), (, R* work)) \
  TILEWORK_ROUTINE(letter##sterf, end, Int, (Int n, R* d, R* e), ()) \
  TILEWORK_ROUTINE(letter##stedc, end, Int, (int layout, char compz, Int n, R* d, R* e, T* z, Int ldz), (, T* work, \
      Int lwork, Int* iwork, Int liwork)) \
  TILEWORK_ROUTINE(letter##stebz, end, Int, (char range, char order, Int n, R vl, R vu, Int il, Int iu, R abstol, \
      const R* d, const R* e, Int* m, Int* nsplit, R* w, Int* iblock, Int* isplit), (, R* work, Int* iwork)) \
  TILEWORK_ROUTINE(letter##geev, end, Int, (int layout, char jobvl, char jobvr, Int n, T* a, Int lda, T* wr, T* wi, \
      T* vl, Int ldvl, T* vr, Int ldvr), (, T* work, Int lwork)) \
  TILEWORK_ROUTINE(letter##geevx, end, Int, (int layout, char balanc, char jobvl, char jobvr, char sense, Int n, T* a, \
      Int lda, T* wr, T* wi, T* vl, Int ldvl, T* vr, Int ldvr, Int* ilo, Int* ihi, R* scale, R* abnrm, R* rconde, \
      R* rcondv), (, T* work, Int lwork, Int* iwork)) \
  TILEWORK_ROUTINE(letter##gees, end, Int, (int layout, char jobvs, char sort, SELECT select, Int n, T* a, Int lda, \
      Int* sdim, T* wr, T* wi, T* vs, Int ldvs), (, T* work, Int lwork, Int* bwork)) \
  TILEWORK_ROUTINE(letter##geesx, end, Int, (int layout, char jobvs, char sort, SELECT select, char sense, Int n, \
      T* a, Int lda, Int* sdim, T* wr, T* wi, T* vs, Int ldvs, R* rconde, R* rcondv), (, T* work, Int lwork, \
      Int* iwork, Int liwork, Int* bwork)) \
  TILEWORK_ROUTINE(letter##orghr, end, Int, (int layout, Int n, Int ilo, Int ihi, T* a, Int lda, const T* tau), \
      (, T* work, Int lwork)) \
  TILEWORK_ROUTINE(letter##ormhr, end, Int, (int layout, char side, char trans, Int m, Int n, Int ilo, Int ihi, \
      const T* a, Int lda, const T* tau, T* c, Int ldc), (, T* work, Int lwork)) \
  TILEWORK_ROUTINE(letter##hseqr, end, Int, (int layout, char job, char compz, Int n, Int ilo, Int ihi, T* h, Int ldh, \
      T* wr, T* wi, T* z, Int ldz), (, T* work, Int lwork)) \
  TILEWORK_ROUTINE(letter##trevc, end, Int, (int layout, char side, char howmny, Int* select, Int n, const T* t, \
      Int ldt, T* vl, Int ldvl, T* vr, Int ldvr, Int mm, Int* m), (, T* work)) \
  TILEWORK_ROUTINE(letter##trsen, end, Int, (int layout, char job, char compq, const Int* select, Int n, T* t, \
      Int ldt, T* q, Int ldq, T* wr, T* wi, Int* m, R* s, R* sep), (, T* work, Int lwork, Int* iwork, Int liwork)) \
  TILEWORK_ROUTINE(letter##ggev, end, Int, (int layout, char jobvl, char jobvr, Int n, T* a, Int lda, T* b, Int ldb, \
      T* alphar, T* alphai, T* beta, T* vl, Int ldvl, T* vr, Int ldvr), (, T* work, Int lwork)) \
  TILEWORK_ROUTINE(letter##ggev3, end, Int, (int layout, char jobvl, char jobvr, Int n, T* a, Int lda, T* b, Int ldb, \
      T* alphar, T* alphai, T* beta, T* vl, Int ldvl, T* vr, Int ldvr), (, T* work, Int lwork)) \
  TILEWORK_ROUTINE(letter##gges, end, Int, (int layout, char jobvsl, char jobvsr, char sort, SELECT_PAIR selctg, \
      Int n, T* a, Int lda, T* b, Int ldb, Int* sdim, T* alphar, T* alphai, T* beta, T* vsl, Int ldvsl, T* vsr, \
      Int ldvsr), (, T* work, Int lwork, Int* bwork)) \
  TILEWORK_ROUTINE(letter##gges3, end, Int, (int layout, char jobvsl, char jobvsr, char sort, SELECT_PAIR selctg, \
      Int n, T* a, Int lda, T* b, Int ldb, Int* sdim, T* alphar, T* alphai, T* beta, T* vsl, Int ldvsl, T* vsr, \
      Int ldvsr), (, T* work, Int lwork, Int* bwork)) \
  TILEWORK_ROUTINE(letter##tgsen, end, Int, (int layout, Int ijob, Int wantq, Int wantz, const Int* select, Int n, \
      T* a, Int lda, T* b, Int ldb, T* alphar, T* alphai, T* beta, T* q, Int ldq, T* z, Int ldz, Int* m, R* pl, R* pr, \
      R* dif), (, T* work, Int lwork, Int* iwork, Int liwork))

#define TILEWORK_LAPACKE_COMPLEX(letter, end, Int, T, R, SELECT, SELECT_PAIR) \
  TILEWORK_LAPACKE_ALL(letter, end, Int, T, R) \
  TILEWORK_PAIR(letter##gesvx, end, Int, (int layout, char fact, char trans, Int n, Int nrhs, T* a, Int lda, T* af, \
      Int ldaf, Int* ipiv, char* equed, R* r, R* c, T* b, Int ldb, T* x, Int ldx, R* rcond, R* ferr, R* berr, \
      R* rpivot), (int layout, char fact, char trans, Int n, Int nrhs, T* a, Int lda, T* af, Int ldaf, Int* ipiv, \
      char* equed, R* r, R* c, T* b, Int ldb, T* x, Int ldx, R* rcond, R* ferr, R* berr, T* work, R* rwork)) \
  TILEWORK_ROUTINE(letter##gecon, end, Int, (int layout, char norm, Int n, const T* a, Int lda, R anorm, R* rcond), \
      (, T* work, R* rwork)) \
  TILEWORK_ROUTINE(letter##posvx, end, Int, (int layout, char fact, char uplo, Int n, Int nrhs, T* a, Int lda, T* af, \
      Int ldaf, char* equed, R* s, T* b, Int ldb, T* x, Int ldx, R* rcond, R* ferr, R* berr), (, T* work, R* rwork)) \
  TILEWORK_ROUTINE(letter##pocon, end, Int, (int layout, char uplo, Int n, const T* a, Int lda, R anorm, R* rcond), \
      (, T* work, R* rwork)) \
  TILEWORK_ROUTINE(letter##sycon, end, Int, (int layout, char uplo, Int n, const T* a, Int lda, const Int* ipiv, \
      R anorm, R* rcond), (, T* work)) \
  TILEWORK_ROUTINE(letter##hetrf, end, Int, (int layout, char uplo, Int n, T* a, Int lda, Int* ipiv), (, T* work, \
      Int lwork)) \
  TILEWORK_ROUTINE(letter##hetrs, end, Int, (int layout, char uplo, Int n, Int nrhs, const T* a, Int lda, \
      const Int* ipiv, T* b, Int ldb), ()) \
  TILEWORK_ROUTINE(letter##hesv, end, Int, (int layout, char uplo, Int n, Int nrhs, T* a, Int lda, Int* ipiv, T* b, \
      Int ldb), (, T* work, Int lwork)) \
  TILEWORK_ROUTINE(letter##hetri, end, Int, (int layout, char uplo, Int n, T* a, Int lda, const Int* ipiv), \
      (, T* work)) \
  TILEWORK_ROUTINE(letter##hecon, end, Int, (int layout, char uplo, Int n, const T* a, Int lda, const Int* ipiv, \
      R anorm, R* rcond), (, T* work)) \
  TILEWORK_ROUTINE(letter##trcon, end, Int, (int layout, char norm, char uplo, char diag, Int n, const T* a, Int lda, \
      R* rcond), (, T* work, R* rwork)) \
  TILEWORK_ROUTINE(letter##gbcon, end, Int, (int layout, char norm, Int n, Int kl, Int ku, const T* ab, Int ldab, \
      const Int* ipiv, R anorm, R* rcond), (, T* work, R* rwork)) \
  TILEWORK_ROUTINE(letter##ungqr, end, Int, (int layout, Int m, Int n, Int k, T* a, Int lda, const T* tau), \
      (, T* work, Int lwork)) \
  TILEWORK_ROUTINE(letter##unmqr, end, Int, (int layout, char side, char trans, Int m, Int n, Int k, const T* a, \
      Int lda, const T* tau, T* c, Int ldc), (, T* work, Int lwork)) \
  TILEWORK_ROUTINE(letter##geqp3, end, Int, (int layout, Int m, Int n, T* a, Int lda, Int* jpvt, T* tau), (, T* work, \
      Int lwork, R* rwork)) \
  TILEWORK_ROUTINE(letter##gelsd, end, Int, (int layout, Int m, Int n, Int nrhs, T* a, Int lda, T* b, Int ldb, R* s, \
      R rcond, Int* rank), (, T* work, Int lwork, R* rwork, Int* iwork)) \
  TILEWORK_ROUTINE(letter##gelss, end, Int, (int layout, Int m, Int n, Int nrhs, T* a, Int lda, T* b, Int ldb, R* s, \
      R rcond, Int* rank), (, T* work, Int lwork, R* rwork)) \
  TILEWORK_ROUTINE(letter##gelsy, end, Int, (int layout, Int m, Int n, Int nrhs, T* a, Int lda, T* b, Int ldb, \
      Int* jpvt, R rcond, Int* rank), (, T* work, Int lwork, R* rwork)) \
  TILEWORK_PAIR(letter##gesvd, end, Int, (int layout, char jobu, char jobvt, Int m, Int n, T* a, Int lda, R* s, T* u, \
      Int ldu, T* vt, Int ldvt, R* superb), (int layout, char jobu, char jobvt, Int m, Int n, T* a, Int lda, R* s, \
      T* u, Int ldu, T* vt, Int ldvt, T* work, Int lwork, R* rwork)) \
  TILEWORK_ROUTINE(letter##gesdd, end, Int, (int layout, char jobz, Int m, Int n, T* a, Int lda, R* s, T* u, Int ldu, \
      T* vt, Int ldvt), (, T* work, Int lwork, R* rwork, Int* iwork)) \
  TILEWORK_PAIR(letter##ggsvd3, end, Int, (int layout, char jobu, char jobv, char jobq, Int m, Int n, Int p, Int* k, \
      Int* l, T* a, Int lda, T* b, Int ldb, R* alpha, R* beta, T* u, Int ldu, T* v, Int ldv, T* q, Int ldq, \
      Int* iwork), (int layout, char jobu, char jobv, char jobq, Int m, Int n, Int p, Int* k, Int* l, T* a, Int lda, \
      T* b, Int ldb, R* alpha, R* beta, T* u, Int ldu, T* v, Int ldv, T* q, Int ldq, T* work, Int lwork, R* rwork, \
      Int* iwork)) \
  TILEWORK_ROUTINE(letter##ungbr, end, Int, (int layout, char vect, Int m, Int n, Int k, T* a, Int lda, const T* tau), \
      (, T* work, Int lwork)) \
  TILEWORK_ROUTINE(letter##unmbr, end, Int, (int layout, char vect, char side, char trans, Int m, Int n, Int k, \
      const T* a, Int lda, const T* tau, T* c, Int ldc), (, T* work, Int lwork)) \
  TILEWORK_ROUTINE(letter##heev, end, Int, (int layout, char jobz, char uplo, Int n, T* a, Int lda, R* w), (, T* work, \
      Int lwork, R* rwork)) \
  TILEWORK_ROUTINE(letter##heevd, end, Int, (int layout, char jobz, char uplo, Int n, T* a, Int lda, R* w), \
      (, T* work, Int lwork, R* rwork, Int lrwork, Int* iwork, Int liwork)) \
  TILEWORK_ROUTINE(letter##heevr, end, Int, (int layout, char jobz, char range, char uplo, Int n, T* a, Int lda, R vl, \
      R vu, Int il, Int iu, R abstol, Int* m, R* w, T* z, Int ldz, Int* isuppz), (, T* work, Int lwork, R* rwork, \
      Int lrwork, Int* iwork, Int liwork)) \
  TILEWORK_PAIR(letter##heevx, end, Int, (int layout, char jobz, char range, char uplo, Int n, T* a, Int lda, R vl, \
      R vu, Int il, Int iu, R abstol, Int* m, R* w, T* z, Int ldz, Int* ifail), (int layout, char jobz, char range, \
      char uplo, Int n, T* a, Int lda, R vl, R vu, Int il, Int iu, R abstol, Int* m, R* w, T* z, Int ldz, T* work, \
      Int lwork, R* rwork, Int* iwork, Int* ifail)) \
  TILEWORK_ROUTINE(letter##hegv, end, Int, (int layout, Int itype, char jobz, char uplo, Int n, T* a, Int lda, T* b, \
      Int ldb, R* w), (, T* work, Int lwork, R* rwork)) \
  TILEWORK_ROUTINE(letter##hegvd, end, Int, (int layout, Int itype, char jobz, char uplo, Int n, T* a, Int lda, T* b, \
      Int ldb, R* w), (, T* work, Int lwork, R* rwork, Int lrwork, Int* iwork, Int liwork)) \
  TILEWORK_PAIR(letter##hegvx, end, Int, (int layout, Int itype, char jobz, char range, char uplo, Int n, T* a, \
      Int lda, T* b, Int ldb, R vl, R vu, Int il, Int iu, R abstol, Int* m, R* w, T* z, Int ldz, Int* ifail), \
      (int layout, Int itype, char jobz, char range, char uplo, Int n, T* a, Int lda, T* b, Int ldb, R vl, R vu, \
      Int il, Int iu, R abstol, Int* m, R* w, T* z, Int ldz, T* work, Int lwork, R* rwork, Int* iwork, Int* ifail)) \
  TILEWORK_ROUTINE(letter##hetrd, end, Int, (int layout, char uplo, Int n, T* a, Int lda, R* d, R* e, T* tau), \
      (, T* work, Int lwork)) \
  TILEWORK_ROUTINE(letter##ungtr, end, Int, (int layout, char uplo, Int n, T* a, Int lda, const T* tau), (, T* work, \
      Int lwork)) \
  TILEWORK_ROUTINE(letter##unmtr, end, Int, (int layout, char side, char uplo, char trans, Int m, Int n, const T* a, \
      Int lda, const T* tau, T* c, Int ldc), (, T* work, Int lwork)) \
  TILEWORK_ROUTINE(letter##stedc, end, Int, (int layout, char compz, Int n, R* d, R* e, T* z, Int ldz), (, T* work, \
      Int lwork, R* rwork, Int lrwork, Int* iwork, Int liwork)) \
  TILEWORK_ROUTINE(letter##geev, end, Int, (int layout, char jobvl, char jobvr, Int n, T* a, Int lda, T* w, T* vl, \
      Int ldvl, T* vr, Int ldvr), (, T* work, Int lwork, R* rwork)) \
  TILEWORK_ROUTINE(letter##geevx, end, Int, (int layout, char balanc, char jobvl, char jobvr, char sense, Int n, T* a, \
      Int lda, T* w, T* vl, Int ldvl, T* vr, Int ldvr, Int* ilo, Int* ihi, R* scale, R* abnrm, R* rconde, R* rcondv), \
      (, T* work, Int lwork, R* rwork)) \
  TILEWORK_ROUTINE(letter##gees, end, Int, (int layout, char jobvs, char sort, SELECT select, Int n, T* a, Int lda, \
      Int* sdim, T* w, T* vs, Int ldvs), (, T* work, Int lwork, R* rwork, Int* bwork)) \
  TILEWORK_ROUTINE(letter##geesx, end, Int, (int layout, char jobvs, char sort, SELECT select, char sense, Int n, \
      T* a, Int lda, Int* sdim, T* w, T* vs, Int ldvs, R* rconde, R* rcondv), (, T* work, Int lwork, R* rwork, \
      Int* bwork)) \
  TILEWORK_ROUTINE(letter##unghr, end, Int, (int layout, Int n, Int ilo, Int ihi, T* a, Int lda, const T* tau), \
      (, T* work, Int lwork)) \
  TILEWORK_ROUTINE(letter##unmhr, end, Int, (int layout, char side, char trans, Int m, Int n, Int ilo, Int ihi, \
      const T* a, Int lda, const T* tau, T* c, Int ldc), (, T* work, Int lwork)) \
  TILEWORK_ROUTINE(letter##hseqr, end, Int, (int layout, char job, char compz, Int n, Int ilo, Int ihi, T* h, Int ldh, \
      T* w, T* z, Int ldz), (, T* work, Int lwork)) \
  TILEWORK_ROUTINE(letter##trevc, end, Int, (int layout, char side, char howmny, const Int* select, Int n, T* t, \
      Int ldt, T* vl, Int ldvl, T* vr, Int ldvr, Int mm, Int* m), (, T* work, R* rwork)) \
  TILEWORK_ROUTINE(letter##trsen, end, Int, (int layout, char job, char compq, const Int* select, Int n, T* t, \
      Int ldt, T* q, Int ldq, T* w, Int* m, R* s, R* sep), (, T* work, Int lwork)) \
  TILEWORK_ROUTINE(letter##ggev, end, Int, (int layout, char jobvl, char jobvr, Int n, T* a, Int lda, T* b, Int ldb, \
      T* alpha, T* beta, T* vl, Int ldvl, T* vr, Int ldvr), (, T* work, Int lwork, R* rwork)) \
  TILEWORK_ROUTINE(letter##ggev3, end, Int, (int layout, char jobvl, char jobvr, Int n, T* a, Int lda, T* b, Int ldb, \
      T* alpha, T* beta, T* vl, Int ldvl, T* vr, Int ldvr), (, T* work, Int lwork, R* rwork)) \
  TILEWORK_ROUTINE(letter##gges, end, Int, (int layout, char jobvsl, char jobvsr, char sort, SELECT_PAIR selctg, \
      Int n, T* a, Int lda, T* b, Int ldb, Int* sdim, T* alpha, T* beta, T* vsl, Int ldvsl, T* vsr, Int ldvsr), \
      (, T* work, Int lwork, R* rwork, Int* bwork)) \
  TILEWORK_ROUTINE(letter##gges3, end, Int, (int layout, char jobvsl, char jobvsr, char sort, SELECT_PAIR selctg, \
      Int n, T* a, Int lda, T* b, Int ldb, Int* sdim, T* alpha, T* beta, T* vsl, Int ldvsl, T* vsr, Int ldvsr), \
      (, T* work, Int lwork, R* rwork, Int* bwork)) \
  TILEWORK_ROUTINE(letter##tgsen, end, Int, (int layout, Int ijob, Int wantq, Int wantz, const Int* select, Int n, \
      T* a, Int lda, T* b, Int ldb, T* alpha, T* beta, T* q, Int ldq, T* z, Int ldz, Int* m, R* pl, R* pr, R* dif), \
      (, T* work, Int lwork, Int* iwork, Int liwork))

/* S is an element in single precision, and `rwork` what only the complex routines have. */
#define TILEWORK_LAPACKE_MIXED(letter, end, Int, T, S, rwork) \
  TILEWORK_PAIR(letter##gesv, end, Int, (int layout, Int n, Int nrhs, T* a, Int lda, Int* ipiv, T* b, Int ldb, T* x, \
      Int ldx, Int* iter), (int layout, Int n, Int nrhs, T* a, Int lda, Int* ipiv, T* b, Int ldb, T* x, Int ldx, \
      T* work, S* swork TILEWORK_ITEMS rwork, Int* iter)) \
  TILEWORK_PAIR(letter##posv, end, Int, (int layout, char uplo, Int n, Int nrhs, T* a, Int lda, T* b, Int ldb, T* x, \
      Int ldx, Int* iter), (int layout, char uplo, Int n, Int nrhs, T* a, Int lda, T* b, Int ldb, T* x, Int ldx, \
      T* work, S* swork TILEWORK_ITEMS rwork, Int* iter))

#define TILEWORK_LAPACKE_WIDTH(end, Int) \
  TILEWORK_LAPACKE_REAL(s, end, Int, float, float, LAPACK_S_SELECT2, LAPACK_S_SELECT3) \
  TILEWORK_LAPACKE_REAL(d, end, Int, double, double, LAPACK_D_SELECT2, LAPACK_D_SELECT3) \
  TILEWORK_LAPACKE_COMPLEX(c, end, Int, lapack_complex_float, float, LAPACK_C_SELECT1, LAPACK_C_SELECT2) \
  TILEWORK_LAPACKE_COMPLEX(z, end, Int, lapack_complex_double, double, LAPACK_Z_SELECT1, LAPACK_Z_SELECT2) \
  TILEWORK_LAPACKE_MIXED(ds, end, Int, double, float, ()) \
  TILEWORK_LAPACKE_MIXED(zc, end, Int, lapack_complex_double, lapack_complex_float, (, double* rwork))

#ifdef TILEWORK_DECLARES_PLAIN_LAPACKE
TILEWORK_LAPACKE_WIDTH(, lapack_int)
#endif
TILEWORK_LAPACKE_WIDTH(_64, int64_t)
/* clang-format on */
/* NOLINTEND(bugprone-macro-parentheses) */

#ifdef __cplusplus
}
#endif
#endif
