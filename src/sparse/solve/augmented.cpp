// With α = 1 the pivots are those of the normal equations, which are cheap but square the condition. If that is too
// much for refinement, α is lowered to the least singular value, where the system is as well conditioned as A
// (Arioli, Duff and de Rijk, 1989).
#include "sparse/solve/augmented.hpp"

#include <chrono>

#include <tilework/array/random.hpp>
#include <tilework/blas/vector.hpp>
#include <tilework/linalg/detail/solution_range.hpp>

#include "linalg/common/work.hpp"
#include "sparse/solve/measures.hpp"

namespace tilework::sparse {
namespace {

template <Scalar T>
SparseMatrix<T> augment(const Columns<T>& a) {
  const Index m = a.rows();
  std::vector<Triplet<T>> entries;
  entries.reserve(m + 2 * a.entries());
  for (Index i = 0; i < m; ++i) entries.push_back({i, i, 1});
  a.for_each_entry([&](Index i, Index j, T value) {
    entries.push_back({i, m + j, value});
    entries.push_back({m + j, i, conjugate(value)});
  });
  return SparseMatrix<T>::from_triplets({m + a.cols(), m + a.cols()}, entries);
}

template <Scalar T>
class LeastSquares {
 public:
  /// `tall` is A or Aᴴ.
  LeastSquares(const Context& context, const Columns<T>& tall, const SolveOptions& options, const SparseOptions& sparse)
      : context_(context),
        measures_(context),
        options_(options),
        m_(tall.rows()),
        n_(tall.cols()),
        scales_(std::vector<int>(m_),
                linalg::negated(linalg::largest_exponents(measures_, tall, linalg::Scales(m_, n_)).cols)),
        a_(measures_.scaled(tall, scales_)),
        system_(context, a_, sparse) {}

  SparseReport run(const MatrixView<const T>& b, const MatrixView<T>& x, bool is_wide) {
    SparseReport report = factor();
    report.method = SolveMethod::augmented;
    report.cost = system_.cost();
    if (report.ok()) solve(b, x, is_wide, report);
    if (report.index() >= 0)
      set_outcome(report, Outcome(report.status(), report.index(), is_wide ? Culprit::row : Culprit::column));
    return report;
  }

 private:
  static constexpr double epsilon = 2 * unit_roundoff<T>;

  static void set_outcome(SparseReport& report, const Outcome& outcome) { static_cast<Outcome&>(report) = outcome; }

  SparseReport factor() {
    constexpr int most_attempts = 4;
    const double largest = std::sqrt(largest_of(measures_.column_sums(a_)) * largest_of(measures_.row_sums(a_)));
    const double least_allowed = options_.cutoff.value_or(4 * epsilon) * largest;
    double alpha = 1;
    SparseReport report;
    for (int attempt = 0; attempt < most_attempts; ++attempt) {
      if (options_.on_attempt) options_.on_attempt(SolveMethod::augmented);
      const double threshold = attempt == 0 ? Pivoting().threshold : 0.1;
      set_outcome(report, system_.factor(static_cast<Real<T>>(alpha), threshold, options_.factoring.progress));
      const double least = report.ok() ? estimate_least_singular_value() : 0;
      report.condition = largest / least;
      // The condition of the system is about the larger of σmax/σmin and α·σmax/σmin².
      const bool is_resolved = least > 0 && (alpha <= 4 * least || alpha * largest * epsilon < 1e-3 * least * least);
      if (is_resolved && least > least_allowed) return report;
      if (report.ok()) set_outcome(report, Outcome(Status::nearly_singular, weakest_));
      if (is_resolved || alpha <= 4 * epsilon * largest) break;
      const double hidden = std::sqrt(alpha * largest * epsilon);  // Rounding hides any smaller singular value.
      alpha = std::max(least > 4 * hidden ? least : hidden * std::sqrt(std::sqrt(epsilon)), epsilon * largest);
    }
    return report;
  }

  /// By inverse iteration, since the last block of the inverse is −α·(Aᴴ·A)⁻¹. It is ‖A·v‖ for a unit v, so rounding in
  /// the factors cannot make it too small.
  double estimate_least_singular_value() {
    const linalg::Work<T> sides(context_, m_ + n_);
    const MatrixView<T> s = sides.row_range(0, m_);
    const MatrixView<T> v = sides.rows_from(m_);
    fill_random(context_, v, 1);
    for (int step = 0; step < 3; ++step) {
      unchecked::fill(context_, s, 0);
      system_.solve(sides);
      const Real<T> length = unchecked::two_norm<T>(context_, v.col(0));
      if (!(length > 0 && std::isfinite(length))) return 0;
      for (Index j = 0; j < n_; ++j) v(j, 0) /= length;
    }
    weakest_ = std::ranges::max(std::views::iota(Index{0}, n_), {}, [&](Index j) { return magnitude(v(j, 0)); });
    measures_.gemm(a_, v, s, 1, 0);
    return unchecked::two_norm<T>(context_, s.col(0));
  }

