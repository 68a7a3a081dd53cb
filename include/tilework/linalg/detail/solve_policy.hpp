// How a square system is solved, on one host or on a grid of ranks: which method, what scaling, and whether the answer
// stands. Beside what scaling.hpp and asymmetry.hpp ask of it, the `Machine` has:
//
//   Input, View, Array         read-only and writable views, and `Array(machine, rows, cols)`, a view that owns
//   copy, gemm, column_sums    the last gives every process the 1-norms of all the columns
//   bandwidths(a)              and has_small_row(a, threshold)
//   with_vector(x, work)       calls `work` on the machine's own form of a vector that every process has
//   Factors(machine, a, plan)  with `outcome`, and `solve(b, transpose)`
//   has_ldl, has_bands
//
// If A is of another type than `Input`, as a sparse one is, the machine also has `scaled`, `stable_error`,
// `tighten_pivoting` and `largest_exponent_in_column`. One that offers mixed precision has `survey`, `tries_mixed`,
// `solve_mixed` and `apply_mixed_inverse`.
#pragma once

#include <chrono>

#include <tilework/array/random.hpp>
#include <tilework/blas/vector.hpp>
#include <tilework/linalg/condition.hpp>
#include <tilework/linalg/detail/asymmetry.hpp>
#include <tilework/linalg/detail/solution_range.hpp>
#include <tilework/linalg/solve.hpp>

namespace tilework::linalg {

/// A way to factor.
struct SolvePlan {
  SolveMethod method;
  Bandwidths widths;
  bool in_band_storage = false;
};

template <Scalar T, class Machine, class Operator = typename Machine::Input>
class SquareSolver {
  using Input = typename Machine::Input;
  using View = typename Machine::View;
  using Array = typename Machine::Array;
  static constexpr bool is_dense = std::same_as<Operator, Input>;
  static constexpr bool has_mixed = requires { &Machine::solve_mixed; };

 public:
  SquareSolver(const Machine& machine, const Operator& a, const Input& b, const View& x, const SolveOptions& options)
      : machine_(machine), options_(options), given_a_(a), given_b_(b), answer_(x), n_(a.rows()), a_(a) {}

  SolveReport run() {
    widths_ = machine_.bandwidths(a_);
    const std::vector<double> sums = survey(), sides = machine_.column_sums(given_b_);
    norm_ = largest_of(sums);
    if (!has_finite_elements<T>(machine_, a_, norm_) || !has_finite_elements<T>(machine_, given_b_, largest_of(sides)))
      return {Outcome(Status::not_finite)};
    const bool needs_symmetry = options_.method == SolveMethod::cholesky || options_.method == SolveMethod::ldl;
    if (needs_symmetry) {
      SolveReport refusal{Outcome(Status::not_hermitian)};
      refusal.asymmetry = find_asymmetry_on<T>(machine_, a_, std::numeric_limits<double>::infinity());
      if (refusal.asymmetry) return refusal;
    }
    is_hermitian_ = needs_symmetry || (options_.method == SolveMethod::automatic && !is_triangular() &&
                                       !find_asymmetry_on<T>(machine_, a_, norm_));
    if (options_.refines || is_badly_scaled(sums, sides)) rescale(equilibrating_scales(machine_, a_, is_hermitian_));

    if (!try_mixed()) {
      solve_by_first_choice();
      if (is_in_doubt()) look_again();
    }
    return finish();
  }

 private:
  static constexpr double epsilon = 2 * unit_roundoff<T>;
  /// Rounding moves the computed condition of a singular matrix either way, so a second opinion must be a clear one.
  static constexpr double second_opinion_margin = 32;
  /// Scales that differ less are not worth another factorization. Random vectors alone give about this much.
  static constexpr int least_new_spread = 16;
  /// The backward error is checked in at most this many columns.
  static constexpr Index most_checked = 8;
  static constexpr int most_refinements = 6;

  static bool is_singular(const Outcome& outcome) {
    return outcome.status() == Status::singular || outcome.status() == Status::nearly_singular;
  }
  bool is_in_doubt() const { return is_singular(report_) || report_.status() == Status::out_of_range; }
  static void set_outcome(SolveReport& report, const Outcome& outcome) { static_cast<Outcome&>(report) = outcome; }

  bool is_triangular() const { return widths_.below == 0 || widths_.above == 0; }

