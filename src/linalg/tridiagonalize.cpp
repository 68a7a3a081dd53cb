// Within a panel the matrix stands as A − V·Wᴴ − W·Vᴴ (Dongarra, Sorensen and Hammarling, 1989). The columns of V and
// W alternate in one matrix, P, so that each correction is one product.
#include "linalg/columns.hpp"
#include "linalg/gpu_kernels.hpp"
#include "linalg/reduce.hpp"
#include "linalg/relocation.hpp"

namespace tilework {
namespace {

/// y = A·x, from the lower triangle, in strips of equal area.
template <Scalar T>
void multiply_hermitian(const Context& context, const MatrixView<const T>& a, const T* x, T* y) {
  const Index n = a.rows();
  const Index pieces = count_pieces(a.size() * size_of<T> / 2);
  const auto start_of = [&](Index piece) {
    const double left = std::sqrt(static_cast<double>(pieces - piece) / static_cast<double>(pieces));
    return piece == pieces ? n : round_down(n - static_cast<Index>(static_cast<double>(n) * left), 8);
  };
  const auto add_hermitian = kernels<ReductionKernels<T>>(context).add_hermitian;
  sum_pieces(context, pieces, n, n, y, [&](Index piece, T* sums) {
    const Index j = start_of(piece);
    add_hermitian(a.block(j, j, n - j, start_of(piece + 1) - j), x + j, sums + j);
  });
}

template <Scalar T>
void reduce_panel(const Context& context, const MatrixView<T>& a, const MatrixView<T>& p, const VectorView<T>& scales) {
  const Columns<T> columns(context);
  const Index n = a.rows();
  std::array<T, 2 * widest_reduction> weights;
  for (Index j = 0; j < p.cols() / 2; ++j) {
    const Index done = 2 * j;
    for (Index c = 0; c < done; ++c) weights[c] = conjugate(p(j, c ^ 1));
    columns.subtract(p.block(j, 0, n - j, done), weights.data(), &a(j, j));
    const Index m = n - j - 1;
    if (m == 0) return;

    const T tau = scales(j) = make_reflector(context, m, &a(j + 1, j));
    T* const v = &p(j + 1, done);
    T* const w = &p(j + 1, done + 1);
    std::copy_n(&a(j + 1, j), m, v);
    v[0] = 1;

    const MatrixView<T> earlier = p.block(j + 1, 0, m, done);  // w = τ·A·v − ½·|τ|²·(vᴴ·A·v)·v
    multiply_hermitian<T>(context, a.split(j + 1).bottom_right, v, w);
    columns.project(earlier, v, weights.data());
    for (Index c = 0; c < done; c += 2) std::swap(weights[c], weights[c + 1]);
    columns.subtract(earlier, weights.data(), w);
    columns.scale(m, tau, w);
    columns.add_scaled(m, times(tau, columns.inner(m, w, v)) / Real<T>{-2}, v, w);
  }
}

template <Scalar T>
MatrixView<T> every_other(const MatrixView<T>& p, Index first_col) {
  return {p.cols_from(first_col).data(), {p.rows(), p.cols() / 2}, {1, 2 * p.col_stride()}, p.device()};
}

}  // namespace

template <Scalar T>
TwoDiagonals tridiagonalize(const Context& context, const MatrixView<T>& a, const VectorView<T>& scales) {
  for (Index first = 0; first < a.rows();) {
    const MatrixView<T> rest = a.split(first).bottom_right;
    const Index k =
        TILEWORK_ON_GPU(context) ? std::min(gpu::reduction_width, rest.rows()) : reduction_width(rest.rows());
    const Work<T> p(context, rest.rows(), 2 * k), exchanged(context, rest.rows() - k, 2 * k);
    if (TILEWORK_ON_GPU(context)) {
      gpu::reduce_panel<T>(context, rest, p, scales.rows_from(first));
    } else {
      reduce_panel<T>(context, rest, p, scales.rows_from(first));
    }
    first += k;
    if (first == a.rows()) break;
    for (const Index c : {0, 1})
      unchecked::copy(context, every_other(p.rows_from(k), c), every_other<T>(exchanged, c ^ 1));
    multiply<T>(context,
                {-1, p.rows_from(k), exchanged.adjoint(), 1, rest.split(k).bottom_right, Band::of(Triangle::lower)});
  }
  TwoDiagonals result(a.rows());
  Relocation on_host(context, Device::cpu());
  const MatrixView<const T> reduced = a;
  const VectorView<const T> main = on_host(reduced.diagonal()), off = on_host(reduced.rows_from(1).diagonal());
  for (Index j = 0; j < a.rows(); ++j) {
    result.main[j] = std::real(main(j));
    result.off[j] = j < off.size() ? std::real(off(j)) : 0;
  }
  return result;
}

TILEWORK_INSTANTIATE(tridiagonalize)

}  // namespace tilework
