#include "linalg/functions/triangular_functions.hpp"

#include <tilework/blas/vector.hpp>
#include <tilework/linalg/condition.hpp>
#include <tilework/runtime/parallel.hpp>

#include "linalg/common/work.hpp"
#include "linalg/functions/triangular_equation.hpp"

namespace tilework::linalg {
namespace {

using C = std::complex<double>;

/// U11·U12 + U12·U22 = T12, once the halves have their roots (Deadman, Higham and Ralha, 2013).
void take_root_by_halves(const Context& context, const MatrixView<C>& t, double substitute) {
  if (t.rows() == 1) {
    t(0, 0) = std::sqrt(t(0, 0));
    return;
  }
  const auto parts = t.split(t.rows() / 2);
  parallel_for(threads_for(context, static_cast<double>(t.rows()), 32), 2, [&](Index k) {
    take_root_by_halves(context, k == 0 ? parts.top_left : parts.bottom_right, substitute);
  });
  solve_triangular_equation<C>(context, detail::Time::continuous, parts.top_left, parts.bottom_right, parts.top_right,
                               {.substitute = substitute});
}

/// An estimate of ‖Rᵖ‖ to the power 1/p.
double root_of_norm(const Context& context, const MatrixView<const C>& r, int p) {
  const auto multiply = [&](const MatrixView<C>& x, Transpose transpose) {
    for (int k = 0; k < p; ++k)
      blas::multiply<C>(context, {1, transpose == Transpose::none ? r : r.adjoint(), Work<C>(context, x), 0, x});
  };
  return std::pow(estimate_condition<C>(r.rows(), 1, multiply), 1.0 / p);
}

void add_to_diagonal(const MatrixView<C>& t, double shift) {
  for (Index i = 0; i < t.rows(); ++i) t(i, i) += shift;
}

/// Whether Padé's approximant of degree 7 to log(I + R) is exact to rounding, where R = T − I.
bool is_near_identity(const Context& context, const MatrixView<const C>& t) {
  constexpr double reach = 0.264;
  for (Index i = 0; i < t.rows(); ++i) {
    if (std::abs(t(i, i) - 1.0) > reach) return false;
  }
  const Work<C> r(context, t);
  add_to_diagonal(r, -1);
  return root_of_norm(context, r, 4) <= reach && root_of_norm(context, r, 5) <= reach;
}

/// log(I + R) is the integral of (I + x·R)⁻¹·R from 0 to 1. Gauss's rule for it is Padé's approximant.
void integrate(const Context& context, const MatrixView<C>& t) {
  constexpr std::array<double, 4> offsets{0, 0.4058451513773971669, 0.7415311855993944399, 0.9491079123427585245};
  constexpr std::array<double, 4> weights{0.4179591836734693878, 0.3818300505051189450, 0.2797053914892766679,
                                          0.1294849661688696933};
  constexpr Index width = 96;
  const Index n = t.rows();
  add_to_diagonal(t, -1);
  const Work<C> r(context, t), shifted(context, t);
  unchecked::fill(context, t, 0);
  for (int k = -3; k <= 3; ++k) {
    const double node = (1 + std::copysign(offsets[std::abs(k)], k)) / 2;
    for (Index i = 0; i < n; ++i) shifted(i, i) = r(i, i) + 1 / node;
    const Index blocks = divide_up(n, width);
    parallel_for(detail::usable_threads(context), blocks, [&](Index number) {
      const Index first = (blocks - 1 - number) * width, end = std::min(first + width, n);  // The longest go first.
      const Work<C> x(context, r.block(0, first, end, end - first));
      unchecked::solve_triangular<C>(context, upper(shifted.block(0, 0, end, end)), x);
      for (Index j = first; j < end; ++j)
        unchecked::add_scaled<C>(context, weights[std::abs(k)] / 2 / node, x.col(j - first),
                                 t.col(j).row_range(0, end));
    });
  }
}

}  // namespace

// Between two zero eigenvalues an equation reads 0·x = c. There is a root if each such c is no more than rounding.
bool take_square_root(const Context& context, const MatrixView<C>& t) {
  Index zeros = 0;
  for (Index i = 0; i < t.rows(); ++i) zeros += t(i, i) == C{} ? 1 : 0;
  const double size = largest_part<C>(t);
  const Work<C> residual(context, t.col_range(0, zeros > 1 ? t.cols() : 0));
  take_root_by_halves(context, t, std::sqrt(std::max(size, std::numeric_limits<double>::min())));
  if (residual.empty()) return true;
  blas::multiply<C>(context, {-1, t, t, 1, residual});
  return largest_part<C>(residual) <= 32 * std::sqrt(t.rows()) * unit_roundoff<C> * size;
}

// log(T) = 2ˢ·log(T^(1/2ˢ)), where s square roots have brought T near the identity (Al-Mohy and Higham, 2012).
bool take_logarithm(const Context& context, const MatrixView<C>& t) {
  constexpr int most_roots = std::numeric_limits<double>::max_exponent;
  const Work<C> diagonal(context, t.diagonal().as_matrix());
  for (Index i = 0; i < t.rows(); ++i) {
    if (t(i, i) == C{}) return false;
  }
  int roots = 0;
  for (; roots < most_roots && std::isfinite(largest_part<C>(t)) && !is_near_identity(context, t); ++roots)
    take_root_by_halves(context, t, 0);
  integrate(context, t);
  shift_exponents(t, roots);
  for (Index i = 0; i < t.rows(); ++i)
    t(i, i) = std::log(diagonal(i, 0));  // Subtracting the identity cost these digits.
  return true;
}

}  // namespace tilework::linalg
