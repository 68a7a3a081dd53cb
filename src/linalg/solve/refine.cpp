// Equilibration, and refinement in the working precision.
#include <tilework/linalg/detail/scaling.hpp>
#include <tilework/linalg/refine.hpp>

#include "linalg/common/checks.hpp"
#include "linalg/common/placement.hpp"
#include "linalg/common/work.hpp"
#include "linalg/solve/componentwise.hpp"

namespace tilework {

using namespace linalg;

namespace {

/// The largest |r| / (|A|·|x| + |b|) (Oettli and Prager, 1964). Leaves r = b − A·x, but with zeros for the equations
/// that already hold, if others are far from it: correcting for their rounding would only disturb those others.
template <Scalar T>
double componentwise_error(const Context& context, const RefinedSystem<T>& system, const MatrixView<const T>& b,
                           const MatrixView<const T>& x, const MatrixView<T>& r) {
  unchecked::copy(context, b, r);
  std::vector<double> sizes(b.rows());
  system.subtract_product(x, r, sizes);
  double error = 0;
  for (Index i = 0; i < b.rows(); ++i) {
    const double ratio = r(i, 0) == T{} ? 0 : magnitude(r(i, 0)) / (sizes[i] + magnitude(b(i, 0)));
    if (ratio > error || std::isnan(ratio)) error = ratio;
  }
  for (Index i = 0; i < b.rows() && error > 32 * unit_roundoff<T>; ++i) {
    if (magnitude(r(i, 0)) <= 4 * unit_roundoff<T> * (sizes[i] + magnitude(b(i, 0)))) r(i, 0) = 0;
  }
  return error;
}

template <Scalar T>
void multiply_rows(const Context& /*context*/, const VectorView<const Real<T>>& scales, const MatrixView<T>& b) {
  for (Index j = 0; j < b.cols(); ++j) {
    for (Index i = 0; i < b.rows(); ++i) b(i, j) *= scales(i);
  }
}

template <Scalar T>
Equilibration<T> even_out(const Context& /*context*/, const MatrixView<T>& a, bool symmetrically) {
  using R = Real<T>;
  Scales scales(a.rows(), a.cols());
  if (std::isfinite(largest_part<T>(a))) scales = equilibrating_scales(OnHost(), a, symmetrically);
  const auto factors_of = [](std::vector<int>& exponents) {
    constexpr int most = std::numeric_limits<R>::max_exponent - 2;  // Each factor must be a number itself.
    Vector<R> factors(std::ssize(exponents));
    for (Index i = 0; i < factors.size(); ++i) {
      exponents[i] = std::clamp(exponents[i], -most, most);
      factors(i) = std::ldexp(R{1}, exponents[i]);
    }
    return factors;
  };
  Equilibration<T> factors{factors_of(scales.rows), factors_of(scales.cols)};
  apply_scales(OnHost(), a, scales);
  return factors;
}

template <Scalar T>
Refinement refine_columns(const Context& context, const MatrixView<const T>& a, const MatrixView<const T>& b,
                          const MatrixView<T>& x, FunctionRef<void(const MatrixView<T>&)> solve) {
  const auto subtract_product = [&](const MatrixView<const T>& column, const MatrixView<T>& r,
                                    std::span<double> sizes) {
    unchecked::gemm<T>(context, a, column, r, {-1, 1});
    for (Index j = 0; j < a.cols(); ++j) {
      const double weight = magnitude(column(j, 0));
      for (Index i = 0; i < a.rows(); ++i) sizes[i] += magnitude(*a.pointer(i, j)) * weight;
    }
  };
  return refine_componentwise<T>(context, {subtract_product, solve}, b, x);
}

}  // namespace

template <Scalar T>
Refinement linalg::refine_componentwise(const Context& context, const RefinedSystem<T>& system,
                                        const MatrixView<const T>& b, const MatrixView<T>& x) {
  constexpr int most_steps = 10;
  const Work<T> r(context, b.rows()), candidate(context, b.rows());
  Refinement result;
  for (Index j = 0; j < b.cols(); ++j) {
    const MatrixView<T> column = x.col_range(j, 1);
    double error = componentwise_error<T>(context, system, b.col_range(j, 1), column, r);
    for (int step = 1; step <= most_steps && error > unit_roundoff<T>; ++step) {
      system.solve(r);
      for (Index i = 0; i < b.rows(); ++i) candidate(i, 0) = column(i, 0) + r(i, 0);
      const double next = componentwise_error<T>(context, system, b.col_range(j, 1), candidate, r);
      if (!(next < error)) break;
      unchecked::copy(context, candidate, column);
      result.steps = std::max(result.steps, step);
      if (2 * next > std::exchange(error, next)) break;
    }
    if (error > result.componentwise_error || std::isnan(error)) result.componentwise_error = error;
  }
  return result;
}

template <Scalar T>
Equilibration<T> detail::equilibrate(const Context& context, const MatrixView<T>& a, bool symmetrically) {
  const array::CallChecker call("equilibrate", context);
  if (symmetrically) call.require_square({"a", a});
  call.writes({"a", a});
  const Equilibration<T> found = run_on_host(context, even_out<T>, a, symmetrically);
  return {to_array(context, found.rows), to_array(context, found.cols)};
}

template <Scalar T>
void detail::scale_rows(const Context& context, const VectorView<const Real<T>>& scales, const MatrixView<T>& b) {
  const array::CallChecker call("scale_rows", context);
  call.require(scales.size() == b.rows(), {"scales", scales}, {"b", b}, "their rows must be equal");
  call.writes({"b", b}, {{"scales", scales}});
  run_on_host(context, multiply_rows<T>, scales, b);
}

template <Scalar T>
Refinement detail::refine(const Context& context, const MatrixView<const T>& a, const MatrixView<const T>& b,
                          const MatrixView<T>& x, FunctionRef<void(const MatrixView<T>&)> solve) {
  check_system(array::CallChecker("refine", context), a, b, x);
  const auto solve_beside_x = [&](const MatrixView<T>& r) {
    const auto apply = [&](const Context& /*worker*/, const MatrixView<T>& there) { solve(there); };
    run_on(x.device(), context, apply, r);
  };
  return run_on_host(context, refine_columns<T>, a, b, x, solve_beside_x);
}

TILEWORK_INSTANTIATE(detail::equilibrate)
TILEWORK_INSTANTIATE(detail::scale_rows)
TILEWORK_INSTANTIATE(detail::refine)
TILEWORK_INSTANTIATE(linalg::refine_componentwise)

}  // namespace tilework
