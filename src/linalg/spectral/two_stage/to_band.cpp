// The first stage.
#include <tilework/blas/symmetric.hpp>

#include "linalg/qr/panel.hpp"
#include "linalg/spectral/two_stage/two_stage.hpp"

namespace tilework::linalg {
namespace {

constexpr Index width = stage_bandwidth;

/// Factors a panel, and writes out V and V·T. They have as many columns as it has reflectors.
template <Scalar T>
void factor_and_expand(const Context& context, const MatrixView<T>& panel, const VectorView<T>& scales,
                       const MatrixView<T>& v, const MatrixView<T>& vt) {
  const Range block{0, v.cols()};
  const Work<T> t_factor(context, 2 * block.count, block.count);
  const Blocks<T> blocks(t_factor);
  factor_qr_panel(context, panel, scales, block, blocks, true);
  const BlockReflector<T> q = blocks.reflector(panel, block);
  q.apply(context, true, panel.cols_from(block.count));
  unchecked::copy(context, q.top, v.row_range(0, block.count));
  unchecked::copy(context, q.rest, v.rows_from(block.count));
  blas::multiply<T>(context, {1, v, q.t, 0, vt});
}

}  // namespace

template <Scalar T>
void reduce_to_hermitian_band(const Context& context, const MatrixView<T>& a, const VectorView<T>& scales) {
  for (Index first = 0; first + width < a.rows(); first += width) {
    const auto [a11, a12, panel, rest] = a.split(first).bottom_right.split(width);
    const Index m = rest.rows(), k = std::min(m, width);
    const Work<T> vwv(context, m, 3 * k), vt(context, m, k), middle(context, k, k);
    const MatrixView<T> v = vwv.col_range(0, k), w = vwv.col_range(k, k);
    factor_and_expand<T>(context, panel, scales.rows_from(first), v, vt);

    // Qᴴ·A·Q = A − V·Wᴴ − W·Vᴴ, where X = A·V·T and W = X − ½·V·(V·T)ᴴ·X.
    unchecked::copy(context, v, vwv.cols_from(2 * k));
    unchecked::multiply_symmetric<T>(context, lower(rest), vt, w, {});
    blas::multiply<T>(context, {1, vt.adjoint(), w, 0, middle});
    blas::multiply<T>(context, {-0.5, v, middle, 1, w});
    blas::multiply<T>(context,
                      {-1, vwv.col_range(0, 2 * k), vwv.cols_from(k).adjoint(), 1, rest, Band::of(Triangle::lower)});
  }
}

// A step's two updates are made as one: Qᴴ·A·P = A − V·Y − X·Uᴴ, where Y = (V·T)ᴴ·A and X = (A − V·Y)·U·S.
template <Scalar T>
void reduce_to_upper_band(const Context& context, const MatrixView<T>& a, const VectorView<T>& left_scales,
                          const VectorView<T>& right_scales) {
  for (Index first = 0; first < a.cols(); first += width) {
    const MatrixView<T> rest = a.split(first).bottom_right;
    const Index m = rest.rows(), k = std::min(rest.cols(), width), n = rest.cols() - k, l = std::min(n, width);
    const Work<T> vx(context, m, k + l), vt(context, m, k);
    const MatrixView<T> v = vx.col_range(0, k);
    factor_and_expand<T>(context, rest.col_range(0, k), left_scales.rows_from(first), v, vt);
    if (n == 0) return;

    const auto [a11, a12, a21, a22] = rest.split(k);
    const Work<T> yu(context, k + l, n), u(context, n, l), us(context, n, l), yus(context, k, l);
    const MatrixView<T> y = yu.row_range(0, k), x = vx.rows_from(k).cols_from(k);
    blas::multiply<T>(context, {1, vt.adjoint(), rest.cols_from(k), 0, y});
    blas::multiply<T>(context, {-1, v.row_range(0, k), y, 1, a12});

    const Work<T> rows(context, a12.adjoint());
    factor_and_expand<T>(context, rows, right_scales.rows_from(first), u, us);
    unchecked::copy(context, rows.transposed(), a12);
    copy_band<T>(context, rows.adjoint(), a12, Band::of(Triangle::lower));
    unchecked::copy(context, u.adjoint(), yu.rows_from(k));

    blas::multiply<T>(context, {1, y, us, 0, yus});
    blas::multiply<T>(context, {1, a22, us, 0, x});
    blas::multiply<T>(context, {-1, v.rows_from(k), yus, 1, x});
    blas::multiply<T>(context, {-1, vx.rows_from(k), yu, 1, a22});
  }
}

TILEWORK_INSTANTIATE(reduce_to_hermitian_band)
TILEWORK_INSTANTIATE(reduce_to_upper_band)

}  // namespace tilework::linalg
