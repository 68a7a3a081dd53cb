// Products and triangular solves.
#include "export.hpp"

namespace tilework::magma {
namespace {

/// The rows×cols matrix A, Aᵀ or Aᴴ.
template <Scalar T>
MatrixView<const T> operand(const Context& context, Trans trans, const T* a, Int rows, Int cols, Int lda) {
  if (trans == 'N') return column_major(a, rows, cols, lda, context.device());
  return column_major(a, cols, rows, lda, context.device()).transposed().conjugated(trans == 'C');
}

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
                        if (count == 1) {
                          tilework::gemm(context, products[0].a, products[0].b, products[0].c, products[0].options);
                        } else {
                          gemm_grouped(context, products);
                        }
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
                  [&](const Context& context, auto* pointers) {
                    return to_host(context, vector_view(pointers, count, 1, context.device()));
                  });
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
      [&](const Context& context) {
        solve(context, side,
              batched::TriangularOptions<T>{uplo == 'U' ? Triangle::upper : Triangle::lower, netlib::diagonal_of(diag),
                                            transpose_of(trans), which_side == 'L' ? Side::left : Side::right, alpha});
      });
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

}  // namespace tilework::magma