  /// The 1-norms of A's columns. If mixed precision may be tried, the same pass prepares for it.
  std::vector<double> survey() const {
    if constexpr (has_mixed) {
      if (!has_tried_mixed_ && !is_triangular() && !plan_for(SolveMethod::lu).in_band_storage)
        return machine_.survey(a_, x_.cols());
    }
    return machine_.column_sums(a_);
  }

  bool is_badly_scaled(const std::vector<double>& sums, const std::vector<double>& sides) const {
    const auto is_extreme = [](double size) {
      return size != 0 && 4 * std::abs(std::logb(size)) > std::numeric_limits<Real<T>>::max_exponent;
    };
    if (is_extreme(norm_) || std::ranges::any_of(sides, is_extreme)) return true;
    constexpr double ratio = grading_ratio<double>;
    if (std::ranges::min(sums) < ratio * norm_) return true;
    const int largest = largest_exponent_in_column(std::ranges::max_element(sums) - sums.begin());
    return machine_.has_small_row(a_, std::ldexp(ratio, largest));
  }

  int largest_exponent_in_column(Index j) const {
    if constexpr (is_dense) {
      return largest_exponents(machine_, a_.col_range(j, 1), Scales(n_, 1)).cols[0];
    } else {
      return machine_.largest_exponent_in_column(a_, j);
    }
  }

  /// The backward error that a stable method reaches.
  double stable_error() const {
    if constexpr (is_dense) {
      return (8 + static_cast<double>(n_) / 4) * unit_roundoff<T>;
    } else {
      return Machine::stable_error;
    }
  }

  /// The system becomes (R·A·C)·(C⁻¹·X·S) = R·B·S, where S brings each right-hand side near 1.
  void rescale(Scales scales) {
    factors_.reset();
    if constexpr (is_dense) {
      const View scaled = scaled_a_ ? *scaled_a_ : scaled_a_.emplace(machine_, n_, n_);
      machine_.copy(given_a_, scaled);
      apply_scales(machine_, scaled, scales);
      a_ = scaled;
    } else {
      a_ = machine_.scaled(given_a_, scales);
    }
    norm_ = largest_of(survey());
    side_scales_ =
        negated(largest_exponents(machine_, given_b_, Scales(scales.rows, std::vector<int>(given_b_.cols()))).cols);
    scales_ = std::move(scales);
  }

  /// The right-hand sides follow a random one, the probe.
  void load_sides(const View& b) const {
    machine_.for_each_block(b.col_range(0, 1), [&](const MatrixView<T>& block, Indices<2> origin) {
      fill_random(machine_.host(), block, 1, origin);
    });
    const View given = b.col_range(1, given_b_.cols());
    machine_.copy(given_b_, given);
    if (scales_) apply_scales(machine_, given, Scales(scales_->rows, side_scales_));
  }

  /// Makes the latest solution the answer.
  void deliver(SolveReport report) {
    const View solution = x_.col_range(1, answer_.cols());
    machine_.copy(solution, answer_);
    if (scales_) apply_scales(machine_, answer_, Scales(scales_->cols, negated(side_scales_)));
    if (report.ok() && !is_in_range<T>(machine_, given_a_, given_b_, answer_))
      set_outcome(report, Outcome(Status::out_of_range));
    report.is_scaled = scales_.has_value();
    report.mixed = report.mixed ? report.mixed : report_.mixed;
    report_ = std::move(report);
  }

  SolvePlan plan_for(SolveMethod method) const {
    // A band's own kernels are slower, and its pivoting adds `below` diagonals.
    const bool is_narrow = n_ >= 32 && 4 * (2 * widths_.below + widths_.above + 1) <= n_;
    return {method, widths_, Machine::has_bands && is_narrow && options_.method == SolveMethod::automatic};
  }

  SolvePlan general_plan() const {
    if (options_.method == SolveMethod::automatic && is_triangular()) return {SolveMethod::triangular, widths_};
    return plan_for(SolveMethod::lu);
  }

  bool try_mixed() {
    if constexpr (has_mixed) {
      has_tried_mixed_ = true;
      if (!machine_.tries_mixed()) return false;
      const Array b(machine_, n_, x_.cols());
      load_sides(b);
      SolveReport report = machine_.solve_mixed(a_, b, x_, is_hermitian_, scales_.has_value());
      report_.mixed = report.mixed;
      if (!report.mixed || report.mixed->fallback != Fallback::none) return false;
      has_estimate_ = options_.mixed == true;
      if (has_estimate_) report.backward_error = backward_error(b.cols_from(1), x_.cols_from(1));
      deliver(std::move(report));
      return true;
    }
    return false;
  }

