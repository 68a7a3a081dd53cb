// Each step solves a Lyapunov equation of the closed loop, A − B·K (Kleinman, 1968; Hewer, 1971).
#include <tilework/linalg/solve.hpp>

#include "linalg/functions/riccati.hpp"
#include "linalg/functions/widened.hpp"

namespace tilework::linalg {
namespace {

using detail::Time;

/// A⁻¹·B, or NaN if there is none.
template <Scalar T>
Matrix<T> divided(const Context& context, const MatrixView<const T>& a, const MatrixView<const T>& b) {
  Matrix<T> x(b.rows(), b.cols());
  if (!detail::solve_system<T>(context, a, b, x.view(), {.allows_singular = true}).ok())
    unchecked::fill(context, x.view(), std::numeric_limits<double>::quiet_NaN());
  return x;
}

template <Scalar T>
struct Defect {
  Defect(const Context& context, const Riccati<T>& equation, const Matrix<T>& x)
      : residual(to_array(context, equation.q)) {
    const auto& [time, a, b, q, r, e, s] = equation;
    const bool is_continuous = time == Time::continuous;
    const Matrix<T> xa = matmul(context, x, a), xb = matmul(context, x, b), xe = matmul(context, x, e);
    Matrix<T> w = to_array(context, s), weight = to_array(context, r);
    unchecked::gemm<T>(context, is_continuous ? e.adjoint() : a.adjoint(), xb.view(), w.view(), {1, 1});
    if (!is_continuous) unchecked::gemm<T>(context, b.adjoint(), xb.view(), weight.view(), {1, 1});
    gain = divided<T>(context, weight.view(), w.adjoint());

    double terms = largest_part(q.view());
    const auto add = [&](double sign, const MatrixView<const T>& left, const MatrixView<const T>& right) {
      unchecked::gemm<T>(context, left, right, residual.view(), {sign, 1});
      terms += largest_part(left) * largest_part(right);
    };
    add(1, a.adjoint(), is_continuous ? xe.view() : xa.view());
    add(is_continuous ? 1 : -1, e.adjoint(), is_continuous ? xa.view() : xe.view());
    add(-1, w.view(), gain.view());
    symmetrize(residual.view());
    size = largest_part<T>(residual.view());
    error = size == 0 ? 0 : size / terms;
  }

  Matrix<T> residual, gain;
  double size = 0, error = 0;
};

/// With F = E⁻¹·(A − B·K), the step Δ has a Y = Eᴴ·Δ·E for which Fᴴ·Y + Y·F, or Fᴴ·Y·F − Y, cancels the residual.
template <Scalar T>
std::optional<Matrix<T>> step_from(const Context& context, const Riccati<T>& equation, const Matrix<T>& x,
                                   const Defect<T>& defect) {
  Matrix<T> closed = to_array(context, equation.a), y(x.rows(), x.cols());
  unchecked::gemm<T>(context, equation.b.view(), defect.gain.view(), closed.view(), {-1, 1});
  const Matrix<T> f = divided<T>(context, equation.e.view(), closed.view());
  if (!detail::solve_lyapunov<T>(context, equation.time, f.adjoint(), defect.residual.view(), y.view()).ok())
    return std::nullopt;
  const Matrix<T> half = divided<T>(context, equation.e.adjoint(), y.view());
  Matrix<T> next = divided<T>(context, equation.e.adjoint(), half.adjoint());
  const double sign = equation.time == Time::continuous ? -1 : 1;
  for_each_element(OnHost(), next.view(), [&](Index i, Index j, T& element) { element = x(i, j) + sign * element; });
  symmetrize(next.view());
  return next;
}

}  // namespace

template <Scalar T>
double refine_by_newton(const Context& context, const Riccati<T>& equation, Matrix<T>& x) {
  constexpr int most_steps = 6;
  Defect<T> defect(context, equation, x);
  for (int step = 0; step < most_steps && defect.error > (step == 0 ? 0 : std::sqrt(x.rows()) * unit_roundoff<T>);
       ++step) {
    std::optional<Matrix<T>> next = step_from(context, equation, x, defect);
    if (!next) break;
    Defect<T> left(context, equation, *next);
    if (!(left.size < defect.size)) break;
    x = std::move(*next);
    defect = std::move(left);
  }
  return defect.error;
}

TILEWORK_INSTANTIATE_FOR(refine_by_newton, double)
TILEWORK_INSTANTIATE_FOR(refine_by_newton, std::complex<double>)

}  // namespace tilework::linalg
