/* A program written for MAGMA. It checks each result against its definition, with or without a GPU. */
#include <magma_v2.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Larger than what a call on host memory leaves to the CPU. */
enum { N = 66, LD = 70, SIZE = LD * N, SMALL = 9, COUNT = 3 };

static int failures = 0;
#define CHECK(condition) ((condition) ? 0 : (printf("line %d: %s\n", __LINE__, #condition), ++failures))

static magma_queue_t queue;
static magma_int_t info, ipiv[N], iwork[8 * N];
static double general[SIZE], definite[SIZE], sides[SIZE], a[SIZE], b[SIZE], c[SIZE], w[N], tau[N], work[4 * SIZE];
static double *da, *db, *dc;

static void fill(double* x, int count) {
  static unsigned state = 1;
  for (int i = 0; i < count; ++i) x[i] = (double)((state = state * 1664525U + 1013904223U) >> 8) / (1 << 23) - 1;
}

static void reset(const double* matrix) {
  memcpy(a, matrix, sizeof a);
  memcpy(b, sides, sizeof b);
  magma_dsetmatrix(N, N, a, LD, da, LD, queue);
  magma_dsetmatrix_async(N, N, b, LD, db, LD, queue);
  magma_queue_sync(queue);
}

static const double* fetch(const double* there, double* here) {
  magma_dgetmatrix(N, N, there, LD, here, LD, queue);
  return here;
}

/* Whether X·Y = Z·diag(scales) for m×k and k×n matrices, within 30 roundings of the largest term. */
static int is_product(int m, int k, int n, const double* x, magma_trans_t trans, const double* y, const double* z,
                      const double* scales) {
  double worst = 0, largest_x = 0, largest_y = 0;
  for (int j = 0; j < n; ++j) {
    for (int i = 0; i < m; ++i) {
      double sum = -z[i + j * LD] * (scales ? scales[j] : 1);
      for (int p = 0; p < k; ++p) {
        const double left = trans == MagmaNoTrans ? x[i + p * LD] : x[p + i * LD];
        sum += left * y[p + j * LD];
        largest_x = fmax(largest_x, fabs(left)), largest_y = fmax(largest_y, fabs(y[p + j * LD]));
      }
      if (!(fabs(sum) <= worst)) worst = isnan(sum) ? INFINITY : fabs(sum);
    }
  }
  return worst < 30 * 0x1p-53 * k * largest_x * largest_y;
}

static int solves(int n, const double* matrix, const double* x) {
  return is_product(n, n, 2, matrix, MagmaNoTrans, x, sides, NULL);
}

