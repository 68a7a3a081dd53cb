#include <tilework/linalg/detail/scaling.hpp>
#include <tilework/linalg/least_squares.hpp>
#include <tilework/linalg/svd.hpp>
#include <tilework/linalg/triangular.hpp>

#include "linalg/common/checks.hpp"
#include "linalg/common/grading.hpp"
#include "linalg/common/placement.hpp"
#include "linalg/common/work.hpp"

namespace tilework {

using namespace linalg;

namespace {

/// A = Q·R for a tall A, and Aᵀ = Q·R for a wide one. Either way a square system with a triangle is left, between
/// `reduce` and `expand`, which work on the max(m, n) rows that hold first B and then X.
template <Scalar T>
class Reduction {
 public:
  /// A graded one must be on the host. Sorting its rows, and pivoting, keeps the small ones (Powell and Reid, 1969).
  Reduction(const Context& context, const MatrixView<T>& a, const FactorOptions& options = {}, bool is_graded = false)
      : context_(context),
        is_wide_(a.rows() < a.cols()),
        tall_(is_wide_ ? a.transposed() : a),
        scales_(context, size()) {
    if (!is_graded) {
      unchecked::qr_factor(context, tall_, scales_.col(0), options);
      return;
    }
    rows_ = order_of_rows<T>(tall_);
    cols_.resize(size());
    gather_rows(tall_, rows_);
    unchecked::pivoted_qr_factor<T>(context, tall_, scales_.col(0), vector_view(cols_.data(), size()));
  }

  Index size() const { return tall_.cols(); }
  Triangular<const T> triangle() const {
    const Triangular<T> r = upper(tall_.row_range(0, size()));
    return is_wide_ ? r.transposed() : r;
  }

  void reduce(const MatrixView<T>& b) const {
    if (!rows_.empty()) {
      if (is_wide_) {
        gather_rows(b.row_range(0, size()), cols_);
      } else {
        gather_rows(b, rows_);
      }
    }
    if (!is_wide_) unchecked::apply_q<T>(context_, {tall_, scales_.col(0)}, b, {.transpose = Transpose::adjoint});
  }
  void expand(const MatrixView<T>& x) const {
    if (is_wide_) {
      unchecked::fill(context_, x.rows_from(size()), 0);
      unchecked::apply_q<T>(context_, {tall_.conjugated(), scales_.col(0).conjugated()}, x);
    }
    if (!rows_.empty()) {
      if (is_wide_) {
        scatter_rows(x, rows_);
      } else {
        scatter_rows(x.row_range(0, size()), cols_);
      }
    }
  }

 private:
  const Context& context_;
  bool is_wide_;
  MatrixView<T> tall_;
  Work<T> scales_;
  std::vector<Index> rows_, cols_;
};

template <Scalar T>
void spell_out(const Context& context, const Triangular<const T>& r, const MatrixView<T>& full) {
  unchecked::fill(context, full, 0);
  copy_band(context, r.matrix, full, Band::of(r.triangle));
}

/// The first rows of B become A⁺·B, for a graded A of full rank on the host. A is destroyed.
template <Scalar T>
void solve_graded(const Context& context, const MatrixView<T>& a, const MatrixView<T>& b) {
  const Reduction<T> reduction(context, a, {}, true);
  reduction.reduce(b);
  unchecked::solve_triangular(context, reduction.triangle(), b.row_range(0, reduction.size()));
  reduction.expand(b);
}

/// Overwrites B with R⁺·B, for the triangle of a `Reduction`.
template <Scalar T>
class TriangleSolver {
  using R = Real<T>;

 public:
  TriangleSolver(const Context& context, const Triangular<const T>& r, double cutoff)
      : context_(context), r_(r), n_(r.matrix.rows()), cutoff_(cutoff), full_(context, n_, n_), scales_(n_, n_) {}

  /// Fills R's singular values too. The vectors are found only if the values show that they are needed: substitution is
  /// quicker, and more accurate where the columns differ in size.
  CountedOutcome solve(const MatrixView<T>& b, const VectorView<R>& values, bool may_scale) {
    CountedOutcome outcome = decompose(values, {}, {});
    const Work<R> scaled_values(context_, n_);
    bool is_scaled = outcome.ok() && outcome.count < n_ && may_scale && choose_scales();
    if (is_scaled) {
      const Index plain_rank = outcome.count;
      outcome = decompose(scaled_values.col(0), {}, {});
      // Scaling changes which solution is shortest, so it is kept only if it changes the rank or saves digits.
      is_scaled = outcome.count != plain_rank || values(plain_rank - 1) < std::sqrt(unit_roundoff<T>) * values(0);
      if (!is_scaled) scales_ = Scales(n_, n_);
    }
    if (!outcome.ok()) return outcome;
    if (outcome.count == n_ && find_zero_pivot(context_, r_).ok()) {
      unchecked::solve_triangular(context_, r_, b);
      return outcome;
    }

    const Work<T> u(context_, n_, n_), conjugate_v(context_, n_, n_);
    const VectorView<R> sigma = is_scaled ? scaled_values.col(0) : values;
    outcome = decompose(sigma, u, conjugate_v.transposed());
    if (!outcome.ok()) return outcome;
    const Index rank = outcome.count;
    const MatrixView<T> left = u.col_range(0, rank), right = conjugate_v.col_range(0, rank);
    const MatrixView<T> y = b.row_range(0, rank);
    apply_left_inverse(left, b);
    for (Index j = 0; j < y.cols(); ++j) {
      for (Index i = 0; i < rank; ++i) y(i, j) /= sigma(i);
    }
    apply_right_inverse(right, b);
    return outcome;
  }

