// Uses of P·A = L·U.
#include <tilework/linalg/detail/condition.hpp>
#include <tilework/linalg/lu.hpp>
#include <tilework/runtime/parallel.hpp>

#include "array/checks.hpp"
#include "linalg/kernels.hpp"
#include "linalg/relocation.hpp"
#include "linalg/triangular_factor.hpp"

namespace tilework {
namespace {

void check_factors(const Call& call, const detail::AnyView& matrix, const VectorView<const Index>& pivots) {
  call.require_square({"the factored matrix", matrix});
  call.require(pivots.size() == matrix.rows(), {"the factored matrix", matrix}, {"pivots", pivots},
               "there must be one pivot for each row");
  call.reads({{"the factored matrix", matrix}, {"pivots", pivots}});
  for (Index i = 0; i < pivots.size() && pivots.device().is_cpu(); ++i) {
    if (pivots(i) < 0 || pivots(i) >= pivots.size()) {
      call.refuse("pivots({}) is {}, but must be a row from 0 to {}", i, pivots(i), pivots.size() - 1);
    }
  }
}

/// B = P·B, or Pᵀ·B if backward.
template <Scalar T>
void permute(const Context& context, const VectorView<const Index>& pivots, const MatrixView<T>& b,
             Direction direction) {
  constexpr Index cols_per_task = 64;
  constexpr double exchanges_per_thread = 16000;
  if (TILEWORK_ON_GPU(context)) return swap_rows(context, b, {pivots}, direction);
  parallel_for_blocks(
      threads_for(context, static_cast<double>(b.size()), exchanges_per_thread), b.cols(), cols_per_task,
      [&](Index first, Index count) { swap_rows(context, b.col_range(first, count), {pivots}, direction); });
}

}  // namespace

void detail::check_lu_solve(const Context& context, const AnyView& factors, const VectorView<const Index>& pivots,
                            const AnyView& b) {
  const Call call("lu_solve", context);
  check_factors(call, factors, pivots);
  call.require(factors.rows() == b.rows(), {"the factored matrix", factors}, {"b", b}, "their rows must be equal");
  call.writes({"b", b}, {{"the factored matrix", factors}, {"pivots", pivots}});
}

template <Scalar T>
void unchecked::lu_solve(const Context& context, const LuFactors<T>& factors, const MatrixView<T>& b,
                         Transpose transpose) {
  if (b.empty()) return;
  if (must_relocate(context, factors.matrix, factors.pivots, b))
    return run_on(factors.matrix.device(), context, unchecked::lu_solve<T>, factors, b, transpose);
  const MatrixView<const T> a = factors.matrix.conjugated(transpose == Transpose::adjoint);
  const Triangular<const T> l = lower(a, Diagonal::unit);
  const Triangular<const T> u = upper(a);
  if (transpose == Transpose::none) {  // X = U⁻¹·L⁻¹·P·B
    permute(context, factors.pivots, b, Direction::forward);
    unchecked::solve_triangular(context, l, b);
    unchecked::solve_triangular(context, u, b);
  } else {  // X = Pᵀ·L⁻ᵀ·U⁻ᵀ·B
    unchecked::solve_triangular(context, u.transposed(), b);
    unchecked::solve_triangular(context, l.transposed(), b);
    permute(context, factors.pivots, b, Direction::backward);
  }
}

template <Scalar T>
Matrix<T> lu_inverse(const Context& context, const LuFactors<T>& factors) {
  check_factors(Call("lu_inverse", context), factors.matrix, factors.pivots);
  if (must_relocate(context, factors.matrix, factors.pivots))
    return run_on(context.device(), context, lu_inverse<T>, factors);
  Matrix<T> x = solve_for_identity<T>(context, factors.matrix.rows(), [&](Range cols, const MatrixView<T>& block) {
    unchecked::solve_triangular(context, lower(trailing(factors.matrix, cols.first), Diagonal::unit), block);
  });
  unchecked::solve_triangular(context, upper(factors.matrix), x.view());
  permute(context, factors.pivots, x.transposed(), Direction::backward);  // A⁻¹ = U⁻¹·L⁻¹·P
  return x;
}

template <Scalar T>
LogDeterminant<T> lu_log_determinant(const Context& context, const LuFactors<T>& factors) {
  check_factors(Call("lu_log_determinant", context), factors.matrix, factors.pivots);
  Relocation on_host(context, Device::cpu());
  const VectorView<const Index> pivots = on_host(factors.pivots);
  LogDeterminant<T> determinant = log_product(on_host(factors.matrix.diagonal()));
  for (Index i = 0; i < pivots.size() && determinant.sign != T{}; ++i) {
    if (pivots(i) != i) determinant.sign = -determinant.sign;
  }
  return determinant;
}

template <Scalar T>
Real<T> lu_condition(const Context& context, const LuFactors<T>& factors, Real<T> norm, Transpose of) {
  check_factors(Call("lu_condition", context), factors.matrix, factors.pivots);
  return detail::estimate_condition<T>(factors.matrix.rows(), norm, [&](const MatrixView<T>& x, Transpose transpose) {
    const bool is_adjoint = (transpose == Transpose::none) != (of == Transpose::none);
    unchecked::lu_solve(context, factors, x, is_adjoint ? Transpose::adjoint : Transpose::none);
  });
}

TILEWORK_INSTANTIATE(unchecked::lu_solve)
TILEWORK_INSTANTIATE(lu_inverse)
TILEWORK_INSTANTIATE(lu_log_determinant)
TILEWORK_INSTANTIATE(lu_condition)

}  // namespace tilework
