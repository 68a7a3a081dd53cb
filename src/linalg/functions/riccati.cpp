// X comes from the stable subspace of a pencil, which is accurate only if X is near 1 (Kenney, Laub and Wette, 1989).
// So the states are scaled: first by the data, and then if need be by what that says of X.
#include "linalg/functions/riccati.hpp"

#include <tilework/blas/vector.hpp>
#include <tilework/linalg/equations.hpp>
#include <tilework/linalg/solve.hpp>

#include "array/checks.hpp"
#include "linalg/functions/widened.hpp"

namespace tilework {

using namespace linalg;
using detail::Time;

namespace {

template <Scalar T>
double largest_asymmetry(const MatrixView<const T>& a) {
  double largest = 0;
  for_each_element(OnHost(), a,
                   [&](Index i, Index k, T x) { largest = std::max(largest, magnitude(x - conjugate(a(k, i)))); });
  return largest;
}

template <Scalar T>
class ScaledRiccati {
 public:
  /// Gives Q and B·R⁻¹·Bᴴ one size, so that no factor that Q, R and S share matters.
  ScaledRiccati(const Context& context, Riccati<T> equation)
      : context_(context), equation_(std::move(equation)), exponents_(n()) {
    scale(std::vector<int>(n()));
    const double cost = largest_part<T>(equation_.q.view()), reach = largest_part<T>(equation_.b.view());
    const int of_q = cost > 0 ? exponent_of(cost) : 0, of_g = reach > 0 ? 2 * exponent_of(reach) : 0;
    scale(std::vector<int>(n(), (of_g - of_q) / (cost > 0 && reach > 0 ? 4 : 2)));
  }

  void balance() { scale(balancing_exponents(context_, equation_)); }

  std::optional<Matrix<T>> solve() {
    constexpr int most_passes = 4;
    constexpr double most_error = 1e-6;
    if (has_zero_solution(context_, equation_)) return Matrix<T>(n(), n());
    for (int pass = 1; pass <= most_passes; ++pass) {
      const std::optional<Matrix<T>> basis = stable_subspace(context_, equation_);
      if (!basis) break;
      const Matrix<T> u1 = matmul(context_, equation_.e, basis->view().row_range(0, n()));
      const MatrixView<const T> u2 = basis->view().rows_from(n());
      Matrix<T> x(n(), n());
      const bool is_solved = solve_system(context_, u1.adjoint(), u2.adjoint(), x).ok();
      const std::vector<int> change = rescaling_for(is_solved ? &x : nullptr, basis->view());
      const bool is_near_one = std::ranges::all_of(change, [](int exponent) { return exponent == 0; });
      if (is_solved && is_lagrangian(u1.view(), u2) &&
          largest_part<T>(x.view()) * largest_part<T>(u1.view()) * 64 * unit_roundoff<T> < 1) {
        symmetrize(x.view());
        keep_if_better(std::move(x));
      }
      if (is_near_one || error_ <= 4 * std::sqrt(n()) * unit_roundoff<T>) break;
      scale(change);
    }
    return error_ <= most_error ? std::move(best_) : std::nullopt;
  }

 private:
  Index n() const { return equation_.states(); }

  /// With the states divided by D, X becomes D·X·D. Each input is scaled so that it costs about 1.
  void scale(const std::vector<int>& d) {
    auto& [time, a, b, q, r, e, s] = equation_;
    const std::vector<int> inverse = negated(d);
    std::vector<int> g(equation_.inputs());
    std::ranges::transform(input_costs(equation_), g.begin(),
                           [](double cost) { return std::isnormal(cost) ? -exponent_of(cost) / 2 : 0; });
    apply_scales(OnHost(), a.view(), Scales(inverse, d));
    apply_scales(OnHost(), e.view(), Scales(inverse, d));
    apply_scales(OnHost(), b.view(), Scales(inverse, g));
    apply_scales(OnHost(), q.view(), Scales(d, d));
    apply_scales(OnHost(), s.view(), Scales(d, g));
    apply_scales(OnHost(), r.view(), Scales(g, g));
    std::ranges::transform(exponents_, d, exponents_.begin(), std::plus());
  }

