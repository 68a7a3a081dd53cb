// The augmented system is tried first. It is cheap and takes dense rows in its stride, but its pivots are those of the
// normal equations, which square the condition. If that is too much for refinement, QR takes over.
#include "sparse/solve/least_squares.hpp"

#include <tilework/array/random.hpp>
#include <tilework/blas/vector.hpp>
#include <tilework/linalg/detail/solution_range.hpp>

#include "linalg/common/work.hpp"
#include "sparse/factor/qr.hpp"
#include "sparse/solve/augmented.hpp"
#include "sparse/solve/measures.hpp"

namespace tilework::sparse {
namespace {

void set_outcome(SparseReport& report, const Outcome& outcome) { static_cast<Outcome&>(report) = outcome; }

template <Scalar T>
class LeastSquares {
 public:
  using Input = MatrixView<const T>;
  using View = MatrixView<T>;

  /// `tall` is Aᴴ if A is wide.
  LeastSquares(const Context& context, const Columns<T>& tall, bool is_wide, const SolveOptions& options,
               const SparseOptions& sparse)
      : context_(context),
        measures_(context),
        options_(options),
        sparse_(sparse),
        is_wide_(is_wide),
        m_(tall.rows()),
        n_(tall.cols()),
        scales_(std::vector<int>(m_),
                linalg::negated(linalg::largest_exponents(measures_, tall, linalg::Scales(m_, n_)).cols)),
        a_(measures_.scaled(tall, scales_)),
        largest_(std::sqrt(largest_of(measures_.column_sums(a_)) * largest_of(measures_.row_sums(a_)))) {}

  SparseReport run(const Input& given, const View& x) {
    // The scales of the equations and of the unknowns, with those that bring each right-hand side near 1.
    linalg::Scales of_b(is_wide_ ? scales_.cols : scales_.rows, std::vector<int>(given.cols()));
    const linalg::Scales of_x(is_wide_ ? scales_.rows : scales_.cols,
                              linalg::largest_exponents(measures_, given, of_b).cols);
    of_b.cols = linalg::negated(of_x.cols);
    const linalg::Work<T> b(context_, given);
    linalg::apply_scales(measures_, b.view(), of_b);

    if (!try_augmented(b, x)) solve_by_qr(b, x);
    if (report_.index() >= 0)
      set_outcome(report_, Outcome(report_.status(), report_.index(), is_wide_ ? Culprit::row : Culprit::column));
    if (!report_.ok()) return report_;
    linalg::apply_scales(measures_, x, of_x);
    report_.rank = n_;
    return report_;
  }

 private:
  static constexpr double epsilon = 2 * unit_roundoff<T>;

  void begin(SolveMethod method) {
    report_ = {};
    report_.method = method;
    if (options_.on_attempt) options_.on_attempt(method);
  }

  bool try_augmented(const Input& b, const View& x) {
    begin(SolveMethod::augmented);
    AugmentedSystem<T> system(context_, a_, 1, sparse_);
    if (!system.factor(false, options_.factoring.progress).ok()) return false;
    report_.cost = system.cost();
    const linalg::Work<T> probe(context_, m_ + n_);
    const bool has_rank = estimate_condition([&](const View& v) {  // The last block of the inverse is −(Aᴴ·A)⁻¹.
      unchecked::fill(context_, probe.view(), 0);
      measures_.copy(v, probe.rows_from(m_));
      system.solve(probe);
      measures_.copy(probe.rows_from(m_), v);
    });
    if (!has_rank || !(report_.condition * report_.condition * epsilon < 1e-2)) return false;
    return solve_augmented(system, b, x);
  }

  bool solve_augmented(const AugmentedSystem<T>& system, const Input& b, const View& x) {
    const linalg::Work<T> sides(context_, m_ + n_, b.cols());
    const linalg::Work<T> solution(context_, m_ + n_, b.cols());
    unchecked::fill(context_, sides.view(), 0);
    measures_.copy(b, is_wide_ ? sides.rows_from(m_) : sides.row_range(0, m_));
    const auto solve = [&](const View& residual, const View& correction) {
      measures_.copy(residual, correction);
      system.solve(correction);
    };
    const bool is_accurate =
        refine(system.matrix().view, largest_of(measures_.column_sums(system.matrix())), sides, solution, solve);
    measures_.copy(is_wide_ ? solution.row_range(0, m_) : solution.rows_from(m_), x);
    return is_accurate;
  }

