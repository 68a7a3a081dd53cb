// In the bases of their Schur forms, Sylvester's and Lyapunov's equations are triangular (Bartels and Stewart, 1972).
#include <tilework/array/random.hpp>
#include <tilework/blas/vector.hpp>
#include <tilework/linalg/diagnostics.hpp>
#include <tilework/linalg/eigen.hpp>
#include <tilework/runtime/parallel.hpp>

#include "array/checks.hpp"
#include "linalg/common/bandwidth.hpp"
#include "linalg/functions/triangular_equation.hpp"
#include "linalg/functions/widened.hpp"
#include "linalg/spectral/schur/balance.hpp"

namespace tilework {

using namespace linalg;
using detail::Time;

namespace {

/// A = D·Z·T·Zᴴ·D⁻¹, where D has the powers of two of `exponents`.
template <Scalar T>
struct Coefficient {
  Coefficient(const Context& context, const Matrix<T>& a, bool balances)
      : t(to_array(context, a)),
        z(Matrix<T>::uninitialized(t.extents())),
        values(t.rows()),
        exponents(t.rows()),
        is_exact(lower_bandwidth<T>(t.view()) == 0 || lower_bandwidth<T>(t.view().transposed()) == 0) {
    if (balances && !is_exact) balance(context);
    outcome = schur_factor(context, t, values, z);
    size = largest_part<T>(t.view());
  }

  /// Undoing a scaling may magnify the residual, so it is used only where it shrinks the matrix by much.
  void balance(const Context& context) {
    constexpr double least_gain = 1024;
    if (!std::isfinite(largest_part<T>(t.view()))) return;
    unchecked::copy(context, t.view(), z.view());
    Balance<T> balance(z.view(), false);
    if (!balance.even_out(context) || least_gain * largest_part<T>(z.view()) > largest_part<T>(t.view())) return;
    exponents = balance.exponents();
    std::swap(t, z);
  }

  /// That of Aᴴ, whose Schur form is Tᴴ with both axes reversed.
  Coefficient(const Context& context, const Coefficient& other)
      : t(to_array(context, other.t.view().adjoint().reversed(0).reversed(1))),
        z(to_array(context, other.z.view().reversed(1))),
        values(to_array(context, other.values.view().conjugated())),
        exponents(negated(other.exponents)),
        is_exact(other.is_exact),
        size(other.size) {}

