// The policy of solve_policy.hpp on a sparse matrix, and least squares under the same entry.
#include <tilework/linalg/detail/solve_policy.hpp>

#include "linalg/common/work.hpp"
#include "runtime/context_state.hpp"
#include "sparse/matrix/checks.hpp"
#include "sparse/solve/augmented.hpp"
#include "sparse/solve/least_squares.hpp"
#include "sparse/solve/measures.hpp"

namespace tilework {

using namespace sparse;

namespace {

template <Scalar T>
class SparseMachine : public Measures<T> {
 public:
  using Input = MatrixView<const T>;
  using View = MatrixView<T>;
  static constexpr bool has_ldl = true, has_bands = false;

  struct Array : linalg::Work<T> {
    Array(const SparseMachine& machine, Index rows, Index cols) : linalg::Work<T>(machine.host(), rows, cols) {}
  };

  /// The machine holds the factors, so that the next attempt can reuse their analysis.
  struct Factors {
    Factors(const SparseMachine& owner, const Columns<T>& a, const linalg::SolvePlan& plan)
        : machine(owner), outcome(owner.factor(a, plan.method)) {}
    void solve(const View& b, Transpose transpose) const { machine.solve(b, transpose); }

    const SparseMachine& machine;
    const Outcome outcome;
  };

  SparseMachine(const Context& host, const SolveOptions& options, const SparseOptions& sparse)
      : Measures<T>(host), options_(options), sparse_(sparse) {}

  void with_vector(const View& x, const auto& work) const { work(x); }

  /// Returns false if it is strict already.
  bool tighten_pivoting() const { return !std::exchange(is_strict_, true); }

  void complete(const Factors& /*factors*/, const Columns<T>& a, const Input& b, const View& x, bool refines,
                SolveReport& report) const {
    const auto solve_plainly = [&](const View& r) { solve(r, Transpose::none); };
    if (report.method == SolveMethod::ldl) report.inertia = inertia_of(factorer_->factors());
    if (report.status() == Status::nearly_singular) {
      const Index column = weakest_column<T>(this->host(), solve_plainly, this->column_sums(a));
      static_cast<Outcome&>(report) = Outcome(report.status(), column, Culprit::column);
    }
    // The 1-norm may hide the error in one long row.
    const auto has_large_residual = [&] {
      return this->largest_residual_ratio(a, b.cols_from(1), x.cols_from(1)) > 2 * this->stable_error;
    };
    const bool needs_refinement = refines || (report.ok() && has_large_residual());
    if (!needs_refinement) return;
    const Refinement refinement = this->refine(a, b.cols_from(1), x.cols_from(1), solve_plainly);
    report.refinement_steps += refinement.steps;
    report.componentwise_error = refinement.componentwise_error;
  }

  SparseCost cost() const { return augmented_ ? augmented_->cost() : factorer_ ? factorer_->cost() : SparseCost(); }

 private:
  Outcome factor(const Columns<T>& a, SolveMethod method) const {
    const auto& progress = options_.factoring.progress;
    augmented_.reset();
    if (method == SolveMethod::qr) {
      // With a tiny α the pivots are 2×2, and their test bounds the growth along rows and columns alike.
      factorer_.reset();
      const double alpha = unit_roundoff<T> * std::ranges::min(this->column_sums(a));
      return augmented_.emplace(this->host(), a, static_cast<Real<T>>(alpha), sparse_).factor(true, progress);
    }
    if (!factorer_) factorer_.emplace(this->host(), sparse_);
    const SparseMethod kind = method == SolveMethod::cholesky ? SparseMethod::cholesky
                              : method == SolveMethod::ldl    ? SparseMethod::ldl
                                                              : SparseMethod::lu;
    return factorer_->factor(a, {kind, is_strict_, progress});
  }

  void solve(const View& b, Transpose transpose) const {
    if (augmented_) return augmented_->solve_square(b, transpose);
    substitute(this->host(), factorer_->factors(), b, transpose);
  }