  /// Shrinks each large element of X's diagonal, or if all are small, raises them together. Without X, the rows of
  /// the basis show their sizes.
  std::vector<int> rescaling_for(const Matrix<T>* x, const MatrixView<const T>& basis) const {
    constexpr int tolerated = 12, most = std::numeric_limits<double>::digits;
    const auto length_of = [&](Index i) { return exponent_of(unchecked::two_norm<T>(context_, basis.row(i))); };
    std::vector<int> sizes(n());
    for (Index i = 0; i < n(); ++i)
      sizes[i] = std::clamp(x != nullptr ? exponent_of((*x)(i, i)) : length_of(n() + i) - length_of(i), -most, most);
    const int largest = std::ranges::max(sizes);
    for (int& size : sizes)
      size = std::abs(largest) <= tolerated ? 0 : largest < 0 ? -largest / 2 : -std::max(size, 0) / 2;
    return sizes;
  }

  /// If eigenvalues on the boundary were taken for stable ones, U1ᴴ·U2 is not Hermitian.
  bool is_lagrangian(const MatrixView<const T>& u1, const MatrixView<const T>& u2) const {
    const Matrix<T> product = matmul(context_, u1.adjoint(), u2);
    return largest_asymmetry(product.view()) <=
           0.01 * largest_part(product.view()) + 1000 * unit_roundoff<T> * largest_part(u1);
  }

  void keep_if_better(Matrix<T> x) {
    const double error = refine_by_newton(context_, equation_, x);
    if (!(error < error_)) return;
    apply_scales(OnHost(), x.view(), Scales(negated(exponents_), negated(exponents_)));
    best_ = std::move(x);
    error_ = error;
  }

  const Context& context_;
  Riccati<T> equation_;
  std::vector<int> exponents_;
  std::optional<Matrix<T>> best_;
  double error_ = std::numeric_limits<double>::infinity();
};

/// A copy in double precision, with E and S written out.
template <Scalar T>
Riccati<Double<T>> widened_equation(const Context& context, Time time,
                                    const std::array<MatrixView<const T>, 6>& given) {
  const auto wide = [&](std::size_t k) { return widened(context, given[k]); };
  Riccati<Double<T>> equation{time, wide(0), wide(1), wide(2), wide(3), wide(4), wide(5)};
  if (equation.s.empty()) equation.s = Matrix<Double<T>>(equation.states(), equation.inputs());
  if (equation.e.empty()) {
    equation.e = Matrix<Double<T>>(equation.states(), equation.states());
    set_identity(runtime::host_context(context), equation.e.view());
  }
  return equation;
}

}  // namespace

template <Scalar T>
Outcome detail::solve_riccati(const Context& context, Time time, const MatrixView<const T>& a,
                              const MatrixView<const T>& b, const MatrixView<const T>& q, const MatrixView<const T>& r,
                              const RiccatiOptions<T>& options, const MatrixView<T>& x) {
  const array::CallChecker call(time == Time::continuous ? "solve_continuous_are" : "solve_discrete_are", context);
  const MatrixView<const T> e = options.e, s = options.s;
  call.require_square({"a", a});
  call.require_square({"r", r});
  call.require(a.rows() == b.rows(), {"a", a}, {"b", b}, "their rows must be equal");
  call.require(a.extents() == q.extents(), {"a", a}, {"q", q}, "their shapes must be equal");
  call.require(b.cols() == r.cols(), {"b", b}, {"r", r}, "their columns must be equal");
  call.require(e.empty() || a.extents() == e.extents(), {"a", a}, {"e", e}, "their shapes must be equal");
  call.require(s.empty() || b.extents() == s.extents(), {"b", b}, {"s", s}, "their shapes must be equal");
  call.writes({"x", x}, {{"a", a}, {"b", b}, {"q", q}, {"r", r}, {"e", e}, {"s", s}});
  const std::array given{a, b, q, r, e, s};
  for (const MatrixView<const T>& matrix : given) {
    if (!all_finite(context, matrix)) return Outcome(Status::not_finite);
  }
  const Context host = runtime::host_context(context);
  for (const auto& [name, weight] : {std::pair("q", q), std::pair("r", r)}) {
    const Matrix<Double<T>> wide = widened(context, weight);
    if (largest_asymmetry(wide.view()) > 256 * unit_roundoff<T> * detail::one_norm(host, wide.view()))
      call.refuse("{} must be Hermitian", name);
  }
  if (x.empty()) return {};
  for (const bool balances : {true, false}) {
    if (balances && !options.balances) continue;
    ScaledRiccati<Double<T>> equation(host, widened_equation(context, time, given));
    if (balances) equation.balance();
    if (const auto solution = equation.solve()) return deliver(context, *solution, x);
  }
  return Outcome(Status::no_stabilizing_solution);
}

TILEWORK_INSTANTIATE(detail::solve_riccati)

}  // namespace tilework