static void check_lu(void) {
  magma_int_t iter = 0;
  reset(general);
  CHECK(magma_dgesv(N, 2, a, LD, ipiv, b, LD, &info) == 0 && solves(N, general, b));
  reset(general);
  CHECK(magma_dgetrf_m(3, N, N, a, LD, ipiv, &info) == 0);
  magma_dsetmatrix(N, N, a, LD, da, LD, queue);
  CHECK(magma_dgetrs_gpu(MagmaTrans, N, 2, da, LD, ipiv, db, LD, &info) == 0);
  CHECK(is_product(N, N, 2, general, MagmaTrans, fetch(db, b), sides, NULL));

  reset(general);
  CHECK(magma_dgesv_gpu(SMALL, 2, da, LD, ipiv, db, LD, &info) == 0 && solves(SMALL, general, fetch(db, b)));
  CHECK(magma_dgetri_gpu(SMALL, da, LD, ipiv, dc, SMALL * magma_get_dgetri_nb(SMALL), &info) == 0);
  CHECK(is_product(SMALL, SMALL, 2, fetch(da, a), MagmaNoTrans, sides, b, NULL));

  reset(general);
  magma_int_t *dipiv = NULL, moves[SMALL], transposed_pivots[SMALL];
  CHECK(magma_imalloc(&dipiv, SMALL) == 0);
  CHECK(magma_dsgesv_gpu(MagmaTrans, SMALL, 2, da, LD, transposed_pivots, dipiv, db, LD, dc, LD, NULL, NULL, &iter,
                         &info) == 0);
  CHECK(magma_dsgesv_gpu(MagmaNoTrans, SMALL, 2, da, LD, ipiv, dipiv, db, LD, dc, LD, NULL, NULL, &iter, &info) == 0);
  CHECK(iter > 0 && solves(SMALL, general, fetch(dc, c)));
  magma_getvector(SMALL, sizeof *moves, dipiv, 1, moves, 1, queue);
  CHECK(memcmp(ipiv, transposed_pivots, sizeof moves) == 0 && moves[ipiv[0] - 1] == 1 && magma_free(dipiv) == 0);
  a[0] = 1e60;
  magma_dsetvector(1, a, 1, da, 1, queue);
  CHECK(magma_dsgesv_gpu(MagmaTrans, SMALL, 2, da, LD, ipiv, NULL, db, LD, dc, LD, NULL, NULL, &iter, &info) == 0);
  CHECK(iter == -2 && is_product(SMALL - 1, SMALL, 2, a + LD, MagmaTrans, fetch(dc, c), sides + 1, NULL));

  memset(a, 0, sizeof a);
  CHECK(magma_dgetrf(N, N, a, LD, ipiv, &info) == 1 && info == 1);
  CHECK(magma_dgetrf(N, N, a, N - 1, ipiv, &info) == -4 && info == -4);
}

static void check_cholesky(void) {
  reset(definite);
  CHECK(magma_dposv(MagmaUpper, N, 2, a, LD, b, LD, &info) == 0 && solves(N, definite, b));
  CHECK(magma_dpotrf_gpu(magma_uplo_const('l'), SMALL, da, LD, &info) == 0);
  CHECK(magma_dpotrs_gpu(MagmaLower, SMALL, 2, da, LD, db, LD, &info) == 0 && solves(SMALL, definite, fetch(db, b)));
  reset(definite);
  a[40 + 40 * LD] = -1;
  CHECK(magma_dpotrf_m(2, MagmaLower, N, a, LD, &info) == 41);
  CHECK(magma_dposv_gpu(MagmaFull, N, 2, da, LD, db, LD, &info) == -1);
}

static void keep_upper(double* r) {
  for (int j = 0; j < N; ++j) memset(r + j * LD + j + 1, 0, (N - j - 1) * sizeof *r);
}

static void check_qr(void) {
  reset(general);
  CHECK(magma_dgeqrf(N, N, a, LD, tau, work, -1, &info) == 0 && work[0] >= N && a[0] == general[0]);
  CHECK(magma_dgeqrf(N, N, a, LD, tau, work, (int)work[0], &info) == 0);
  memcpy(c, a, sizeof a);
  keep_upper(c);
  CHECK(magma_dorgqr2(N, N, N, a, LD, tau, &info) == 0 && is_product(N, N, N, a, MagmaNoTrans, c, general, NULL));

  CHECK(magma_dgeqrf_gpu(SMALL, SMALL, da, LD, tau, dc, &info) == 0);
  CHECK(magma_dgeqrs_gpu(SMALL, SMALL, 2, da, LD, tau, dc, db, LD, work, SIZE, &info) == 0 &&
        solves(SMALL, general, fetch(db, b)));
  magma_dsetmatrix(N, N, general, LD, db, LD, queue);
  CHECK(magma_dormqr_gpu(MagmaLeft, MagmaTrans, SMALL, 2, SMALL, da, LD, tau, db, LD, work, SIZE, dc, 32, &info) == 0);
  CHECK(magma_dorgqr_gpu(SMALL, SMALL, SMALL, da, LD, tau, dc, 32, &info) == 0);
  CHECK(is_product(SMALL, SMALL, 2, fetch(da, a), MagmaNoTrans, fetch(db, b), general, NULL));

  reset(general);
  CHECK(magma_dgels_gpu(MagmaNoTrans, SMALL, SMALL, 2, da, LD, db, LD, work, SIZE, &info) == 0 &&
        solves(SMALL, general, fetch(db, b)));

  reset(general);
  memset(ipiv, 0, sizeof ipiv);
  CHECK(magma_dgeqp3_gpu(SMALL, SMALL, da, LD, ipiv, db, dc, SIZE, &info) == 0);
  magma_dgetvector(SMALL, db, 1, tau, 1, queue);
  fetch(da, a), fetch(da, c), keep_upper(c);
  CHECK(magma_dorgqr2(SMALL, SMALL, SMALL, a, LD, tau, &info) == 0);
  for (int j = 0; j < SMALL; ++j)
    CHECK(is_product(SMALL, SMALL, 1, a, MagmaNoTrans, c + j * LD, general + (ipiv[j] - 1) * LD, NULL));
}

