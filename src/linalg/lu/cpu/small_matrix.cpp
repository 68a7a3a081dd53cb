// LU of a matrix so small that recursion would cost more than arithmetic. It works on a row-major copy, which it
// updates only in whole vectors, so that no load has to wait for narrower stores.
#include "array/cpu/copy_block.hpp"
#include "linalg/common/cpu/divisor.hpp"
#include "linalg/lu/kernels.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilework::HWY_NAMESPACE {
namespace {

using namespace linalg;

/// How much of the pivot's row the registers hold at once.
constexpr int most_vectors = 4;

/// An m×n matrix whose rows are padded to whole vectors.
template <Scalar T>
struct Rows {
  static constexpr Index stride = round_up(small_lu_size<T>, lanes<T>);
  HWY_INLINE T* operator[](Index i) const { return data + i * stride; }

  T* data;
  Index m, n;
};

/// The row from j on whose element in column j is largest, and of equals the first.
template <Scalar T>
HWY_INLINE Index find_pivot(Rows<T> a, Index j) {
  Index best = j;
  Real<T> largest = magnitude(a[j][j]);
  for (Index i = j + 1; i < a.m; ++i) {
    const Real<T> size = magnitude(a[i][j]);
    best = size > largest ? i : best;
    largest = size > largest ? size : largest;
  }
  return best;
}

template <Scalar T>
HWY_INLINE void exchange(Rows<T> a, Index i, Index j) {
  for (Index col = 0; col < a.n; col += lanes<T>) {
    const Vec<T> upper = load(a[i] + col);
    store(load(a[j] + col), a[i] + col);
    store(upper, a[j] + col);
  }
}

/// Takes multiples of row j from the rows below it, in the columns from `col` on. Row j passes through registers,
/// `Vectors` vectors at a time while there are that many. The `First` pass holds column j, and leaves the multipliers
/// there.
template <Scalar T, bool First, int Vectors = most_vectors>
HWY_INLINE void eliminate(Rows<T> a, Index j, Index col, const NarrowDivisor<T>& divisor) {
  for (; a.n - col > (Vectors - 1) * lanes<T>; col += Vectors * lanes<T>) {
    Vec<T> u[Vectors], times_i[Vectors];
    TILEWORK_UNROLL_FULLY
    for (int v = 0; v < Vectors; ++v) {
      u[v] = load(a[j] + col + v * lanes<T>);
      if constexpr (ComplexScalar<T>) times_i[v] = hn::Mul(swap_parts(u[v]), alternate(Real<T>{-1}, Real<T>{1}));
    }
    for (Index i = j + 1; i < a.m; ++i) {
      const T multiplier = First ? divisor.divide_one(a[i][j]) : a[i][j];
      const Vec<T> real = broadcast(std::real(multiplier)), imaginary = broadcast(std::imag(multiplier));
      TILEWORK_UNROLL_FULLY
      for (int v = 0; v < Vectors; ++v) {
        const Vec<T> old = load(a[i] + col + v * lanes<T>);
        Vec<T> x = hn::NegMulAdd(real, u[v], old);
        if constexpr (ComplexScalar<T>) x = hn::NegMulAdd(imaginary, times_i[v], x);
        if (First && v == 0) {
          x = hn::IfThenElse(first<T>(j - col + 1), ComplexScalar<T> ? hn::OddEven(imaginary, real) : real, x);
          x = hn::IfThenElse(first<T>(j - col), old, x);
        }
        store(x, a[i] + col + v * lanes<T>);
      }
    }
    if constexpr (First && Vectors == most_vectors) return eliminate<T, false>(a, j, col + Vectors * lanes<T>, divisor);
  }
  if constexpr (Vectors > 1) eliminate<T, First, Vectors - 1>(a, j, col, divisor);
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
      if (magnitude(x[i][j]) > largest) {
        pivot = i;
        largest = magnitude(x[i][j]);
      }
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
void factor_small(const MatrixView<T>& a, const Exchanges<Index>& exchanges, FailureSlot failure) {
  constexpr int tiny_size = RealScalar<T> ? 8 : 6;  // Beyond this, spilling costs more than the loops.
  const Index m = a.rows(), n = a.cols();
  if (m == n && n <= tiny_size) return factor_tiny<T, tiny_size>(a, exchanges, failure);

  HWY_ALIGN Real<T> storage[small_lu_size<T> * Rows<T>::stride * parts<T>];
  const Rows<T> rows{reinterpret_cast<T*>(storage), m, n};
  const MatrixView<T> copy = row_major(rows.data, m, n, Rows<T>::stride);
  for (Index i = 0; i < m; ++i) store(zero<T>(), rows[i] + round_down(n - 1, lanes<T>));
  copy_block<T>(a, copy);

  for (Index j = 0; j < n; ++j) {
    const Index best = find_pivot(rows, j);
    const T pivot = rows[best][j];
    exchanges.pivots(j) = exchanges.first_row + best;
    exchange(rows, j, best);
    if (pivot == T{}) failure.record(j);
    const NarrowDivisor<T> divisor(pivot == T{} ? T{1} : pivot);  // Below a zero pivot there are only zeros.
    eliminate<T, true>(rows, j, round_down(j, lanes<T>), divisor);
  }
  copy_block<T>(copy, a);
}

}  // namespace
}  // namespace tilework::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#define PROVIDE(T) \
  TILEWORK_PROVIDE_KERNELS(linalg::SmallLuKernels<T>, linalg::SmallLuKernels<T>{HWY_NAMESPACE::factor_small<T>});
TILEWORK_FOR_EACH_SCALAR(PROVIDE)