  const SolveOptions& options_;
  const SparseOptions& sparse_;
  mutable bool is_strict_ = false;
  mutable std::optional<Factorer<T>> factorer_;
  mutable std::optional<AugmentedSystem<T>> augmented_;
};

template <Scalar T>
SparseReport solve_square(const Context& host, const Columns<T>& a, const MatrixView<const T>& b,
                          const MatrixView<T>& x, SolveOptions options, const SparseOptions& sparse) {
  const auto as_reported = [](SolveMethod method) {
    return method == SolveMethod::qr ? SolveMethod::augmented : method;
  };
  if (options.on_attempt)
    options.on_attempt = [=, tell = options.on_attempt](SolveMethod method) { tell(as_reported(method)); };
  const SparseMachine<T> machine(host, options, sparse);
  SparseReport report{linalg::SquareSolver<T, SparseMachine<T>, Columns<T>>(machine, a, b, x, options).run()};
  report.method = as_reported(report.method);
  report.cost = machine.cost();
  return report;
}

}  // namespace

template <Scalar T>
SparseReport solve_system(const Context& context, const SparseView<T>& a, const MatrixArgument<const T>& b,
                          const MatrixArgument<T>& x, const SolveOptions& options, const SparseOptions& sparse) {
  const array::CallChecker call("solve", context);
  check_operands(call, a, {"x", x}, {"b", b});
  call.require_apart({"x", x}, {{"b", b}, {"a", values_of(a)}});
  if (options.method > SolveMethod::qr) call.refuse("the method must be automatic, lu, cholesky, ldl or qr");
  if (options.mixed == true || options.factoring.hybrid || options.factoring.gpus != 1)
    call.refuse("a sparse matrix is factored on the CPU, in its own precision");
  const bool is_square = a.rows() == a.cols();
  if (!is_square &&
      (options.hermitian || (options.method != SolveMethod::automatic && options.method != SolveMethod::qr)))
    call.refuse("a is {}×{}, but must be square", a.rows(), a.cols());

  const Context host = runtime::host_context(context);
  const auto start = std::chrono::steady_clock::now();
  if (a.rows() == 0 || a.cols() == 0) {
    unchecked::fill(host, x, 0);
    return {};
  }
  const Columns<T> columns = options.hermitian ? own_columns(hermitian_from_lower(a)) : borrow_columns(a);
  SparseReport report = is_square && options.method != SolveMethod::qr
                            ? solve_square<T>(host, columns, b, x, options, sparse)
                            : sparse::solve_least_squares<T>(host, columns, b, x, options, sparse);
  report.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  return report;
}

template <Scalar T>
double solution_error(const Context& context, const SparseView<T>& a, const MatrixArgument<const T>& x,
                      const MatrixArgument<const T>& b, bool is_least_squares) {
  check_operands(array::CallChecker("solution_error", context), a, {"x", x}, {"b", b});
  is_least_squares = is_least_squares || a.rows() != a.cols();
  const Context host = runtime::host_context(context);
  const Measures<T> measures(host);
  const Columns<T> columns = borrow_columns(a);
  // Wide, so that no partial quotient leaves the range.
  const auto norm = [&](const MatrixView<const T>& y) -> long double {
    return largest_of(measures.column_sums(is_least_squares ? y : y.transposed()));
  };
  const long double norm_a = largest_of(is_least_squares ? measures.column_sums(columns) : measures.row_sums(columns));
  const linalg::Work<T> residual(host, b);
  measures.gemm(a, x, residual, -1, 1);
  const long double size = norm(residual);
  if (size == 0) return 0;
  if (!is_least_squares || !std::isfinite(size)) return static_cast<double>(size / (norm_a * norm(x) * a.cols()));
  linalg::shift_exponents<T>(residual, -std::ilogb(size));
  const long double gradient = std::ldexp(norm(matmul(host, a.adjoint(), residual.view()).view()), std::ilogb(size));
  return static_cast<double>(gradient / (norm_a * (norm_a * norm(x) + norm(b)) * std::max(a.rows(), a.cols())));
}

#define INSTANTIATE(T)                                                                                        \
  template SparseReport solve_system<T>(const Context&, const SparseView<T>&, const MatrixArgument<const T>&, \
                                        const MatrixArgument<T>&, const SolveOptions&, const SparseOptions&);
TILEWORK_FOR_EACH_SCALAR(INSTANTIATE)
TILEWORK_INSTANTIATE(solution_error)

}  // namespace tilework
