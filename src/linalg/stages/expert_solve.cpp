// The steps that LAPACK's expert drivers add to a solve, with its thresholds, since callers see their results.
#include <span>

#include <tilework/blas/vector.hpp>
#include <tilework/linalg/stages/systems.hpp>

#include "linalg/common/work.hpp"

namespace tilework::stages {

using namespace linalg;

namespace {

template <RealScalar R>
constexpr R least_normal = std::numeric_limits<R>::min();

/// Whether scales from `least` to `most`, of a matrix whose largest element is `largest`, are worth applying.
template <RealScalar R>
bool matters(R least, R most, R largest = 1) {
  constexpr R small = least_normal<R> / std::numeric_limits<R>::epsilon();
  return least / most < R{0.1} || largest < small || largest > 1 / small;
}

/// Turns sizes into scales, and returns the least and the largest size. They stay as they are if one is zero.
template <RealScalar R>
std::pair<R, R> invert_sizes(R* sizes, Index count) {
  const auto [least, most] = std::ranges::minmax(std::span(sizes, count));
  for (Index i = 0; i < count && least > 0; ++i)
    sizes[i] = 1 / std::clamp(sizes[i], least_normal<R>, 1 / least_normal<R>);
  return {least, most};
}

/// Sets `sums` to |A|·|x| + |b|.
template <Scalar T>
void add_sizes(const MatrixView<const T>& a, const MatrixView<const T>& x, const MatrixView<const T>& b,
               std::vector<Real<T>>& sums) {
  const Index n = a.rows();
  for (Index i = 0; i < n; ++i) sums[i] = magnitude<T>(b(i, 0));
  for (Index j = 0; j < n; ++j) {
    const T* const column = a.pointer(0, j);
    const Real<T> weight = magnitude<T>(x(j, 0));
    for (Index i = 0; i < n; ++i) sums[i] += magnitude(column[i]) * weight;
  }
}

}  // namespace

template <Scalar T>
ScaledSides equilibrate_by_largest(const MatrixView<T>& a, Real<T>* rows, Real<T>* cols) {
  using R = Real<T>;
  const Index n = a.rows();
  if (n == 0) return {};
  std::fill_n(rows, n, R{});
  for (Index j = 0; j < n; ++j) {
    for (Index i = 0; i < n; ++i) rows[i] = std::max(rows[i], magnitude(*a.pointer(i, j)));
  }
  const auto [least_row, largest] = invert_sizes(rows, n);
  if (least_row == 0) return {};
  std::fill_n(cols, n, R{});
  for (Index j = 0; j < n; ++j) {
    for (Index i = 0; i < n; ++i) cols[j] = std::max(cols[j], magnitude(*a.pointer(i, j)) * rows[i]);
  }
  const auto [least_col, largest_col] = invert_sizes(cols, n);
  if (least_col == 0) return {};

  const ScaledSides scaled{matters(least_row, largest, largest), matters(least_col, largest_col)};
  for (Index j = 0; j < n && (scaled.rows || scaled.cols); ++j) {
    const R col = scaled.cols ? cols[j] : 1;
    for (Index i = 0; i < n; ++i) *a.pointer(i, j) = *a.pointer(i, j) * (scaled.rows ? rows[i] : 1) * col;
  }
  return scaled;
}

template <Scalar T>
bool equilibrate_by_diagonal(const Triangular<T>& a, Real<T>* scales) {
  const MatrixView<T> l = a.triangle == Triangle::lower ? a.matrix : a.matrix.transposed();
  const Index n = l.rows();
  if (n == 0) return false;
  for (Index i = 0; i < n; ++i) scales[i] = std::real(l(i, i));
  const auto [least, largest] = std::ranges::minmax(std::span(scales, n));
  if (least <= 0) return false;
  for (Index i = 0; i < n; ++i) scales[i] = 1 / std::sqrt(scales[i]);
  if (!matters(std::sqrt(least), std::sqrt(largest), largest)) return false;
  for (Index j = 0; j < n; ++j) {
    l(j, j) = std::real(l(j, j));
    for (Index i = j; i < n; ++i) *l.pointer(i, j) = *l.pointer(i, j) * scales[i] * scales[j];
  }
  return true;
}

// The error is at most |A⁻¹|·w, where w is the residual and the rounding in it (Arioli, Demmel and Duff, 1989).
template <Scalar T>
void refine_with_bounds(const Context& context, const MatrixView<const T>& a, const MatrixView<const T>& b,
                        const MatrixView<T>& x, FunctionRef<void(const MatrixView<T>&, Transpose)> solve,
                        Real<T>* forward, Real<T>* backward) {
  using R = Real<T>;
  constexpr int most_steps = 5;
  constexpr R roundoff = unit_roundoff<T>;
  const Index n = a.rows();
  const R terms = static_cast<R>(n + 1);
  const auto underflow_in = [&](R sum) {
    return sum > terms * least_normal<R> / roundoff ? 0 : terms * least_normal<R>;
  };
  const Staged<const T> matrix(context, a);
  const Work<T> r(context, n);
  std::vector<R> sums(n);
  for (Index j = 0; j < x.cols(); ++j) {
    const MatrixView<T> column = x.col_range(j, 1);
    R error = 3;
    for (int step = 0;; ++step) {
      unchecked::copy(context, b.col_range(j, 1), r.view());
      blas::multiply<T>(context, {-1, matrix, column, 1, r});
      add_sizes<T>(matrix, column, b.col_range(j, 1), sums);
      const R earlier = std::exchange(error, 0);
      for (Index i = 0; i < n; ++i)
        error = std::max(error, (magnitude(r(i, 0)) + underflow_in(sums[i])) / (sums[i] + underflow_in(sums[i])));
      if (error <= roundoff || 2 * error > earlier || step == most_steps) break;
      solve(r, Transpose::none);
      unchecked::add_scaled<T>(context, 1, r.col(0), column.col(0));
    }
    backward[j] = error;

    R largest = 0;
    for (Index i = 0; i < n; ++i) {
      sums[i] = magnitude(r(i, 0)) + terms * roundoff * sums[i] + underflow_in(sums[i]);
      largest = std::max(largest, magnitude(column(i, 0)));
    }
    const auto times_weighted_inverse = [&](const MatrixView<T>& y, Transpose transpose) {  // diag(w)·A⁻ᴴ
      if (transpose == Transpose::none) solve(y, Transpose::adjoint);
      for (Index i = 0; i < n; ++i) y(i, 0) *= sums[i];
      if (transpose != Transpose::none) solve(y, Transpose::none);
    };
    forward[j] = n == 0 ? 0 : estimate_condition<T>(n, 1, times_weighted_inverse) / (largest > 0 ? largest : 1);
  }
}

TILEWORK_INSTANTIATE(equilibrate_by_largest)
TILEWORK_INSTANTIATE(equilibrate_by_diagonal)
TILEWORK_INSTANTIATE(refine_with_bounds)

}  // namespace tilework::stages