  void solve(const MatrixView<const T>& b, const MatrixView<T>& x, bool is_wide, SparseReport& report) const {
    const linalg::Work<T> sides(context_, m_ + n_, b.cols());
    const linalg::Work<T> solution(context_, m_ + n_, b.cols());
    const MatrixView<T> given = is_wide ? sides.rows_from(m_) : sides.row_range(0, m_);
    // The scales of the equations and of the unknowns, with those that bring each right-hand side near 1.
    linalg::Scales of_b(is_wide ? scales_.cols : scales_.rows, std::vector<int>(b.cols()));
    const linalg::Scales of_x(is_wide ? scales_.rows : scales_.cols,
                              linalg::largest_exponents(measures_, b, of_b).cols);
    of_b.cols = linalg::negated(of_x.cols);
    unchecked::fill(context_, sides.view(), 0);
    measures_.copy(b, given);
    linalg::apply_scales(measures_, given, of_b);

    measures_.copy(sides, solution);
    system_.solve(solution);
    report.refinement_steps = refine(sides, solution, report.backward_error);
    if (!(report.backward_error <= 8 * Measures<T>::stable_error))
      set_outcome(report, Outcome(Status::nearly_singular, weakest_));
    measures_.copy(is_wide ? solution.row_range(0, m_) : solution.rows_from(m_), x);
    linalg::apply_scales(measures_, x, of_x);
    report.rank = n_;
  }

  /// Refines while the corrections shrink. A componentwise test would not do: Aᴴ·s = 0 has no scale if b is in A's
  /// range.
  int refine(const MatrixView<const T>& sides, const MatrixView<T>& solution, double& error) const {
    constexpr int most_steps = 20;
    const linalg::Work<T> residual(context_, sides.rows(), sides.cols());
    const double norm = largest_of(measures_.column_sums(system_.matrix()));
    const auto relative_size = [&](double scale) {
      std::vector<double> ratios = measures_.column_sums(residual);
      const std::vector<double> sizes = measures_.column_sums(solution);
      for (Index j = 0; j < sides.cols(); ++j) ratios[j] = ratios[j] == 0 ? 0 : ratios[j] / (scale * sizes[j]);
      return largest_of(ratios);
    };
    double last_change = std::numeric_limits<double>::infinity();
    for (int step = 0;; ++step) {
      measures_.copy(sides, residual);
      measures_.gemm(system_.matrix(), solution, residual, -1, 1);
      error = relative_size(norm);
      if (step == most_steps || last_change <= epsilon) return step;
      system_.solve(residual);
      const double change = relative_size(1);
      if (!(change < last_change / 2)) return step;
      measures_.add(residual, solution);
      last_change = change;
    }
  }

  const Context& context_;
  const Measures<T> measures_;
  const SolveOptions& options_;
  const Index m_, n_;
  /// They bring each column near 1, which changes neither problem.
  const linalg::Scales scales_;
  const Columns<T> a_;
  AugmentedSystem<T> system_;
  Index weakest_ = 0;
};

}  // namespace

template <Scalar T>
AugmentedSystem<T>::AugmentedSystem(const Context& context, const Columns<T>& a, const SparseOptions& options)
    : context_(context),
      rows_(a.rows()),
      matrix_(augment(a)),
      columns_(borrow_columns<T>(matrix_)),
      factorer_(context, options) {}

template <Scalar T>
Outcome AugmentedSystem<T>::factor(Real<T> alpha, double threshold, const std::function<void(double)>& progress) {
  for (Index i = 0; i < rows_; ++i) matrix_.values()[columns_.starts[i]] = alpha;
  const Outcome outcome = factorer_.factor(columns_, {SparseMethod::ldl, threshold, progress});
  if (outcome.index() < 0) return outcome;
  // A zero pivot among the rows is blamed on a column of that row.
  const Index column = outcome.index() < rows_ ? columns_.column(outcome.index()).back() : outcome.index();
  return {outcome.status(), std::max<Index>(column - rows_, 0), Culprit::column};
}

template <Scalar T>
void AugmentedSystem<T>::solve_square(const MatrixView<T>& b, Transpose transpose) const {
  const linalg::Work<T> sides(context_, 2 * rows_, b.cols());
  const Index given = transpose == Transpose::none ? 0 : rows_;
  unchecked::fill(context_, sides.view(), 0);
  unchecked::copy(context_, b, sides.row_range(given, rows_));
  solve(sides);
  unchecked::copy(context_, sides.row_range(rows_ - given, rows_), b);
}

template <Scalar T>
SparseReport solve_least_squares(const Context& context, const Columns<T>& a, const MatrixView<const T>& b,
                                 const MatrixView<T>& x, const SolveOptions& options, const SparseOptions& sparse) {
  const auto start = std::chrono::steady_clock::now();
  if (!std::ranges::all_of(a.values, is_finite<T>) || !all_finite(context, b)) return {{Outcome(Status::not_finite)}};
  const bool is_wide = a.rows() < a.cols();
  SparseReport report =
      LeastSquares<T>(context, is_wide ? borrow_columns(a.adjoint()) : a, options, sparse).run(b, x, is_wide);
  if (report.ok() && !linalg::is_in_range<T>(Measures<T>(context), a, b, x))
    static_cast<Outcome&>(report) = Outcome(Status::out_of_range);
  report.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  return report;
}

#define INSTANTIATE(T) template class AugmentedSystem<T>;
TILEWORK_FOR_EACH_SCALAR(INSTANTIATE)
TILEWORK_INSTANTIATE(solve_least_squares)

}  // namespace tilework::sparse
