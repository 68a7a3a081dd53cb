// Equilibration, and refinement in the working precision.
#include <tilework/linalg/refine.hpp>

#include "linalg/relocation.hpp"
#include "linalg/system.hpp"
#include "linalg/work.hpp"

namespace tilework {
namespace {

/// The largest |r| / (|A|·|x| + |b|) (Oettli and Prager, 1964). Leaves r = b − A·x.
template <Scalar T>
double componentwise_error(const Context& context, const MatrixView<const T>& a, const MatrixView<const T>& b,
                           const MatrixView<const T>& x, const MatrixView<T>& r) {
  unchecked::copy(context, b, r);
  unchecked::gemm<T>(context, a, x, r, {-1, 1});
  std::vector<double> sizes(a.rows());
  for (Index j = 0; j < a.cols(); ++j) {
    const double weight = magnitude(x(j, 0));
    for (Index i = 0; i < a.rows(); ++i) sizes[i] += magnitude(*a.pointer(i, j)) * weight;
  }
  double error = 0;
  for (Index i = 0; i < a.rows(); ++i) {
    const double ratio = r(i, 0) == T{} ? 0 : magnitude(r(i, 0)) / (sizes[i] + magnitude(b(i, 0)));
    if (ratio > error || std::isnan(ratio)) error = ratio;
  }
  return error;
}

}  // namespace

// Ruiz (2001): each pass divides every row and column by about the square root of its largest element.
template <Scalar T>
Equilibration<T> detail::equilibrate(const Context& context, const MatrixView<T>& a, bool symmetrically) {
  using R = Real<T>;
  const Call call("equilibrate", context);
  if (symmetrically) call.require_square({"a", a});
  call.writes({"a", a});
  if (TILEWORK_ON_GPU(context)) {
    const Equilibration<T> found = run_on_host(context, detail::equilibrate<T>, a, symmetrically);
    return {to_array(context, found.rows), to_array(context, found.cols)};
  }
  Equilibration<T> scales{Vector<R>(a.rows()), Vector<R>(a.cols())};
  unchecked::fill(context, scales.rows.view(), 1), unchecked::fill(context, scales.cols.view(), 1);

  // Turns the largest elements into this pass's factors, and tells whether any is not 1.
  const auto find_factors = [](std::vector<R>& largest, Vector<R>& so_far) {
    for (Index i = 0; i < so_far.size(); ++i) {
      const R factor = largest[i] > 0 && std::isfinite(largest[i]) ? std::ldexp(R{1}, -std::ilogb(largest[i]) / 2) : 1;
      so_far(i) *= largest[i] = std::isnormal(so_far(i) * factor) ? factor : 1;
    }
    return std::ranges::count(largest, R{1}) < std::ssize(largest);
  };
  constexpr int most_passes = 12;  // Each halves the spread of the exponents.
  for (int pass = 0; pass < most_passes; ++pass) {
    std::vector<R> rows(a.rows()), cols(a.cols());
    for (Index j = 0; j < a.cols(); ++j) {
      for (Index i = 0; i < a.rows(); ++i) {
        const R size = std::max(std::abs(std::real(a(i, j))), std::abs(std::imag(a(i, j))));
        rows[i] = std::max(rows[i], size), cols[j] = std::max(cols[j], size);
      }
    }
    for (Index i = 0; i < a.rows() && symmetrically; ++i) rows[i] = cols[i] = std::max(rows[i], cols[i]);
    const bool rows_change = find_factors(rows, scales.rows), cols_change = find_factors(cols, scales.cols);
    if (!rows_change && !cols_change) break;
    for (Index j = 0; j < a.cols(); ++j) {
      for (Index i = 0; i < a.rows(); ++i) a(i, j) = a(i, j) * std::max(rows[i], cols[j]) * std::min(rows[i], cols[j]);
    }
  }
  return scales;
}

template <Scalar T>
void detail::scale_rows(const Context& context, const VectorView<const Real<T>>& scales, const MatrixView<T>& b) {
  const Call call("scale_rows", context);
  call.require(scales.size() == b.rows(), {"scales", scales}, {"b", b}, "their rows must be equal");
  call.writes({"b", b}, {{"scales", scales}});
  if (TILEWORK_ON_GPU(context)) return run_on_host(context, detail::scale_rows<T>, scales, b);
  for (Index j = 0; j < b.cols(); ++j) {
    for (Index i = 0; i < b.rows(); ++i) b(i, j) *= scales(i);
  }
}

template <Scalar T>
Refinement detail::refine(const Context& context, const MatrixView<const T>& a, const MatrixView<const T>& b,
                          const MatrixView<T>& x, FunctionRef<void(const MatrixView<T>&)> solve) {
  check_system(Call("refine", context), a, b, x);
  if (TILEWORK_ON_GPU(context)) {
    const auto solve_beside_x = [&](const MatrixView<T>& r) {
      run_on(
          x.device(), context, [&](const Context& /*worker*/, const MatrixView<T>& there) { solve(there); }, r);
    };
    return run_on_host(context, detail::refine<T>, a, b, x, solve_beside_x);
  }
  constexpr int most_steps = 10;
  const Work<T> r(context, a.rows()), candidate(context, a.rows());
  Refinement result;
  for (Index j = 0; j < b.cols(); ++j) {
    const MatrixView<T> column = x.col_range(j, 1);
    double error = componentwise_error<T>(context, a, b.col_range(j, 1), column, r);
    for (int step = 1; step <= most_steps && error > unit_roundoff<T>; ++step) {
      solve(r);
      for (Index i = 0; i < a.rows(); ++i) candidate(i, 0) = column(i, 0) + r(i, 0);
      const double next = componentwise_error<T>(context, a, b.col_range(j, 1), candidate, r);
      if (!(next < error)) break;
      unchecked::copy(context, candidate, column);
      result.steps = std::max(result.steps, step);
      if (2 * next > std::exchange(error, next)) break;
    }
    if (error > result.componentwise_error || std::isnan(error)) result.componentwise_error = error;
  }
  return result;
}

TILEWORK_INSTANTIATE(detail::equilibrate)
TILEWORK_INSTANTIATE(detail::scale_rows)
TILEWORK_INSTANTIATE(detail::refine)

}  // namespace tilework
