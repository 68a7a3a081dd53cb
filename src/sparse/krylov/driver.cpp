// Runs a Krylov method in cycles. Each starts from the true residual, and only that decides whether it has succeeded.
#include "array/checks.hpp"
#include "sparse/krylov/cycle.hpp"

namespace tilework {
namespace sparse {
namespace {

template <Scalar T>
class Driver {
 public:
  Driver(const Space<T>& space, const LinearOperator<T>& a, const LinearOperator<T>& preconditioner,
         const VectorView<const T>& b, const VectorView<T>& x, const KrylovOptions& options,
         const VectorView<const T>& weights)
      : space_(space),
        a_(a),
        preconditioner_(preconditioner),
        b_(b),
        x_(x),
        options_(options),
        weights_(weights),
        is_weighted_(space.total(static_cast<double>(weights.size())) > 0),
        unknowns_(static_cast<Index>(space.total(static_cast<double>(x.size())))),
        max_iterations_(iteration_limit(options.max_iterations, unknowns_)),
        work_(space.context(), b.size(), is_weighted_ ? 3 : 2),
        b_norm_(space.norm(b)) {
    const double tolerance = options.tolerance.value_or(default_tolerance<T>);
    goal_ = std::max(tolerance * b_norm_, options.absolute_tolerance);
    if (is_weighted_) weighted_goal_ = weighted_slack * tolerance * weighted_norm(b);
  }

  KrylovReport run() {
    if (!options_.uses_guess || b_norm_ == 0) space_.clear(x_.as_matrix());
    if (b_norm_ == 0) return {};
    measure(options_.uses_guess);
    Status status = run_cycles();
    constexpr double acceptable_excess = std::same_as<Real<T>, double> ? 1e3 : 1e2;
    if (status == Status::stagnated && !options_.tolerance && excess_ <= acceptable_excess) status = Status::ok;
    return {Outcome(status), iterations_, length_ / b_norm_};
  }

 private:
  static constexpr double weighted_slack = 100;
  /// A cycle that multiplies the residual by more is undone.
  static constexpr double most_growth = 1e6;
  /// So many cycles in a row without progress are stagnation.
  static constexpr int patience = 3;

  Status run_cycles() {
    // A cycle cannot lower the true residual by more than a rounding, unless rows of very different sizes hide it.
    constexpr double least_target = unit_roundoff<T> / 8;
    long double best = excess_;
    double margin = 1;
    Status status = Status::ok;
    for (int idle_cycles = 0;;) {
      if (excess_ <= 1) return Status::ok;
      if (!std::isfinite(length_) || std::isnan(excess_)) return Status::not_a_number;
      if (status != Status::ok && status != Status::breakdown) return status;
      if (idle_cycles == patience) return status == Status::ok ? Status::stagnated : status;
      if (iterations_ >= max_iterations_) return Status::not_converged;

      target_ = std::max(static_cast<double>(margin / excess_), least_target);
      if (is_weighted_ && idle_cycles > 0) target_ = std::min(target_, target_for_every_row());
      const double last_length = length_;
      space_.set(work_.col(1), {{1, x_}});
      status = run_cycle();
      measure(true);
      if (status == Status::ok && !std::isfinite(length_)) status = Status::not_a_number;
      if (!(length_ <= most_growth * last_length)) {
        space_.set(x_, {{1, work_.col(1)}});
        measure(true);
      }
      if (options_.on_restart) options_.on_restart(iterations_, length_ / b_norm_);

      // A recurrence that has reached its target has drifted from the truth, and must aim lower next time.
      const bool has_drifted = estimate_ <= target_;
      if (has_drifted) margin = std::max(margin / 4, 1.0 / 64);
      const bool has_progressed = excess_ < best * (has_drifted ? 0.5 : 1 - 1e-4);
      idle_cycles = has_progressed || iterations_ >= max_iterations_ ? 0 : idle_cycles + 1;
      best = std::min(best, excess_);
    }
  }

  Status run_cycle() {
    constexpr double divergence = 1 / unit_roundoff<T>;
    const auto goes_on = [&](double fraction) {
      estimate_ = fraction;
      ++iterations_;
      runtime::poll(space_.context());
      if (options_.on_iteration) options_.on_iteration(iterations_, fraction * (length_ / b_norm_));
      return fraction > target_ && fraction < divergence && iterations_ < max_iterations_;
    };
    estimate_ = 1;
    const VectorView<T> r = work_.col(0);
    const double root = std::sqrt(length_);  // The reciprocal of the length may overflow.
    space_.set(r, {{1 / root, r}});
    space_.set(r, {{1 / root, r}});
    const Cycle<T> cycle{space_, a_, preconditioner_, options_, unknowns_, r, length_, x_, goes_on};
    switch (options_.method) {
      case KrylovMethod::cg:
        return run_cg(cycle);
      case KrylovMethod::minres:
        return run_minres(cycle);
      case KrylovMethod::bicgstab:
        return run_bicgstab(cycle);
      case KrylovMethod::idr:
        return run_idr(cycle);
      default:
        return run_gmres(cycle);
    }
  }

