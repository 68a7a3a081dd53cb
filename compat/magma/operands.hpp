// The operands of products and of batches, as the library takes them.
#pragma once

#include "caller.hpp"

namespace tilework::magma {

/// The rows×cols matrix A, Aᵀ or Aᴴ.
template <Scalar T>
MatrixView<const T> operand(const Context& context, Trans trans, const T* a, Int rows, Int cols, Int lda) {
  if (trans == 'N') return column_major(a, rows, cols, lda, context.device());
  return column_major(a, cols, rows, lda, context.device()).transposed().conjugated(trans == 'C');
}

/// y = α·op(A)·x + β·y for an m×n matrix A. As in the BLAS, an empty A leaves y alone, and a negative increment starts
/// at the far end.
template <Scalar T>
GemmCall vector_product(const Context& context, Trans trans, Int m, Int n, T alpha, const T* a, Int lda, const T* x,
                        Int incx, T beta, T* y, Int incy) {
  const auto column = [&](auto* data, Int size, Int increment) {
    const auto forward = vector_view(data, size, std::abs(increment), context.device()).as_matrix();
    return increment < 0 && size > 0 ? forward.reversed(0) : forward;
  };
  if (m == 0 || n == 0) m = n = 0;
  if (!(trans == 'N')) std::swap(m, n);
  return {
      operand(context, trans, a, m, n, lda), column(x, n, incx), column(y, m, incy), {.alpha = alpha, .beta = beta}};
}

inline void multiply_all(const Context& context, const std::vector<GemmCall>& products) {
  if (products.size() != 1) return gemm_grouped(context, products);
  tilework::gemm(context, products[0].a, products[0].b, products[0].c, products[0].options);
}

template <Scalar T>
batched::TriangularOptions<T> triangular_options(SideOption side, Uplo uplo, Trans trans, Diag diag, T alpha) {
  return {triangle_named(uplo), netlib::diagonal_of(diag), transpose_of(trans), side == 'L' ? Side::left : Side::right,
          alpha};
}

// The library's batches have 32-bit pivots and `info`s. Those are never negative, and so are the low halves of wide
// ones.

inline constexpr Index halves = std::same_as<Int, std::int32_t> ? 1 : 2;

inline VectorView<std::int32_t> infos_at(const Context& context, Int* infos, Int count) {
  if (halves > 1) fill(context, vector_view(infos, count, 1, context.device()), 0);
  return vector_view(reinterpret_cast<std::int32_t*>(infos), count, halves, context.device());
}

}  // namespace tilework::magma
