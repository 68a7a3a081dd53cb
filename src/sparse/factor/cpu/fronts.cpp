// Kernels for fronts that lie in the first-level cache. The factorizations are left-looking, a column at a time.
#include "blas/vector/cpu/dot.hpp"
#include "sparse/factor/kernels.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilework::HWY_NAMESPACE {
namespace {

using namespace sparse;

template <Scalar T>
void add_runs(std::span<const Run> runs, Index first, const T* from, T* to) {
  for (const Run run : runs) {
    const Index end = run.from + run.count;
    T* const target = to + (run.to - run.from);
    Index i = std::max<Index>(run.from, first);
    for (; i + lanes<T> <= end; i += lanes<T>) store(hn::Add(load(target + i), load(from + i)), target + i);
    for (; i < end; ++i) target[i] += from[i];
  }
}

/// Columns of a matrix, and the factors that they are multiplied by.
template <Scalar T>
struct Combination {
  const T* columns;
  Index column_stride;
  const T* factors;
  Index factor_stride;
  Index count;
  bool conjugates_factors = false;

  HWY_INLINE T factor(Index t, Index j = 0) const {
    const T x = factors[t * factor_stride + j];
    return conjugates_factors ? conjugate(x) : x;
  }
};

/// y −= the combination, in the rows from `first` to `end`.
template <Scalar T>
HWY_INLINE void subtract(const Combination<T>& terms, Index first, Index end, T* y) {
  Index i = first;
  const auto subtract_vectors = [&]<int Vectors>(std::integral_constant<int, Vectors>) TILEWORK_INLINED {
    for (; i + Vectors * lanes<T> <= end; i += Vectors * lanes<T>) {
      Vec<T> sums[Vectors];
      for (int v = 0; v < Vectors; ++v) sums[v] = load(y + i + v * lanes<T>);
      for (Index t = 0; t < terms.count; ++t) {
        const Factor<T> factor(terms.factor(t));
        const T* const column = terms.columns + t * terms.column_stride + i;
        for (int v = 0; v < Vectors; ++v) sums[v] = factor.subtract_times(load(column + v * lanes<T>), sums[v]);
      }
      for (int v = 0; v < Vectors; ++v) store(sums[v], y + i + v * lanes<T>);
    }
  };
  if (terms.count == 0) return;
  subtract_vectors(std::integral_constant<int, 4>());
  subtract_vectors(std::integral_constant<int, 1>());
  if (i == end) return;
  Vec<T> sum = load_first(y + i, end - i);
  for (Index t = 0; t < terms.count; ++t)
    sum = Factor<T>(terms.factor(t))
              .subtract_times(load_first(terms.columns + t * terms.column_stride + i, end - i), sum);
  store_up_to(sum, y + i, end - i);
}

/// A tile of C. The last tile in each direction overlaps the one before it, which does no harm since C is not read.
template <Scalar T, int Vectors, int Cols>
HWY_INLINE void multiply_tiles(const Combination<T>& terms, Index size, bool is_lower, T* c) {
  constexpr Index rows = Vectors * lanes<T>;
  for (Index left = 0; left < size; left += Cols) {
    const Index j = std::min(left, size - Cols);
    for (Index top = is_lower ? left : 0; top < size; top += rows) {
      const Index i = std::min(top, size - rows);
      Vec<T> sums[Cols][Vectors];
      TILEWORK_UNROLL_FULLY
      for (int k = 0; k < Cols * Vectors; ++k) sums[k / Vectors][k % Vectors] = zero<T>();
      for (Index t = 0; t < terms.count; ++t) {
        Vec<T> column[Vectors];
        for (int v = 0; v < Vectors; ++v) column[v] = load(terms.columns + t * terms.column_stride + i + v * lanes<T>);
        TILEWORK_UNROLL_FULLY
        for (int k = 0; k < Cols; ++k) {
          const Factor<T> factor(terms.factor(t, j + k));
          for (int v = 0; v < Vectors; ++v) sums[k][v] = factor.subtract_times(column[v], sums[k][v]);
        }
      }
      TILEWORK_UNROLL_FULLY
      for (int k = 0; k < Cols * Vectors; ++k)
        store(sums[k / Vectors][k % Vectors], c + (j + k / Vectors) * size + i + k % Vectors * lanes<T>);
    }
  }
}

template <Scalar T>
void negated_product(const MatrixView<const T>& a, const MatrixView<const T>& b, bool is_lower, T* c) {
  const Index size = a.rows();
  const Combination<T> terms{a.data(), a.col_stride(), b.data(), b.col_stride(), a.cols(), b.is_conjugated()};
  if (size >= std::max<Index>(2 * lanes<T>, 4)) return multiply_tiles<T, 2, 4>(terms, size, is_lower, c);
  if (size >= std::max<Index>(lanes<T>, 2)) return multiply_tiles<T, 1, 2>(terms, size, is_lower, c);
  for (Index j = 0; j < size; ++j) {
    for (Index i = 0; i < size; ++i) {
      T sum = 0;
      for (Index t = 0; t < terms.count; ++t) sum = subtract_times(terms.factor(t, j), a(i, t), sum);
      c[i + j * size] = sum;
    }
  }
}

template <Scalar T>
Index cholesky(const MatrixView<T>& panel) {
  const Index m = panel.rows();
  T* const l = panel.data();
  for (Index j = 0; j < panel.cols(); ++j) {
    T* const column = l + j * m;
    subtract<T>({l, m, l + j, m, j, true}, j, m, column);
    const Real<T> pivot = std::real(column[j]);
    if (!(pivot > 0)) return j;
    const Real<T> root = std::sqrt(pivot);
    const Real<T> inverse = 1 / root;
    column[j] = root;
    Index i = j + 1;
    for (; i + lanes<T> <= m; i += lanes<T>) store(hn::Mul(load(column + i), broadcast(inverse)), column + i);
    for (; i < m; ++i) column[i] *= inverse;
  }
  return panel.cols();
}

template <Scalar T>
bool try_lu(const DenseFront<T>& front, double threshold) {
  const Index m = front.panel.rows();
  const Index p = front.pivots();
  const Index border = m - p;
  T* const l = front.panel.data();
  T* const u = front.upper.data();
  for (Index j = 0; j < p; ++j) {
    T* const column = l + j * m;
    for (Index t = 0; t + 1 < j; ++t) {
      for (Index i = t + 1; i < j; ++i) column[i] = subtract_times(column[t], l[i + t * m], column[i]);
    }
    subtract<T>({l, m, column, 1, j}, j, m, column);
    const T pivot = column[j];
    const auto limit = static_cast<Real<T>>(magnitude(pivot) / threshold);
    bool is_stable = pivot != T{};
    for (Index i = j + 1; i < m; ++i) is_stable &= magnitude(column[i]) <= limit;
    if (!is_stable) return false;
    for (Index i = j + 1; i < m; ++i) column[i] /= pivot;
    subtract<T>({u, border, l + j, m, j}, 0, border, u + j * border);
  }
  return true;
}

template <Scalar T>
constexpr FrontKernels<T> front_kernels{add_runs<T>, negated_product<T>, cholesky<T>, try_lu<T>};

}  // namespace
}  // namespace tilework::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#define PROVIDE(T) TILEWORK_PROVIDE_KERNELS(sparse::FrontKernels<T>, HWY_NAMESPACE::front_kernels<T>);
TILEWORK_FOR_EACH_SCALAR(PROVIDE)
