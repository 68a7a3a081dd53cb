#include <tilework/blas/triangular.hpp>

#include "blas/triangles.hpp"

namespace tilework {
namespace {

/// A leaf multiplies by its zeros too, so it is no larger than a product needs to run at speed.
Index leaf_size(const Context& context) { return context.device().is_gpu() ? 256 : 64; }

/// Overwrites B with α·A·B.
template <Scalar T>
void multiply_left(const Context& context, T alpha, const Triangular<const T>& a, const MatrixView<T>& b) {
  if (b.rows() <= leaf_size(context)) {
    const SpelledOut<T> full(context, a, Mirror::zeros);
    const Scratch<T> storage(context, b.size());
    const bool by_rows = std::abs(b.row_stride()) > std::abs(b.col_stride());
    const auto old = (by_rows ? row_major<T> : column_major<T>)(storage.data(), b.rows(), b.cols(), -1, b.device());
    unchecked::copy(context, b, old);
    return multiply<T>(context, {alpha, full.view(), old, 0, b});
  }
  const Index half = round_up(b.rows() / 2, leaf_size(context));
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

#define INSTANTIATE(T)                                                                            \
  template void unchecked::multiply_triangular(const Context&, const detail::TriangularInput<T>&, \
                                               const MatrixView<T>&, const TriangularOptions<T>&);
TILEWORK_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace tilework
