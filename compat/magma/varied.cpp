// Batches whose members differ in size. The sizes lie on the queue's device, so each call waits to read them.
#include "export.hpp"
#include "operands.hpp"

namespace tilework::magma {
namespace {

void require(bool holds, Index member) {
  if (!holds) throw Error("member " + std::to_string(member) + " has a negative size, or a stride that is too small");
}

/// The members as they are stored. With `is_transposed`, `rows` and `cols` change places.
template <class T>
std::vector<MatrixView<T>> members_at(const Context& context, T* const* pointers, Int* rows, Int* cols, Int* lds,
                                      Int count, bool is_transposed = false) {
  if (is_transposed) std::swap(rows, cols);
  const auto data = fetch(context, pointers, count);
  const Vector<Int> m = fetch(context, rows, count), n = fetch(context, cols, count), ld = fetch(context, lds, count);
  std::vector<MatrixView<T>> members(count);
  for (Index i = 0; i < count; ++i) {
    require(m(i) >= 0 && n(i) >= 0 && (ld(i) >= m(i) || n(i) == 0), i);
    members[i] = column_major(data(i), m(i), n(i), std::max<Int>({ld(i), m(i), 1}), context.device());
  }
  return members;
}

template <Scalar T>
MatrixView<const T> turned(const MatrixView<const T>& a, Trans trans) {
  return trans == 'N' ? a : a.transposed().conjugated(trans == 'C');
}

/// The queue is the last of `rest`, and the others are maxima.
magma_queue_t last_of(auto... rest) { return std::get<magma_queue_t>(std::tuple(rest...)); }

template <Scalar T>
Int gemm(const MagmaCaller& caller, Trans transa, Trans transb, Int* m, Int* n, Int* k, T alpha, const T* const* a,
         Int* lda, const T* const* b, Int* ldb, T beta, T** c, Int* ldc, Int count, auto... rest) {
  return caller.queue(
      last_of(rest...), {{1, transa.is_valid()}, {2, transb.is_valid()}, {14, count >= 0}},
      [&](const Context& context) {
        const auto all_a = members_at(context, a, m, k, lda, count, !(transa == 'N'));
        const auto all_b = members_at(context, b, k, n, ldb, count, !(transb == 'N'));
        const auto all_c = members_at(context, c, m, n, ldc, count);
        std::vector<GemmCall> products;
        products.reserve(count);
        for (Index i = 0; i < count; ++i)
          products.push_back(
              {turned(all_a[i], transa), turned(all_b[i], transb), all_c[i], {.alpha = alpha, .beta = beta}});
        multiply_all(context, products);
      });
}

template <Scalar T>
Int gemv(const MagmaCaller& caller, Trans trans, Int* m, Int* n, T alpha, T** a, Int* lda, T** x, Int* incx, T beta,
         T** y, Int* incy, Int count, auto... rest) {
  return caller.queue(last_of(rest...), {{1, trans.is_valid()}, {12, count >= 0}}, [&](const Context& context) {
    const auto all_a = members_at(context, a, m, n, lda, count);
    const Vector<T*> all_x = fetch(context, x, count), all_y = fetch(context, y, count);
    const Vector<Int> x_steps = fetch(context, incx, count), y_steps = fetch(context, incy, count);
    std::vector<GemmCall> products;
    products.reserve(count);
    for (Index i = 0; i < count; ++i) {
      const MatrixView<T>& matrix = all_a[i];
      if (matrix.empty()) continue;
      require(x_steps(i) != 0 && y_steps(i) != 0, i);
      products.push_back(vector_product<T>(context, trans, matrix.rows(), matrix.cols(), alpha, matrix.data(),
                                           matrix.col_stride(), all_x(i), x_steps(i), beta, all_y(i), y_steps(i)));
    }
    multiply_all(context, products);
  });
}

template <Scalar T>
Int trsm(const MagmaCaller& caller, SideOption side, Uplo uplo, Trans trans, Diag diag, Int* m, Int* n, T alpha, T** a,
         Int* lda, T** b, Int* ldb, Int count, magma_queue_t queue) {
  return caller.queue(
      queue,
      {{1, side.is_valid()}, {2, uplo.is_valid()}, {3, trans.is_valid()}, {4, diag.is_valid()}, {12, count >= 0}},
      [&](const Context& context) {
        Int* const sides = side == 'L' ? m : n;
        const auto triangles = members_at(context, a, sides, sides, lda, count);
        const auto all_b = members_at(context, b, m, n, ldb, count);
        batched::solve_triangular<T>(context, triangles, all_b, triangular_options(side, uplo, trans, diag, alpha));
      });
}

template <Scalar T>
Int trsm_with_maxima(const MagmaCaller& caller, SideOption side, Uplo uplo, Trans trans, Diag diag, Int /*max_m*/,
                     Int /*max_n*/, Int* m, Int* n, T alpha, auto... rest) {
  return trsm<T>(caller, side, uplo, trans, diag, m, n, alpha, rest...);
}

template <Scalar T>
Int getrf(const MagmaCaller& caller, Int* m, Int* n, T** a, Int* lda, Int** ipiv, Int* infos, Int count,
          magma_queue_t queue) {
  return caller.queue(queue, {{7, count >= 0}}, [&](const Context& context) {
    const auto matrices = members_at(context, a, m, n, lda, count);
    const Vector<Int*> targets = fetch(context, ipiv, count);
    Index total = 0;
    for (const MatrixView<T>& matrix : matrices) total += matrix.diagonal().size();
    const Scratch<Index> room(context, total);
    std::vector<MatrixView<Index>> ours(count);
    std::vector<MatrixView<std::int32_t>> theirs(count);
    for (Index i = 0, first = 0; i < count; first += ours[i++].rows()) {
      const auto length = static_cast<Int>(matrices[i].diagonal().size());
      ours[i] = vector_view(room.data() + first, length, 1, context.device()).as_matrix();
      theirs[i] = infos_at(context, targets(i), length).as_matrix();
    }
    batched::lu_factor<T>(context, matrices, ours).write_info(context, infos_at(context, infos, count));
    batched::export_pivots(context, ours, theirs);
  });
}

template <Scalar T>
Int getrf_with_work(const MagmaCaller& caller, Int* m, Int* n, Int /*max_m*/, Int /*max_n*/, Int /*max_diagonal*/,
                    Int /*max_size*/, T** a, Int* lda, Int** ipiv, Int* infos, void* /*work*/, Int* bytes, Int count,
                    magma_queue_t queue) {
  if (*bytes >= 0) return getrf(caller, m, n, a, lda, ipiv, infos, count, queue);
  *bytes = token_bytes;
  return 0;
}

template <Scalar T>
Int potrf(const MagmaCaller& caller, Uplo uplo, Int* n, T** a, Int* lda, Int* infos, Int count, auto... rest) {
  return caller.queue(last_of(rest...), {{1, uplo.is_valid()}, {6, count >= 0}}, [&](const Context& context) {
    batched::cholesky_factor<T>(context, members_at(context, a, n, n, lda, count), triangle_named(uplo))
        .write_info(context, infos_at(context, infos, count));
  });
}

}  // namespace

TILEWORK_MAGMA_FOUR(magmablas_sgemm_vbatched, magmablas_dgemm_vbatched, magmablas_cgemm_vbatched,
                    magmablas_zgemm_vbatched, gemm)
TILEWORK_MAGMA_FOUR(magmablas_sgemm_vbatched_nocheck, magmablas_dgemm_vbatched_nocheck,
                    magmablas_cgemm_vbatched_nocheck, magmablas_zgemm_vbatched_nocheck, gemm)
TILEWORK_MAGMA_FOUR(magmablas_sgemm_vbatched_max_nocheck, magmablas_dgemm_vbatched_max_nocheck,
                    magmablas_cgemm_vbatched_max_nocheck, magmablas_zgemm_vbatched_max_nocheck, gemm)
TILEWORK_MAGMA_FOUR(magmablas_sgemv_vbatched, magmablas_dgemv_vbatched, magmablas_cgemv_vbatched,
                    magmablas_zgemv_vbatched, gemv)
TILEWORK_MAGMA_FOUR(magmablas_sgemv_vbatched_max_nocheck, magmablas_dgemv_vbatched_max_nocheck,
                    magmablas_cgemv_vbatched_max_nocheck, magmablas_zgemv_vbatched_max_nocheck, gemv)
TILEWORK_MAGMA_FOUR(magmablas_strsm_vbatched, magmablas_dtrsm_vbatched, magmablas_ctrsm_vbatched,
                    magmablas_ztrsm_vbatched, trsm)
TILEWORK_MAGMA_FOUR(magmablas_strsm_vbatched_max_nocheck, magmablas_dtrsm_vbatched_max_nocheck,
                    magmablas_ctrsm_vbatched_max_nocheck, magmablas_ztrsm_vbatched_max_nocheck, trsm_with_maxima)
TILEWORK_MAGMA_FOUR(magma_sgetrf_vbatched, magma_dgetrf_vbatched, magma_cgetrf_vbatched, magma_zgetrf_vbatched, getrf)
TILEWORK_MAGMA_FOUR(magma_sgetrf_vbatched_max_nocheck_work, magma_dgetrf_vbatched_max_nocheck_work,
                    magma_cgetrf_vbatched_max_nocheck_work, magma_zgetrf_vbatched_max_nocheck_work, getrf_with_work)
TILEWORK_MAGMA_FOUR(magma_spotrf_vbatched, magma_dpotrf_vbatched, magma_cpotrf_vbatched, magma_zpotrf_vbatched, potrf)
TILEWORK_MAGMA_FOUR(magma_spotrf_vbatched_max_nocheck, magma_dpotrf_vbatched_max_nocheck,
                    magma_cpotrf_vbatched_max_nocheck, magma_zpotrf_vbatched_max_nocheck, potrf)

}  // namespace tilework::magma