 private:
  CountedOutcome decompose(const VectorView<R>& values, const MatrixView<T>& u, const MatrixView<T>& vh) const {
    spell_out<T>(context_, r_, full_);
    if (spread_of(scales_.rows) + spread_of(scales_.cols) > 0) apply_scales(OnHost(), full_.view(), scales_);
    CountedOutcome outcome{unchecked::svd_factor<T>(context_, full_, values, u, vh)};
    while (outcome.ok() && outcome.count < n_ && values(outcome.count) > cutoff_ * values(0)) ++outcome.count;
    return outcome;
  }

  /// The columns of an upper triangle are as long as A's, and the rows of a lower one as A's. Evens those out, unless
  /// they are much alike.
  bool choose_scales() {
    constexpr int least_spread = 5;
    const bool is_upper = r_.triangle == Triangle::upper;
    const MatrixView<const T> factor = is_upper ? r_.matrix : r_.matrix.transposed();
    std::vector<int> exponents(n_);
    for (Index j = 0; j < n_; ++j)
      exponents[j] = exponent_of(unchecked::two_norm<T>(context_, factor.col(j).row_range(0, j + 1)));
    std::ranges::replace(exponents, exponent_of_zero, std::ranges::max(exponents));
    if (spread_of(exponents) < least_spread) return false;
    (is_upper ? scales_.cols : scales_.rows) = negated(std::move(exponents));
    return true;
  }

  // What remains of R is (D·U)·Σ·(Vᴴ·E), where D or E undoes the scales. Its pseudo-inverse is the product of theirs.

  /// The first rows of B become (D·U)⁺·B.
  void apply_left_inverse(const MatrixView<T>& u, const MatrixView<T>& b) const {
    if (spread_of(scales_.rows) == 0)
      return blas::multiply<T>(context_, {1, u.adjoint(), Work<T>(context_, b), 0, b.row_range(0, u.cols())});
    apply_scales(OnHost(), u, Scales(negated(scales_.rows), std::vector<int>(u.cols())));
    solve_graded(context_, u, b);
  }

  /// B becomes (Vᴴ·E)⁺ times its first rows.
  void apply_right_inverse(const MatrixView<T>& conjugate_v, const MatrixView<T>& b) const {
    const Work<T> plain(context_, n_, b.cols());
    blas::multiply<T>(context_, {1, conjugate_v.conjugated(), b.row_range(0, conjugate_v.cols()), 0, plain});
    if (spread_of(scales_.cols) == 0) return unchecked::copy(context_, plain.view(), b);
    apply_scales(OnHost(), conjugate_v, Scales(negated(scales_.cols), std::vector<int>(conjugate_v.cols())));
    solve_graded(context_, conjugate_v.transposed(), b);

    // E magnifies the rounding in V. Where that shows in the residual, E⁻¹·V takes the pseudo-inverse's place.
    apply_scales(OnHost(), plain.view(), Scales(scales_.cols, std::vector<int>(b.cols())));
    spell_out<T>(context_, r_, full_);
    const Work<T> wanted(context_, n_, b.cols()), missed(context_, n_, b.cols());
    blas::multiply<T>(context_, {1, full_, plain, 0, wanted});
    blas::multiply<T>(context_, {1, full_, b, 0, missed});
    for (Index j = 0; j < b.cols(); ++j) {
      unchecked::add_scaled<T>(context_, -1, wanted.col(j), missed.col(j));
      const double allowed = 16 * cutoff_ * unchecked::two_norm<T>(context_, wanted.col(j));
      if (!(unchecked::two_norm<T>(context_, missed.col(j)) <= allowed))
        unchecked::copy(context_, plain.col(j), b.col(j));
    }
  }

