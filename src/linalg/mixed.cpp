// A factorization in single precision, refined to double.
#include <tilework/array/random.hpp>
#include <tilework/blas/symmetric.hpp>
#include <tilework/linalg/cholesky.hpp>
#include <tilework/linalg/lu.hpp>
#include <tilework/linalg/refine.hpp>

#include "linalg/columns.hpp"
#include "linalg/plane_rotation.hpp"
#include "linalg/system.hpp"

namespace tilework {
namespace {

constexpr int most_steps = 30;
/// Refinement has stalled when a step leaves more than this much of the residual.
constexpr double stalled = 0.25;
/// One correction by GMRES takes at most this many steps, and stops once it has gained this much.
constexpr Index most_gmres_steps = 40;
constexpr double gmres_gain = 1e-6;

/// LU, or Cholesky of the lower triangle, in the precision of S.
template <Scalar S>
class Factorization {
 public:
  Factorization(const Context& context, Index n, const MixedOptions& options)
      : context_(context), options_(options), matrix_(context, n, n), pivots_(n) {}

  /// Tells whether every element fits.
  template <Scalar T>
  bool load(const MatrixView<const T>& a) const {
    const Band band = options_.positive_definite ? Band::of(Triangle::lower) : Band{};
    constexpr Index side = 64;  // So that rows too are read in whole cache lines.
    std::atomic<bool> fits = true;
    parallel_for_blocks(usable_threads(context_), a.cols(), side, [&](Index first, Index count) {
      const Index stretch = a.row_stride() == 1 ? a.rows() : side;
      for (Index top = 0; top < a.rows(); top += stretch) {
        for (Index j = first; j < first + count; ++j) {
          const Index end = std::min(top + stretch, a.rows());
          for (Index i = std::max(top, j + band.lowest); i < end; ++i) matrix_(i, j) = static_cast<S>(a(i, j));
        }
      }
      if (!std::isfinite(largest_part<S>(matrix_.col_range(first, count), band.from(0, first)))) fits = false;
    });
    return fits;
  }

  Outcome factor() {
    if (options_.positive_definite) return unchecked::cholesky_factor(context_, lower(matrix_), {options_.progress});
    const Outcome outcome = unchecked::lu_factor(context_, matrix_, pivots_.view(), {options_.progress});
    if (!options_.pivots.empty()) unchecked::copy(context_, pivots_.view(), options_.pivots);
    return outcome;
  }

  void solve(const MatrixView<S>& b) const {
    options_.positive_definite ? unchecked::cholesky_solve(context_, lower(matrix_), b)
                               : unchecked::lu_solve(context_, lu_factors(matrix_, pivots_), b);
  }

  double condition(double norm) const {
    if (!options_.estimates_condition) return 0;
    const auto fitted = static_cast<Real<S>>(std::min<double>(norm, std::numeric_limits<Real<S>>::max()));
    const double estimate = options_.positive_definite ? cholesky_condition(context_, lower(matrix_), fitted)
                                                       : lu_condition(context_, lu_factors(matrix_, pivots_), fitted);
    return norm > fitted ? estimate * (norm / fitted) : estimate;
  }

 private:
  const Context& context_;
  const MixedOptions& options_;
  Work<S> matrix_;
  Vector<Index> pivots_;
};

template <DoubleScalar T>
class MixedSolver {
 public:
  MixedSolver(const Context& context, const MatrixView<const T>& a, const MixedOptions& options)
      : context_(context),
        a_(options.positive_definite == Triangle::upper ? a.adjoint() : a),
        options_(options),
        norm_(options.positive_definite ? hermitian_norm(context, lower(a_)) : infinity_norm(context, a_)) {}

  MixedOutcome refine(const MatrixView<const T>& b, const MatrixView<T>& x) const {
    Factorization<Single<T>> factors(context_, a_.rows(), options_);
    if (!factors.load(a_) || !std::isfinite(largest_part(b))) return {{}, Fallback::out_of_range};
    if (!factors.factor().ok()) return {{}, Fallback::factorization_failed};

    MixedOutcome outcome = iterate(factors, b, x);
    if (outcome.fallback != Fallback::none) return outcome;
    outcome.condition = factors.condition(one_norm_if_wanted());
    if (outcome.condition * unit_roundoff<Single<T>> > 0.01) probe(factors, outcome);
    return outcome;
  }

