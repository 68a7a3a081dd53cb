#include "linalg/spectral/hermitian/graded.hpp"

#include <tilework/blas/vector.hpp>
#include <tilework/linalg/cholesky.hpp>
#include <tilework/linalg/svd.hpp>

#include "linalg/common/bandwidth.hpp"
#include "linalg/common/placement.hpp"

namespace tilework::linalg {
namespace {

/// Element (i, j) of the matrix with this lower triangle.
template <Scalar T>
T element_of(const MatrixView<const T>& a, Index i, Index j) {
  return i >= j ? a(i, j) : conjugate(a(j, i));
}

template <Scalar T>
bool is_tridiagonal(const MatrixView<const T>& a) {
  return lower_bandwidth(a) <= 1;
}

/// Overwrites `factor` with the Cholesky factor of Pᵀ·(A + shift·B)·P, and tells whether there is one.
template <Scalar T>
bool factor_shifted(const Context& context, const MatrixView<const T>& a, const MatrixView<const T>& l, Real<T> shift,
                    const std::vector<Index>& order, const MatrixView<T>& factor) {
  const Index n = a.rows();
  const Work<T> shifted(context, shift == 0 ? 0 : n, shift == 0 ? 0 : n);
  if (shift != 0) {
    unchecked::copy(context, a, shifted.view());
    for (Index i = 0; i < n && l.empty(); ++i) shifted(i, i) += shift;
    if (!l.empty()) {
      unchecked::fill(context, factor, 0);
      copy_band<T>(context, l, factor, Band::of(Triangle::lower));
      blas::multiply<T>(context, {shift, factor, factor.adjoint(), 1, shifted, Band::of(Triangle::lower)});
    }
  }
  const MatrixView<const T> source = shift == 0 ? a : shifted.view();
  for (Index j = 0; j < n; ++j) {
    for (Index i = 0; i < n; ++i) factor(i, j) = i < j ? T{} : element_of(source, order[i], order[j]);
  }
  return unchecked::cholesky_factor(context, lower(factor)).ok();
}

template <Scalar T>
bool has_small_row(const Context& /*context*/, const MatrixView<const T>& a, Real<T> on_diagonal,
                   Real<T> off_diagonal) {
  const Index n = a.rows();
  for (Index i = 0; i < n; ++i) {
    if (magnitude(a(i, i)) > on_diagonal) continue;
    Real<T> size = 0;
    for (Index j = n - 1; j >= 0 && size <= off_diagonal; --j) size = std::max(size, magnitude(element_of(a, i, j)));
    if (0 < size && size <= off_diagonal) return true;
  }
  return false;
}

}  // namespace

template <Scalar T>
constinit const GradingKernels<T> GradingKernels<T>::on_cpu{linalg::has_small_row<T>};

template <Scalar T>
std::vector<Index> sort_by_grade(const MatrixView<T>& a) {
  const Index n = a.rows();
  std::vector<double> sizes(n);
  if (is_tridiagonal<T>(a)) return descending_order(sizes);
  for (Index j = 0; j < n; ++j) {
    for (Index i = j; i < n; ++i) {
      const double size = magnitude(a(i, j));
      sizes[i] = std::max(sizes[i], size);
      sizes[j] = std::max(sizes[j], size);
    }
  }
  std::vector<Index> order = descending_order(sizes);
  Matrix<T> sorted(n, n);
  for (Index j = 0; j < n; ++j) {
    for (Index i = j; i < n; ++i) sorted(i, j) = element_of<T>(a, order[i], order[j]);
  }
  for (Index j = 0; j < n; ++j) std::copy_n(&sorted(j, j), n - j, &a(j, j));
  return order;
}

template <Scalar T>
std::vector<double> diagonal_quotients(const Context& context, const MatrixView<const T>& a,
                                       const MatrixView<const T>& b) {
  Relocation on_host(context, Device::cpu());
  const VectorView<const T> top = on_host(a.diagonal()), bottom = on_host(b.diagonal());
  std::vector<double> quotients(top.size());
  for (Index i = 0; i < top.size(); ++i)
    quotients[i] = std::abs(std::real(top(i)) / (b.empty() ? 1.0 : std::real(bottom(i))));
  return quotients;
}

double ratio_of_extremes(const std::vector<double>& quotients) {
  double least = std::numeric_limits<double>::infinity(), most = 0;
  for (const double quotient : quotients) {
    if (quotient > 0) least = std::min(least, quotient);
    most = std::max(most, quotient);
  }
  return most / least;
}

// With Pᵀ·A·P = F·Fᴴ, the values are the squared singular values of G = L⁻¹·P·F. Rounding in a Cholesky factorization
// is relative to each row and column. With the stiffest unknowns first, the grading ends up in F's columns, which L⁻¹
// does not mix, and the SVD of such a matrix is accurate in every value (Demmel and Veselić, 1992; Drmač, 1998).
template <Scalar T>
std::optional<std::vector<double>> solve_by_factors(const Context& context, const MatrixView<const T>& a,
                                                    const MatrixView<const T>& l, const std::vector<double>& quotients,
                                                    const MatrixView<T>& vectors) {
  using R = Real<T>;
  const Index n = a.rows();
  bool has_positive = false, has_negative = false;
  for (Index i = 0; i < n; ++i) {
    has_positive |= std::real(a(i, i)) > 0;
    has_negative |= std::real(a(i, i)) < 0;
  }
  if (has_negative && !has_positive) {
    const Work<T> negative(context, a);
    for (Index j = 0; j < n; ++j) unchecked::scale<T>(context, -1, negative.col(j).rows_from(j));
    auto values = solve_by_factors<T>(context, negative, l, quotients, vectors.reversed(1));
    if (!values) return std::nullopt;
    std::ranges::reverse(*values);
    std::ranges::transform(*values, values->begin(), std::negate());
    return values;
  }

  // The factor of a tridiagonal matrix is bidiagonal, which needs no order.
  const bool keeps_order = l.empty() && is_tridiagonal(a);
  const std::vector<Index> order = descending_order(keeps_order ? std::vector<double>(n) : quotients);
  const Work<T> f(context, n, n);
  const auto softest = static_cast<R>(std::ranges::max(quotients) / ratio_of_extremes(quotients));
  const std::array<R, 4> shifts{0, softest / 16, 4 * softest, 256 * softest};
  const auto shift = std::ranges::find_if(shifts, [&](R x) { return factor_shifted<T>(context, a, l, x, order, f); });
  if (shift == shifts.end()) return std::nullopt;

  const Work<T> g(context, f.view());
  scatter_rows(g.view(), order);
  if (!l.empty()) unchecked::solve_triangular(context, lower(l), g.view());
  const bool wants_right = !l.empty() && !vectors.empty();
  const Work<T> vh(context, wants_right ? n : 0, wants_right ? n : 0);
  const Work<R> roots(context, n);
  const MatrixView<T> u = vectors.empty() ? vectors : vectors.reversed(1);
  if (!unchecked::svd_factor<T>(context, g, roots.col(0), u, vh).ok()) return std::nullopt;

  if (wants_right) {
    // x is both L⁻ᴴ·u and σ·P·F⁻ᴴ·v. For the lowest modes, only the second keeps the tiny motion of a stiff unknown.
    unchecked::solve_triangular(context, lower(l).adjoint(), vectors);
    const R highest = roots(n - 1, 0) * std::pow(unit_roundoff<R>, R{-0.2});
    Index lowest = 0;
    for (; lowest < n && roots(n - 1 - lowest, 0) <= highest; ++lowest) {
      const Index k = n - 1 - lowest;
      for (Index i = 0; i < n; ++i) vectors(i, lowest) = conjugate(vh(k, i)) * roots(k, 0);
    }
    unchecked::solve_triangular(context, lower(f).adjoint(), vectors.col_range(0, lowest));
    scatter_rows(vectors.col_range(0, lowest), order);
  }
  std::vector<double> values(n);
  for (Index j = 0; j < n; ++j) values[j] = std::norm(static_cast<double>(roots(n - 1 - j, 0))) - *shift;
  return values;
}

TILEWORK_INSTANTIATE_TABLE(GradingKernels, on_cpu)
TILEWORK_INSTANTIATE(sort_by_grade)
TILEWORK_INSTANTIATE(diagonal_quotients)
TILEWORK_INSTANTIATE(solve_by_factors)

}  // namespace tilework::linalg