  void solve_by_first_choice() {
    if (options_.method != SolveMethod::automatic) return deliver(attempt(plan_for(options_.method)));
    if (!is_hermitian_) return deliver(attempt(general_plan()));
    const SolvePlan definite = plan_for(SolveMethod::cholesky);
    SolveReport report = attempt(definite);
    if (report.status() == Status::not_positive_definite)
      report = attempt(Machine::has_ldl && !definite.in_band_storage ? plan_for(SolveMethod::ldl) : general_plan());
    deliver(std::move(report));
  }

  /// The matrix seems singular, or the solution out of range. But that may be the fault of the scaling, and LU has the
  /// last word on a zero pivot.
  void look_again() {
    margin_ = second_opinion_margin;
    const SolvePlan plan = options_.method == SolveMethod::automatic ? general_plan() : plan_for(options_.method);
    bool is_new = plan.method != report_.method && report_.method != SolveMethod::qr;
    if (!scales_) {
      Scales scales = equilibrating_scales(machine_, a_, is_hermitian_);
      if (spread_of(scales.rows) + spread_of(scales.cols) > 4) {
        rescale(std::move(scales));
        is_new = true;
      }
    }
    if (is_new) deliver(attempt(plan));
    if (!is_in_doubt() || plan.method == SolveMethod::cholesky || plan.method == SolveMethod::ldl) return;
    if (report_.status() == Status::nearly_singular && try_natural_scales(plan)) return;
    const Scales centred = equilibrating_scales(machine_, given_a_, false, centring_scales(machine_, given_a_));
    if (spread_of(centred.cols) < least_new_spread || try_scales(centred, plan)) return;
    if (factors_->outcome.ok()) try_natural_scales(plan);
  }

  /// Equilibration cannot see a grading that builds up along a band. The best scales for the columns are the dominant
  /// eigenvector of |A⁻¹|·|A| (Bauer, 1963), which two steps of the power method come near.
  bool try_natural_scales(const SolvePlan& plan) {
    Scales scales(n_, n_);
    Vector<T> y(n_);
    for (int step = 0; step < 2; ++step) {
      const int top = std::ranges::min(scales.rows);
      fill_random(machine_.host(), as_matrix(y), 2 + step);
      for (Index i = 0; i < n_; ++i) y(i) = shifted(y(i), top - scales.rows[i]);
      apply_inverse(as_matrix(y), Transpose::none);
      if (!std::ranges::all_of(y.elements(), [](T x) { return x != T{} && tilework::is_finite(x); })) return false;
      for (Index i = 0; i < n_; ++i) scales.cols[i] = exponent_of(y(i));
      scales.rows = negated(largest_exponents(machine_, a_, Scales(std::vector<int>(n_), scales.cols)).rows);
    }
    if (spread_of(scales.cols) < least_new_spread) return false;
    for (Index i = 0; i < n_ && scales_; ++i) {
      scales.rows[i] += scales_->rows[i];
      scales.cols[i] += scales_->cols[i];
    }
    return try_scales(scales, plan);
  }

  /// How far X moves, once its scales are undone, if each equation is changed at random by the size of its terms.
  int lost_bits() const {
    const Input x = x_.col_range(1, answer_.cols());
    const Array terms(machine_, n_, x.cols()), moves(machine_, n_, x.cols());
    Vector<T> weights(n_);
    const auto weigh = [&](const View& rows, int seed) {
      fill_random(machine_.host(), as_matrix(weights), seed);
      for_each_element(machine_, rows, [&](Index i, Index, T& element) { element *= weights(i); });
    };
    machine_.copy(x, terms);
    weigh(terms, 6);
    machine_.gemm(a_, terms, moves, 1, 0);
    weigh(moves, 7);
    factors_->solve(moves, Transpose::none);
    const Scales undoing(scales_->cols, std::vector<int>(x.cols()));
    const std::vector<int> own = largest_exponents(machine_, x, undoing).cols;
    const std::vector<int> moved = largest_exponents(machine_, moves, undoing).cols;
    return std::transform_reduce(moved.begin(), moved.end(), own.begin(), 0, std::ranges::max, std::minus());
  }

