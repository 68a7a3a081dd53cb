// A panel of the reduction to tridiagonal form, on the CPU.
#include "linalg/common/columns.hpp"
#include "linalg/spectral/reduction/reductions.hpp"

namespace tilework::linalg {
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
  const auto add_hermitian = runtime::kernels<FusedKernels<T>>(context).add_hermitian;
  sum_pieces(context, pieces, n, n, y, [&](Index piece, T* sums) {
    const Index j = start_of(piece);
    add_hermitian(a.block(j, j, n - j, start_of(piece + 1) - j), x + j, sums + j);
  });
}

template <Scalar T>
void reduce_columns(const Context& context, const MatrixView<T>& a, const MatrixView<T>& p,
                    const VectorView<T>& scales) {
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

}  // namespace

template <Scalar T>
constinit const TridiagonalKernels<T> TridiagonalKernels<T>::on_cpu{
    .panel_width = reduction_width, .reduce_panel = reduce_columns<T>, .has_two_stages = true, .largest_unhalved = 128};

TILEWORK_INSTANTIATE_TABLE(TridiagonalKernels, on_cpu)

}  // namespace tilework::linalg
