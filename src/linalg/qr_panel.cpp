// The panel of QR, by recursion on its columns (Elmroth and Gustavson, 2000; LAPACK: geqrt3). Meanwhile R is kept
// elsewhere, so that V stands whole in the panel.
#include "linalg/qr_panel.hpp"

#include "blas/sharing.hpp"
#include "linalg/columns.hpp"
#include "linalg/gpu_kernels.hpp"
#include "linalg/look_ahead.hpp"

namespace tilework {
namespace {

template <Scalar T>
constexpr Index leaf_cols = ComplexScalar<T> ? 4 : 8;

/// A number for each column of a leaf.
template <Scalar T>
using Row = std::array<T, leaf_cols<T>>;

/// Goes down the rows from j once. Calls `change` on each stretch of them, and while that is in the first-level cache
/// takes the inner products, below row j, of column j with every column.
template <Scalar T>
Row<T> sweep(const Context& context, const MatrixView<T>& a, Index j, FunctionRef<void(Range)> change) {
  constexpr Index stretch = 16 * kib / size_of<Row<T>>;
  constexpr Index rows_per_task = 16 * stretch;
  const Columns<T> columns(context);
  const auto add = [](Row<T>& sums, const Row<T>& more) {
    std::ranges::transform(sums, more, sums.begin(), std::plus());
  };
  const auto sweep_task = [&](Index first, Index count) {
    Row<T> sums{}, more{};
    for_each_block({j + first, count}, stretch, [&](Range rows) {
      change(rows);
      const Index top = std::max(rows.first, j + 1);
      if (j == a.cols()) return;
      columns.project(a.row_range(top, rows.end() - top), a.pointer(top, j), more.data());
      add(sums, more);
    });
    return sums;
  };

  const Index m = a.rows() - j;
  if (m <= rows_per_task) return sweep_task(0, m);
  std::vector<Row<T>> parts(divide_up(m, rows_per_task));
  parallel_for_blocks(detail::usable_threads(context), m, rows_per_task,
                      [&](Index first, Index count) { parts[first / rows_per_task] = sweep_task(first, count); });
  Row<T> sums{};
  for (const Row<T>& part : parts) add(sums, part);
  return sums;
}

/// Whether inner products with a column that has not been normalised are as good as if it had been.
template <Scalar T>
bool are_in_range(std::span<const T> products, Real<T> squares, T first) {
  return std::isfinite(squares + std::norm(first)) && std::ranges::all_of(products, [&](T product) {
           return is_finite(product) && (squares >= 1 || magnitude(product) >= safe_least<T>);
         });
}

/// One pass for each column applies the last reflector, and gathers all that the next one and its column of T need.
template <Scalar T>
void factor_leaf(const Context& context, const MatrixView<T>& a, const VectorView<T>& scales, const MatrixView<T>& t) {
  const Columns<T> columns(context);
  const Index n = a.cols();
  const auto nothing = [](Range) {};
  Row<T> products = sweep<T>(context, a, 0, nothing);
  for (Index j = 0; j < n; ++j) {
    T factor = 1;
    if (const Real<T> squares = std::real(products[j]);
        are_in_range<T>(std::span(products).first(n), squares, a(j, j))) {
      const Reflection<T> reflection(a(j, j), std::sqrt(squares + std::norm(a(j, j))));
      a(j, j) = reflection.beta;
      scales(j) = reflection.scale;
      factor = reflection.factor;
    } else {
      scales(j) = make_reflector(context, a.rows() - j, &a(j, j));
      products = sweep<T>(context, a, j, nothing);
    }

    Row<T> weights{};  // −τ·Aᴴ·v
    for (Index c = 0; c < n; ++c) weights[c] = -times(scales(j), conjugate(a(j, c)) + times(factor, products[c]));
    for (Index c = j + 1; c < n; ++c) a(j, c) += conjugate(weights[c]);
    for (Index c = 0; c < j; ++c) {
      for (Index i = 0; i <= c; ++i) t(i, j) += times(t(i, c), weights[c]);
    }
    t(j, j) = scales(j);

    products = sweep<T>(context, a, j + 1, [&](Range rows) {
      T* const v = a.pointer(rows.first, j);
      columns.scale(rows.count, factor, v);
      columns.add_outer(1, v, weights.data() + j + 1, a.row_range(rows.first, rows.count).cols_from(j + 1));
    });
  }
}

/// `t` starts as zeros.
template <Scalar T>
void factor_recursively(const Context& context, const MatrixView<T>& a, const VectorView<T>& scales,
                        const MatrixView<T>& r, const MatrixView<T>& t, bool wants_t) {
  const Index n = a.cols();
  const Index leaf = TILEWORK_ON_GPU(context) ? gpu::leaf_cols : leaf_cols<T>;
  if (TILEWORK_ON_GPU(context) && n <= leaf) {
    gpu::factor_qr_leaf(context, a, scales);
    copy_band<T>(context, a.row_range(0, n), r, Band::of(Triangle::upper));
    gpu::set_to_identity<T>(context, {}, a.row_range(0, n), Band::of(Triangle::upper));
    if (wants_t) find_t<T>(context, a, a.row_range(0, 0), scales, t);
    return;
  }
  if (n <= leaf) {
    factor_leaf(context, a, scales, t);
    for (Index j = 0; j < n; ++j) {
      for (Index i = 0; i <= j; ++i) r(i, j) = std::exchange(a(i, j), i == j ? T{1} : T{});
    }
    return;
  }
  const Index k = balanced_split(n, leaf);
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
  multiply<T>(context, {1, a21.adjoint(), a22, 0, t12});
  multiply<T>(context, {1, t12, t22, 0, product});
  multiply<T>(context, {-1, t11, product, 0, t12});
}

}  // namespace

template <Scalar T>
void factor_qr_panel(const Context& context, const MatrixView<T>& a, const VectorView<T>& scales, Range block,
                     const Blocks<T>& blocks, bool wants_t) {
  const Index k = block.count;
  const Staged<T> panel(context, a.col_range(block.first, k).rows_from(block.first));
  if (TILEWORK_ON_GPU(context) && gpu::factor_qr_panel<T>(context, panel, scales.row_range(block.first, k))) {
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

}  // namespace tilework
