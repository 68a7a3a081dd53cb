// Within a panel the matrix stands as A − V·Wᴴ − W·Vᴴ (Dongarra, Sorensen and Hammarling, 1989). The columns of V and
// W alternate in one matrix, P, so that each correction is one product.
#include "linalg/common/placement.hpp"
#include "linalg/spectral/reduction/reductions.hpp"
#include "runtime/dispatch.hpp"

namespace tilework::linalg {
namespace {

template <Scalar T>
MatrixView<T> every_other(const MatrixView<T>& p, Index first_col) {
  return {p.cols_from(first_col).data(), {p.rows(), p.cols() / 2}, {1, 2 * p.col_stride()}, p.device()};
}

}  // namespace

template <Scalar T>
TwoDiagonals tridiagonalize(const Context& context, const MatrixView<T>& a, const VectorView<T>& scales) {
  const auto& kernel = runtime::kernels<TridiagonalKernels<T>>(context);
  for (Index first = 0; first < a.rows();) {
    const MatrixView<T> rest = a.split(first).bottom_right;
    const Index k = kernel.panel_width(rest.rows());
    const Work<T> p(context, rest.rows(), 2 * k), exchanged(context, rest.rows() - k, 2 * k);
    kernel.reduce_panel(context, rest, p, scales.rows_from(first));
    first += k;
    if (first == a.rows()) break;
    for (const Index c : {0, 1})
      unchecked::copy(context, every_other(p.rows_from(k), c), every_other<T>(exchanged, c ^ 1));
    blas::multiply<T>(
        context, {-1, p.rows_from(k), exchanged.adjoint(), 1, rest.split(k).bottom_right, Band::of(Triangle::lower)});
  }
  return fetch_diagonals<T>(context, a.diagonal(), a.rows_from(1).diagonal());
}

template <Scalar T>
TwoDiagonals fetch_diagonals(const Context& context, const VectorView<const T>& main, const VectorView<const T>& off) {
  TwoDiagonals result(main.size());
  Relocation on_host(context, Device::cpu());
  const VectorView<const T> d = on_host(main), e = on_host(off);
  for (Index j = 0; j < d.size(); ++j) {
    result.main[j] = std::real(d(j));
    result.off[j] = j < e.size() ? std::real(e(j)) : 0;
  }
  return result;
}

TILEWORK_INSTANTIATE(fetch_diagonals)
TILEWORK_INSTANTIATE(tridiagonalize)

}  // namespace tilework::linalg
