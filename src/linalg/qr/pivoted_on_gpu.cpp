// QR with column pivoting, in blocks (Quintana-Ortí, Sun and Bischof, 1998). Within a panel the matrix stands as
// A − V·Fᴴ. A column whose length has lost its digits is updated by itself, so no panel ends early and nothing waits.
#include "linalg/common/reflections_on_gpu.hpp"
#include "linalg/qr/gpu/launches.hpp"
#include "linalg/qr/kernels.hpp"

namespace tilework::linalg {
namespace {

constexpr Index panel_width = 32;

template <Scalar T>
void queue_with_pivoting(const Context& context, const MatrixView<T>& matrix, const VectorView<T>& scales,
                         const VectorView<Index>& order, Index fixed) {
  const Staged<T> a(context, matrix);
  const auto [m, n] = a.extents();
  if (n == 0) return;
  const Work<T> v(context, m, panel_width), f(context, n, panel_width);
  const Work<Real<T>> lengths(context, n, 2);
  gpu::Reflections<T> steps(context, m, panel_width);
  const auto pivoting = [&](Index pending) {
    return gpu::Pivoting<T>{a, v.col_range(0, pending), f.col_range(0, pending), lengths, order};
  };
  gpu::shorten_columns(context, pivoting(0), -1);
  for (Index j = 0; j < scales.size(); ++j) {
    const Index k = j % panel_width;
    if (j >= fixed) gpu::bring_longest_forward(context, pivoting(k), j);
    const MatrixView<T> earlier = v.block(j, 0, m - j, k), later = a.rows_from(j).cols_from(j + 1),
                        weights = f.rows_from(j + 1).col_range(0, k + 1);
    steps.subtract(earlier, f.block(j, 0, 1, k).adjoint(), a.block(j, j, m - j, 1));
    steps.reflect(a.col(j).rows_from(j), v.col(k).rows_from(j), scales.rows_from(j));
    if (later.empty()) break;
    steps.multiply(later.adjoint(), weights.col_range(0, k), earlier, weights.col_range(k, 1));
    steps.subtract(v.block(j, 0, 1, k + 1), weights.adjoint(), later.row_range(0, 1));
    gpu::shorten_columns(context, pivoting(k + 1), j);
    if (k + 1 == panel_width) steps.subtract(v.rows_from(j + 1), weights.adjoint(), later.rows_from(1));
  }
  a.write_back();
}

}  // namespace

template <Scalar T>
constinit const PivotedQrKernels<T> PivotedQrKernels<T>::on_gpu{.factor = queue_with_pivoting<T>};

TILEWORK_INSTANTIATE_TABLE(PivotedQrKernels, on_gpu)

}  // namespace tilework::linalg
