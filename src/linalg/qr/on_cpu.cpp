// The leaf of QR on the CPU.
#include "linalg/common/columns.hpp"
#include "linalg/qr/kernels.hpp"

namespace tilework::linalg {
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
void reflect_columns(const Context& context, const MatrixView<T>& a, const VectorView<T>& scales,
                     const MatrixView<T>& t) {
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

template <Scalar T>
void factor_leaf(const Context& context, const MatrixView<T>& a, const VectorView<T>& scales, const MatrixView<T>& r,
                 const MatrixView<T>& t, bool /*wants_t*/) {
  reflect_columns(context, a, scales, t);
  for (Index j = 0; j < a.cols(); ++j) {
    for (Index i = 0; i <= j; ++i) r(i, j) = std::exchange(a(i, j), i == j ? T{1} : T{});
  }
}

/// The extra work of forming and applying T grows as width/rows and width/cols, but narrow blocks make slow products.
Index block_width(Index rows, Index cols) {
  return std::clamp<Index>(round_up(std::min(rows / 12, cols / 4), 8), 8, 96);
}

}  // namespace

template <Scalar T>
constinit const QrKernels<T> QrKernels<T>::on_cpu{.leaf_cols = linalg::leaf_cols<T>,
                                                  .factor_leaf = linalg::factor_leaf<T>,
                                                  .block_width = linalg::block_width,
                                                  .splits_problems = true,
                                                  .small_side = ComplexScalar<T> ? 32 : 48};

TILEWORK_INSTANTIATE_TABLE(QrKernels, on_cpu)

}  // namespace tilework::linalg
