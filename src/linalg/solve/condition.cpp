// Hager's estimator with Higham's refinements (ACM TOMS 14, 1988; LAPACK: lacn2). ‖A⁻¹·x‖₁ is convex in x, so on the
// unit ball it peaks at a unit vector, and one solve with Aᴴ gives the gradient that says which to try next.
#include <vector>

#include <tilework/base/detail/arithmetic.hpp>
#include <tilework/base/error.hpp>
#include <tilework/linalg/condition.hpp>

#include "blas/vector/quotient.hpp"

namespace tilework {

template <Scalar T>
Real<T> estimate_condition(Index n, Real<T> norm, FunctionRef<void(const MatrixView<T>& x, Transpose)> solve) {
  using R = Real<T>;
  constexpr R infinity = std::numeric_limits<R>::infinity();
  constexpr int most_steps = 5;
  if (n < 0) throw Error("estimate_condition: n may not be negative");
  if (norm < 0) throw Error("estimate_condition: norm may not be negative");
  if (n == 0) return 1;
  if (!(norm > 0 && norm < infinity)) return std::isnan(norm) ? norm : infinity;

  // With right-hand sides of this size, neither they nor the solutions leave the range, however A is scaled.
  const R scale = std::sqrt(norm);
  std::vector<T> x(n, scale / static_cast<R>(n));
  const auto solved_norm = [&](Transpose transpose) {
    solve(column_major(x.data(), n, 1), transpose);
    R sum = 0;
    for (const T& value : x) sum += modulus(value);
    return std::isnan(sum) ? infinity : sum;
  };

  std::vector<T> signs;
  R estimate = solved_norm(Transpose::none);
  for (Index step = 0, tried = -1; n > 1 && step < most_steps && estimate < infinity; ++step) {
    for (T& value : x) value = value == T{} ? T{scale} : value / modulus(value) * scale;
    if (RealScalar<T> && x == signs) break;  // The same signs would give the same gradient.
    if (RealScalar<T>) signs = x;
    if (solved_norm(Transpose::adjoint) == infinity) return infinity;
    const Index steepest = std::ranges::max_element(x, {}, modulus<T>) - x.begin();
    if (tried >= 0 && modulus(x[steepest]) == modulus(x[tried])) break;
    tried = steepest;
    std::ranges::fill(x, T{});
    x[steepest] = scale;
    const R candidate = solved_norm(Transpose::none);
    if (candidate <= estimate) break;
    estimate = candidate;
  }

  // A last vector of alternating signs and growing sizes catches the matrices that mislead the search.
  if (n > 1) {
    for (Index i = 0; i < n; ++i)
      x[i] = (i % 2 == 0 ? scale : -scale) * (1 + static_cast<R>(i) / static_cast<R>(n - 1));
    estimate = std::max(estimate, solved_norm(Transpose::none) / static_cast<R>(3 * n) * 2);
  }
  return estimate * scale;
}

#define INSTANTIATE(T) \
  template Real<T> estimate_condition(Index, Real<T>, FunctionRef<void(const MatrixView<T>&, Transpose)>);
TILEWORK_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace tilework