static void check_spectra(void) {
  magma_int_t found = 0;
  reset(definite);
  CHECK(magma_dsyevd(MagmaVec, MagmaLower, N, NULL, LD, NULL, work, -1, iwork, -1, &info) == 0 && iwork[0] >= 1);
  CHECK(work[0] >= 1 + 6 * N + 2 * N * N);
  CHECK(magma_dsyevd_m(1, MagmaVec, MagmaLower, N, a, LD, w, work, (int)work[0], iwork, iwork[0], &info) == 0);
  CHECK(is_product(N, N, N, definite, MagmaNoTrans, a, a, w));
  CHECK(magma_dsyevdx_gpu(MagmaVec, MagmaRangeI, MagmaUpper, SMALL, da, LD, 0, 0, 2, 4, &found, w, c, LD, work, SIZE,
                          iwork, N, &info) == 0);
  CHECK(found == 3 && is_product(SMALL, SMALL, 3, definite, MagmaNoTrans, fetch(da, a), a, w));

  /* With B = A/2, every value is 2. */
  reset(definite);
  for (int i = 0; i < SIZE; ++i) b[i] = a[i] / 2;
  CHECK(magma_dsygvdx(1, MagmaNoVec, MagmaRangeV, MagmaLower, SMALL, a, LD, b, LD, 1.999, 2.001, 0, 0, &found, w, work,
                      SIZE, iwork, N, &info) == 0 &&
        found == SMALL);
  b[0] = -1;
  CHECK(magma_dsygvd(1, MagmaVec, MagmaLower, SMALL, a, LD, b, LD, w, work, SIZE, iwork, N, &info) == SMALL + 1);
  CHECK(magma_dsygvdx(1, MagmaVec, MagmaRangeI, MagmaLower, SMALL, a, LD, b, LD, 0, 0, 1, N, &found, w, work, SIZE,
                      iwork, N, &info) == -13);

  reset(definite);
  CHECK(magma_dgeev(MagmaNoVec, MagmaVec, SMALL, a, LD, w, tau, NULL, 1, c, LD, work, SIZE, &info) == 0);
  CHECK(is_product(SMALL, SMALL, SMALL, definite, MagmaNoTrans, c, c, w));
  for (int divides = 0; divides < 2; ++divides) { /* The left vectors of a definite matrix are its eigenvectors. */
    reset(definite);
    divides ? magma_dgesdd(MagmaSomeVec, SMALL, SMALL, a, LD, w, c, LD, b, LD, work, SIZE, iwork, &info)
            : magma_dgesvd(MagmaAllVec, MagmaNoVec, SMALL, SMALL, a, LD, w, c, LD, NULL, 1, work, SIZE, &info);
    CHECK(info == 0 && is_product(SMALL, SMALL, SMALL, definite, MagmaNoTrans, c, c, w));
  }
}

