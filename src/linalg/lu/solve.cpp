// Solves, the inverse and other uses of the factorization P·A = L·U.
#include <tilework/linalg/condition.hpp>
#include <tilework/linalg/lu.hpp>
#include <tilework/runtime/parallel.hpp>

#include "array/checks.hpp"
#include "linalg/common/placement.hpp"
#include "linalg/common/triangular_factor.hpp"
#include "linalg/lu/kernels.hpp"
#include "linalg/lu/steps.hpp"

namespace tilework {

using namespace linalg;

namespace {

/// Pivots on a GPU are not checked, which would mean waiting for it.
void check_pivots(const array::CallChecker& call, const VectorView<const Index>& pivots, Range rows) {
  for (Index i = 0; i < pivots.size() && pivots.device().is_cpu(); ++i) {
    if (pivots(i) < rows.first || pivots(i) >= rows.end())
      call.refuse("pivots({}) is {}, but must be a row from {} to {}", i, pivots(i), rows.first, rows.end() - 1);
  }
}

void check_factors(const array::CallChecker& call, const detail::AnyView& matrix,
                   const VectorView<const Index>& pivots) {
  call.require_square({"the factored matrix", matrix});
  call.require(pivots.size() == matrix.rows(), {"the factored matrix", matrix}, {"pivots", pivots},
               "there must be one pivot for each row");
  call.reads({{"the factored matrix", matrix}, {"pivots", pivots}});
  check_pivots(call, pivots, {0, pivots.size()});
}

/// B = P·B, or Pᵀ·B if backward.
template <Scalar T>
void permute(const Context& context, const Exchanges<const Index>& exchanges, const MatrixView<T>& b,
             Direction direction) {
  constexpr Index cols_per_task = 64;
  constexpr double exchanges_per_thread = 16000;
  const auto swap = runtime::kernels<LuKernels<T>>(context).swap_rows;
  const int threads = threads_for(context, static_cast<double>(exchanges.size() * b.cols()), exchanges_per_thread);
  parallel_for_blocks(threads, b.cols(), threads == 1 ? b.cols() : cols_per_task, [&](Index first, Index count) {
    swap(context, b.col_range(first, count), exchanges, direction);
  });
}

void check_lu_solve(const Context& context, const detail::AnyView& factors, const VectorView<const Index>& pivots,
                    const detail::AnyView& b) {
  const array::CallChecker call("lu_solve", context);
  check_factors(call, factors, pivots);
  call.require(factors.rows() == b.rows(), {"the factored matrix", factors}, {"b", b}, "their rows must be equal");
  call.writes({"b", b}, {{"the factored matrix", factors}, {"pivots", pivots}});
}

template <Scalar T>
void solve_with_factors(const Context& context, const LuFactors<T>& factors, const MatrixView<T>& b,
                        Transpose transpose) {
  const MatrixView<const T> a = factors.matrix.conjugated(transpose == Transpose::adjoint);
  const Triangular<const T> l = lower(a, Diagonal::unit);
  const Triangular<const T> u = upper(a);
  if (transpose == Transpose::none) {  // X = U⁻¹·L⁻¹·P·B
    permute(context, {factors.pivots}, b, Direction::forward);
    unchecked::solve_triangular(context, l, b);
    unchecked::solve_triangular(context, u, b);
  } else {  // X = Pᵀ·L⁻ᵀ·U⁻ᵀ·B
    unchecked::solve_triangular(context, u.transposed(), b);
    unchecked::solve_triangular(context, l.transposed(), b);
    permute(context, {factors.pivots}, b, Direction::backward);
  }
}

template <Scalar T>
Matrix<T> invert(const Context& context, const LuFactors<T>& factors) {
  Matrix<T> x = solve_for_identity<T>(context, factors.matrix.rows(), [&](Range cols, const MatrixView<T>& block) {
    unchecked::solve_triangular(context, lower(trailing(factors.matrix, cols.first), Diagonal::unit), block);
  });
  unchecked::solve_triangular(context, upper(factors.matrix), x.view());
  permute(context, {factors.pivots}, x.transposed(), Direction::backward);  // A⁻¹ = U⁻¹·L⁻¹·P
  return x;
}

}  // namespace

// A⁻¹ = U⁻¹·L⁻¹·P. The solves run fastest along contiguous rows, and narrow blocks leave out most of the zeros of L⁻¹.
template <Scalar T>
void linalg::write_inverse(const Context& context, const LuFactors<T>& factors, const MatrixView<T>& x) {
  constexpr Index width = 96;
  const Index n = x.rows();
  const Work<T> storage(context, x.col_stride() == 1 ? 0 : n, n);
  const MatrixView<T> y = storage.empty() ? x : storage.transposed();
  set_identity(context, y);
  parallel_for_blocks(detail::usable_threads(context), n, width, [&](Index first, Index count) {
    unchecked::solve_triangular(context, lower(trailing(factors.matrix, first), Diagonal::unit),
                                y.block(first, first, n - first, count));
  });
  unchecked::solve_triangular(context, upper(factors.matrix), y);
  permute(context, {factors.pivots}, y.transposed(), Direction::backward);
  if (!storage.empty()) unchecked::copy(context, y, x);
}

template <Scalar T>
void unchecked::lu_solve(const Context& context, const LuFactors<T>& factors, const MatrixView<T>& b,
                         Transpose transpose) {
  if (b.empty()) return;
  run_on(factors.matrix.device(), context, solve_with_factors<T>, factors, b, transpose);
}

template <Scalar T>
Matrix<T> lu_inverse(const Context& context, const LuFactors<T>& factors) {
  check_factors(array::CallChecker("lu_inverse", context), factors.matrix, factors.pivots);
  return run_on_device(context, invert<T>, factors);
}

template <Scalar T>
LogDeterminant<T> lu_log_determinant(const Context& context, const LuFactors<T>& factors) {
  check_factors(array::CallChecker("lu_log_determinant", context), factors.matrix, factors.pivots);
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
  check_factors(array::CallChecker("lu_condition", context), factors.matrix, factors.pivots);
  return estimate_condition<T>(factors.matrix.rows(), norm, [&](const MatrixView<T>& x, Transpose transpose) {
    const bool is_adjoint = (transpose == Transpose::none) != (of == Transpose::none);
    unchecked::lu_solve(context, factors, x, is_adjoint ? Transpose::adjoint : Transpose::none);
  });
}

template <Scalar T>
void detail::lu_solve(const Context& context, const LuFactors<T>& factors, const MatrixView<T>& b,
                      Transpose transpose) {
  check_lu_solve(context, factors.matrix, factors.pivots, b);
  unchecked::lu_solve<T>(context, factors, b, transpose);
}

template <Scalar T>
void detail::swap_rows(const Context& context, const MatrixView<T>& a, const VectorView<const Index>& pivots,
                       Direction direction, Index first_row) {
  const array::CallChecker call("swap_rows", context);
  call.require(pivots.size() <= a.rows(), {"a", a}, {"pivots", pivots}, "each pivot needs a row");
  call.writes({"a", a}, {{"pivots", pivots}});
  if (first_row > std::numeric_limits<Index>::max() - a.rows()) call.refuse("first_row is too large, at {}", first_row);
  check_pivots(call, pivots, {first_row, a.rows()});
  if (a.empty() || pivots.empty()) return;
  const auto exchange = [&](const Context& worker, const VectorView<const Index>& rows, const MatrixView<T>& matrix) {
    permute(worker, {rows, first_row}, matrix, direction);
  };
  run_on(a.device(), context, exchange, pivots, a);
}

TILEWORK_INSTANTIATE(detail::swap_rows)
TILEWORK_INSTANTIATE(detail::lu_solve)
TILEWORK_INSTANTIATE(unchecked::lu_solve)
TILEWORK_INSTANTIATE(linalg::write_inverse)
TILEWORK_INSTANTIATE(lu_inverse)
TILEWORK_INSTANTIATE(lu_log_determinant)
TILEWORK_INSTANTIATE(lu_condition)

}  // namespace tilework