  void fall_back(const MatrixView<const T>& b, const MatrixView<T>& x, MixedOutcome& outcome) const {
    Factorization<T> factors(context_, a_.rows(), options_);
    factors.load(a_);
    static_cast<Outcome&>(outcome) = factors.factor();
    if (!outcome.ok()) return;
    unchecked::copy(context_, b, x);
    factors.solve(x);
    outcome.condition = factors.condition(one_norm_if_wanted());
  }

 private:
  MixedOutcome iterate(const Factorization<Single<T>>& factors, const MatrixView<const T>& b,
                       const MatrixView<T>& x) const {
    MixedOutcome outcome;
    const Work<T> r(context_, b);
    unchecked::copy(context_, b, x);
    precondition(factors, x);
    bool uses_gmres = false;
    for (double last = std::numeric_limits<double>::infinity();; ++outcome.steps) {
      const double excess = find_residual(b, x, r);
      if (excess <= 1) break;
      if (outcome.steps == most_steps || std::isnan(excess) || (uses_gmres && excess > stalled * last)) {
        outcome.fallback = Fallback::not_converged;
        return outcome;
      }
      uses_gmres = uses_gmres || excess > stalled * last;
      last = excess;
      if (!uses_gmres) precondition(factors, r);
      for (Index j = 0; j < x.cols(); ++j) {
        if (uses_gmres) outcome.gmres_steps += correct_by_gmres(factors, r.col_range(j, 1));
        unchecked::add_scaled<T>(context_, 1, r.col(j), x.col(j));
      }
    }
    return outcome;
  }

  /// Single-precision factors cannot tell a large condition from an infinite one. But the refined solution for a random
  /// vector bounds it from below, and for a singular matrix that bound comes within a factor of about n of 1/ε.
  void probe(const Factorization<Single<T>>& factors, MixedOutcome& outcome) const {
    const Work<T> b(context_, a_.rows()), x(context_, a_.rows());
    fill_random(context_, b.view(), 1);
    const bool converged = iterate(factors, b, x).fallback == Fallback::none;
    const double bound = one_norm_if_wanted() * (one_norm(context_, x) / one_norm(context_, b));
    outcome.condition = std::max(outcome.condition, bound);
    if (!converged || !(bound * 100 * static_cast<double>(a_.rows()) * unit_roundoff<T> < 1))
      outcome.fallback = Fallback::nearly_singular;
  }

  double one_norm_if_wanted() const {
    return options_.positive_definite || !options_.estimates_condition ? norm_ : one_norm(context_, a_);
  }

  void multiply_by_a(const MatrixView<const T>& x, const MatrixView<T>& y, T alpha, T beta) const {
    options_.positive_definite
        ? unchecked::multiply_symmetric<T>(context_, lower(a_), x, y, {.alpha = alpha, .beta = beta})
        : unchecked::gemm<T>(context_, a_, x, y, {alpha, beta});
  }

  /// The infinity norm and the 1-norm, of magnitudes.
  std::array<double, 2> sizes_of(const VectorView<const T>& x) const {
    if (x.empty()) return {};
    return {magnitude(x(unchecked::largest_magnitude<T>(context_, x))), unchecked::magnitude_sum<T>(context_, x)};
  }

  /// How many times too large the worst column's is, in either norm.
  double find_residual(const MatrixView<const T>& b, const MatrixView<const T>& x, const MatrixView<T>& r) const {
    unchecked::copy(context_, b, r);
    multiply_by_a(x, r, -1, 1);
    double worst = 0;
    for (Index j = 0; j < x.cols(); ++j) {
      const auto [r_largest, r_sum] = sizes_of(r.col(j));
      const auto [x_largest, x_sum] = sizes_of(x.col(j));
      const double excess =
          r_sum == 0 ? 0
                     : std::max(r_sum / x_sum, r_largest / x_largest) / norm_ / std::sqrt(x.rows()) / unit_roundoff<T>;
      if (excess > worst || std::isnan(excess)) worst = excess;
    }
    return worst;
  }

