// The leaf of Cholesky: a left-looking factorization of a padded copy, one whole column in registers at a time.
#include "linalg/cholesky/kernels.hpp"
#include "runtime/cpu/simd.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilework::HWY_NAMESPACE {
namespace {

using namespace linalg;

/// A column of this many elements takes half of the registers, unless that would be more than 32.
template <Scalar T>
constexpr Index leaf_size = std::min<Index>(32, lanes<T>* Index{vector_registers / 2});

/// A subnormal pivot has no reciprocal, so its column is scaled at once, below the diagonal.
template <Scalar T>
HWY_NOINLINE void scale_below_pivot(T* pivot, Index count) {
  const Real<T> root = std::sqrt(std::real(*pivot));
  for (Index i = 1; i < count; ++i) pivot[i] /= root;
}

template <RealScalar R>
HWY_INLINE bool is_subnormal(R pivot) {
  return pivot < std::numeric_limits<R>::min();
}

/// Factors the columns whose diagonal element is in the top one of the last `Vectors` vectors, then those that follow.
/// `l` points at that corner, with `done` finished columns on its left, and `n` columns remain.
///
/// Columns are kept unscaled, as L·D^½, so that the next one waits for a division but not for a square root.
/// Returns how many more columns had a positive pivot.
template <Scalar T, int Vectors>
HWY_NOINLINE Index factor_columns(T* l, Index done, Index n, Real<T>* reciprocals) {
  constexpr Index stride = leaf_size<T>;
  if constexpr (Vectors > 1) {
    if (n <= (Vectors - 1) * lanes<T>) return factor_columns<T, Vectors - 1>(l, done, n, reciprocals);
  }
  for (Index j = 0; j < std::min(n, lanes<T>); ++j) {
    T* const column = l + j * stride;
    Vec<T> x[Vectors];
    TILEWORK_UNROLL_FULLY
    for (int v = 0; v < Vectors; ++v) x[v] = load(column + v * lanes<T>);
    for (Index p = -done; p < j; ++p) {
      const T* const earlier = l + p * stride;
      const Factor<T> factor(conjugate(earlier[j]) * reciprocals[p]);
      TILEWORK_UNROLL_FULLY
      for (int v = 0; v < Vectors; ++v) x[v] = factor.subtract_times(load(earlier + v * lanes<T>), x[v]);
    }
    x[0] = hn::IfThenZeroElse(first<T>(j), x[0]);
    TILEWORK_UNROLL_FULLY
    for (int v = 0; v < Vectors; ++v) store(x[v], column + v * lanes<T>);
    const Real<T> pivot = std::real(column[j]);
    if (!(pivot > 0)) return j;
    reciprocals[j] = 1 / pivot;
    if (HWY_UNLIKELY(is_subnormal(pivot))) {
      scale_below_pivot(column + j, Vectors * lanes<T> - j);
      reciprocals[j] = 1;
    }
  }
  if constexpr (Vectors > 1) {
    T* const corner = l + lanes<T> * (stride + 1);
    return lanes<T> + factor_columns<T, Vectors - 1>(corner, done + lanes<T>, n - lanes<T>, reciprocals + lanes<T>);
  }
  return n;
}

/// So few columns are quicker in scalar registers than by way of a copy.
template <Scalar T>
constexpr int tiny_size = RealScalar<T> ? 9 : 5;

/// Returns false, having written nothing, unless every pivot is a positive normal number.
template <Scalar T, int N = tiny_size<T>>
HWY_INLINE bool factor_if_tiny(const MatrixView<T> a) {
  if constexpr (N > 1) {
    if (a.rows() < N) return factor_if_tiny<T, N - 1>(a);
  }
  if (a.rows() != N) return false;
  T l[N][N];
  Real<T> reciprocals[N];
  TILEWORK_UNROLL_FULLY
  for (int j = 0; j < N; ++j) {
    TILEWORK_UNROLL_FULLY
    for (int i = j; i < N; ++i) {
      l[j][i] = a(i, j);
      TILEWORK_UNROLL_FULLY
      for (int p = 0; p < j; ++p) l[j][i] = subtract_times(conjugate(l[p][j]) * reciprocals[p], l[p][i], l[j][i]);
    }
    if (!(std::real(l[j][j]) >= std::numeric_limits<Real<T>>::min())) return false;
    reciprocals[j] = 1 / std::real(l[j][j]);
  }
  TILEWORK_UNROLL_FULLY
  for (int j = 0; j < N; ++j) {
    const Real<T> root = std::sqrt(std::real(l[j][j])), scale = 1 / root;
    a(j, j) = root;
    TILEWORK_UNROLL_FULLY
    for (int i = j + 1; i < N; ++i) a(i, j) = l[j][i] * scale;
  }
  return true;
}

template <Scalar T>
void factor_leaf(const Context& /*context*/, const MatrixView<T>& a, FailureSlot failure) {
  if (failure.is_set() || factor_if_tiny(a)) return;
  constexpr Index size = leaf_size<T>;
  const Index n = a.rows();
  const Index padded = round_up(n, lanes<T>);
  HWY_ALIGN Real<T> storage[(size * size + lanes<T>)*parts<T>];
  Real<T> reciprocals[size];
  T* const l = reinterpret_cast<T*>(storage);

  for (Index j = 0; j < n; ++j) {
    T* const column = l + j * size;
    store(zero<T>(), column + round_down(j, lanes<T>));
    store(zero<T>(), column + padded - lanes<T>);
    if (a.row_stride() == 1) {
      for (Index i = j; i < n; i += lanes<T>) store(load_up_to(a.pointer(i, j), n - i), column + i);
    } else {
      for (Index i = j; i < n; ++i) column[i] = a(i, j);
    }
  }

  const Index factored = factor_columns<T, size / lanes<T>>(l, 0, n, reciprocals);

  for (Index j = 0; j < factored; ++j) {
    const T* const column = l + j * size;
    const Real<T> root = std::sqrt(std::real(column[j]));
    const Real<T> scale = is_subnormal(std::real(column[j])) ? 1 : 1 / root;
    a(j, j) = root;
    if (a.row_stride() == 1) {
      for (Index i = j + 1; i < n; i += lanes<T>) {
        store_up_to(hn::Mul(load(column + i), broadcast(scale)), a.pointer(i, j), n - i);
      }
    } else {
      for (Index i = j + 1; i < n; ++i) a(i, j) = column[i] * scale;
    }
  }
  if (factored < n) {
    a(factored, factored) = std::real(l[factored * (size + 1)]);
    failure.record(factored);
  }
}

}  // namespace
}  // namespace tilework::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#define PROVIDE(T)                                                                                                 \
  TILEWORK_PROVIDE_KERNELS(linalg::CholeskyKernels<T>,                                                             \
                           (linalg::CholeskyKernels<T>{HWY_NAMESPACE::leaf_size<T>, HWY_NAMESPACE::factor_leaf<T>, \
                                                       HWY_NAMESPACE::leaf_size<T>}));
TILEWORK_FOR_EACH_SCALAR(PROVIDE)
