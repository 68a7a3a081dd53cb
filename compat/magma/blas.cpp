// Products, triangular solves, and parts of matrices.
#include <tilework/linalg/triangular.hpp>

#include "export.hpp"
#include "operands.hpp"

namespace tilework::magma {
namespace {

/// `gather(context, pointers)` gives the addresses of an operand's members.
template <Scalar T, class Input, class Output, class Gather>
Int multiply(const MagmaCaller& caller, Trans transa, Trans transb, Int m, Int n, Int k, T alpha, Input a, Int lda,
             Input b, Int ldb, T beta, Output c, Int ldc, Int count, magma_queue_t queue, const Gather& gather) {
  return caller.queue(queue,
                      {{1, transa.is_valid()},
                       {2, transb.is_valid()},
                       {3, m >= 0},
                       {4, n >= 0},
                       {5, k >= 0},
                       {8, caller.spans(lda, m, k, transa)},
                       {10, caller.spans(ldb, k, n, transb)},
                       {13, caller.spans(ldc, m, n)},
                       {14, count >= 0}},
                      [&](const Context& context) {
                        const auto all_a = gather(context, a), all_b = gather(context, b);
                        auto all_c = gather(context, c);
                        std::vector<GemmCall> products;
                        products.reserve(count);
                        for (Index i = 0; i < count; ++i) {
                          products.push_back({operand(context, transa, all_a.data()[i], m, k, lda),
                                              operand(context, transb, all_b.data()[i], k, n, ldb),
                                              column_major(all_c.data()[i], m, n, ldc, context.device()),
                                              {.alpha = alpha, .beta = beta}});
                        }
                        multiply_all(context, products);
                      });
}

template <Scalar T>
Int gemm(const MagmaCaller& caller, Trans transa, Trans transb, Int m, Int n, Int k, T alpha, const T* a, Int lda,
         const T* b, Int ldb, T beta, T* c, Int ldc, magma_queue_t queue) {
  return multiply(caller, transa, transb, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc, 1, queue,
                  [](const Context&, auto* only) { return std::array{only}; });
}

template <Scalar T>
Int gemm_batched(const MagmaCaller& caller, Trans transa, Trans transb, Int m, Int n, Int k, T alpha, const T* const* a,
                 Int lda, const T* const* b, Int ldb, T beta, T** c, Int ldc, Int count, magma_queue_t queue) {
  return multiply(caller, transa, transb, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc, count, queue,
                  [&](const Context& context, auto* pointers) { return fetch(context, pointers, count); });
}

/// Checks the arguments, and calls `solve(context, side, options)`, where that side is the triangle's.
template <Scalar T, class Solve>
Int substitute(const MagmaCaller& caller, SideOption which_side, Uplo uplo, Trans trans, Diag diag, Int m, Int n,
               T alpha, Int lda, Int ldb, magma_queue_t queue, const Solve& solve) {
  const Int side = which_side == 'L' ? m : n;
  return caller.queue(
      queue,
      {{1, which_side.is_valid()},
       {2, uplo.is_valid()},
       {3, trans.is_valid()},
       {4, diag.is_valid()},
       {5, m >= 0},
       {6, n >= 0},
       {9, caller.spans(lda, side, side)},
       {11, caller.spans(ldb, m, n)}},
      [&](const Context& context) { solve(context, side, triangular_options(which_side, uplo, trans, diag, alpha)); });
}

template <Scalar T>
Int trsm(const MagmaCaller& caller, SideOption which_side, Uplo uplo, Trans trans, Diag diag, Int m, Int n, T alpha,
         const T* a, Int lda, T* b, Int ldb, magma_queue_t queue) {
  return substitute(caller, which_side, uplo, trans, diag, m, n, alpha, lda, ldb, queue,
                    [&](const Context& context, Int side, const auto& how) {
                      solve_triangular(context,
                                       {operand(context, trans, a, side, side, lda),
                                        trans == 'N' ? how.triangle : opposite(how.triangle), how.diagonal},
                                       column_major(b, m, n, ldb, context.device()), {how.side, alpha});
                    });
}

template <Scalar T>
Int trsm_batched(const MagmaCaller& caller, SideOption which_side, Uplo uplo, Trans trans, Diag diag, Int m, Int n,
                 T alpha, T** a, Int lda, T** b, Int ldb, Int count, magma_queue_t queue) {
  if (count < 0) return caller.reject({12, false});
  return substitute(caller, which_side, uplo, trans, diag, m, n, alpha, lda, ldb, queue,
                    [&](const Context& context, Int side, const auto& how) {
                      batched::solve_triangular<T>(context, batch_of<const T>(context, a, side, side, lda, count),
                                                   batch_of(context, b, m, n, ldb, count), how);
                    });
}

template <Scalar T>
Int gemm_strided(const MagmaCaller& caller, Trans transa, Trans transb, Int m, Int n, Int k, T alpha, const T* a,
                 Int lda, Int a_spacing, const T* b, Int ldb, Int b_spacing, T beta, T* c, Int ldc, Int c_spacing,
                 Int count, magma_queue_t queue) {
  const auto spread = [&](const Context&, auto spaced) {
    std::vector<decltype(spaced.first)> pointers(count);
    for (Index i = 0; i < count; ++i) pointers[i] = spaced.first + i * spaced.second;
    return pointers;
  };
  return multiply(caller, transa, transb, m, n, k, alpha, std::pair(a, a_spacing), lda, std::pair(b, b_spacing), ldb,
                  beta, std::pair(c, c_spacing), ldc, count, queue, spread);
}

template <Scalar T, class Input, class Output, class Gather>
Int multiply_vectors(const MagmaCaller& caller, Trans trans, Int m, Int n, T alpha, Input a, Int lda, Input x, Int incx,
                     T beta, Output y, Int incy, Int count, magma_queue_t queue, const Gather& gather) {
  return caller.queue(queue,
                      {{1, trans.is_valid()},
                       {2, m >= 0},
                       {3, n >= 0},
                       {6, caller.spans(lda, m, n)},
                       {8, incx != 0},
                       {11, incy != 0},
                       {12, count >= 0}},
                      [&](const Context& context) {
                        const auto all_a = gather(context, a), all_x = gather(context, x);
                        auto all_y = gather(context, y);
                        std::vector<GemmCall> products;
                        products.reserve(count);
                        for (Index i = 0; i < count; ++i) {
                          products.push_back(vector_product<T>(context, trans, m, n, alpha, all_a.data()[i], lda,
                                                               all_x.data()[i], incx, beta, all_y.data()[i], incy));
                        }
                        multiply_all(context, products);
                      });
}

template <Scalar T>
Int gemv(const MagmaCaller& caller, Trans trans, Int m, Int n, T alpha, const T* a, Int lda, const T* x, Int incx,
         T beta, T* y, Int incy, magma_queue_t queue) {
  return multiply_vectors(caller, trans, m, n, alpha, a, lda, x, incx, beta, y, incy, 1, queue,
                          [](const Context&, auto* only) { return std::array{only}; });
}

template <Scalar T>
Int gemv_batched(const MagmaCaller& caller, Trans trans, Int m, Int n, T alpha, const T* const* a, Int lda,
                 const T* const* x, Int incx, T beta, T** y, Int incy, Int count, magma_queue_t queue) {
  return multiply_vectors(caller, trans, m, n, alpha, a, lda, x, incx, beta, y, incy, count, queue,
                          [&](const Context& context, auto* pointers) { return fetch(context, pointers, count); });
}

using Part = netlib::Option<0, 'U', 'L', 'G'>;

template <Scalar T>
void copy_part(const Context& context, Part part, const MatrixView<const T>& a, const MatrixView<T>& b) {
  if (part == 'G') return copy(context, a, b);
  copy_triangle(context, part == 'U' ? upper(a) : lower(a), b);
}

template <Scalar T>
Int lacpy(const MagmaCaller& caller, Part part, Int m, Int n, const T* a, Int lda, T* b, Int ldb, magma_queue_t queue) {
  return caller.queue(
      queue,
      {{1, part.is_valid()}, {2, m >= 0}, {3, n >= 0}, {5, caller.spans(lda, m, n)}, {7, caller.spans(ldb, m, n)}},
      [&](const Context& context) {
        copy_part(context, part, column_major(a, m, n, lda, context.device()),
                  column_major(b, m, n, ldb, context.device()));
      });
}

template <Scalar T>
Int laset(const MagmaCaller& caller, Part part, Int m, Int n, T off_diagonal, T diagonal, T* a, Int lda,
          magma_queue_t queue) {
  return caller.queue(queue, {{1, part.is_valid()}, {2, m >= 0}, {3, n >= 0}, {7, caller.spans(lda, m, n)}},
                      [&](const Context& context) {
                        const MatrixView<T> matrix = column_major(a, m, n, lda, context.device());
                        const Scratch<T> value(context, 1);
                        fill(context, vector_view(value.data(), 1, 1, context.device()), off_diagonal);
                        copy_part<T>(context, part, {value.data(), {m, n}, {0, 0}, context.device()}, matrix);
                        fill(context, matrix.diagonal(), diagonal);
                      });
}

}  // namespace

TILEWORK_MAGMA_FOUR(magma_sgemm, magma_dgemm, magma_cgemm, magma_zgemm, gemm)
TILEWORK_MAGMA_FOUR(magmablas_sgemm, magmablas_dgemm, magmablas_cgemm, magmablas_zgemm, gemm)
TILEWORK_MAGMA_FOUR(magma_sgemm_batched, magma_dgemm_batched, magma_cgemm_batched, magma_zgemm_batched, gemm_batched)
TILEWORK_MAGMA_FOUR(magmablas_sgemm_batched, magmablas_dgemm_batched, magmablas_cgemm_batched, magmablas_zgemm_batched,
                    gemm_batched)
TILEWORK_MAGMA_FOUR(magma_strsm, magma_dtrsm, magma_ctrsm, magma_ztrsm, trsm)
TILEWORK_MAGMA_FOUR(magmablas_strsm, magmablas_dtrsm, magmablas_ctrsm, magmablas_ztrsm, trsm)
TILEWORK_MAGMA_FOUR(magmablas_strsm_batched, magmablas_dtrsm_batched, magmablas_ctrsm_batched, magmablas_ztrsm_batched,
                    trsm_batched)
TILEWORK_MAGMA_FOUR(magmablas_sgemm_batched_strided, magmablas_dgemm_batched_strided, magmablas_cgemm_batched_strided,
                    magmablas_zgemm_batched_strided, gemm_strided)
TILEWORK_MAGMA_FOUR(magma_sgemv, magma_dgemv, magma_cgemv, magma_zgemv, gemv)
TILEWORK_MAGMA_FOUR(magmablas_sgemv, magmablas_dgemv, magmablas_cgemv, magmablas_zgemv, gemv)
TILEWORK_MAGMA_FOUR(magmablas_sgemv_batched, magmablas_dgemv_batched, magmablas_cgemv_batched, magmablas_zgemv_batched,
                    gemv_batched)
TILEWORK_MAGMA_FOUR(magmablas_slacpy, magmablas_dlacpy, magmablas_clacpy, magmablas_zlacpy, lacpy)
TILEWORK_MAGMA_FOUR(magmablas_slaset, magmablas_dlaset, magmablas_claset, magmablas_zlaset, laset)

}  // namespace tilework::magma