/* The members are blocks on A's diagonal, of which the first is zero, and at the top of B. */
static void check_batches(void) {
  double **as, **bs, **cs;
  magma_int_t **pivots, *integers, infos[COUNT];
  CHECK(magma_malloc((void**)&as, 4 * COUNT * sizeof *as) == 0 && magma_imalloc(&integers, COUNT * (SMALL + 1)) == 0);
  bs = as + COUNT, cs = bs + COUNT, pivots = (magma_int_t**)(cs + COUNT);
  magma_dset_pointer(as, da, LD, 0, 0, SMALL * (LD + 1), COUNT, queue);
  magma_dset_pointer(bs, db, LD, 0, 0, SMALL * LD, COUNT, queue);
  magma_dset_pointer(cs, dc, LD, 0, 0, SMALL * LD, COUNT, queue);
  magma_iset_pointer(pivots, integers, 1, COUNT, 0, SMALL, COUNT, queue);

  for (int method = 0; method < 4; ++method) {
    const double* const matrix = method == 0 ? definite : general;
    reset(matrix);
    memset(c, 0, sizeof c);
    magma_dsetmatrix(SMALL, SMALL, c, LD, da, LD, queue);
    if (method == 0) CHECK(magma_dposv_batched(MagmaLower, SMALL, 2, as, LD, bs, LD, integers, COUNT, queue) == 0);
    if (method == 1) CHECK(magma_dgesv_batched(SMALL, 2, as, LD, pivots, bs, LD, integers, COUNT, queue) == 0);
    if (method == 2) {
      CHECK(magma_dgetrf_batched(SMALL, SMALL, as, LD, pivots, integers, COUNT, queue) == 0);
      CHECK(magma_dgetri_outofplace_batched(SMALL, as, LD, pivots, cs, LD, integers, COUNT, queue) == 0);
      magma_dsetmatrix(N, N, sides, LD, da, LD, queue);
      magma_dset_pointer(as, da, LD, 0, 0, SMALL * LD, COUNT, queue);
      magma_dgemm_batched(MagmaNoTrans, MagmaNoTrans, SMALL, 2, SMALL, 1, (const double* const*)cs, LD,
                          (const double* const*)as, LD, 0, bs, LD, COUNT, queue);
      magma_dset_pointer(as, da, LD, 0, 0, SMALL * (LD + 1), COUNT, queue);
    }
    if (method == 3) { /* Rᵀ·R = Aᵀ·A */
      CHECK(magma_dgeqrf_batched(SMALL, SMALL, as, LD, cs, integers, COUNT, queue) == 0);
      for (int i = 0; i < COUNT; ++i) {
        magma_dsetmatrix(N, N, general, LD, dc, LD, queue);
        magma_dgemm(MagmaTrans, MagmaNoTrans, SMALL, 2, SMALL, 1, dc + i * SMALL * (LD + 1), LD, db + i * SMALL * LD,
                    LD, 0, dc + N - SMALL, LD, queue);
        magma_dcopymatrix(SMALL, 2, dc + N - SMALL, LD, db + i * SMALL * LD, LD, queue);
        magma_dtrsm(MagmaLeft, MagmaUpper, MagmaTrans, MagmaNonUnit, SMALL, 2, 0.5, da + i * SMALL * (LD + 1), LD,
                    db + i * SMALL * LD, LD, queue);
      }
      magmablas_dtrsm_batched(MagmaLeft, MagmaUpper, MagmaNoTrans, MagmaNonUnit, SMALL, 2, 2, as, LD, bs, LD, COUNT,
                              queue);
    }
    magma_igetvector(COUNT, integers, 1, infos, 1, queue);
    CHECK(infos[0] == (method < 3) && infos[1] == 0 && infos[2] == 0);
    fetch(db, b);
    for (int i = 1; i < COUNT; ++i)
      CHECK(is_product(SMALL, SMALL, 2, matrix + i * SMALL * (LD + 1), MagmaNoTrans, b + i * SMALL * LD,
                       sides + i * SMALL * LD, NULL));
  }
  CHECK(magma_free(as) == 0 && magma_free(integers) == 0);
}