  const Context& context_;
  Triangular<const T> r_;
  Index n_;
  double cutoff_;
  Work<T> full_;
  Scales scales_;
};

template <Scalar T>
CountedOutcome solve_triangle(const Context& context, const Triangular<const T>& r, const MatrixView<T>& b,
                              const VectorView<Real<T>>& values, double cutoff, bool may_scale) {
  return TriangleSolver<T>(context, r, cutoff).solve(b, values, may_scale);
}

template <Scalar T>
Outcome solve_by_qr(const Context& context, const MatrixView<T>& a, const MatrixView<T>& b) {
  const auto [m, n] = a.extents();
  const int a_exponent = bring_into_range(context, a).value_or(0),
            b_exponent = bring_into_range(context, b.row_range(0, m)).value_or(0);
  const Reduction<T> reduction(context, a);
  const Triangular<const T> r = reduction.triangle();
  Outcome outcome = find_zero_pivot(context, r);
  const bool solvable = outcome.ok();
  if (solvable) {
    reduction.reduce(b);
    unchecked::solve_triangular(context, r, b.row_range(0, reduction.size()));
    reduction.expand(b);
    shift_exponents(context, b.row_range(0, n), b_exponent - a_exponent);
  }
  shift_exponents(context, solvable ? b.rows_from(n) : b.row_range(0, m), b_exponent);
  shift_exponents(context, a, a_exponent, Band::of(r.triangle));
  return outcome;
}

/// A graded matrix must be on the host.
template <Scalar T>
CountedOutcome solve_any_rank(const Context& context, const MatrixView<T>& a, const MatrixView<T>& b,
                              const VectorView<Real<T>>& values, const LeastSquaresOptions& options, bool is_graded) {
  const auto [m, n] = a.extents();
  const MatrixView<T> tall = m < n ? a.transposed() : a;
  const std::optional<int> a_exponent = bring_into_range<T>(context, tall);
  if (!a_exponent) return {Outcome(Status::not_finite)};
  const int b_exponent = bring_into_range(context, b.row_range(0, m)).value_or(0);

  const Reduction<T> reduction(context, a, options.factoring, is_graded);
  reduction.reduce(b);
  const CountedOutcome outcome =
      run_on_host(context, solve_triangle<T>, reduction.triangle(), b.row_range(0, values.size()), values,
                  options.cutoff.value_or(default_cutoff<T>(m, n)), !options.cutoff);
  reduction.expand(b);
  shift_exponents(context, b.row_range(0, n), b_exponent - *a_exponent);
  shift_exponents(context, b.rows_from(n), b_exponent);
  shift_exponents(context, values.as_matrix(), *a_exponent);
  return outcome;
}

}  // namespace

template <Scalar T>
CountedOutcome detail::solve_least_squares(const Context& context, const MatrixView<const T>& a,
                                           const MatrixView<const T>& b, const MatrixView<T>& x,
                                           const VectorView<Real<T>>& values, const LeastSquaresOptions& options) {
  const array::CallChecker call("least_squares", context);
  const auto [m, n] = a.extents();
  call.require(m == b.rows(), {"a", a}, {"b", b}, "their rows must be equal");
  call.require(x.rows() == n || x.rows() == std::max(m, n), {"a", a}, {"x", x}, "a's columns must equal x's rows");
  call.require(x.cols() == b.cols(), {"x", x}, {"b", b}, "their columns must be equal");
  call.require(values.size() == std::min(m, n), {"a", a}, {"singular_values", values},
               "there is one value for each element of a's diagonal");
  if (!(options.cutoff.value_or(0) >= 0)) call.refuse("the cutoff is {}, but may not be negative", *options.cutoff);
  call.reads({{"a", a}, {"b", b}});
  check_factor_options(call, context, a, options.factoring);
  call.writes({"x", x});
  call.writes({"singular_values", values}, {{"x", x}});
  if (a.empty()) {
    run_on(x.device(), context, unchecked::fill<T, 2>, x.row_range(0, n), T{});
    return CountedOutcome();
  }

  const Work<T> tall(context, m < n ? a.transposed() : a), sides(context, std::max(m, n), b.cols());
  unchecked::copy(context, b, sides.row_range(0, m));
  const CountedOutcome outcome =
      unchecked::solve_least_squares<T>(context, m < n ? tall.transposed() : tall.view(), sides, values, options);
  if (outcome.status() != Status::not_finite) unchecked::copy(context, sides.row_range(0, x.rows()), x);
  return outcome;
}

template <Scalar T>
CountedOutcome unchecked::solve_least_squares(const Context& context, const MatrixView<T>& a, const MatrixView<T>& b,
                                              const VectorView<Real<T>>& values, const LeastSquaresOptions& options) {
  const auto [m, n] = a.extents();
  if (a.empty()) {
    unchecked::fill(context, b.row_range(0, n), 0);
    return CountedOutcome();
  }
  const MatrixView<T> tall = m < n ? a.transposed() : a;
  const bool is_graded = has_graded_rows<T>(detail::column_sums<T>(context, tall.transposed()), tall.cols());
  return run_on(is_graded ? Device::cpu() : a.device(), context, solve_any_rank<T>, a, b, values, options, is_graded);
}

template <Scalar T>
Outcome detail::solve_full_rank(const Context& context, const MatrixView<T>& a, const MatrixView<T>& b) {
  const array::CallChecker call("solve_full_rank", context);
  const auto [m, n] = a.extents();
  call.require(b.rows() == std::max(m, n), {"a", a}, {"b", b}, "b's rows must equal a's longer side");
  call.writes({"a", a});
  call.writes({"b", b}, {{"a", a}});
  return run_on_device(context, solve_by_qr<T>, a, b);
}

TILEWORK_INSTANTIATE(detail::solve_least_squares)
TILEWORK_INSTANTIATE(unchecked::solve_least_squares)
TILEWORK_INSTANTIATE(detail::solve_full_rank)

}  // namespace tilework
