// A factorization in single precision, refined to double.
#include <tilework/array/random.hpp>
#include <tilework/blas/symmetric.hpp>

#include "linalg/common/checks.hpp"
#include "linalg/common/placement.hpp"
#include "linalg/mixed/gmres.hpp"
#include "linalg/mixed/mixed_factors.hpp"

namespace tilework {

using namespace linalg;

namespace {

constexpr int most_steps = 30;
/// Refinement has stalled when a step leaves more than this much of the residual.
constexpr double stalled = 0.25;

/// The matrix and its factors are on the context's device, and the vectors on the host.
template <DoubleScalar T>
class MixedSolver {
  using Factors = MixedFactors<T, Single<T>>;

 public:
  MixedSolver(const Context& context, const MatrixView<const T>& a, const MixedOptions& options)
      : context_(context),
        host_(runtime::host_context(context)),
        a_(options.positive_definite == Triangle::upper ? a.adjoint() : a),
        options_(options),
        norm_(options.positive_definite ? hermitian_norm(context, lower(a_)) : infinity_norm(context, a_)) {}

  MixedOutcome refine(const MatrixView<const T>& b, const MatrixView<T>& x, Updates updates) const {
    Factors factors(context_, a_.rows(), options_, updates);
    if (!factors.load(a_) || !std::isfinite(largest_part(b))) return {{}, Fallback::out_of_range};
    if (!factors.factor().ok()) return {{}, Fallback::factorization_failed};

    MixedOutcome outcome = iterate(factors, b, x);
    if (outcome.fallback != Fallback::none) return outcome;
    outcome.condition = factors.condition(one_norm_if_wanted());
    if (outcome.condition * factors.roundoff() > 0.01) probe(factors, outcome);
    return outcome;
  }

  void fall_back(const MatrixView<const T>& b, const MatrixView<T>& x, MixedOutcome& outcome) const {
    MixedFactors<T, T> factors(context_, a_.rows(), options_);
    factors.load(a_);
    static_cast<Outcome&>(outcome) = factors.factor();
    if (!outcome.ok()) return;
    unchecked::copy(host_, b, x);
    factors.solve(x);
    outcome.condition = factors.condition(one_norm_if_wanted());
  }

 private:
  MixedOutcome iterate(const Factors& factors, const MatrixView<const T>& b, const MatrixView<T>& x) const {
    MixedOutcome outcome;
    const Work<T> r(host_, b);
    unchecked::copy(host_, b, x);
    factors.solve(x);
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
      if (!uses_gmres) factors.solve(r);
      for (Index j = 0; j < x.cols(); ++j) {
        if (uses_gmres) outcome.gmres_steps += correct_by_gmres(factors, r.col_range(j, 1));
        unchecked::add_scaled<T>(host_, 1, r.col(j), x.col(j));
      }
    }
    return outcome;
  }

  /// Single-precision factors cannot tell a large condition from an infinite one. But the refined solution for a random
  /// vector bounds it from below, and for a singular matrix that bound comes within a factor of about n of 1/ε.
  void probe(const Factors& factors, MixedOutcome& outcome) const {
    const Work<T> b(host_, a_.rows()), x(host_, a_.rows());
    fill_random(host_, b.view(), 1);
    const bool converged = iterate(factors, b, x).fallback == Fallback::none;
    const double bound = one_norm_if_wanted() * (one_norm(host_, x) / one_norm(host_, b));
    outcome.condition = std::max(outcome.condition, bound);
    if (!converged || !(bound * 100 * static_cast<double>(a_.rows()) * unit_roundoff<T> < 1))
      outcome.fallback = Fallback::nearly_singular;
  }

  double one_norm_if_wanted() const {
    return options_.positive_definite || !options_.estimates_condition ? norm_ : one_norm(context_, a_);
  }

  void multiply_by_a(const MatrixView<const T>& x, const MatrixView<T>& y, T alpha, T beta) const {
    Relocation there(context_, context_.device());
    if (options_.positive_definite) {
      unchecked::multiply_symmetric<T>(context_, lower(a_), there(x), there(y), {.alpha = alpha, .beta = beta});
    } else {
      unchecked::gemm<T>(context_, a_, there(x), there(y), {alpha, beta});
    }
    there.write_back();
  }

  /// The infinity norm and the 1-norm, of magnitudes.
  std::array<double, 2> sizes_of(const VectorView<const T>& x) const {
    if (x.empty()) return {};
    return {magnitude(x(unchecked::largest_magnitude<T>(host_, x))), unchecked::magnitude_sum<T>(host_, x)};
  }

  /// Sets R = B − A·X. Returns the worst column's residual over its tolerance, in the 1-norm or the infinity norm.
  double find_residual(const MatrixView<const T>& b, const MatrixView<const T>& x, const MatrixView<T>& r) const {
    unchecked::copy(host_, b, r);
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

  int correct_by_gmres(const Factors& factors, const MatrixView<T>& r) const {
    const auto multiply = [&](const MatrixView<const T>& x, const MatrixView<T>& y) { multiply_by_a(x, y, 1, 0); };
    return solve_by_gmres<T>(
        host_, multiply, [&](const MatrixView<T>& z) { factors.solve(z); }, r);
  }

  const Context& context_;
  Context host_;
  MatrixView<const T> a_;
  const MixedOptions& options_;
  double norm_;
};

}  // namespace

std::string_view to_string(Fallback fallback) {
  constexpr std::array reasons{"single precision sufficed",
                               "the system does not fit the range of single precision",
                               "the factorization failed in single precision",
                               "refinement did not converge",
                               "the matrix may be singular",
                               "the matrix is too ill-conditioned for single precision"};
  return reasons.at(static_cast<std::size_t>(fallback));
}

template <Scalar T>
MixedOutcome detail::solve_mixed(const Context& context, const MatrixView<const T>& a, const MatrixView<const T>& b,
                                 const MatrixView<T>& x, const MixedOptions& options) {
  const array::CallChecker call("solve_mixed", context);
  check_system(call, a, b, x);
  if (!options.pivots.empty()) {
    call.require(options.pivots.size() == a.rows(), {"a", a}, {"pivots", options.pivots},
                 "there must be one pivot for each row");
    call.writes({"pivots", options.pivots}, {{"a", a}, {"b", b}, {"x", x}});
  }
  check_factor_options(call, context, a, options.factoring);
  const bool has_tensor_cores = RealScalar<T> && runtime::kernels<NarrowProducts>(context).multiply != nullptr;
  const Updates updates = options.updates.value_or(has_tensor_cores ? Updates::half : Updates::exact);
  if (updates != Updates::exact && !has_tensor_cores) call.refuse("narrow updates need real numbers and a GPU");

  Relocation there(context, context.device()), on_host(context, Device::cpu());
  const MixedSolver<T> solver(context, there(a), options);
  const MatrixView<const T> sides = on_host(b);
  const MatrixView<T> solution = on_host(x);
  MixedOutcome outcome = solver.refine(sides, solution, updates);
  const auto names = [&](bool tf32) { return gemm_kernels(context, NumberFormat::f32, NumberFormat::f32, tf32); };
  outcome.updates = updates == Updates::tf32 && names(true) == names(false) ? Updates::exact : updates;
  if (outcome.fallback != Fallback::none && options.falls_back) solver.fall_back(sides, solution, outcome);
  on_host.write_back();
  return outcome;
}

TILEWORK_INSTANTIATE_FOR(detail::solve_mixed, double)
TILEWORK_INSTANTIATE_FOR(detail::solve_mixed, std::complex<double>)

}  // namespace tilework