  /// Delivers the solution under other scales, if it has a correct digit once they are undone.
  bool try_scales(const Scales& scales, const SolvePlan& plan) {
    rescale(scales);
    const SolveReport report = attempt(plan);
    if (!report.ok() || !(std::ldexp(epsilon, lost_bits()) * margin_ * margin_ < 1)) return false;
    deliver(report);
    return true;
  }

  /// What follows a plan whose factors grew too far. A machine with threshold pivoting first makes that strict.
  SolvePlan sturdier(const SolvePlan& plan) const {
    if constexpr (!is_dense) {
      if (machine_.tighten_pivoting()) return plan;
    }
    return {SolveMethod::qr, widths_};
  }

  /// Solves by a plan, or by QR if pivoting lets the factors grow too far, and judges the result.
  SolveReport attempt(const SolvePlan& plan) {
    if (options_.on_attempt) options_.on_attempt(plan.method);
    factors_.reset();
    SolveReport report{factors_.emplace(machine_, a_, plan).outcome, plan.method};
    if (plan.in_band_storage) report.band = plan.widths;
    if (report.status() == Status::out_of_range && plan.method != SolveMethod::qr) return attempt(sturdier(plan));
    if (!report.ok()) return report;

    const Array b(machine_, n_, x_.cols());
    load_sides(b);
    machine_.copy(b, x_);
    factors_->solve(x_, Transpose::none);
    report.backward_error = backward_error(b, x_);
    const double stable = stable_error();
    const bool needs_repair = !(report.backward_error <= stable);
    if (needs_repair || scales_) refine(b, stable, report);
    const bool is_accurate = report.backward_error <= 4 * stable;
    if (is_accurate) judge_condition(b, report);

    const bool may_be_unstable = plan.method == SolveMethod::lu || plan.method == SolveMethod::ldl;
    if (may_be_unstable && (!is_accurate || (needs_repair && report.is_nearly_singular)))
      return attempt(sturdier(plan));
    if (!is_accurate) set_outcome(report, Outcome(Status::out_of_range));
    if (report.is_nearly_singular) set_outcome(report, Outcome(Status::nearly_singular));
    // A small error in a scaled unknown may be a large one once its scale is undone.
    const bool needs_each_equation = options_.refines || (scales_ && spread_of(scales_->cols) > half_digits<T>);
    if constexpr (requires { &Machine::complete; })
      machine_.complete(*factors_, a_, b, x_, needs_each_equation, report);
    return report;
  }

  double backward_error(const Input& all_b, const Input& all_x) const {
    const Index count = std::min(all_b.cols(), most_checked);
    const Input b = all_b.col_range(0, count), x = all_x.col_range(0, count);
    const Array residual(machine_, n_, count);
    machine_.copy(b, residual);
    machine_.gemm(a_, x, residual, -1, 1);
    std::vector<double> errors = machine_.column_sums(residual);
    const std::vector<double> x_sizes = machine_.column_sums(x), b_sizes = machine_.column_sums(b);
    for (Index j = 0; j < count; ++j) errors[j] = errors[j] == 0 ? 0 : errors[j] / (norm_ * x_sizes[j] + b_sizes[j]);
    return largest_of(errors);
  }

  /// One step also makes each equation hold by itself, as a scaled system needs (Skeel, 1980).
  void refine(const Input& b, double stable, SolveReport& report) const {
    const Array next(machine_, n_, b.cols());
    while (report.refinement_steps < most_refinements) {
      machine_.copy(b, next);
      machine_.gemm(a_, x_, next, -1, 1);
      factors_->solve(next, Transpose::none);
      machine_.add(x_, next);
      const double error = backward_error(b, next);
      if (!(error <= std::max(report.backward_error / 2, stable))) return;
      machine_.copy(next, x_);
      report.backward_error = error;
      ++report.refinement_steps;
      if (error <= stable) return;
    }
  }

  void apply_inverse(const MatrixView<T>& x, Transpose transpose) const {
    if constexpr (has_mixed) {
      if (!factors_) return machine_.apply_mixed_inverse(x, transpose);
    }
    machine_.with_vector(x, [&](const View& own) { factors_->solve(own, transpose); });
  }

  double estimate() const {
    return estimate_condition<T>(n_, static_cast<Real<T>>(norm_),
                                 [&](const MatrixView<T>& x, Transpose transpose) { apply_inverse(x, transpose); });
  }