  /// Finds the true residual, and how many times too long it is.
  void measure(bool has_solution) {
    const VectorView<T> r = work_.col(0);
    if (has_solution) apply(a_, x_, r);
    length_ = has_solution ? space_.set_and_norm(r, {{1, b_}, {-1, r}}) : space_.set_and_norm(r, {{1, b_}});
    const auto excess_of = [](long double size, double goal) {
      return size / std::max(goal, std::numeric_limits<double>::denorm_min());
    };
    excess_ = excess_of(length_, goal_);
    if (is_weighted_) excess_ = std::max(excess_of(weighted_norm(r), weighted_goal_), excess_);
  }

  double weighted_norm(const VectorView<const T>& v) const {
    space_.weigh(weights_, v, work_.col(2));
    return space_.norm(work_.col(2));
  }

  /// A residual that has fallen this far meets the weighted goal, whichever rows it lies in.
  double target_for_every_row() const {
    constexpr double least = std::same_as<Real<T>, double> ? 1e-60 : 1e-15;
    return std::max(weighted_goal_ / space_.norm(weights_) / length_, least);
  }

  const Space<T>& space_;
  const LinearOperator<T>&a_, &preconditioner_;
  const VectorView<const T> b_;
  const VectorView<T> x_;
  const KrylovOptions& options_;
  const VectorView<const T> weights_;
  const bool is_weighted_;
  const Index unknowns_, max_iterations_;
  const Work<T> work_;
  const double b_norm_;
  double goal_ = 0, weighted_goal_ = 0;

  Index iterations_ = 0;
  /// Of the true residual.
  double length_ = 0;
  long double excess_ = 0;
  /// The fraction of that residual which this cycle aims at, and which its recurrence has reached.
  double target_ = 0, estimate_ = 1;
};

}  // namespace

template <Scalar T>
KrylovReport iterate(const Space<T>& space, const LinearOperator<T>& a, const LinearOperator<T>& preconditioner,
                     const VectorView<const T>& b, const VectorView<T>& x, const KrylovOptions& options,
                     const VectorView<const T>& weights) {
  return Driver<T>(space, a, preconditioner, b, x, options, weights).run();
}

void require_at_least(const char* operation, const char* name, std::optional<double> value, double least) {
  if (value && !(*value >= least))
    throw Error(fmt::format("{}: {} is {}, but must be at least {}", operation, name, *value, least));
}

template <Scalar T>
void with_vectors_on_device(const char* operation, const Context& context, const LinearOperator<T>& a,
                            const VectorView<const T>& b, const VectorView<T>& x,
                            FunctionRef<void(const VectorView<const T>&, const VectorView<T>&)> work) {
  const array::CallChecker call(operation, context);
  require_operator(operation, "a", a, {a.rows, a.cols});
  if (b.size() != a.rows || x.size() != a.cols) {
    call.refuse("a is {0}×{1}, so b must have {0} elements and x {1}, but they have {2} and {3}", a.rows, a.cols,
                b.size(), x.size());
  }
  call.writes({"x", x}, {{"b", b}});
  const auto is_ready = [&](const VectorView<const T>& v) {
    return v.device() == context.device() && v.stride(0) == 1 && !v.is_conjugated();
  };
  const Vector<T> staged_b = is_ready(b) ? Vector<T>() : to_array(context, b);
  Vector<T> staged_x = is_ready(x) ? Vector<T>() : to_array(context, x);
  work(is_ready(b) ? b : staged_b.view(), is_ready(x) ? x : staged_x.view());
  if (!is_ready(x)) unchecked::copy(context, staged_x.view(), x);
  context.synchronize();
}

TILEWORK_INSTANTIATE(iterate)
TILEWORK_INSTANTIATE(with_vectors_on_device)

}  // namespace sparse

template <Scalar T>
KrylovReport krylov_solve(const Context& context, const LinearOperator<T>& a, const VectorArgument<const T>& b,
                          const VectorArgument<T>& x, const KrylovOptions& options,
                          const std::type_identity_t<LinearOperator<T>>& preconditioner) {
  using namespace sparse;
  constexpr const char* name = "krylov_solve";
  require_operator(name, "a", a, {a.rows, a.rows});
  if (preconditioner) require_operator(name, "the preconditioner", preconditioner, {a.rows, a.rows});
  if (options.method == KrylovMethod::automatic || options.method == KrylovMethod::lsqr)
    throw Error("krylov_solve: the method must be cg, minres, gmres, bicgstab or idr");
  require_at_least(name, "the tolerance", options.tolerance);
  require_at_least(name, "the absolute tolerance", options.absolute_tolerance);
  require_at_least(name, "the limit on iterations", options.max_iterations);
  require_at_least(name, "restart", options.restart, 1);
  require_at_least(name, "the size of the shadow space", options.shadow_size, 1);
  KrylovReport report;
  with_vectors_on_device<T>(
      name, context, a, b, x, [&](const VectorView<const T>& side, const VectorView<T>& unknowns) {
        report = iterate(Space<T>(context, options.add_up), a, preconditioner, side, unknowns, options);
      });
  return report;
}

TILEWORK_INSTANTIATE(krylov_solve)

}  // namespace tilework
