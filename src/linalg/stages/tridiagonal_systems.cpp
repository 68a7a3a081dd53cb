#include <tilework/base/detail/arithmetic.hpp>
#include <tilework/linalg/stages/systems.hpp>

#include "blas/vector/quotient.hpp"

namespace tilework::stages {
namespace {

/// A column's steps each wait for the last, so several columns go side by side.
template <Scalar T, class Solve>
void for_each_group(const MatrixView<T>& b, const Solve& solve) {
  constexpr Index together = 4;
  Index first = 0;
  for (; first + together <= b.cols(); first += together)
    solve(b.col_range(first, together), std::integral_constant<Index, together>());
  for (; first < b.cols(); ++first) solve(b.col_range(first, 1), std::integral_constant<Index, 1>());
}

template <Index Width, Scalar T, class Pivot>
void solve_plain(const TridiagonalLu<const T, const Pivot>& lu, const MatrixView<T>& b) {
  const Index n = lu.n;
  std::array<T, Width> next, after{};
  for (Index j = 0; j < Width; ++j) next[j] = *b.pointer(0, j);
  for (Index k = 0; k + 1 < n; ++k) {
    const bool exchanges = lu.pivots[k] != k + 1;
    for (Index j = 0; j < Width; ++j) {
      T lower = *b.pointer(k + 1, j);
      if (exchanges) std::swap(next[j], lower);
      *b.pointer(k, j) = next[j];
      next[j] = lower - times(lu.below[k], next[j]);
    }
  }
  for (Index j = 0; j < Width; ++j) *b.pointer(n - 1, j) = next[j] = quotient(next[j], lu.diagonal[n - 1]);
  for (Index k = n - 2; k >= 0; --k) {
    const T second = k + 2 < n ? lu.second[k] : T{};
    for (Index j = 0; j < Width; ++j) {
      const T rest = *b.pointer(k, j) - times(second, after[j]) - times(lu.above[k], next[j]);
      after[j] = next[j];
      *b.pointer(k, j) = next[j] = quotient(rest, lu.diagonal[k]);
    }
  }
}

template <Index Width, Scalar T, class Pivot>
void solve_transposed(const TridiagonalLu<const T, const Pivot>& lu, const MatrixView<T>& b, bool conjugates) {
  const auto seen = [&](T x) { return conjugates ? conjugate(x) : x; };
  std::array<T, Width> last{}, before{};
  for (Index k = 0; k < lu.n; ++k) {
    const T above = k > 0 ? seen(lu.above[k - 1]) : T{}, second = k > 1 ? seen(lu.second[k - 2]) : T{};
    for (Index j = 0; j < Width; ++j) {
      const T rest = *b.pointer(k, j) - times(second, before[j]) - times(above, last[j]);
      before[j] = last[j];
      *b.pointer(k, j) = last[j] = quotient(rest, seen(lu.diagonal[k]));
    }
  }
  for (Index k = lu.n - 2; k >= 0; --k) {
    const bool exchanges = lu.pivots[k] != k + 1;
    for (Index j = 0; j < Width; ++j) {
      T upper = *b.pointer(k, j) - times(seen(lu.below[k]), last[j]);
      if (exchanges) std::swap(upper, last[j]);
      *b.pointer(k + 1, j) = std::exchange(last[j], upper);
    }
  }
  for (Index j = 0; j < Width; ++j) *b.pointer(0, j) = last[j];
}

}  // namespace

template <Scalar T, class Pivot>
Outcome tridiagonal_lu_factor(const TridiagonalLu<T, Pivot>& a) {
  if (a.n == 0) return {};
  T pivot = a.diagonal[0];
  for (Index k = 0; k + 1 < a.n; ++k) {
    // Row k is (pivot, above, fill) from its diagonal on, and the row under it (below, next, beyond).
    T below = a.below[k], above = a.above[k], next = a.diagonal[k + 1];
    const bool exchanges = magnitude(below) > magnitude(pivot);
    if (exchanges) {
      std::swap(pivot, below);
      std::swap(above, next);
    }
    const T multiplier = pivot == T{} ? below : quotient(below, pivot);
    a.pivots[k] = static_cast<Pivot>(k + (exchanges ? 2 : 1));
    a.below[k] = multiplier;
    a.diagonal[k] = pivot;
    a.above[k] = above;
    pivot = next - times(multiplier, above);
    if (k + 2 == a.n) break;
    a.second[k] = exchanges ? a.above[k + 1] : T{};
    if (exchanges) a.above[k + 1] = -times(multiplier, a.second[k]);
  }
  a.diagonal[a.n - 1] = pivot;
  a.pivots[a.n - 1] = static_cast<Pivot>(a.n);
  const Index zero = std::find(a.diagonal, a.diagonal + a.n, T{}) - a.diagonal;
  return zero < a.n ? Outcome(Status::singular, zero) : Outcome();
}

template <Scalar T, class Pivot>
void tridiagonal_lu_solve(const TridiagonalLu<const T, const Pivot>& factors, const MatrixView<T>& b,
                          Transpose transpose) {
  if (b.empty()) return;
  for_each_group(b, [&](const MatrixView<T>& group, auto width) {
    if (transpose == Transpose::none) return solve_plain<width()>(factors, group);
    solve_transposed<width()>(factors, group, transpose == Transpose::adjoint);
  });
}

template <Scalar T>
Outcome solve_definite_tridiagonal(Real<T>* diagonal, T* below, const MatrixView<T>& b) {
  const Index n = b.rows();
  if (n == 0) return {};
  Real<T> pivot = diagonal[0];
  for (Index k = 0;; ++k) {
    if (pivot <= 0) return {Status::not_positive_definite, k};
    if (k + 1 == n) break;
    const T element = below[k];
    below[k] = element / pivot;
    diagonal[k + 1] = pivot = diagonal[k + 1] - std::real(times(below[k], conjugate(element)));
  }
  for_each_group(b, [&](const MatrixView<T>& x, auto width) {
    std::array<T, width()> last;
    for (Index j = 0; j < width; ++j) last[j] = *x.pointer(0, j);
    for (Index k = 1; k < n; ++k) {
      for (Index j = 0; j < width; ++j) *x.pointer(k, j) = last[j] = *x.pointer(k, j) - times(below[k - 1], last[j]);
    }
    for (Index j = 0; j < width; ++j) *x.pointer(n - 1, j) = last[j] /= diagonal[n - 1];
    for (Index k = n - 2; k >= 0; --k) {
      for (Index j = 0; j < width; ++j)
        *x.pointer(k, j) = last[j] = *x.pointer(k, j) / diagonal[k] - times(conjugate(below[k]), last[j]);
    }
  });
  return {};
}

#define INSTANTIATE_FOR(T, Pivot)                           \
  TILEWORK_INSTANTIATE_FOR(tridiagonal_lu_factor, T, Pivot) \
  TILEWORK_INSTANTIATE_FOR(tridiagonal_lu_solve, T, Pivot)
#define INSTANTIATE(T) INSTANTIATE_FOR(T, std::int32_t) INSTANTIATE_FOR(T, std::int64_t)
TILEWORK_FOR_EACH_SCALAR(INSTANTIATE)
TILEWORK_INSTANTIATE(solve_definite_tridiagonal)

}  // namespace tilework::stages
