// The two solvers of rank-deficient problems whose factors LAPACK's callers get to see.
#include <tilework/linalg/least_squares.hpp>
#include <tilework/linalg/qr.hpp>
#include <tilework/linalg/stages/systems.hpp>
#include <tilework/linalg/svd.hpp>

#include "linalg/common/columns.hpp"

namespace tilework::stages {

using namespace linalg;

namespace {

/// Follows the largest or the least singular value of a triangle as it gains columns, by a unit vector x for which
/// ‖Rᴴ·x‖ is about that (Bischof, 1990).
template <Scalar T>
class ExtremeValue {
 public:
  ExtremeValue(T corner, bool is_largest) : x_{1}, value_(std::abs(corner)), is_largest_(is_largest) {}

  /// The best vector of the form [s·x; c] comes from the SVD of [value 0; |α| |γ|].
  double add_column(const Columns<T>& columns, const T* column) {
    const Index k = std::ssize(x_);
    const T alpha = columns.inner(k, x_.data(), column), gamma = column[k];
    const double size = std::max<double>({value_, std::abs(alpha), std::abs(gamma)});
    const double old = value_ / size, a = std::abs(alpha) / size, g = std::abs(gamma) / size;
    const double largest = (std::hypot(old + g, a) + std::hypot(old - g, a)) / 2;
    const double angle = std::atan2(2 * a * g, old * old + a * a - g * g) / 2;
    const double s = is_largest_ ? std::cos(angle) : -std::sin(angle),
                 c = is_largest_ ? std::sin(angle) : std::cos(angle);
    const auto with_phase = [](T of, double length) {
      return (of == T{} ? T{1} : of / std::abs(of)) * static_cast<Real<T>>(length);
    };
    columns.scale(k, with_phase(alpha, s), x_.data());
    x_.push_back(with_phase(gamma, c));
    value_ = is_largest_ ? largest * size : value_ * (g / largest);
    return value_;
  }

 private:
  std::vector<T> x_;
  double value_;
  bool is_largest_;
};

template <Scalar T>
Index estimate_rank(const Context& context, const MatrixView<const T>& r, Real<T> cutoff) {
  if (r(0, 0) == T{}) return 0;
  const Columns<T> columns(context);
  ExtremeValue<T> largest(r(0, 0), true), least(r(0, 0), false);
  Index rank = 1;
  for (; rank < std::min(r.rows(), r.cols()); ++rank) {
    const T* const column = r.pointer(0, rank);
    if (largest.add_column(columns, column) * cutoff > least.add_column(columns, column)) break;
  }
  return rank;
}

}  // namespace

template <Scalar T>
Index solve_by_pivoted_qr(const Context& context, const MatrixView<T>& factors, const VectorView<const T>& scales,
                          const VectorView<const Index>& order, const MatrixView<T>& b, Real<T> cutoff) {
  const auto [m, n] = factors.extents();
  const Staged<const T> r(context, factors);
  const Index rank = estimate_rank<T>(context, r, cutoff);
  unchecked::apply_q<T>(context, {r.col_range(0, scales.size()), scales}, b.row_range(0, m),
                        {.transpose = Transpose::adjoint});
  const Work<T> x(context, b.row_range(0, n));
  if (rank == n) {
    unchecked::solve_triangular<T>(context, upper(r.row_range(0, n)), x);
  } else {
    // The trapezoid is [T 0]·Z. With the order of the first `rank` rows and columns reversed, that is a QR of its
    // adjoint.
    const MatrixView<T> corner = factors.block(0, 0, rank, rank).reversed(0).reversed(1);
    const MatrixView<T> beside = factors.row_range(0, rank).cols_from(rank).reversed(0);
    const Work<T> adjoint(context, n, rank), more_scales(context, rank), y(context, n, b.cols());
    const MatrixView<T> top = adjoint.row_range(0, rank);
    unchecked::copy(context, corner.adjoint(), top);
    clear_band<T>(context, top, strictly_lower);
    unchecked::copy(context, beside.adjoint(), adjoint.rows_from(rank));
    unchecked::qr_factor<T>(context, adjoint, more_scales.col(0));
    copy_band<T>(context, top.adjoint(), corner, Band::of(Triangle::lower));
    unchecked::copy(context, adjoint.rows_from(rank).adjoint(), beside);

    unchecked::copy(context, x.row_range(0, rank).reversed(0), y.row_range(0, rank));
    unchecked::solve_triangular<T>(context, lower(top.adjoint()), y.row_range(0, rank));
    unchecked::fill(context, y.rows_from(rank), 0);
    unchecked::apply_q<T>(context, {adjoint, more_scales.col(0)}, y);
    unchecked::copy(context, y.row_range(0, rank).reversed(0), x.row_range(0, rank));
    unchecked::copy(context, y.rows_from(rank), x.rows_from(rank));
  }
  for (Index j = 0; j < b.cols(); ++j) {
    for (Index i = 0; i < n; ++i) b(order(i), j) = x(i, j);
  }
  return rank;
}

template <Scalar T>
CountedOutcome solve_by_svd(const Context& context, const MatrixView<T>& a, const MatrixView<T>& b,
                            const VectorView<Real<T>>& values, Real<T> cutoff) {
  const auto [m, n] = a.extents();
  const Index k = values.size();
  if (m > n) {
    const Work<T> scales(context, n);
    unchecked::qr_factor<T>(context, a, scales.col(0));
    unchecked::apply_q<T>(context, {a, scales.col(0)}, b, {.transpose = Transpose::adjoint});
    clear_band(context, a.row_range(0, n), strictly_lower);
  }
  const MatrixView<T> vh = a.row_range(0, k);
  const Work<T> copy(context, vh), u(context, k, k), y(context, k, b.cols());
  if (Outcome outcome = unchecked::svd_factor<T>(context, copy, values, u, vh); !outcome.ok()) return {outcome};

  const Real<T> least = cutoff * values(0);
  Index rank = 0;
  while (rank < k && values(rank) > least) ++rank;
  const MatrixView<T> kept = y.row_range(0, rank);
  blas::multiply<T>(context, {1, u.col_range(0, rank).adjoint(), b.row_range(0, k), 0, kept});
  for (Index j = 0; j < kept.cols(); ++j) {
    for (Index i = 0; i < rank; ++i) kept(i, j) /= values(i);
  }
  blas::multiply<T>(context, {1, vh.row_range(0, rank).adjoint(), kept, 0, b.row_range(0, n)});
  return {{}, rank};
}

TILEWORK_INSTANTIATE(solve_by_pivoted_qr)
TILEWORK_INSTANTIATE(solve_by_svd)

}  // namespace tilework::stages
