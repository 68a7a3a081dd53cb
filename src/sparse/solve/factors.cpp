// Factors that are kept. Each solution is checked and refined. If it or the matrix is still in doubt, the whole policy
// of `solve` decides, with factors of its own.
#include <tilework/sparse/solve.hpp>

#include "linalg/common/work.hpp"
#include "runtime/context_state.hpp"
#include "sparse/matrix/checks.hpp"
#include "sparse/solve/checked_solver.hpp"

namespace tilework {

using namespace sparse;

namespace {

/// The method to try first, or nothing if the matrix lacks the symmetry of the one that is wanted.
template <Scalar T>
std::optional<SparseMethod> first_method(const Context& context, const Columns<T>& a, SparseMethod wanted) {
  if (wanted == SparseMethod::lu) return wanted;
  if (ComplexScalar<T> && wanted == SparseMethod::symmetric_ldl)
    return equals_image(a, false) ? std::optional(wanted) : std::nullopt;
  const bool is_hermitian = is_hermitian_to_rounding(context, a);
  if (wanted == SparseMethod::symmetric_ldl) wanted = SparseMethod::ldl;
  if (wanted != SparseMethod::automatic) return is_hermitian ? std::optional(wanted) : std::nullopt;
  if (is_hermitian) return check_positive_diagonal(a).ok() ? SparseMethod::cholesky : SparseMethod::ldl;
  return ComplexScalar<T> && equals_image(a, false) ? SparseMethod::symmetric_ldl : SparseMethod::lu;
}

}  // namespace

template <Scalar T>
struct SparseFactors<T>::State {
  State(const Context& given, const SparseFactorOptions& wanted)
      : context(runtime::host_context(given)), options(wanted), factorer(context, {wanted.ordering}) {}

  /// Returns whether the pattern is the same as before.
  bool take(const SparseView<T>& given) {
    const Columns<T> fresh = borrow_columns(given);
    const bool is_same = std::ranges::equal(fresh.starts, a.starts) && std::ranges::equal(fresh.indices, a.indices);
    if (is_same) {
      std::ranges::copy(fresh.values, matrix.values().begin());
    } else {
      matrix = to_sparse(fresh.view);
      a = borrow_columns<T>(matrix);
    }
    return is_same;
  }

  void factor(const SparseView<T>& given) {
    outcome = Outcome(Status::not_converged);  // In case of an exception.
    is_vouched_for = false;
    checked.reset();
    if (!take(given)) factorer = Factorer<T>(context, {options.ordering});
    outcome = factor_by_best_method();
  }

  Outcome factor_by_best_method() {
    if (!std::isfinite(linalg::largest_part<T>(context, values_of(a.view).as_matrix())))
      return Outcome(Status::not_finite);
    const std::optional<SparseMethod> first = first_method(context, a, options.method);
    if (!first) return Outcome(Status::not_hermitian);
    method = *first;
    Outcome found = factor_with(false);
    if (found.status() == Status::not_positive_definite && options.method == SparseMethod::automatic) {
      method = SparseMethod::ldl;
      found = factor_with(false);
    }
    return found.status() == Status::out_of_range ? factor_with(true) : found;
  }

  Outcome factor_with(bool strict_pivoting) {
    is_strict = strict_pivoting;
    return factorer.factor(a, {method, is_strict, options.progress});
  }

  /// Tests the factors, and replaces unstable ones. This waits for their first use, so that `refactor` does not pay.
  const State& tested() {
    const std::lock_guard guard(lock);
    if (checked || !outcome.ok() || a.cols() == 0) return *this;
    if (checked.emplace(context, a, factorer).is_stable() || is_strict || method == SparseMethod::cholesky)
      return *this;
    checked.reset();
    outcome = Outcome(Status::not_converged);  // In case of an exception.
    outcome = factor_with(true);
    if (outcome.ok()) checked.emplace(context, a, factorer);
    return *this;
  }

  const Context context;
  const SparseFactorOptions options;
  SparseMatrix<T> matrix;
  Columns<T> a;
  Factorer<T> factorer;
  SparseMethod method = options.method;
  Outcome outcome;

