// Sylvester's equation between two Schur forms, and the conditions that follow from it (Bai, Demmel and McKenney,
// 1993).
#include <tilework/blas/norm.hpp>
#include <tilework/linalg/stages/spectra.hpp>
#include <tilework/linalg/stages/systems.hpp>

#include "linalg/functions/triangular_equation.hpp"
#include "linalg/stages/schur_copy.hpp"

namespace tilework::stages {

using namespace linalg;

namespace {

/// The map X ↦ op(A)·X + sign·X·op(B), in double precision and with its largest element near 1.
template <Scalar T>
class SylvesterMap {
  using W = Wide<T>;
  using R = Real<T>;

 public:
  SylvesterMap(const Context& context, const MatrixView<const T>& a, bool adjoint_a, const MatrixView<const T>& b,
               bool adjoint_b, int sign)
      : context_(context), a_(context, a, adjoint_a), b_(context, b, adjoint_b), flips_{adjoint_a, adjoint_b} {
    const double largest = largest_of<double>({largest_part<W>(a_), largest_part<W>(b_)});
    is_finite_ = std::isfinite(largest);
    if (!is_finite_) return;
    exponent_ = exponent_of(largest);
    shift_exponents<W>(a_, -exponent_);
    shift_exponents<W>(b_, -exponent_);
    blas::scale_matrix<W>(context, sign, b_);
    least_pivot_ = largest == 0 ? std::numeric_limits<R>::min()
                                : std::numeric_limits<R>::epsilon() * std::ldexp(largest, -exponent_);
  }

  /// A solution that overflows is found again from a C near the bottom of the range.
  ScaledSolution<R> solve(const MatrixView<T>& c) const {
    constexpr int least_exponent = std::numeric_limits<double>::min_exponent + 2 * std::numeric_limits<double>::digits;
    constexpr int most_exponent = std::numeric_limits<R>::max_exponent - std::numeric_limits<R>::digits;
    const double largest = largest_part<T>(c);
    if (!is_finite_ || !std::isfinite(largest)) {
      unchecked::fill(context_, c, std::numeric_limits<R>::quiet_NaN());
      return {};
    }
    const MatrixView<T> by_rows = flips_[0] ? c.reversed(0) : c, side = flips_[1] ? by_rows.reversed(1) : by_rows;
    const Work<W> x(context_, c.rows(), c.cols());
    bool is_perturbed = false;
    for (const int lowered : {0, least_exponent}) {
      convert(side, x.view());
      shift_exponents<W>(x, lowered - exponent_of(largest));
      is_perturbed =
          solve_triangular_equation<W>(context_, detail::Time::continuous, a_, b_, x, {least_pivot_, least_pivot_});
      const double size = largest_part<W>(x);
      if (!std::isfinite(size)) continue;
      const int shift = exponent_of(largest) - lowered - exponent_;
      const int excess = size == 0 ? 0 : std::max(exponent_of(size) + shift - most_exponent, 0);
      shift_exponents<W>(x, shift - excess);
      convert(x.view(), side);
      return {std::ldexp(R{1}, -excess), is_perturbed};
    }
    unchecked::fill(context_, c, 0);
    return {0, is_perturbed};
  }

 private:
  template <Scalar From, Scalar To>
  static void convert(const MatrixView<From>& from, const MatrixView<To>& to) {
    for (Index j = 0; j < from.cols(); ++j) {
      for (Index i = 0; i < from.rows(); ++i) *to.pointer(i, j) = static_cast<To>(*from.pointer(i, j));
    }
  }

  const Context& context_;
  SchurCopy<W> a_, b_;
  std::array<bool, 2> flips_;
  bool is_finite_ = true;
  int exponent_ = 0;
  double least_pivot_ = 0;
};

}  // namespace

template <Scalar T>
ScaledSolution<Real<T>> solve_schur_sylvester(const Context& context, const MatrixView<const T>& a, bool adjoint_a,
                                              const MatrixView<const T>& b, bool adjoint_b, int sign,
                                              const MatrixView<T>& c) {
  if (c.empty()) return {};
  return SylvesterMap<T>(context, a, adjoint_a, b, adjoint_b, sign).solve(c);
}

template <Scalar T>
void find_cluster_conditions(const Context& context, const MatrixView<const T>& t, Index count, Real<T>* of_values,
                             Real<T>* of_subspace) {
  using R = Real<T>;
  const auto [t11, t12, t21, t22] = t.split(count);
  if (t12.empty()) {
    if (of_values != nullptr) *of_values = 1;
    if (of_subspace != nullptr) *of_subspace = one_norm(context, t);
    return;
  }
  if (of_values == nullptr && of_subspace == nullptr) return;
  const SylvesterMap<T> map(context, t11, false, t22, false, -1);
  if (of_values != nullptr) {
    const Work<T> coupling(context, t12);
    const R scale = map.solve(coupling).scale;
    *of_values = scale == 0 ? 0 : scale / std::hypot(scale, matrix_norm<T>(context, coupling, Norm::frobenius));
  }
  if (of_subspace != nullptr) {
    const SylvesterMap<T> adjoint(context, t11, true, t22, true, -1);
    const R norm = std::max(largest_part(t, {.highest = 0}), std::numeric_limits<R>::min());
    const auto solve = [&](const MatrixView<T>& x, Transpose transpose) {
      const R scale =
          (transpose == Transpose::none ? map : adjoint).solve(column_major(x.data(), count, t12.cols())).scale;
      if (scale != 1) unchecked::fill(context, x, std::numeric_limits<R>::infinity());
    };
    *of_subspace = norm / estimate_condition<T>(t12.size(), norm, solve);
  }
}

TILEWORK_INSTANTIATE(solve_schur_sylvester)
TILEWORK_INSTANTIATE(find_cluster_conditions)

}  // namespace tilework::stages
