// The policy of solve_policy.hpp on one machine, and least squares under the same entry.
#include <tilework/linalg/least_squares.hpp>

#include "linalg/common/bandwidth.hpp"
#include "linalg/common/checks.hpp"
#include "linalg/common/grading.hpp"
#include "linalg/common/placement.hpp"
#include "linalg/mixed/single_first.hpp"
#include "linalg/solve/any_factors.hpp"

namespace tilework {

using namespace linalg;

namespace {

/// Everything lies on the host, and only the factorizations use a GPU.
template <Scalar T>
class OneMachine : public SearchOnHost<T> {
 public:
  using Input = MatrixView<const T>;
  using View = MatrixView<T>;
  static constexpr bool has_ldl = true, has_bands = true;

  struct Array : Work<T> {
    Array(const OneMachine& machine, Index rows, Index cols) : Work<T>(machine.host_, rows, cols) {}
  };
  struct Factors : AnyFactors<T> {
    Factors(const OneMachine& machine, const Input& a, const SolvePlan& plan)
        : AnyFactors<T>(machine.host_, machine.worker_, a, plan, machine.options_.factoring) {}
  };

  OneMachine(const Context& host, const Context& worker, const SolveOptions& options)
      : host_(host), worker_(worker), options_(options) {}

  const Context& host() const { return host_; }
  void copy(const Input& from, const View& to) const { unchecked::copy(host_, from, to); }
  void gemm(const Input& a, const Input& b, const View& c, T alpha, T beta) const {
    unchecked::gemm<T>(host_, a, b, c, {alpha, beta});
  }
  void add(const Input& from, const View& to) const {
    for (Index j = 0; j < to.cols(); ++j) unchecked::add_scaled<T>(host_, 1, from.col(j), to.col(j));
  }
  void with_vector(const View& x, const auto& work) const { work(x); }

  std::vector<double> column_sums(const Input& a) const {
    const std::vector<Real<T>> sums = detail::column_sums(host_, a);
    return {sums.begin(), sums.end()};
  }
  void search(const Input& a, AsymmetrySearch<T>& search) const {
    if (single_ && single_->is_half()) return;
    if (!is_hermitian(host_, a)) SearchOnHost<T>::search(a, search);  // Exact symmetry is quicker to see.
  }
  Bandwidths bandwidths(const Input& a) const { return {lower_bandwidth(a), lower_bandwidth(a.transposed())}; }
  bool has_small_row(const Input& a, double threshold) const {
    return has_small_column(a.transposed(), static_cast<Real<T>>(threshold));
  }

  /// `columns` counts the right-hand sides and the probe.
  std::vector<double> survey(const Input& a, Index columns) const {
    if constexpr (DoubleScalar<T>) {
      const SolveMethod method = options_.method;
      const bool is_free =
          !options_.mixed && !options_.refines && method != SolveMethod::ldl && worker_.device().is_cpu();
      const bool is_contiguous = (a.row_stride() == 1 || a.col_stride() == 1) && !a.is_conjugated();
      const bool looks_hermitian = method != SolveMethod::lu && a(a.rows() - 1, 0) == conjugate(a(0, a.rows() - 1));
      single_.reset();
      if (is_free && is_contiguous && single_precision_pays(a.rows(), columns, looks_hermitian))
        return single_.emplace(host_, a, method != SolveMethod::lu).column_sums();
    }
    return column_sums(a);
  }

  bool tries_mixed() const { return single_ || options_.mixed == true; }

  /// The first columns are the probe's.
  SolveReport solve_mixed(const Input& a, const Input& b, const View& x, bool is_hermitian, bool is_scaled) const {
    if constexpr (DoubleScalar<T>) {
      if (single_) {
        const bool by_cholesky = is_hermitian || single_->is_half();
        if (options_.on_attempt) options_.on_attempt(by_cholesky ? SolveMethod::cholesky : SolveMethod::lu);
        SolveReport report = single_->run(by_cholesky, options_.factoring, b, x);
        if (report.mixed->fallback != Fallback::none) single_.reset();
        return report;
      }
    }
    return solve_mixed_as_asked(a, b.cols_from(1), x.cols_from(1), is_hermitian, is_scaled);
  }

  void apply_mixed_inverse(const View& x, Transpose transpose) const {
    if constexpr (DoubleScalar<T>) single_->solve(x, transpose);
  }

  /// Adds the inertia and componentwise refinement, which only the single-process solver offers.
  void complete(const Factors& factors, const Input& a, const Input& b, const View& x, bool refines,
                SolveReport& report) const {
    if (report.method == SolveMethod::ldl) report.inertia = ldl_inertia(host_, factors.ldl());
    if (!refines) return;
    const Refinement refinement =
        refine(host_, a, b.cols_from(1), x.cols_from(1), [&](const View& r) { factors.solve(r, Transpose::none); });
    report.refinement_steps += refinement.steps;
    report.componentwise_error = refinement.componentwise_error;
  }

