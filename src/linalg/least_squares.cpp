#include <tilework/linalg/least_squares.hpp>
#include <tilework/linalg/svd.hpp>
#include <tilework/linalg/triangular.hpp>

#include "linalg/relocation.hpp"
#include "linalg/system.hpp"
#include "linalg/work.hpp"

namespace tilework {
namespace {

/// A = Q·R for a tall A, and Aᵀ = Q·R for a wide one. Either way a square system with a triangle is left, between
/// `reduce` and `expand`, which work on the max(m, n) rows that hold first B and then X.
template <Scalar T>
class Reduction {
 public:
  Reduction(const Context& context, const MatrixView<T>& a, const FactorOptions& options = {})
      : context_(context),
        is_wide_(a.rows() < a.cols()),
        tall_(is_wide_ ? a.transposed() : a),
        scales_(context, size()) {
    unchecked::qr_factor(context, tall_, scales_.col(0), options);
  }

  Index size() const { return tall_.cols(); }
  Triangular<const T> triangle() const {
    const Triangular<T> r = upper(tall_.row_range(0, size()));
    return is_wide_ ? r.transposed() : r;
  }

  void reduce(const MatrixView<T>& b) const {
    if (!is_wide_) unchecked::apply_q<T>(context_, {tall_, scales_.col(0)}, b, {.transpose = Transpose::adjoint});
  }
  void expand(const MatrixView<T>& x) const {
    if (!is_wide_) return;
    unchecked::fill(context_, x.rows_from(size()), 0);
    unchecked::apply_q<T>(context_, {tall_.conjugated(), scales_.col(0).conjugated()}, x);
  }

 private:
  const Context& context_;
  bool is_wide_;
  MatrixView<T> tall_;
  Work<T> scales_;
};

template <Scalar T>
void spell_out(const Context& context, const Triangular<const T>& r, const MatrixView<T>& full) {
  unchecked::fill(context, full, 0);
  copy_band(context, r.matrix, full, Band::of(r.triangle));
}

/// Overwrites B with R⁺·B. The vectors are found only if the values show that they are needed: substitution is
/// quicker, and more accurate where the columns differ in size.
template <Scalar T>
CountedOutcome solve_triangle(const Context& context, const Triangular<const T>& r, const MatrixView<T>& b,
                              const VectorView<Real<T>>& values, double cutoff) {
  const Index n = values.size();
  const Work<T> full(context, n, n);
  const auto decompose = [&](const MatrixView<T>& u, const MatrixView<T>& vh) {
    spell_out<T>(context, r, full);
    CountedOutcome outcome{unchecked::svd_factor<T>(context, full, values, u, vh)};
    while (outcome.ok() && outcome.count < n && values(outcome.count) > cutoff * values(0)) ++outcome.count;
    return outcome;
  };
  bool has_zero = false;
  for (Index i = 0; i < n; ++i) has_zero = has_zero || r.matrix(i, i) == T{};
  if (const CountedOutcome outcome = decompose({}, {}); !outcome.ok() || (outcome.count == n && !has_zero)) {
    if (outcome.ok()) unchecked::solve_triangular(context, r, b);
    return outcome;
  }

  const Work<T> u(context, n, n), v(context, n, n);
  const CountedOutcome outcome = decompose(u, v.transposed());
  const Index rank = outcome.count;
  const Work<T> y(context, rank, b.cols());
  multiply<T>(context, {1, u.col_range(0, rank).adjoint(), b, 0, y});
  for (Index j = 0; j < y.cols(); ++j) {
    for (Index i = 0; i < rank; ++i) y(i, j) /= values(i);
  }
  multiply<T>(context, {1, v.col_range(0, rank).conjugated(), y, 0, b});
  return outcome;
}

}  // namespace

template <Scalar T>
CountedOutcome detail::solve_least_squares(const Context& context, const MatrixView<const T>& a,
                                           const MatrixView<const T>& b, const MatrixView<T>& x,
                                           const VectorView<Real<T>>& values, const LeastSquaresOptions& options) {
  const Call call("least_squares", context);
  const auto [m, n] = a.extents();
  call.require(m == b.rows(), {"a", a}, {"b", b}, "their rows must be equal");
  call.require(x.rows() == n || x.rows() == std::max(m, n), {"a", a}, {"x", x}, "a's columns must equal x's rows");
  call.require(x.cols() == b.cols(), {"x", x}, {"b", b}, "their columns must be equal");
  call.require(values.size() == std::min(m, n), {"a", a}, {"singular_values", values},
               "there is one value for each element of a's diagonal");
  const double cutoff = options.cutoff.value_or(2 * unit_roundoff<T> * static_cast<double>(std::max(m, n)));
  if (!(cutoff >= 0)) call.refuse("the cutoff is {}, but may not be negative", cutoff);
  call.reads({{"a", a}, {"b", b}});
  check_factor_options(call, context, a, options.factoring);
  call.writes({"x", x});
  call.writes({"singular_values", values}, {{"x", x}});
  if (a.empty()) return run_on(x.device(), context, unchecked::fill<T, 2>, x.row_range(0, n), T{}), CountedOutcome();

  const Work<T> tall(context, m < n ? a.transposed() : a), sides(context, std::max(m, n), b.cols());
  unchecked::copy(context, b, sides.row_range(0, m));
  const std::optional<int> a_exponent = bring_into_range<T>(context, tall);
  const int b_exponent = bring_into_range(context, sides.row_range(0, m)).value_or(0);
  if (!a_exponent) return {Outcome(Status::not_finite)};

  const Reduction<T> reduction(context, m < n ? tall.transposed() : tall.view(), options.factoring);
  reduction.reduce(sides);
  const CountedOutcome outcome =
      run_on_host(context, solve_triangle<T>, reduction.triangle(), sides.row_range(0, values.size()), values, cutoff);
  reduction.expand(sides);
  unchecked::copy(context, sides.row_range(0, x.rows()), x);
  shift_exponents(context, x.row_range(0, n), b_exponent - *a_exponent);
  shift_exponents(context, x.rows_from(n), b_exponent);
  shift_exponents(context, values.as_matrix(), *a_exponent);
  return outcome;
}

template <Scalar T>
Outcome detail::solve_full_rank(const Context& context, const MatrixView<T>& a, const MatrixView<T>& b) {
  const Call call("solve_full_rank", context);
  const auto [m, n] = a.extents();
  call.require(b.rows() == std::max(m, n), {"a", a}, {"b", b}, "b's rows must equal a's longer side");
  call.writes({"a", a});
  call.writes({"b", b}, {{"a", a}});
  if (must_relocate(context, a, b)) return run_on(context.device(), context, detail::solve_full_rank<T>, a, b);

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

TILEWORK_INSTANTIATE(detail::solve_least_squares)
TILEWORK_INSTANTIATE(detail::solve_full_rank)

}  // namespace tilework
