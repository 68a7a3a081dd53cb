// The extended pencil of a Riccati equation, which needs no inverse of R or of E (Van Dooren, 1981; Arnold and Laub,
// 1984).
#include <tilework/linalg/pencil.hpp>
#include <tilework/linalg/qr.hpp>

#include "linalg/common/singularity.hpp"
#include "linalg/functions/riccati.hpp"
#include "linalg/spectral/schur/balance.hpp"

namespace tilework::linalg {
namespace {

/// H − λ·J, whose blocks of rows and columns are the states, the costates and the inputs.
template <Scalar T>
std::array<Matrix<T>, 2> extended_pencil(const Context& context, const Riccati<T>& equation) {
  const auto& [time, a, b, q, r, e, s] = equation;
  const Index n = equation.states(), size = 2 * n + equation.inputs();
  Matrix<T> h(size, size), j(size, size);
  const auto put = [&](Matrix<T>& matrix, Index row, Index col, double sign, const MatrixView<const T>& source) {
    const MatrixView<T> place = matrix.block(row * n, col * n, source.rows(), source.cols());
    unchecked::copy(context, source, place);
    blas::scale_matrix<T>(context, sign, place);
  };
  const bool is_continuous = time == detail::Time::continuous;
  put(j, 0, 0, 1, e.view());
  put(h, 0, 0, 1, a.view());
  put(h, 0, 2, 1, b.view());
  put(h, 1, 0, -1, q.view());
  put(is_continuous ? j : h, 1, 1, 1, e.adjoint());
  put(is_continuous ? h : j, 1, 1, is_continuous ? -1 : 1, a.adjoint());
  put(h, 1, 2, -1, s.view());
  put(h, 2, 0, 1, s.adjoint());
  put(is_continuous ? h : j, 2, 1, is_continuous ? 1 : -1, b.adjoint());
  put(h, 2, 2, 1, r.view());
  return {std::move(h), std::move(j)};
}

bool is_stable_value(detail::Time time, std::complex<double> alpha, double beta) {
  return time == detail::Time::continuous ? alpha.real() < 0 && beta > 0 : std::abs(alpha) < beta;
}

}  // namespace

template <Scalar T>
bool has_zero_solution(const Context& context, const Riccati<T>& equation) {
  if (largest_part(equation.q.view()) > 0 || largest_part(equation.s.view()) > 0) return false;
  Vector<Complex<T>> alpha(equation.states());
  Vector<double> beta(equation.states());
  bool is_stable = pencil_eigen(context, equation.a, equation.e, alpha, beta).ok();
  for (Index i = 0; i < alpha.size(); ++i) is_stable = is_stable && is_stable_value(equation.time, alpha(i), beta(i));
  return is_stable;
}

template <Scalar T>
std::vector<double> input_costs(const Riccati<T>& equation) {
  std::vector<double> costs(equation.inputs());
  for (Index k = 0; k < equation.inputs(); ++k) {
    costs[k] = magnitude(equation.r(k, k));
    for (Index i = 0; i < equation.states() && equation.time == detail::Time::discrete; ++i)
      costs[k] += magnitude(equation.b(i, k)) * magnitude(equation.q(i, i)) * magnitude(equation.b(i, k));
  }
  return costs;
}

// These are the sizes in the Hamiltonian matrix, [A, B·R⁻¹·Bᴴ; Q, Aᴴ], in which the units of the inputs cancel.
template <Scalar T>
std::vector<int> balancing_exponents(const Context& context, const Riccati<T>& equation) {
  const Index n = equation.states();
  const std::vector<double> costs = input_costs(equation);
  Matrix<double> sizes(2 * n, 2 * n), reach(n, equation.inputs());
  for_each_element(OnHost(), reach.view(), [&](Index i, Index k, double& x) {
    x = costs[k] > 0 ? magnitude(equation.b(i, k)) / std::sqrt(costs[k]) : 0;
  });
  unchecked::gemm<double>(context, reach.view(), reach.transposed(), sizes.block(0, n, n, n));
  for_each_element(OnHost(), equation.q.view(), [&](Index i, Index j, T q) {
    sizes(n + i, j) = magnitude(q);
    if (i != j) sizes(i, j) = sizes(n + j, n + i) = magnitude(equation.a(i, j)) + magnitude(equation.e(i, j));
  });
  if (!std::isfinite(largest_part<double>(sizes.view()))) return std::vector<int>(n);
  Balance<double> balance(sizes.view(), false);
  balance.even_out(context);
  std::vector<int> exponents(equation.states());
  for (Index i = 0; i < equation.states(); ++i)
    exponents[i] = (balance.exponents()[i] - balance.exponents()[equation.states() + i]) / 2;
  return exponents;
}

template <Scalar T>
std::optional<Matrix<T>> stable_subspace(const Context& context, const Riccati<T>& equation) {
  const Index n = equation.states(), m = equation.inputs();
  std::array<Matrix<T>, 2> pencil = extended_pencil(context, equation);
  const MatrixView<T> inputs = pencil[0].view().cols_from(2 * n);
  const MatrixView<T> h = pencil[0].view().col_range(0, 2 * n), j = pencil[1].view().col_range(0, 2 * n);
  Vector<T> scales(m);
  qr_factor(context, inputs, scales);  // The last rows of Qᴴ·H have no inputs.
  for (const MatrixView<T>& matrix : {h, j})
    apply_q(context, reflectors(inputs, scales), matrix, {.transpose = Transpose::adjoint});
  if (is_nearly_singular<T>(context, detail::upper_part<T>(context, inputs, m).view())) return std::nullopt;

  Matrix<T> z(2 * n, 2 * n);
  Vector<Complex<T>> alpha(2 * n);
  Vector<double> beta(2 * n);
  Vector<bool> is_stable(2 * n);
  if (!qz_factor(context, h.rows_from(m), j.rows_from(m), alpha, beta, {}, z).ok()) return std::nullopt;
  for (Index i = 0; i < 2 * n; ++i) is_stable(i) = is_stable_value(equation.time, alpha(i), beta(i));
  const CountedOutcome outcome = reorder_qz(context, h.rows_from(m), j.rows_from(m), is_stable, alpha, beta, {}, z);
  if (!outcome.ok() || outcome.count != n) return std::nullopt;
  return to_array(context, z.view().col_range(0, n));
}

TILEWORK_INSTANTIATE_FOR(has_zero_solution, double)
TILEWORK_INSTANTIATE_FOR(has_zero_solution, std::complex<double>)
TILEWORK_INSTANTIATE_FOR(input_costs, double)
TILEWORK_INSTANTIATE_FOR(input_costs, std::complex<double>)
TILEWORK_INSTANTIATE_FOR(balancing_exponents, double)
TILEWORK_INSTANTIATE_FOR(balancing_exponents, std::complex<double>)
TILEWORK_INSTANTIATE_FOR(stable_subspace, double)
TILEWORK_INSTANTIATE_FOR(stable_subspace, std::complex<double>)

}  // namespace tilework::linalg