  Matrix<T> t, z;
  Vector<Complex<T>> values;
  std::vector<int> exponents;
  /// Whether A was triangular, so that its Schur form has no rounding errors.
  bool is_exact;
  double size = 0;
  Outcome outcome;
};

/// How far rounding may have moved a singular value of the equation, relative to the size of its terms.
constexpr double uncertainty = 32 * unit_roundoff<double>;

/// The equation's own eigenvalues are λ + μ, or in discrete time λ·μ − 1.
template <Scalar T>
bool has_zero_eigenvalue(Time time, const Coefficient<T>& a, const Coefficient<T>& b) {
  for (const Complex<T> left : a.values.elements()) {
    for (const Complex<T> right : b.values.elements()) {
      const double of_left = a.is_exact ? magnitude(left) / 8 : a.size,
                   of_right = b.is_exact ? magnitude(right) / 8 : b.size;
      const double error =
          time == Time::continuous ? of_left + of_right : of_left * magnitude(right) + magnitude(left) * of_right;
      const double value = magnitude(time == Time::continuous ? left + right : times(left, right) - 1.0);
      if (value <= uncertainty * error && std::isfinite(value)) return true;
    }
  }
  return false;
}

/// Overwrites C with X, where A·X + X·B = C, or in discrete time A·X·B − X = C.
template <Scalar T>
Outcome solve_equation(const Context& context, Time time, const Coefficient<T>& a, const Coefficient<T>& b,
                       const MatrixView<T>& c) {
  if (has_zero_eigenvalue(time, a, b)) return Outcome(Status::not_unique);
  apply_scales(OnHost(), c, Scales(negated(a.exponents), b.exponents));
  change_bases<T>(context, a.z.view(), b.z.view(), true, c);

  // Rounding hides a defective eigenvalue that both share. The solution for a random right-hand side shows it.
  const Work<T> probe(context, a.is_exact && b.is_exact ? 0 : c.rows(), c.cols());
  const double terms = time == Time::continuous ? a.size + b.size : a.size * b.size + 1;
  fill_random(context, probe.view(), 1);
  blas::scale_matrix<T>(context, terms, probe);
  parallel_for(threads_for(context, static_cast<double>(probe.size()), 1000), probe.empty() ? 1 : 2, [&](Index k) {
    solve_triangular_equation<T>(context, time, a.t.view(), b.t.view(), k == 0 ? c : probe.view());
  });
  if (!(largest_part<T>(probe) * uncertainty * 4 < 1)) return Outcome(Status::not_unique);

  change_bases<T>(context, a.z.view(), b.z.view(), false, c);
  apply_scales(OnHost(), c, Scales(a.exponents, negated(b.exponents)));
  return {};
}

/// Whether X satisfies the equation as well as a stable method leaves it.
template <Scalar T>
bool has_small_residual(const Context& context, Time time, const MatrixView<const T>& a, const MatrixView<const T>& b,
                        const MatrixView<const T>& c, const MatrixView<const T>& x) {
  const Work<T> ax(context, c.rows(), c.cols()), residual(context, c);
  blas::multiply<T>(context, {1, a, x, 0, ax});
  const bool is_continuous = time == Time::continuous;
  blas::multiply<T>(context, {-1, is_continuous ? x : ax.view(), b, 1, residual});
  for (Index j = 0; j < c.cols(); ++j)
    unchecked::add_scaled<T>(context, is_continuous ? -1 : 1, is_continuous ? ax.col(j) : x.col(j), residual.col(j));
  const double of_a = detail::one_norm(context, a), of_b = detail::one_norm(context, b);
  return detail::one_norm<T>(context, residual) <=
         uncertainty * (is_continuous ? of_a + of_b : of_a * of_b + 1) * detail::one_norm(context, x);
}

/// As `solve_equation`, where an empty B stands for Aᴴ. If balancing spoils the residual, it starts again without.
template <Scalar T>
Outcome decompose_and_solve(const Context& context, Time time, const Matrix<T>& a, const Matrix<T>& b,
                            const MatrixView<T>& c, bool balances = true) {
  std::array<std::optional<Coefficient<T>>, 2> forms;
  const auto [less, more] = std::minmax({c.rows(), c.cols()});
  // Two threads gain more from a Schur form each than from sharing one.
  const int threads = less > 32 && 4 * less > 3 * more && detail::usable_threads(context) == 2 ? 2 : 1;
  parallel_for(threads, b.empty() ? 1 : 2, [&](Index k) { forms[k].emplace(context, k == 0 ? a : b, balances); });
  if (b.empty()) forms[1].emplace(context, *forms[0]);
  for (const auto& form : forms) {
    if (!form->outcome.ok()) return form->outcome;
  }
  if (spread_of(forms[0]->exponents) + spread_of(forms[1]->exponents) == 0)
    return solve_equation(context, time, *forms[0], *forms[1], c);

  const Matrix<T> given = to_array(context, c);
  if (solve_equation(context, time, *forms[0], *forms[1], c).ok() &&
      has_small_residual<T>(context, time, a.view(), b.empty() ? a.view().adjoint() : b.view(), given.view(), c))
    return {};
  forms = {};
  unchecked::copy(context, given.view(), c);
  return decompose_and_solve(context, time, a, b, c, false);
}

/// Calls `solve(host, c)` on a copy of Q in double precision, and makes X of that.
template <Scalar T, class Solve>
Outcome solve_for(const Context& context, const MatrixView<const T>& q, const MatrixView<T>& x, const Solve& solve) {
  Matrix<Double<T>> c = widened(context, q);
  if (!std::isfinite(largest_part<Double<T>>(c.view()))) return Outcome(Status::not_finite);
  if (x.empty()) return {};
  const Outcome outcome = solve(runtime::host_context(context), c.view());
  return outcome.ok() ? deliver(context, c, x) : outcome;
}

}  // namespace

template <Scalar T>
Outcome detail::solve_sylvester(const Context& context, const MatrixView<const T>& a, const MatrixView<const T>& b,
                                const MatrixView<const T>& q, const MatrixView<T>& x) {
  const array::CallChecker call("solve_sylvester", context);
  call.require_square({"a", a});
  call.require_square({"b", b});
  call.require(a.rows() == q.rows(), {"a", a}, {"q", q}, "their rows must be equal");
  call.require(b.cols() == q.cols(), {"b", b}, {"q", q}, "their columns must be equal");
  call.writes({"x", x}, {{"a", a}, {"b", b}, {"q", q}});
  return solve_for(context, q, x, [&](const Context& host, const MatrixView<Double<T>>& c) {
    return decompose_and_solve(host, Time::continuous, widened(context, a), widened(context, b), c);
  });
}

template <Scalar T>
Outcome detail::solve_lyapunov(const Context& context, Time time, const MatrixView<const T>& a,
                               const MatrixView<const T>& q, const MatrixView<T>& x) {
  const array::CallChecker call(time == Time::continuous ? "solve_continuous_lyapunov" : "solve_discrete_lyapunov",
                                context);
  call.require_square({"a", a});
  call.require(a.extents() == q.extents(), {"a", a}, {"q", q}, "their shapes must be equal");
  call.writes({"x", x}, {{"a", a}, {"q", q}});
  return solve_for(context, q, x, [&](const Context& host, const MatrixView<Double<T>>& c) {
    const bool is_symmetric = detail::is_hermitian<Double<T>>(host, c);
    if (time == Time::discrete) blas::scale_matrix<Double<T>>(host, -1, c);
    Outcome outcome = decompose_and_solve(host, time, widened(context, a), {}, c);
    if (is_symmetric) symmetrize(c);
    return outcome;
  });
}

TILEWORK_INSTANTIATE(detail::solve_sylvester)
TILEWORK_INSTANTIATE(detail::solve_lyapunov)

}  // namespace tilework