 private:
  SolveReport solve_mixed_as_asked(const Input& a, const Input& b, const View& x, bool is_hermitian,
                                   bool is_scaled) const {
    SolveReport report;
    if constexpr (DoubleScalar<T>) {
      const auto attempt = [&](SolveMethod method) {
        if (options_.on_attempt) options_.on_attempt(method);
        const auto triangle = method == SolveMethod::cholesky ? std::optional(Triangle::lower) : std::nullopt;
        report.method = method;
        return tilework::solve_mixed(worker_, a, b, x,
                                     {.positive_definite = triangle,
                                      .falls_back = false,
                                      .estimates_condition = true,
                                      .factoring = options_.factoring});
      };
      MixedOutcome mixed = attempt(is_hermitian ? SolveMethod::cholesky : SolveMethod::lu);
      if (is_hermitian && mixed.fallback == Fallback::factorization_failed && options_.method == SolveMethod::automatic)
        mixed = attempt(SolveMethod::lu);
      if (is_scaled && mixed.fallback == Fallback::none) {  // A few large unknowns may have hidden the others' errors.
        const Refinement measured = refine(host_, a, b, x, [&](const View& r) { unchecked::fill(host_, r, 0); });
        if (!(measured.componentwise_error < 0x1p-40)) mixed.fallback = Fallback::not_converged;
      }
      report.condition = mixed.condition;
      report.mixed = std::move(mixed);
    }
    return report;
  }

  const Context &host_, &worker_;
  const SolveOptions& options_;
  /// What `survey` has prepared. In single precision there is never any.
  mutable std::optional<SingleFirst<std::conditional_t<DoubleScalar<T>, T, double>>> single_;
};

template <Scalar T>
SolveReport fit(const Context& host, const Context& worker, const MatrixView<const T>& a, const MatrixView<const T>& b,
                const MatrixView<T>& x, const SolveOptions& options) {
  const auto start = std::chrono::steady_clock::now();
  if (!all_finite(host, b)) return {Outcome(Status::not_finite)};
  if (options.on_attempt) options.on_attempt(SolveMethod::qr);
  Vector<Real<T>> values(std::min(a.rows(), a.cols()));
  const CountedOutcome outcome = solve_least_squares(worker, a, b, x, values, {options.cutoff, options.factoring});
  if (!outcome.ok()) return {outcome};
  SolveReport report{is_in_range<T>(OneMachine<T>(host, worker, options), a, b, x) ? Outcome()
                                                                                   : Outcome(Status::out_of_range)};
  report.method = outcome.count < values.size() ? SolveMethod::svd : SolveMethod::qr;
  report.rank = outcome.count;
  report.condition = outcome.count == 0 ? 1 : static_cast<double>(values(0)) / values(outcome.count - 1);
  report.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  return report;
}

}  // namespace

template <Scalar T>
SolveReport detail::solve_system(const Context& context, const MatrixView<const T>& a, const MatrixView<const T>& b,
                                 const MatrixView<T>& x, const SolveOptions& options) {
  const array::CallChecker call("solve", context);
  call.require(a.rows() == b.rows(), {"a", a}, {"b", b}, "their rows must be equal");
  call.require(a.cols() == x.rows(), {"a", a}, {"x", x}, "a's columns must equal x's rows");
  call.require(b.cols() == x.cols(), {"b", b}, {"x", x}, "their columns must be equal");
  call.writes({"x", x}, {{"a", a}, {"b", b}});
  check_factor_options(call, context, a, options.factoring);
  if (options.method > SolveMethod::qr) call.refuse("the method must be automatic, lu, cholesky, ldl or qr");
  if (options.hermitian || (options.method != SolveMethod::automatic && options.method != SolveMethod::qr))
    call.require_square({"a", a});

  const Context host = runtime::host_context(context);
  Relocation on_host(context, Device::cpu());
  MatrixView<const T> matrix = on_host(a);
  const MatrixView<const T> sides = on_host(b);
  const MatrixView<T> solution = on_host(x);
  std::optional<Work<T>> mirrored;
  if (options.hermitian) {
    mirror_lower(host, mirrored.emplace(host, matrix).view());
    matrix = mirrored->view();
  }

  SolveReport report;
  if (a.rows() != a.cols() || options.method == SolveMethod::qr) {
    report = fit(host, context, matrix, sides, solution, options);
  } else if (!a.empty()) {
    const OneMachine<T> machine(host, context, options);
    report = SquareSolver<T, OneMachine<T>>(machine, matrix, sides, solution, options).run();
  }
  on_host.write_back();
  return report;
}

TILEWORK_INSTANTIATE(detail::solve_system)

}  // namespace tilework
