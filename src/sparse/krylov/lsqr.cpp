// LSQR (Paige and Saunders, 1982): Golub and Kahan's bidiagonalization, and a QR factorization of its matrix by
// rotations. Whenever the recurrences claim success, the true residual and gradient decide.
#include "sparse/krylov/cycle.hpp"

namespace tilework {
namespace sparse {
namespace {

template <Scalar T>
class Lsqr {
 public:
  Lsqr(const Context& context, const LinearOperator<T>& a, const VectorView<const T>& b, const VectorView<T>& x,
       const LsqrOptions& options)
      : space_(context),
        a_(a),
        b_(b),
        x_(x),
        options_(options),
        a_tolerance_(std::max(options.a_tolerance.value_or(default_tolerance<T>), least_tolerance)),
        b_tolerance_(std::max(options.b_tolerance.value_or(default_tolerance<T>), least_tolerance)),
        b_norm_(space_.norm(b)),
        of_rows_(context, a.rows, 2),
        of_cols_(context, a.cols, 4) {}

  LsqrReport run() {
    std::ranges::fill(options_.variances, 0);
    if (!options_.uses_guess || b_norm_ == 0) space_.clear(x_.as_matrix());
    space_.set(guess(), {{1, x_}});
    const Status status = iterate();
    if (status != Status::ok) measure();
    static_cast<Outcome&>(report_) = Outcome(status);
    return report_;
  }

 private:
  static constexpr double least_tolerance = 2 * unit_roundoff<T>;

  VectorView<T> guess() const { return of_cols_.col(3); }

  /// v = (product − coefficient·v) / its length, which is returned.
  double advance(const VectorView<T>& v, const VectorView<T>& product, double coefficient) const {
    const double length = space_.set_and_norm(v, {{1, product}, {-coefficient, v}});
    if (can_divide_by(length)) space_.set(v, {{1 / length, v}});
    return length;
  }

  Status iterate() {
    const VectorView<T> u = of_rows_.col(0), av = of_rows_.col(1);
    const VectorView<T> v = of_cols_.col(0), au = of_cols_.col(1), w = of_cols_.col(2);
    apply(a_, x_, u);
    space_.set(av, {{1, b_}});
    double beta = advance(u, av, 1);
    a_.apply_adjoint(u.as_matrix(), au.as_matrix());
    space_.clear(v.as_matrix());
    double alpha = advance(v, au, 0);
    if (!std::isfinite(alpha + beta)) return Status::not_a_number;
    if (alpha == 0 || beta == 0) return measure() <= 1 ? Status::ok : Status::stagnated;
    space_.set(w, {{1, v}});

    double rho_bar = alpha, phi_bar = beta, damped_part = 0, inverse_norm = 0;
    double target = 1, last_excess = std::numeric_limits<double>::infinity();
    const Index limit = iteration_limit(options_.max_iterations, a_.cols);
    while (report_.iterations < limit) {
      apply(a_, v, av);
      beta = advance(u, av, alpha);
      report_.matrix_norm = std::hypot(report_.matrix_norm, std::hypot(alpha, beta, options_.damping));
      a_.apply_adjoint(u.as_matrix(), au.as_matrix());
      alpha = advance(v, au, beta);
      if (!std::isfinite(alpha + beta)) return Status::not_a_number;

      // One rotation removes the damping, and the next removes β.
      const double damped_rho = std::hypot(rho_bar, options_.damping);
      damped_part = std::hypot(damped_part, options_.damping / damped_rho * phi_bar);
      phi_bar *= rho_bar / damped_rho;
      const double rho = std::hypot(damped_rho, beta), cosine = damped_rho / rho, sine = beta / rho;
      const double phi = cosine * phi_bar;
      rho_bar = -cosine * alpha;
      phi_bar *= sine;

      inverse_norm = std::hypot(inverse_norm, space_.norm(w) / rho);
      add_variances(w, rho);
      report_.solution_norm = space_.set_and_norm(x_, {{1, x_}, {phi / rho, w}});
      space_.set(w, {{1, v}, {-sine * (alpha / rho), w}});
      report_.condition = report_.matrix_norm * inverse_norm;
      const double residual = std::hypot(phi_bar, damped_part);
      ++report_.iterations;
      runtime::poll(space_.context());
      if (options_.on_iteration) options_.on_iteration(report_.iterations, residual / b_norm_);

      if (excess_of(residual, alpha * std::abs(cosine * phi_bar / residual)) <= target) {
        const double excess = measure();
        if (excess <= 1) return Status::ok;
        if (!(excess < last_excess / 2) || rho_bar == 0) return is_at_rounding() ? Status::ok : Status::stagnated;
        last_excess = excess;
        target /= 8;
      }
      if (report_.condition > options_.condition_limit) return Status::nearly_singular;
    }
    return Status::not_converged;
  }

