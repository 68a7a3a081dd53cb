#include "linalg/common/reflections_on_gpu.hpp"
#include "linalg/spectral/reduction/gpu/launches.hpp"
#include "linalg/spectral/reduction/reductions.hpp"
#include "runtime/dispatch.hpp"

namespace tilework::linalg {
namespace {

template <Scalar T>
void queue_bidiagonal_panel(const Context& context, const MatrixView<T>& a, const MatrixView<T>& l,
                            const MatrixView<T>& r, const VectorView<T>& left_scales,
                            const VectorView<T>& right_scales) {
  gpu::Reflections<T> steps(context, a.rows(), l.cols());
  for (Index j = 0; j < l.cols() / 2; ++j) {
    const Index m = a.rows() - j, n = a.cols() - j - 1, done = 2 * j;
    steps.subtract(l.block(j, 0, m, done), r.block(j, 0, 1, done).adjoint(), a.block(j, j, m, 1));
    steps.reflect(a.col(j).rows_from(j), l.col(done).rows_from(j), left_scales.rows_from(j));
    if (n == 0) return;
    const MatrixView<T> later = a.block(j, j + 1, m, n), right = r.rows_from(j + 1);
    steps.multiply(later.adjoint(), right.col_range(0, done), l.block(j, 0, m, done), right.col_range(done, 1));

    steps.subtract(l.block(j, 0, 1, done + 1), right.col_range(0, done + 1).adjoint(), later.row_range(0, 1));
    steps.reflect(later.transposed().col(0), right.col(done + 1), right_scales.rows_from(j), true);
    const MatrixView<T> left = l.rows_from(j + 1);
    steps.multiply(later.rows_from(1), left.col_range(0, done + 1), right.col_range(0, done + 1),
                   left.col_range(done + 1, 1));
  }
}

template <Scalar T>
void queue_hessenberg_panel(const Context& context, const MatrixView<T>& a, const MatrixView<T>& v,
                            const MatrixView<T>& t, const MatrixView<T>& y) {
  gpu::Reflections<T> steps(context, a.rows(), v.cols());
  const Work<T> weights(context, v.cols(), 2);
  for (Index j = 0; j < v.cols(); ++j) {
    const MatrixView<T> column = a.col_range(j, 1), earlier = v.col_range(0, j), triangle = t.block(0, 0, j, j);
    if (j > 0) {
      steps.subtract(y.col_range(0, j), earlier.row_range(j - 1, 1).adjoint(), column);
      steps.assign(earlier.adjoint(), column, weights.block(0, 0, j, 1));
      steps.assign(triangle.adjoint(), weights.block(0, 0, j, 1), weights.block(0, 1, j, 1));
      steps.subtract(earlier, weights.block(0, 1, j, 1), column);
    }
    steps.reflect(a.col(j).rows_from(j), v.col(j).rows_from(j), t.col(j).rows_from(j));
    const auto projections =
        steps.multiply(a.cols_from(j + 1), y.col_range(0, j), earlier.rows_from(j), y.col_range(j, 1));
    steps.subtract(triangle, projections, t.block(0, j, j, 1));
  }
}

}  // namespace

template <Scalar T>
constinit const BidiagonalKernels<T> BidiagonalKernels<T>::on_gpu{.reduce_panel = queue_bidiagonal_panel<T>};
template <Scalar T>
constinit const HessenbergKernels<T> HessenbergKernels<T>::on_gpu{.reduce_panel = queue_hessenberg_panel<T>};

template <Scalar T>
constinit const TridiagonalKernels<T> TridiagonalKernels<T>::on_gpu{
    .panel_width = [](Index n) { return std::min(gpu::reduction_width, n); },
    .reduce_panel = gpu::reduce_panel<T>,
    .has_two_stages = false,
    .largest_unhalved = std::numeric_limits<Index>::max()};

TILEWORK_INSTANTIATE_TABLE(BidiagonalKernels, on_gpu)
TILEWORK_INSTANTIATE_TABLE(HessenbergKernels, on_gpu)
TILEWORK_INSTANTIATE_TABLE(TridiagonalKernels, on_gpu)

}  // namespace tilework::linalg
