#include "linalg/qr/gpu/launches.hpp"
#include "linalg/qr/kernels.hpp"

namespace tilework::linalg {
namespace {

template <Scalar T>
void queue_leaf(const Context& context, const MatrixView<T>& a, const VectorView<T>& scales, const MatrixView<T>& r,
                const MatrixView<T>& t, bool wants_t) {
  const MatrixView<T> top = a.row_range(0, a.cols());
  gpu::factor_qr_leaf(context, a, scales);
  copy_band<T>(context, top, r, Band::of(Triangle::upper));
  gpu::set_to_identity<T>(context, {}, top, Band::of(Triangle::upper));
  if (wants_t) find_t<T>(context, a, a.row_range(0, 0), scales, t);
}

}  // namespace

template <Scalar T>
constinit const QrKernels<T> QrKernels<T>::on_gpu{
    .leaf_cols = gpu::leaf_cols,
    .factor_leaf = queue_leaf<T>,
    .try_panel = gpu::factor_qr_panel<T>,
    // Deep enough for the products, and few launches.
    .block_width = [](Index /*rows*/, Index cols) -> Index { return cols >= 2048 ? 512 : 128; },
    .splits_problems = false};

TILEWORK_INSTANTIATE_TABLE(QrKernels, on_gpu)

}  // namespace tilework::linalg
