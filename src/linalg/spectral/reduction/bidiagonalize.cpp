// Within a panel the matrix stands as A − L·Rᴴ. Step j adds two columns to each: v and x to L, and y and u to R. Both
// of its products with A are made in one pass (Howell, Demmel, Fulton, Hammarling and Marmol, 2008): each element of
// the new row is known as soon as its column has been read, and u is that row up to a scale and its first element.
#include "linalg/common/columns.hpp"
#include "linalg/spectral/reduction/reductions.hpp"

namespace tilework::linalg {
namespace {

template <Scalar T>
struct PanelReducer {
  const Context& context;
  MatrixView<T> a, l, r;
  Columns<T> columns{context};
  std::array<T, 2 * widest_reduction> weights = {};

  const T* conjugate_row(const MatrixView<T>& factor, Index i, Index count) {
    for (Index c = 0; c < count; ++c) weights[c] = conjugate(factor(i, c));
    return weights.data();
  }

  /// Zeros column j below the diagonal, and returns τ.
  T reflect_column(Index j) {
    const Index m = a.rows() - j;
    columns.subtract(l.block(j, 0, m, 2 * j), conjugate_row(r, j, 2 * j), &a(j, j));
    const T tau = make_reflector(context, m, &a(j, j));
    std::copy_n(&a(j, j), m, &l(j, 2 * j));
    l(j, 2 * j) = 1;
    return tau;
  }

  /// Finishes that reflector, zeros row j beyond the superdiagonal, and returns that τ.
  T reflect_row(Index j, T left_tau) {
    const MatrixView<T> later = a.rows_from(j).cols_from(j + 1);
    const Index m = later.rows(), n = later.cols(), done = 2 * j;
    const T* const v = &l(j, done);
    T *const x = &l(j, done + 1), *const y = &r(j + 1, done), *const u = &r(j + 1, done + 1);

    const MatrixView<T> earlier = r.block(j + 1, 0, n, done);
    for (Index k = 0; k < n; ++k) {
      y[k] = 0;
      u[k] = conjugate(later(0, k));
    }
    columns.subtract(earlier, conjugate_row(l, j, done), u);
    columns.project(l.block(j, 0, m, done), v, weights.data());
    columns.add(earlier, weights.data(), y);

    const Index pieces = count_pieces(later.size() * size_of<T>);
    const Index width = round_up(divide_up(n, pieces), 8);
    const auto project_and_add = runtime::kernels<FusedKernels<T>>(context).project_and_add;
    sum_pieces(context, divide_up(n, width), j, m, x, [&](Index piece, T* sums) {
      const Index k = piece * width;
      project_and_add(later.col_range(k, std::min(width, n - k)), v, left_tau, y + k, u + k, sums);
    });

    const T tau = make_reflector(context, n, u);
    const Real<T> beta = std::real(u[0]);
    for (Index k = 0; k < n; ++k) later(0, k) = u[k];
    u[0] = 1;
    if (tau != T{} && std::abs(beta) > std::sqrt(safe_least<T>)) {  // τ·u = e₀ − row/β
      columns.scale(m, -1 / beta, x);
      columns.add_scaled(m, 1, later.data(), x);
    } else {
      unchecked::gemm<T>(context, later, column_major(u, n, 1), column_major(x, m, 1), {.alpha = tau});
    }
    columns.project(r.block(j + 1, 0, n, done + 1), u, weights.data());  // x = τ·(A − L·Rᴴ)·u
    columns.scale(done + 1, tau, weights.data());
    columns.subtract(l.block(j, 0, m, done + 1), weights.data(), x);
    return tau;
  }
};

template <Scalar T>
void reduce_panel(const Context& context, const MatrixView<T>& a, const MatrixView<T>& l, const MatrixView<T>& r,
                  const VectorView<T>& left_scales, const VectorView<T>& right_scales) {
  PanelReducer<T> panel{context, a, l, r};
  for (Index j = 0; j < l.cols() / 2; ++j) {
    left_scales(j) = panel.reflect_column(j);
    if (j + 1 < a.cols()) right_scales(j) = panel.reflect_row(j, left_scales(j));
  }
}

}  // namespace

template <Scalar T>
constinit const BidiagonalKernels<T> BidiagonalKernels<T>::on_cpu{.reduce_panel = linalg::reduce_panel<T>};

TILEWORK_INSTANTIATE_TABLE(BidiagonalKernels, on_cpu)

template <Scalar T>
TwoDiagonals bidiagonalize(const Context& context, const MatrixView<T>& a, const VectorView<T>& left_scales,
                           const VectorView<T>& right_scales) {
  const Index n = a.cols();
  if (n == 0) return TwoDiagonals(0);
  const auto& kernel = runtime::kernels<BidiagonalKernels<T>>(context);
  for (Index first = 0; first < n;) {
    const MatrixView<T> rest = a.split(first).bottom_right;
    const Index k = reduction_width(rest.cols());
    const Work<T> l(context, rest.rows(), 2 * k), r(context, rest.cols(), 2 * k);
    kernel.reduce_panel(context, rest, l, r, left_scales.rows_from(first), right_scales.rows_from(first));
    first += k;
    if (first == n) break;
    blas::multiply<T>(context, {-1, l.rows_from(k), r.rows_from(k).adjoint(), 1, rest.split(k).bottom_right});
  }
  return fetch_diagonals<T>(context, a.diagonal(), a.cols_from(1).diagonal());
}

TILEWORK_INSTANTIATE(bidiagonalize)

}  // namespace tilework::linalg
