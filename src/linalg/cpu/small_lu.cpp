// LU of a matrix so small that recursion would cost more than arithmetic. It works on a row-major copy whose rows never
// move, and keeps the multipliers apart, so that no load has to wait for narrower stores.
#include "linalg/cpu/divisor.hpp"
#include "linalg/kernels.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilework::HWY_NAMESPACE {
namespace {

/// The distance between rows.
template <Scalar T>
constexpr Index stride = round_up(small_lu_size<T>, lanes<T>);

template <Scalar T>
struct Rows {
  T* remaining;
  T* multipliers;
  /// Where each row of the permuted matrix starts in both.
  int place[small_lu_size<T>];
};

/// The row from `top` on whose element in column `top` is largest, and of equals the first.
template <Scalar T>
HWY_INLINE Index find_pivot(const Rows<T>& rows, Index top, Index count) {
  Index best = top;
  Real<T> largest = magnitude(rows.remaining[rows.place[top] + top]);
  for (Index i = top + 1; i < count; ++i) {
    const Real<T> size = magnitude(rows.remaining[rows.place[i] + top]);
    best = size > largest ? i : best;
    largest = size > largest ? size : largest;
  }
  return best;
}

/// Takes multiples of row j from the rows below it, in the columns from `col` to n. Row j passes through registers,
/// `Vectors` vectors at a time while there are that many.
template <Scalar T, int Vectors = 4>
HWY_INLINE void subtract_multiples(const Rows<T>& rows, Index j, Index col, Index m, Index n) {
  for (; n - col > (Vectors - 1) * lanes<T>; col += Vectors * lanes<T>) {
    Vec<T> u[Vectors], times_i[Vectors];
    TILEWORK_UNROLL_FULLY
    for (int v = 0; v < Vectors; ++v) {
      u[v] = load(rows.remaining + rows.place[j] + col + v * lanes<T>);
      if constexpr (ComplexScalar<T>) times_i[v] = hn::Mul(swap_parts(u[v]), alternate(Real<T>{-1}, Real<T>{1}));
    }
    for (Index i = j + 1; i < m; ++i) {
      const T multiplier = rows.multipliers[rows.place[i] + j];
      T* const row = rows.remaining + rows.place[i] + col;
      TILEWORK_UNROLL_FULLY
      for (int v = 0; v < Vectors; ++v) {
        Vec<T> x = hn::NegMulAdd(broadcast(std::real(multiplier)), u[v], load(row + v * lanes<T>));
        if constexpr (ComplexScalar<T>) x = hn::NegMulAdd(broadcast(multiplier.imag()), times_i[v], x);
        store(x, row + v * lanes<T>);
      }
    }
  }
  if constexpr (Vectors > 1) subtract_multiples<T, Vectors - 1>(rows, j, col, m, n);
}

/// Clears column j below the diagonal.
template <Scalar T>
HWY_INLINE void eliminate(const Rows<T>& rows, Index j, Index m, Index n) {
  const T pivot = rows.remaining[rows.place[j] + j];
  const NarrowDivisor<T> divisor(pivot == T{} ? T{1} : pivot);  // Below a zero pivot there are only zeros.
  for (Index i = j + 1; i < m; ++i) {
    rows.multipliers[rows.place[i] + j] = divisor.divide_one(rows.remaining[rows.place[i] + j]);
  }
  subtract_multiples(rows, j, round_down(j + 1, lanes<T>), m, n);
}

/// Two loops, since one of N² steps would be too long to unroll.
template <int N, class Visit>
HWY_INLINE void for_each_element(const Visit& visit) {
  TILEWORK_UNROLL_FULLY
  for (int j = 0; j < N; ++j) {
    TILEWORK_UNROLL_FULLY
    for (int i = 0; i < N; ++i) visit(i, j);
  }
}

/// Factors a square of at most N rows, in scalar registers.
template <Scalar T, int N>
HWY_INLINE void factor_tiny(const MatrixView<T> a, const Exchanges<Index>& exchanges, FailureSlot failure) {
  if constexpr (N > 1) {
    if (a.rows() < N) return factor_tiny<T, N - 1>(a, exchanges, failure);
  }
  T x[N][N];
  for_each_element<N>([&](int i, int j) TILEWORK_INLINED { x[i][j] = a(i, j); });
  TILEWORK_UNROLL_FULLY
  for (int j = 0; j < N; ++j) {
    int pivot = j;
    Real<T> largest = magnitude(x[j][j]);
    TILEWORK_UNROLL_FULLY
    for (int i = j + 1; i < N; ++i) {
      if (magnitude(x[i][j]) > largest) pivot = i, largest = magnitude(x[i][j]);
    }
    TILEWORK_UNROLL_FULLY
    for (int i = j + 1; i < N; ++i) {
      TILEWORK_UNROLL_FULLY
      for (int k = 0; k < N; ++k) {
        if (i == pivot) std::swap(x[j][k], x[i][k]);
      }
    }
    exchanges.pivots(j) = exchanges.first_row + pivot;
    if (largest == 0) failure.record(j);
    const NarrowDivisor<T> divisor(largest == 0 ? T{1} : x[j][j]);
    TILEWORK_UNROLL_FULLY
    for (int i = j + 1; i < N; ++i) {
      x[i][j] = divisor.divide_one(x[i][j]);
      TILEWORK_UNROLL_FULLY
      for (int k = j + 1; k < N; ++k) x[i][k] = subtract_times(x[i][j], x[j][k], x[i][k]);
    }
  }
  for_each_element<N>([&](int i, int j) TILEWORK_INLINED { a(i, j) = x[i][j]; });
}

template <Scalar T>
void factor_small(const MatrixView<T>& view, const Exchanges<Index>& exchanges, FailureSlot failure) {
  constexpr int tiny_size = RealScalar<T> ? 8 : 6;  // Beyond this, spilling costs more than the loops.
  const MatrixView<T> a = view;                     // A copy, which no store can change.
  const Index m = a.rows(), n = a.cols();
  if (m == n && n <= tiny_size) return factor_tiny<T, tiny_size>(a, exchanges, failure);

  HWY_ALIGN Real<T> storage[2][small_lu_size<T> * stride<T> * parts<T>];
  Rows<T> rows;  // NOLINT(cppcoreguidelines-pro-type-member-init)
  rows.remaining = reinterpret_cast<T*>(storage[0]), rows.multipliers = reinterpret_cast<T*>(storage[1]);
  for (Index i = 0; i < m; ++i) {
    rows.place[i] = static_cast<int>(i * stride<T>);
    store(zero<T>(), rows.remaining + i * stride<T> + round_down(n - 1, lanes<T>));
    for (Index j = 0; j < n; ++j) rows.remaining[i * stride<T> + j] = a(i, j);
  }

  for (Index j = 0; j < n; ++j) {
    const Index pivot = find_pivot(rows, j, m);
    exchanges.pivots(j) = exchanges.first_row + pivot;
    std::swap(rows.place[j], rows.place[pivot]);
    if (rows.remaining[rows.place[j] + j] == T{}) failure.record(j);
    eliminate(rows, j, m, n);
  }

  for (Index i = 0; i < m; ++i) {
    for (Index j = 0; j < std::min(i, n); ++j) a(i, j) = rows.multipliers[rows.place[i] + j];
    for (Index j = i; j < n; ++j) a(i, j) = rows.remaining[rows.place[i] + j];
  }
}

}  // namespace
}  // namespace tilework::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#define PROVIDE(T) TILEWORK_PROVIDE_KERNELS(SmallLuKernels<T>, SmallLuKernels<T>{HWY_NAMESPACE::factor_small<T>});
TILEWORK_FOR_EACH_SCALAR(PROVIDE)
