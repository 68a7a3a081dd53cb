#include <tilework/blas/triangular.hpp>
#include <tilework/runtime/parallel.hpp>

#include "blas/gemm/plan.hpp"
#include "blas/triangular/diagonal_blocks.hpp"
#include "blas/triangular/solve.hpp"
#include "runtime/dispatch.hpp"

namespace tilework {

using namespace blas;

namespace {

/// One pass of the engine.
constexpr Index leaf_size = uncut_depth;

/// Takes a copy of some columns of B at a time, and multiplies it by strips of A's rows.
template <Scalar T>
void multiply_leaf(const Context& context, T alpha, const Triangular<const T>& a, const MatrixView<T>& b) {
  const auto& kernel = runtime::kernels<DiagonalBlockKernels<T>>(context);
  const bool by_rows = std::abs(b.row_stride()) > std::abs(b.col_stride());
  const Index n = b.rows();
  const Index strip = kernel.strip_rows(n);
  const FullMatrix<T> full(context, a, Mirror::zeros);
  const int threads = threads_for(context, static_cast<double>(b.size() * n * real_operations<T>),
                                  16 * tuning_for(context).work_per_thread);
  const Index width = kernel.strip_cols(divide_up(b.cols(), threads), leaf_size * size_of<T>);
  parallel_for_blocks(threads, b.cols(), width, [&](Index first, Index count) {
    const Index stride = padded_stride<T>(by_rows ? count : n);
    const Scratch<T> storage(context, stride * (by_rows ? n : count));
    const auto old = (by_rows ? row_major<T> : column_major<T>)(storage.data(), n, count, stride, b.device());
    unchecked::copy(context, b.col_range(first, count), old);
    for_each_block({0, n}, strip, [&](Range rows) {
      const Range terms = Band::of(a.triangle).transposed().rows_met(n, rows);
      multiply<T>(context, {alpha, full.view().block(rows.first, terms.first, rows.count, terms.count),
                            old.row_range(terms.first, terms.count), 0, b.block(rows.first, first, rows.count, count)});
    });
  });
}

/// Overwrites B with α·A·B.
template <Scalar T>
void multiply_left(const Context& context, T alpha, const Triangular<const T>& a, const MatrixView<T>& b) {
  if (b.rows() <= leaf_size) return multiply_leaf(context, alpha, a, b);
  const Index half = round_up(b.rows() / 2, leaf_size);
  const auto [a11, a12, a21, a22] = a.matrix.split(half);
  const MatrixView<T> b1 = b.row_range(0, half);
  const MatrixView<T> b2 = b.rows_from(half);
  if (a.triangle == Triangle::upper) {
    multiply_left(context, alpha, upper(a11, a.diagonal), b1);  // B1 = α·A11·B1 + α·A12·B2
    multiply<T>(context, {alpha, a12, b2, 1, b1});
    multiply_left(context, alpha, upper(a22, a.diagonal), b2);
  } else {
    multiply_left(context, alpha, lower(a22, a.diagonal), b2);  // B2 = α·A22·B2 + α·A21·B1
    multiply<T>(context, {alpha, a21, b1, 1, b2});
    multiply_left(context, alpha, lower(a11, a.diagonal), b1);
  }
}

}  // namespace

template <Scalar T>
void unchecked::multiply_triangular(const Context& context, const detail::TriangularInput<T>& a, const MatrixView<T>& b,
                                    const TriangularOptions<T>& options) {
  if (b.empty() || options.alpha == T{}) return scale_matrix<T>(context, 0, b);
  const bool left = options.side == Side::left;
  multiply_left(context, options.alpha, left ? a : a.transposed(), left ? b : b.transposed());
}

template <Scalar T>
void detail::multiply_triangular(const Context& context, const TriangularInput<T>& a, const MatrixView<T>& b,
                                 const TriangularOptions<T>& options) {
  blas::check_triangular("multiply_triangular", context, a.matrix, b, options.side);
  unchecked::multiply_triangular<T>(context, a, b, options);
}

TILEWORK_INSTANTIATE(detail::multiply_triangular)
TILEWORK_INSTANTIATE(unchecked::multiply_triangular)

}  // namespace tilework
