// The panel of QR, by recursion on its columns (Elmroth and Gustavson, 2000; LAPACK: geqrt3). Meanwhile R is kept
// elsewhere, so that V stands whole in the panel.
#include "linalg/qr/panel.hpp"

#include "linalg/panels/steps.hpp"
#include "linalg/qr/kernels.hpp"

namespace tilework::linalg {
namespace {

/// `t` starts as zeros.
template <Scalar T>
void factor_recursively(const Context& context, const MatrixView<T>& a, const VectorView<T>& scales,
                        const MatrixView<T>& r, const MatrixView<T>& t, bool wants_t) {
  const Index n = a.cols();
  const auto& kernel = runtime::kernels<QrKernels<T>>(context);
  if (n <= kernel.leaf_cols) return kernel.factor_leaf(context, a, scales, r, t, wants_t);

  const Index k = balanced_split(n, kernel.leaf_cols);
  const auto [a11, a12, a21, a22] = a.split(k);
  const auto [r11, r12, r21, r22] = r.split(k);
  const auto [t11, t12, t21, t22] = t.split(k);
  const MatrixView<T> v1 = a.col_range(0, k);
  factor_recursively(context, v1, scales.row_range(0, k), r11, t11, true);
  BlockReflector<T>{v1, v1.row_range(0, 0), t11}.apply(context, true, a.cols_from(k));
  unchecked::copy(context, a12, r12);
  unchecked::fill(context, a12, 0);
  factor_recursively(context, a22, scales.rows_from(k), r22, t22, wants_t);
  if (!wants_t) return;

  const Work<T> product(context, k, n - k);  // T12 = −T11·V1ᴴ·V2·T22
  blas::multiply<T>(context, {1, a21.adjoint(), a22, 0, t12});
  blas::multiply<T>(context, {1, t12, t22, 0, product});
  blas::multiply<T>(context, {-1, t11, product, 0, t12});
}

}  // namespace

template <Scalar T>
void factor_qr_panel(const Context& context, const MatrixView<T>& a, const VectorView<T>& scales, Range block,
                     const Blocks<T>& blocks, bool wants_t) {
  const Index k = block.count;
  const Staged<T> panel(context, a.col_range(block.first, k).rows_from(block.first));
  const auto try_panel = runtime::kernels<QrKernels<T>>(context).try_panel;
  if (try_panel != nullptr && try_panel(context, panel, scales.row_range(block.first, k))) {
    panel.write_back();
    if (wants_t) blocks.prepare(context, {a, scales}, block);
    return;
  }
  const Work<T> r(context, k, k);
  unchecked::fill(context, blocks.t(block), 0);
  factor_recursively<T>(context, panel, scales.row_range(block.first, k), r, blocks.t(block), wants_t);
  unchecked::copy(context, panel.row_range(0, k), blocks.top(block));
  copy_band<T>(context, r, panel.row_range(0, k), Band::of(Triangle::upper));
  panel.write_back();
}

TILEWORK_INSTANTIATE(factor_qr_panel)

}  // namespace tilework::linalg