  /// Overwrites R with about A⁻¹·R. Each column is scaled on the way, so that it fits.
  void precondition(const Factorization<Single<T>>& factors, const MatrixView<T>& r) const {
    const Work<Single<T>> narrow(context_, r.rows(), r.cols());
    std::vector<double> sizes(r.cols());
    for (Index j = 0; j < r.cols(); ++j) {
      sizes[j] = std::max(largest_part<T>(r.col_range(j, 1)), std::numeric_limits<double>::min());
      for (Index i = 0; i < r.rows(); ++i) narrow(i, j) = static_cast<Single<T>>(r(i, j) / sizes[j]);
    }
    factors.solve(narrow);
    for (Index j = 0; j < r.cols(); ++j) {
      for (Index i = 0; i < r.rows(); ++i) r(i, j) = static_cast<T>(narrow(i, j)) * sizes[j];
    }
  }

  /// The same for one column, much more closely, and counts the steps. Rounding makes the preconditioner differ from
  /// step to step, so this is flexible GMRES, which keeps its results (Saad, 1993).
  int correct_by_gmres(const Factorization<Single<T>>& factors, const MatrixView<T>& r) const {
    const Columns<T> columns(context_);
    const Index n = r.rows(), most = std::min(most_gmres_steps, n);
    const Work<T> v(context_, n, most + 1), z(context_, n, most), h(context_, most + 1, most);
    std::array<T, most_gmres_steps + 1> y{}, again{};
    std::array<Givens<T>, most_gmres_steps> rotations;
    const auto normalize = [&](Index k) {
      const double length = unchecked::two_norm<T>(context_, v.col(k));
      for (Index i = 0; i < n && length > 0; ++i) v(i, k) /= length;
      return length;
    };
    unchecked::copy(context_, r, v.col_range(0, 1));
    const double start = normalize(0);
    y[0] = start;

    Index k = 0;
    for (; k < most && std::abs(y[k]) > gmres_gain * start; ++k) {
      unchecked::copy(context_, v.col(k), z.col(k));
      precondition(factors, z.col_range(k, 1));
      multiply_by_a(z.col_range(k, 1), v.col_range(k + 1, 1), 1, 0);
      for (T* const weights : {&h(0, k), again.data()}) {  // Gram and Schmidt's, twice.
        columns.project(v.col_range(0, k + 1), &v(0, k + 1), weights);
        columns.subtract(v.col_range(0, k + 1), weights, &v(0, k + 1));
      }
      columns.add_scaled(k + 1, 1, again.data(), &h(0, k));
      for (Index i = 0; i < k; ++i) rotations[i].on_left(h(i, k), h(i + 1, k));
      rotations[k] = Givens<T>(h(k, k), normalize(k + 1));
      h(k, k) = rotations[k].r;
      rotations[k].on_left(y[k], y[k + 1]);
    }
    const MatrixView<T> weights = column_major(y.data(), k, 1);
    unchecked::solve_triangular(context_, upper(h.block(0, 0, k, k)), weights);
    unchecked::gemm<T>(context_, z.col_range(0, k), weights, r);
    return static_cast<int>(k);
  }

  const Context& context_;
  MatrixView<const T> a_;
  const MixedOptions& options_;
  double norm_;
};

}  // namespace

std::string_view to_string(Fallback fallback) {
  constexpr std::array reasons{"single precision sufficed", "the system does not fit the range of single precision",
                               "the factorization failed in single precision", "refinement did not converge",
                               "the matrix may be singular"};
  return reasons.at(static_cast<std::size_t>(fallback));
}

template <DoubleScalar T>
MixedOutcome detail::solve_mixed(const Context& context, const MatrixView<const T>& a, const MatrixView<const T>& b,
                                 const MatrixView<T>& x, const MixedOptions& options) {
  const Call call("solve_mixed", context);
  check_system(call, a, b, x);
  if (!options.pivots.empty()) {
    call.require(options.pivots.size() == a.rows(), {"a", a}, {"pivots", options.pivots},
                 "there must be one pivot for each row");
    call.writes({"pivots", options.pivots}, {{"a", a}, {"b", b}, {"x", x}});
  }
  const MixedSolver<T> solver(context, a, options);
  MixedOutcome outcome = solver.refine(b, x);
  if (outcome.fallback != Fallback::none && options.falls_back) solver.fall_back(b, x, outcome);
  return outcome;
}

TILEWORK_INSTANTIATE_FOR(detail::solve_mixed, double)
TILEWORK_INSTANTIATE_FOR(detail::solve_mixed, std::complex<double>)

}  // namespace tilework