  bool is_strict = false;
  std::mutex lock;
  std::optional<CheckedSolver<T>> checked;
  mutable std::atomic<bool> is_vouched_for = false;
};

template <Scalar T>
SparseFactors<T>::SparseFactors(const Context& context, const SparseView<T>& a, const SparseFactorOptions& options)
    : state_(std::make_unique<State>(context, options)) {
  require_square("factorize", a);
  state_->factor(a);
}

template <Scalar T>
SparseFactors<T>::SparseFactors(SparseFactors&&) noexcept = default;
template <Scalar T>
SparseFactors<T>& SparseFactors<T>::operator=(SparseFactors&&) noexcept = default;
template <Scalar T>
SparseFactors<T>::~SparseFactors() = default;

template <Scalar T>
Outcome SparseFactors<T>::refactor(const SparseView<T>& a) {
  if (a.rows() != size() || a.cols() != size())
    throw Error(fmt::format("refactor: a is {0}×{1}, but the factors are {2}×{2}", a.rows(), a.cols(), size()));
  state_->factor(a);
  return outcome();
}

template <Scalar T>
Outcome SparseFactors<T>::outcome() const {
  const std::lock_guard guard(state_->lock);
  return state_->outcome;
}

template <Scalar T>
Index SparseFactors<T>::size() const {
  return state_->a.rows();
}

template <Scalar T>
SparseMethod SparseFactors<T>::method() const {
  return state_->method;
}

template <Scalar T>
SparseCost SparseFactors<T>::cost() const {
  const std::lock_guard guard(state_->lock);
  return state_->factorer.cost();
}

template <Scalar T>
std::optional<Inertia> SparseFactors<T>::inertia() const {
  state_->tested();
  const bool is_complete = outcome().ok() || outcome().status() == Status::singular;
  if (!is_complete || !state_->factorer.factors().is_hermitian()) return std::nullopt;
  return inertia_of(state_->factorer.factors());
}

template <Scalar T>
LogDeterminant<T> SparseFactors<T>::log_determinant() const {
  state_->tested();
  if (outcome().status() == Status::singular) return {0, -std::numeric_limits<Real<T>>::infinity()};
  outcome().require_ok();
  return log_determinant_of(state_->factorer.factors());
}

template <Scalar T>
Real<T> SparseFactors<T>::condition() const {
  const State& state = state_->tested();
  if (outcome().status() == Status::singular) return std::numeric_limits<Real<T>>::infinity();
  outcome().require_ok();
  if (size() == 0) return 1;
  if (state.checked->is_stable()) return static_cast<Real<T>>(state.checked->condition(false));
  Vector<T> x(size());
  const SolveOptions options{.allows_singular = true, .estimates_condition = true};
  const SparseReport report =
      solve_system<T>(state.context, state.a.view, Vector<T>(size()), x, options, {state.options.ordering});
  return static_cast<Real<T>>(report.ok() ? report.unscaled_condition.value_or(report.condition)
                                          : std::numeric_limits<double>::infinity());
}

template <Scalar T>
void SparseFactors<T>::solve_into(const MatrixArgument<const T>& b, const MatrixArgument<T>& x,
                                  Transpose transpose) const {
  const State& state = state_->tested();
  const array::CallChecker call("solve", state.context);
  check_operands(call, state.a.view, {"x", x}, {"b", b});
  call.require_apart({"x", x}, {{"b", b}});
  outcome().require_ok();
  if (x.empty()) return;
  if (!state.is_vouched_for)
    state.is_vouched_for = state.options.allows_singular || state.checked->is_far_from_singular();
  if (state.is_vouched_for && state.checked->solve(b, x, transpose)) return;
  const SolveOptions options{.allows_singular = state.options.allows_singular};
  solve_system<T>(state.context, operand_of(state.a.view, transpose), b, x, options, {state.options.ordering})
      .require_ok();
  state.is_vouched_for = true;
}

template <Scalar T>
void SparseFactors<T>::substitute(const MatrixArgument<T>& b) const {
  const array::CallChecker call("substitute", state_->context);
  check_operands(call, state_->a.view, {"b", b}, {"b", b});
  call.require_apart({"b", b});
  const State& state = state_->tested();
  outcome().require_ok();
  sparse::substitute<T>(state.context, state.factorer.factors(), b, Transpose::none);
}

template <Scalar T>
SparseCost predict_cost(const Context& context, const SparseView<T>& a, const SparseFactorOptions& options) {
  require_square("predict_cost", a);
  const Context host = runtime::host_context(context);
  const Columns<T> columns = borrow_columns(a);
  if (!std::ranges::all_of(columns.values, is_finite<T>)) Outcome(Status::not_finite).require_ok();
  const std::optional<SparseMethod> method = first_method(host, columns, options.method);
  if (!method) Outcome(Status::not_hermitian).require_ok();
  Factorer<T> factorer(host, {options.ordering});
  const Analysis& analysis = factorer.prepare(columns, *method);
  analysis.outcome.require_ok();
  return analysis.cost;
}

#define INSTANTIATE(T) template class SparseFactors<T>;
TILEWORK_FOR_EACH_SCALAR(INSTANTIATE)
TILEWORK_INSTANTIATE(predict_cost)

}  // namespace tilework