  void solve_by_qr(const Input& b, const View& x) {
    begin(SolveMethod::qr);
    const auto analysis = std::make_shared<const Analysis>(analyse_normal_equations(context_, a_, sparse_.ordering));
    report_.cost = analysis->cost;
    report_.cost.operations *= 4;  // That of a square front.
    if (sparse_.on_analysis) sparse_.on_analysis(report_.cost);
    Factorization<T> factors(analysis);
    factor_qr<T>(context_, a_, is_wide_ ? Input() : b, is_wide_ ? View() : x, options_.factoring.progress, factors);
    set_outcome(report_, factors.outcome);
    const auto solve_normal = [&](const View& v) { substitute(context_, factors, v, Transpose::none); };
    if (!report_.ok() || !estimate_condition(solve_normal) || !is_wide_) return;
    // The shortest solution is A·(Rᴴ·R)⁻¹·b, which is as accurate as with Q (Paige, 1973).
    const auto solve = [&](const View& residual, const View& correction) {
      solve_normal(residual);
      measures_.gemm(a_, residual, correction, 1, 0);
    };
    if (refine(a_.adjoint(), largest_of(measures_.row_sums(a_)), b, x, solve)) return;
    // Its residual is not as small. With α at the least singular value, the augmented system is as well conditioned as
    // A, though it fills more (Arioli, Duff and de Rijk, 1989).
    const double condition = report_.condition;
    begin(SolveMethod::augmented);
    AugmentedSystem<T> system(context_, a_, static_cast<Real<T>>(largest_ / condition), sparse_);
    const bool is_factored = system.factor(true, options_.factoring.progress).ok();
    report_.condition = condition;
    report_.cost = system.cost();
    if (!is_factored || !solve_augmented(system, b, x))
      set_outcome(report_, Outcome(Status::nearly_singular, weakest_));
  }

  /// By inverse iteration with Aᴴ·A. The least singular value is taken as ‖A·v‖ for a unit v, so rounding in the
  /// factors cannot make it too small. Returns whether the rank is full.
  bool estimate_condition(FunctionRef<void(const View&)> solve_normal) {
    const linalg::Work<T> v(context_, n_);
    fill_random(context_, v.view(), 1);
    for (int step = 0; step < 3; ++step) {
      solve_normal(v);
      const Real<T> length = unchecked::two_norm<T>(context_, v.col(0));
      for (Index j = 0; j < n_; ++j) v(j, 0) /= length;
    }
    weakest_ = std::ranges::max(std::views::iota(Index{0}, n_), {}, [&](Index j) { return magnitude(v(j, 0)); });
    report_.condition = largest_ / unchecked::two_norm<T>(context_, matmul(context_, a_.view, v.col(0)).view());
    if (report_.condition * options_.cutoff.value_or(16 * epsilon) < 1) return true;
    set_outcome(report_, Outcome(Status::nearly_singular, weakest_));
    return false;
  }

  /// Solves from zero, and goes on while the corrections shrink. Returns whether the backward error is small.
  bool refine(const SparseView<T>& matrix, double norm, const Input& b, const View& x,
              FunctionRef<void(const View& residual, const View& correction)> solve) {
    constexpr int most_steps = 20;
    const linalg::Work<T> residual(context_, b);
    const linalg::Work<T> correction(context_, x.rows(), x.cols());
    const auto size_beside_x = [&](const Input& y) {
      std::vector<double> ratios = measures_.column_sums(y);
      const std::vector<double> sizes = measures_.column_sums(x);
      for (Index j = 0; j < x.cols(); ++j) ratios[j] = ratios[j] == 0 ? 0 : ratios[j] / sizes[j];
      return largest_of(ratios);
    };
    solve(residual, x);
    for (double last_change = std::numeric_limits<double>::infinity();; ++report_.refinement_steps) {
      measures_.copy(b, residual);
      measures_.gemm(matrix, x, residual, -1, 1);
      report_.backward_error = size_beside_x(residual) / norm;
      if (report_.refinement_steps == most_steps || last_change <= epsilon) break;
      solve(residual, correction);
      const double change = size_beside_x(correction);
      if (!(change < last_change / 2)) break;
      measures_.add(correction, x);
      last_change = change;
    }
    return report_.backward_error <= 8 * Measures<T>::stable_error;
  }

  const Context& context_;
  const Measures<T> measures_;
  const SolveOptions& options_;
  const SparseOptions& sparse_;
  const bool is_wide_;
  const Index m_, n_;
  /// They bring each column near 1, which changes neither problem.
  const linalg::Scales scales_;
  const Columns<T> a_;
  /// A bound on the largest singular value.
  const double largest_;
  Index weakest_ = 0;
  SparseReport report_;
};

}  // namespace

template <Scalar T>
SparseReport solve_least_squares(const Context& context, const Columns<T>& a, const MatrixView<const T>& b,
                                 const MatrixView<T>& x, const SolveOptions& options, const SparseOptions& sparse) {
  if (!std::ranges::all_of(a.values, is_finite<T>) || !all_finite(context, b)) return {{Outcome(Status::not_finite)}};
  const bool is_wide = a.rows() < a.cols();
  SparseReport report =
      LeastSquares<T>(context, is_wide ? borrow_columns(a.adjoint()) : a, is_wide, options, sparse).run(b, x);
  if (report.ok() && !linalg::is_in_range<T>(Measures<T>(context), a, b, x))
    set_outcome(report, Outcome(Status::out_of_range));
  return report;
}

TILEWORK_INSTANTIATE(solve_least_squares)

}  // namespace tilework::sparse