  /// How many times the nearer of the two tests is missed. `slope` is ‖Aᴴ·r‖ / ‖r‖.
  double excess_of(double residual, double slope) const {
    if (residual == 0 || slope == 0) return 0;
    return std::min(residual / consistent_goal(), slope / (a_tolerance_ * report_.matrix_norm));
  }
  double consistent_goal() const {
    return b_tolerance_ * b_norm_ + a_tolerance_ * report_.matrix_norm * report_.solution_norm;
  }

  /// Whether the gradient is no larger than the rounding of the residual explains.
  bool is_at_rounding() const {
    const double noise = 16 * unit_roundoff<T> * (b_norm_ + report_.matrix_norm * report_.solution_norm);
    return slope_ / report_.matrix_norm * report_.damped_residual_norm <= noise;
  }

  /// Fills in the true norms, and returns their excess.
  double measure() {
    const VectorView<T> r = of_rows_.col(1), gradient = of_cols_.col(1);
    const double damping = options_.damping;
    apply(a_, x_, r);
    report_.residual_norm = space_.set_and_norm(r, {{1, b_}, {-1, r}});
    report_.residual = b_norm_ == 0 ? 0 : report_.residual_norm / b_norm_;
    report_.solution_norm = space_.norm(x_);
    const double step = space_.set_and_norm(gradient, {{1, x_}, {-1, guess()}});
    const double residual = report_.damped_residual_norm = std::hypot(report_.residual_norm, damping * step);
    report_.is_consistent = residual <= consistent_goal();
    if (residual == 0) return 0;
    space_.set(r, {{1 / residual, r}});  // Or the gradient might leave the range.
    a_.apply_adjoint(r.as_matrix(), gradient.as_matrix());
    const double pull = damping / residual * damping;
    slope_ = space_.set_and_norm(gradient, {{1, gradient}, {-pull, x_}, {pull, guess()}});
    report_.gradient_norm = slope_ * residual;
    return excess_of(residual, slope_);
  }

  void add_variances(const VectorView<const T>& w, double rho) const {
    if (options_.variances.empty()) return;
    const Vector<T> direction = to_host(space_.context(), w);
    for (Index i = 0; i < w.size(); ++i) options_.variances[i] += std::norm(Wide<T>(direction(i)) / rho);
  }

  const Space<T> space_;
  const LinearOperator<T>& a_;
  const VectorView<const T> b_;
  const VectorView<T> x_;
  const LsqrOptions& options_;
  const double a_tolerance_, b_tolerance_, b_norm_;
  const Work<T> of_rows_, of_cols_;
  LsqrReport report_;
  double slope_ = 0;
};

}  // namespace
}  // namespace sparse

template <Scalar T>
LsqrReport lsqr(const Context& context, const LinearOperator<T>& a, const VectorArgument<const T>& b,
                const VectorArgument<T>& x, const LsqrOptions& options) {
  using namespace sparse;
  constexpr const char* name = "lsqr";
  if (!a.apply_adjoint) throw Error("lsqr: the operator has no adjoint");
  require_at_least(name, "the damping", options.damping);
  require_at_least(name, "the tolerance for A", options.a_tolerance);
  require_at_least(name, "the tolerance for b", options.b_tolerance);
  require_at_least(name, "the limit on iterations", options.max_iterations);
  if (!options.variances.empty() && std::ssize(options.variances) != a.cols)
    throw Error("lsqr: there must be one variance for each column of a");
  LsqrReport report;
  with_vectors_on_device<T>(name, context, a, b, x,
                            [&](const VectorView<const T>& side, const VectorView<T>& unknowns) {
                              report = Lsqr<T>(context, a, side, unknowns, options).run();
                            });
  return report;
}

TILEWORK_INSTANTIATE(lsqr)

}  // namespace tilework