/* The matrix with rows (2, −i) and (i, 2) has the eigenvalues 1 and 3. */
static void check_complex(void) {
  const magmaDoubleComplex matrix[] = {MAGMA_Z_MAKE(2, 0), MAGMA_Z_MAKE(0, 1), MAGMA_Z_MAKE(0, -1), MAGMA_Z_MAKE(2, 0)};
  magmaDoubleComplex *there, *here, space;
  CHECK(magma_zmalloc(&there, 8) == 0 && magma_zmalloc_pinned(&here, 4) == 0);
  magma_zsetmatrix(2, 2, matrix, 2, there, 2, queue);
  magma_zgemm(MagmaConjTrans, MagmaNoTrans, 2, 2, 2, MAGMA_Z_MAKE(0, 1), there, 2, there, 2, MAGMA_Z_ZERO, there + 4, 2,
              queue);
  magma_zgetvector(2, there + 4, 1, here, 3, queue);
  CHECK(MAGMA_Z_IMAG(here[0]) == 5 && MAGMA_Z_REAL(here[3]) == -4);
  CHECK(magma_zheevd_gpu(MagmaVec, MagmaLower, 2, there, 2, w, here, 2, &space, 1, work, 1, iwork, 1, &info) == 0);
  space = MAGMA_Z_DIV(MAGMA_Z_MUL(MAGMA_Z_ADD(matrix[0], matrix[1]), MAGMA_Z_SUB(matrix[0], matrix[1])),
                      MAGMA_Z_CONJ(matrix[1]));
  CHECK(MAGMA_Z_IMAG(space) == 5 && MAGMA_Z_ABS1(space) == 5);
  CHECK(fabs(w[0] - 1) < 1e-14 && fabs(w[1] - 3) < 1e-14);
  CHECK(magma_free(there) == 0 && magma_free_pinned(here) == 0);
}

int main(void) {
  magma_device_t device;
  magma_queue_t owner;
  void* too_much = a;
  CHECK(magma_dgetrf(0, 0, a, 1, ipiv, &info) == MAGMA_ERR_NOT_INITIALIZED);
  CHECK(magma_init() == MAGMA_SUCCESS && magma_init() == MAGMA_SUCCESS && magma_finalize() == MAGMA_SUCCESS);
  magma_setdevice(magma_num_gpus() - 1);
  magma_getdevice(&device);
  magma_queue_create(device, &owner);
  magma_queue_create_from_cuda(device, magma_queue_get_cuda_stream(owner), NULL, NULL, &queue);
  CHECK(magma_queue_get_device(queue) == magma_num_gpus() - 1);
  CHECK(magma_malloc(&too_much, (size_t)1 << 60) == MAGMA_ERR_DEVICE_ALLOC && too_much == NULL);
  CHECK(magma_dmalloc(&da, SIZE) == 0 && magma_dmalloc(&db, SIZE) == 0 && magma_dmalloc(&dc, SIZE) == 0);

  fill(general, SIZE), fill(sides, SIZE);
  for (int j = 0; j < N; ++j) {
    for (int i = 0; i < N; ++i) definite[i + j * LD] = general[i + j * LD] + general[j + i * LD] + (i == j ? 20 : 0);
  }
  check_lu(), check_cholesky(), check_qr(), check_spectra(), check_batches(), check_complex();

  CHECK(magma_free(da) == 0 && magma_free(db) == 0 && magma_free(dc) == 0);
  magma_queue_destroy(queue), magma_queue_destroy(owner);
  CHECK(magma_finalize() == MAGMA_SUCCESS && magma_finalize() == MAGMA_ERR_NOT_INITIALIZED);
  return failures > 0;
}
