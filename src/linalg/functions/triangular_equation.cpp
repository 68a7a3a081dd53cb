// Halving the longer side leaves most of the work to products (Jonsson and Kågström, 2002).
#include "linalg/functions/triangular_equation.hpp"

#include "linalg/common/small_system.hpp"
#include "linalg/spectral/schur/schur.hpp"

namespace tilework::linalg {
namespace {

constexpr Index leaf_size = 12;

template <Scalar T>
struct Equation {
  void solve() const {
    if (std::max(c.rows(), c.cols()) <= leaf_size) return substitute_blocks();
    const MatrixView<const T> longer = c.rows() >= c.cols() ? a : b;
    const Index half = longer.rows() / 2 + block_size_before(longer, longer.rows() / 2 + 1) - 1;
    const auto [t11, t12, t21, t22] = longer.split(half);
    if (c.rows() >= c.cols()) {
      const MatrixView<T> c1 = c.row_range(0, half), c2 = c.rows_from(half);
      part(t22, b, c2).solve();
      const Work<T> product(context, is_discrete ? c2.rows() : 0, c2.cols());
      if (is_discrete) blas::multiply<T>(context, {1, c2, b, 0, product});
      blas::multiply<T>(context, {-1, t12, is_discrete ? product.view() : c2, 1, c1});  // C1 −= A12·X2, or A12·X2·B
      part(t11, b, c1).solve();
    } else {
      const MatrixView<T> c1 = c.col_range(0, half), c2 = c.cols_from(half);
      part(a, t11, c1).solve();
      const Work<T> product(context, is_discrete ? c1.rows() : 0, c1.cols());
      if (is_discrete) blas::multiply<T>(context, {1, a, c1, 0, product});
      blas::multiply<T>(context, {-1, is_discrete ? product.view() : c1, t12, 1, c2});  // C2 −= X1·B12, or A·X1·B12
      part(a, t22, c2).solve();
    }
  }

  Equation part(const MatrixView<const T>& left, const MatrixView<const T>& right, const MatrixView<T>& side) const {
    return {context, is_discrete, guard, is_perturbed, left, right, side};
  }

  /// One block of columns at a time, and each from the bottom up.
  void substitute_blocks() const {
    const Index m = c.rows();
    for (Range cols; cols.end() < c.cols();) {
      cols = {cols.end(), block_size_from(b, cols.end())};
      for (Index j = cols.first; j < cols.end(); ++j) {
        std::array<T, leaf_size> known{};  // X·B, from the finished columns.
        for (Index k = 0; k < cols.first; ++k) subtract(m, -b(k, j), c.pointer(0, k), known.data());
        for (Index k = 0; k < m && is_discrete; ++k)
          subtract(std::min(k + 2, m), known[k], a.pointer(0, k), c.pointer(0, j));
        if (!is_discrete) subtract(m, 1, known.data(), c.pointer(0, j));
      }
      for (Range rows{m, 0}; rows.first > 0;) {
        const Index size = block_size_before(a, rows.first);
        rows = {rows.first - size, size};
        solve_block(rows, cols);
        for (Index j = cols.first; j < cols.end(); ++j) {
          for (Index k = rows.first; k < rows.end(); ++k) {
            T weight = is_discrete ? 0 : c(k, j);
            for (Index l = cols.first; l < cols.end() && is_discrete; ++l) weight += times(c(k, l), b(l, j));
            subtract(rows.first, weight, a.pointer(0, k), c.pointer(0, j));
          }
        }
      }
    }
  }

  static void subtract(Index count, T weight, const T* x, T* y) {
    for (Index i = 0; i < count; ++i) y[i] -= times(weight, x[i]);
  }

  void solve_block(Range rows, Range cols) const {
    const Index m = rows.count, size = m * cols.count;
    const auto coefficient = [&](Index i, Index j, Index k, Index l) -> T {  // Of X(k, l) in equation (i, j).
      const T left = a(rows.first + i, rows.first + k), right = b(cols.first + l, cols.first + j);
      if (is_discrete) return times(left, right) - T(i == k && j == l ? 1 : 0);
      return (j == l ? left : T{}) + (i == k ? right : T{});
    };
    if (size == 1) {
      const T pivot = coefficient(0, 0, 0, 0);
      const bool is_negligible = magnitude(pivot) <= guard.negligible;
      c(rows.first, cols.first) /= is_negligible ? guard.substitute : pivot;
      is_perturbed = is_perturbed || is_negligible;
      return;
    }
    const auto row_of = [&](Index k) { return m == 2 ? k % 2 : 0; };
    const auto col_of = [&](Index k) { return m == 2 ? k / 2 : k; };
    SmallSystem<T, 4> system(size);
    for (Index p = 0; p < size; ++p) {
      for (Index q = 0; q < size; ++q) system(p, q) = coefficient(row_of(p), col_of(p), row_of(q), col_of(q));
      system.side(p) = c(rows.first + row_of(p), cols.first + col_of(p));
    }
    const std::array<T, 4> x = system.solve(guard.negligible, guard.substitute);
    is_perturbed = is_perturbed || system.is_perturbed();
    for (Index p = 0; p < size; ++p) c(rows.first + row_of(p), cols.first + col_of(p)) = x[p];
  }

  const Context& context;
  bool is_discrete;
  PivotGuard guard;
  bool& is_perturbed;
  MatrixView<const T> a, b;
  MatrixView<T> c;
};

}  // namespace

template <Scalar T>
bool solve_triangular_equation(const Context& context, detail::Time time, const MatrixView<const T>& a,
                               const MatrixView<const T>& b, const MatrixView<T>& c, PivotGuard guard) {
  bool is_perturbed = false;
  Equation<T>{context, time == detail::Time::discrete, guard, is_perturbed, a, b, c}.solve();
  return is_perturbed;
}

TILEWORK_INSTANTIATE_FOR(solve_triangular_equation, double)
TILEWORK_INSTANTIATE_FOR(solve_triangular_equation, std::complex<double>)

}  // namespace tilework::linalg