  /// A⁻¹ = C·(R·A·C)⁻¹·R.
  double estimate_unscaled() const {
    const auto norm = static_cast<Real<T>>(largest_of(machine_.column_sums(given_a_)));
    return estimate_condition<T>(n_, norm, [&](const MatrixView<T>& x, Transpose transpose) {
      const auto scale = [&](bool by_rows) {
        for (Index i = 0; i < n_; ++i) x(i, 0) = shifted(x(i, 0), (by_rows ? scales_->rows : scales_->cols)[i]);
      };
      scale(transpose == Transpose::none);
      apply_inverse(x, transpose);
      scale(transpose != Transpose::none);
    });
  }

  void judge_condition(const Input& b, SolveReport& report) {
    const double growth = norm_ * machine_.column_sums(x_.col_range(0, 1))[0];
    report.condition = growth / machine_.column_sums(b.col_range(0, 1))[0];
    has_estimate_ = !(growth * epsilon < probe_margin<T>);
    if (has_estimate_) report.condition = std::max(estimate(), report.condition);
    report.is_nearly_singular = !(report.condition * epsilon * margin_ < 1) && !is_resolved(report.condition);
  }

  /// The 1-norm may overstate the condition n times, which matters in single precision. The matrix counts as
  /// nonsingular if it is so in the 2-norm, and a solve along its smallest singular direction has a correct digit.
  bool is_resolved(double condition) const {
    constexpr double enough = 1.0 / 8;
    if (!(condition * epsilon * margin_ < enough * static_cast<double>(n_))) return false;
    Vector<T> weakest(n_), strongest(n_);
    const MatrixView<T> v = as_matrix(weakest), w = as_matrix(strongest);
    const auto normalize = [&](const MatrixView<T>& y) {
      const Real<T> length = unchecked::two_norm<T>(machine_.host(), y.col(0));
      for (Index i = 0; i < n_; ++i) y(i, 0) /= length;
      return length;
    };
    const auto multiply = [&](const auto& a, const MatrixView<T>& y) {
      const Array product(machine_, n_, 1);
      machine_.with_vector(y, [&](const View& own) {
        machine_.gemm(a, own, product, 1, 0);
        machine_.copy(product, own);
      });
    };
    fill_random(machine_.host(), v, 4);
    fill_random(machine_.host(), w, 5);
    double two_norm_condition = 0;
    for (const bool is_adjoint : {false, true, false, true, false}) {
      apply_inverse(v, is_adjoint ? Transpose::adjoint : Transpose::none);
      if (is_adjoint) {
        multiply(a_.adjoint(), w);
      } else {
        multiply(a_, w);
      }
      two_norm_condition = static_cast<double>(normalize(v)) * normalize(w);
    }
    unchecked::copy(machine_.host(), v, w);
    multiply(a_, w);
    apply_inverse(w, Transpose::none);
    unchecked::add_scaled<T>(machine_.host(), -1, v.col(0), w.col(0));
    return two_norm_condition * epsilon * margin_ < enough && normalize(w) < enough;
  }

  SolveReport finish() {
    report_.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
    if (report_.ok() && options_.estimates_condition && !has_estimate_)
      report_.condition = std::max(estimate(), report_.condition);
    if (report_.ok() && options_.estimates_condition && report_.is_scaled && (factors_ || !has_estimate_))
      report_.unscaled_condition = estimate_unscaled();
    if (report_.status() == Status::nearly_singular && options_.allows_singular) {
      const bool has_answer = is_in_range<T>(machine_, given_a_, given_b_, answer_);
      set_outcome(report_, has_answer ? Outcome() : Outcome(Status::out_of_range));
    }
    return report_;
  }

  const std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  const Machine& machine_;
  const SolveOptions& options_;
  const Operator given_a_;
  const Input given_b_;
  const View answer_;
  const Index n_;
  Bandwidths widths_;
  bool is_hermitian_ = false;

  // The system as it is solved, after any scaling.
  Operator a_;
  double norm_ = 0;
  std::optional<Array> scaled_a_;
  std::optional<Scales> scales_;
  std::vector<int> side_scales_;
  const Array x_{machine_, n_, 1 + answer_.cols()};

  std::optional<typename Machine::Factors> factors_;
  double margin_ = 1;
  bool has_estimate_ = false, has_tried_mixed_ = false;
  SolveReport report_;
};

}  // namespace tilework::linalg
