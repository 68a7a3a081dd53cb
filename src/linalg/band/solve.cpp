// Solves with band factors, one right-hand side at a time.
#include <tilework/blas/banded.hpp>

#include "blas/vector/quotient.hpp"
#include "linalg/band/storage.hpp"
#include "linalg/common/columns.hpp"
#include "linalg/common/placement.hpp"

namespace tilework {

using namespace linalg;

namespace {

/// Calls `solve(x)` on each column of B, in contiguous memory.
template <Scalar T>
void for_each_side(const Context& context, const MatrixView<T>& b, Index diagonals,
                   FunctionRef<void(const VectorView<T>&)> solve) {
  constexpr double work_per_thread = 30000;
  if (b.empty()) return;
  parallel_for(threads_for(context, static_cast<double>(b.size() * diagonals), work_per_thread), b.cols(),
               [&](Index j) {
                 const Staged<T> x(context, b.col_range(j, 1));
                 solve(x.col(0));
                 x.write_back();
               });
}

template <Scalar T>
void solve_with_triangle(const Context& context, const MatrixView<const T>& a, Index below, Index above,
                         Transpose transpose, const VectorView<T>& x) {
  const unchecked::Banded<const T> triangle{a.data(),
                                            a.rows(),
                                            a.cols(),
                                            below,
                                            above,
                                            a.col_stride(),
                                            0,
                                            transpose != Transpose::none,
                                            transpose == Transpose::adjoint};
  unchecked::solve_banded_triangular(context, triangle, Diagonal::stored, x);
}

template <Scalar T>
void solve_band_lu(const Context& context, const BandMatrix<const T>& factors, const VectorView<const Index>& pivots,
                   const MatrixView<T>& b, Transpose transpose) {
  const array::CallChecker call("band_lu_solve", context);
  const Index n = factors.storage.cols();
  const Index below = factors.below;
  const Index above = below + factors.above;
  for (Index k = 0; k < n; ++k) {
    if (pivots(k) < 0 || pivots(k) >= n)
      call.refuse("pivots({}) is {}, but must be a row from 0 to {}", k, pivots(k), n - 1);
  }

  const Staged<const T> storage(context, factors.storage);
  const MatrixView<const T> a = as_dense<const T>(storage, above, n);
  const auto& kernel = runtime::kernels<blas::VectorKernels<T>>(context);
  for_each_side<T>(context, b, storage.rows(), [&](const VectorView<T>& x) {
    for (Index k = 0; k + 1 < n && transpose == Transpose::none; ++k) {
      std::swap(x(k), x(pivots(k)));
      kernel.add_scaled(std::min(below, n - k - 1), -x(k), a.pointer(k + 1, k), &x(k + 1));
    }
    solve_with_triangle(context, a, 0, above, transpose, x);
    for (Index k = n - 2; k >= 0 && transpose != Transpose::none; --k) {
      x(k) -= kernel.dot(std::min(below, n - k - 1), a.pointer(k + 1, k), transpose == Transpose::adjoint, &x(k + 1));
      std::swap(x(k), x(pivots(k)));
    }
  });
}

template <Scalar T>
void solve_band_cholesky(const Context& context, const HermitianBand<const T>& factor, const MatrixView<T>& b) {
  const Staged<const T> storage(context, factor.storage);
  const bool is_lower = factor.triangle == Triangle::lower;
  const Index below = is_lower ? storage.rows() - 1 : 0, above = storage.rows() - 1 - below;
  const MatrixView<const T> a = as_dense<const T>(storage, above, b.rows());
  for_each_side<T>(context, b, 2 * storage.rows(), [&](const VectorView<T>& x) {
    for (const bool adjoint : {!is_lower, is_lower}) {
      solve_with_triangle(context, a, below, above, adjoint ? Transpose::adjoint : Transpose::none, x);
    }
  });
}

template <Scalar T>
Outcome eliminate_tridiagonal(const Context& /*context*/, const VectorView<T>& below, const VectorView<T>& diagonal,
                              const VectorView<T>& above, const MatrixView<T>& b) {
  const Index n = diagonal.size();
  if (n == 0) return {};
  T pivot = diagonal(0);
  for (Index k = 0; k + 1 < n; ++k) {
    // Row k is (pivot, right, fill) from its diagonal on, and the row below it (lower, next, beyond).
    T right = above(k), fill = 0, lower = below(k), next = diagonal(k + 1), beyond = k + 2 < n ? above(k + 1) : T{};
    const bool exchanges = magnitude(lower) > magnitude(pivot);
    if (exchanges) {
      std::swap(pivot, lower);
      std::swap(right, next);
      std::swap(fill, beyond);
    }
    diagonal(k) = pivot;
    if (pivot == T{}) return {Status::singular, k};
    const T multiplier = quotient(lower, pivot);
    above(k) = right;
    below(k) = fill;
    pivot = next - times(multiplier, right);
    if (k + 2 < n) above(k + 1) = beyond - times(multiplier, fill);
    for (Index j = 0; j < b.cols(); ++j) {
      const T upper = b(exchanges ? k + 1 : k, j), other = b(exchanges ? k : k + 1, j);
      b(k, j) = upper;
      b(k + 1, j) = other - times(multiplier, upper);
    }
  }
  diagonal(n - 1) = pivot;
  if (pivot == T{}) return {Status::singular, n - 1};
  for (Index k = n - 1; k >= 0; --k) {
    for (Index j = 0; j < b.cols(); ++j) {
      T rest = b(k, j);
      if (k + 2 < n) rest -= times(below(k), b(k + 2, j));
      if (k + 1 < n) rest -= times(above(k), b(k + 1, j));
      b(k, j) = quotient(rest, diagonal(k));
    }
  }
  return {};
}

}  // namespace

template <Scalar T>
void detail::band_lu_solve(const Context& context, const BandMatrix<const T>& factors,
                           const VectorView<const Index>& pivots, const MatrixView<T>& b, Transpose transpose) {
  const array::CallChecker call("band_lu_solve", context);
  const Index n = factors.storage.cols();
  check_band(call, factors.storage, factors.below, factors.above, factors.rows, pivots);
  if (factors.rows != n) call.refuse("the matrix is {}×{}, but must be square", factors.rows, n);
  call.require(b.rows() == n, {"the storage", factors.storage}, {"b", b}, "b must have a row for each column");
  call.writes({"b", b}, {{"the storage", factors.storage}, {"pivots", pivots}});
  run_on_host(context, solve_band_lu<T>, factors, pivots, b, transpose);
}

template <Scalar T>
void detail::band_cholesky_solve(const Context& context, const HermitianBand<const T>& factor, const MatrixView<T>& b) {
  const array::CallChecker call("band_cholesky_solve", context);
  check_hermitian_band(call, factor.storage);
  call.require(b.rows() == factor.storage.cols(), {"the storage", factor.storage}, {"b", b},
               "b must have a row for each column");
  call.writes({"b", b}, {{"the storage", factor.storage}});
  run_on_host(context, solve_band_cholesky<T>, factor, b);
}

template <Scalar T>
Outcome detail::solve_tridiagonal(const Context& context, const VectorView<T>& below, const VectorView<T>& diagonal,
                                  const VectorView<T>& above, const MatrixView<T>& b) {
  const array::CallChecker call("solve_tridiagonal", context);
  const Index n = diagonal.size();
  call.require(below.size() == std::max<Index>(n - 1, 0), {"below", below}, {"diagonal", diagonal},
               "below must be one shorter");
  call.require(above.size() == below.size(), {"above", above}, {"diagonal", diagonal}, "above must be one shorter");
  call.require(b.rows() == n, {"diagonal", diagonal}, {"b", b}, "their rows must be equal");
  call.writes({"b", b}, {{"below", below}, {"diagonal", diagonal}, {"above", above}});
  call.writes({"diagonal", diagonal}, {{"below", below}, {"above", above}});
  call.writes({"below", below}, {{"above", above}});
  call.writes({"above", above});
  return run_on_host(context, eliminate_tridiagonal<T>, below, diagonal, above, b);
}

TILEWORK_INSTANTIATE(detail::band_lu_solve)
TILEWORK_INSTANTIATE(detail::band_cholesky_solve)
TILEWORK_INSTANTIATE(detail::solve_tridiagonal)

}  // namespace tilework
