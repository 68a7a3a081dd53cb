// Levels 1 and 2 on contiguous runs. An element's lane follows from its index alone, so sums do not depend on
// addresses.
#include "blas/gemm/cpu/epilogue.hpp"
#include "blas/vector/cpu/dot.hpp"
#include "blas/vector/kernels.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilework::HWY_NAMESPACE {
namespace {

using namespace blas;

/// Sums in flight that hide the latency of a multiply-add.
constexpr int chains = 4;

/// Calls `step(chain, i, count)` for each vector of a run. Only for the last is `count` not the constant `lanes`.
template <Scalar T, class Step>
HWY_INLINE void for_each_vector(Index n, const Step& step) {
  Index i = 0;
  for (; i + chains * lanes<T> <= n; i += chains * lanes<T>) {
    TILEWORK_UNROLL_FULLY
    for (int chain = 0; chain < chains; ++chain) step(chain, i + chain * lanes<T>, lanes<T>);
  }
  for (; i + lanes<T> <= n; i += lanes<T>) step(0, i, lanes<T>);
  if (i < n) step(1, i, n - i);
}

template <Scalar T>
HWY_INLINE T joined(Dot<T> (&dots)[chains], bool conjugates_x) {
  TILEWORK_UNROLL_FULLY
  for (int chain = 1; chain < chains; ++chain) dots[0].add(dots[chain]);
  return dots[0].value(conjugates_x);
}

template <Scalar T>
void scale(Index n, T alpha, T* y) {
  for_each_vector<T>(n, [&](int /*chain*/, Index i, Index count)
                            TILEWORK_INLINED { store_up_to(scaled(alpha, load_up_to(y + i, count)), y + i, count); });
}

template <Scalar T>
void add_scaled(Index n, T alpha, const T* x, T* y) {
  const Factor<T> negated(-alpha);
  for_each_vector<T>(n, [&](int /*chain*/, Index i, Index count) TILEWORK_INLINED {
    store_up_to(negated.subtract_times(load_up_to(x + i, count), load_up_to(y + i, count)), y + i, count);
  });
}

template <Scalar T>
void swap(Index n, T* x, T* y) {
  for_each_vector<T>(n, [&](int /*chain*/, Index i, Index count) TILEWORK_INLINED {
    const Vec<T> held = load_up_to(x + i, count);
    store_up_to(load_up_to(y + i, count), x + i, count);
    store_up_to(held, y + i, count);
  });
}

template <Scalar T>
void rotate(Index n, const PlaneMap<Real<T>>& map, T* x, T* y) {
  const Vec<T> xx = broadcast(map.xx), xy = broadcast(map.xy), yx = broadcast(map.yx), yy = broadcast(map.yy);
  for_each_vector<T>(n, [&](int /*chain*/, Index i, Index count) TILEWORK_INLINED {
    const Vec<T> u = load_up_to(x + i, count);
    const Vec<T> v = load_up_to(y + i, count);
    store_up_to(hn::MulAdd(yx, u, hn::Mul(yy, v)), y + i, count);
    store_up_to(hn::MulAdd(xy, v, hn::Mul(xx, u)), x + i, count);
  });
}

template <Scalar T>
T dot(Index n, const T* x, bool conjugates_x, const T* y) {
  Dot<T> dots[chains];
  for_each_vector<T>(n, [&](int chain, Index i, Index count)
                            TILEWORK_INLINED { dots[chain].add(load_up_to(x + i, count), load_up_to(y + i, count)); });
  return joined(dots, conjugates_x);
}

template <Scalar T>
Real<T> sum_of_squares(Index n, Real<T> factor, const T* x) {
  Dot<Real<T>> dots[chains];
  for_each_vector<T>(n, [&](int chain, Index i, Index count) TILEWORK_INLINED {
    const Vec<T> v = hn::Mul(broadcast(factor), load_up_to(x + i, count));
    dots[chain].add(v, v);
  });
  return joined(dots, false);
}

template <Scalar T>
Real<T> magnitude_sum(Index n, const T* x) {
  Dot<Real<T>> dots[chains];
  for_each_vector<T>(n, [&](int chain, Index i, Index count) TILEWORK_INLINED {
    dots[chain].add(hn::Abs(load_up_to(x + i, count)), broadcast<Real<T>>(1));
  });
  return joined(dots, false);
}

template <Scalar T>
typename VectorKernels<T>::Largest largest_magnitude(Index n, const T* x) {
  const Vec<T> none = broadcast<Real<T>>(-1);
  const auto magnitudes = [&](Index i, Index count) TILEWORK_INLINED {
    const Vec<T> v = hn::Abs(load_up_to(x + i, count));
    const Vec<T> sizes = ComplexScalar<T> ? hn::Add(v, swap_parts(v)) : v;
    return count < lanes<T> ? hn::IfThenElse(first<T>(count), sizes, none) : sizes;
  };
  Vec<T> most[chains]{none, none, none, none};
  for_each_vector<T>(n, [&](int chain, Index i, Index count) TILEWORK_INLINED {
    const Vec<T> sizes = magnitudes(i, count);
    most[chain] = hn::IfThenElse(hn::Gt(sizes, most[chain]), sizes, most[chain]);
  });
  const Vec<T> largest = hn::MaxOfLanes(Tag<T>(), hn::Max(hn::Max(most[0], most[1]), hn::Max(most[2], most[3])));
  for (Index i = 0; i < n; i += lanes<T>) {
    const Index lane = hn::FindFirstTrue(Tag<T>(), hn::Eq(magnitudes(i, n - i), largest));
    if (lane >= 0) return {hn::GetLane(largest), i + lane / parts<T>};
  }
  return {-1, 0};
}

template <Scalar T>
T add_scaled_and_dot(Index n, T alpha, const T* a, const T* x, T* y) {
  const Factor<T> negated(-alpha);
  Dot<T> dots[chains];
  for_each_vector<T>(n, [&](int chain, Index i, Index count) TILEWORK_INLINED {
    const Vec<T> column = load_up_to(a + i, count);
    dots[chain].add(column, load_up_to(x + i, count));
    store_up_to(negated.subtract_times(column, load_up_to(y + i, count)), y + i, count);
  });
  return joined(dots, true);
}

/// Columns that are read at once: enough streams to keep memory busy, and few enough to have registers.
template <Scalar T>
constexpr int streams = 8 / parts<T>;

template <Scalar T, int Cols = streams<T>>
void add_columns(const MatrixView<const T>& a, Real<T> sign, const T* x, T* y) {
  const Index stride = a.col_stride();
  Index j = 0;
  for (; j + Cols <= a.cols(); j += Cols) {
    Factor<T> negated[Cols];
    for (int k = 0; k < Cols; ++k) negated[k] = Factor<T>(-sign * x[j + k]);
    for_each_row<T>(a.rows(), [&, columns = a.pointer(0, j)](Index i, Index count) TILEWORK_INLINED {
      Vec<T> sum = load_up_to(y + i, count);
      TILEWORK_UNROLL_FULLY
      for (int k = 0; k < Cols; ++k) sum = negated[k].subtract_times(load_up_to(columns + i + k * stride, count), sum);
      store_up_to(sum, y + i, count);
    });
  }
  if constexpr (Cols > 1) add_columns<T, Cols / 2>(a.cols_from(j), sign, x + j, y);
}

template <Scalar T, int Cols = streams<T>>
void dot_columns(const MatrixView<const T>& a, bool conjugates_a, const T* x, T* y) {
  const Index stride = a.col_stride();
  Index j = 0;
  for (; j + Cols <= a.cols(); j += Cols) {
    Dot<T> dots[Cols];
    for_each_row<T>(a.rows(), [&, columns = a.pointer(0, j)](Index i, Index count) TILEWORK_INLINED {
      const Vec<T> factors = load_up_to(x + i, count);
      TILEWORK_UNROLL_FULLY
      for (int k = 0; k < Cols; ++k) dots[k].add(load_up_to(columns + i + k * stride, count), factors);
    });
    TILEWORK_UNROLL_FULLY
    for (int k = 0; k < Cols; ++k) y[j + k] += dots[k].value(conjugates_a);
  }
  if constexpr (Cols > 1) dot_columns<T, Cols / 2>(a.cols_from(j), conjugates_a, x, y + j);
}

template <Scalar T, int Cols = streams<T>>
void add_outer(T alpha, const T* x, const T* y, const MatrixView<T>& a) {
  const Index stride = a.col_stride();
  Index j = 0;
  for (; j + Cols <= a.cols(); j += Cols) {
    Factor<T> negated[Cols];
    for (int k = 0; k < Cols; ++k) negated[k] = Factor<T>(-times(alpha, conjugate(y[j + k])));
    for_each_row<T>(a.rows(), [&, columns = a.pointer(0, j)](Index i, Index count) TILEWORK_INLINED {
      const Vec<T> factors = load_up_to(x + i, count);
      TILEWORK_UNROLL_FULLY
      for (int k = 0; k < Cols; ++k) {
        T* const place = columns + i + k * stride;
        store_up_to(negated[k].subtract_times(factors, load_up_to(place, count)), place, count);
      }
    });
  }
  if constexpr (Cols > 1) add_outer<T, Cols / 2>(alpha, x, y + j, a.cols_from(j));
}

/// The rows that a few neighbouring columns all have go in vectors. The others, near the edges of the band, go singly.
template <Scalar T, Pass Kind, int Cols = 4>
void add_banded(const unchecked::Banded<const T>& a, Range cols, bool with_diagonal, const T* x, T* y) {
  constexpr bool adds = Kind != Pass::transposed, dots = Kind != Pass::plain, conjugates = Kind == Pass::hermitian;
  const Index above = a.above > 0 || with_diagonal ? a.above : -1, below = a.above == 0 || with_diagonal ? a.below : -1;
  const auto first_of = [&](Index j) { return std::clamp<Index>(j - above, 0, a.rows); };
  const auto end_of = [&](Index j) { return std::min(j + below + 1, a.rows); };
  Index j = cols.first;
  for (; j + Cols <= cols.end(); j += Cols) {
    const Index first = first_of(j + Cols - 1),
                end = first + round_down(std::max<Index>(end_of(j) - first, 0), lanes<T>);
    const T* columns[Cols];
    Factor<T> negated[Cols];
    Dot<T> sums[Cols];
    for (int k = 0; k < Cols; ++k) columns[k] = a.column(j + k);
    for (int k = 0; k < Cols && adds; ++k) negated[k] = Factor<T>(-x[j + k]);
    for (Index i = first; i < end; i += lanes<T>) {
      Vec<T> sum = load(adds ? y + i : x + i);
      const Vec<T> factors = dots ? load(x + i) : sum;
      TILEWORK_UNROLL_FULLY
      for (int k = 0; k < Cols; ++k) {
        const Vec<T> elements = load(columns[k] + i);
        if constexpr (adds) sum = negated[k].subtract_times(elements, sum);
        if constexpr (dots) sums[k].add(elements, factors);
      }
      if constexpr (adds) store(sum, y + i);
    }
    TILEWORK_UNROLL_FULLY
    for (int k = 0; k < Cols; ++k) {
      const T weight = adds ? x[j + k] : T{};
      T total = dots && first < end ? sums[k].value(conjugates) : T{};
      const auto add_singly = [&](Index from, Index to) TILEWORK_INLINED {
        for (Index i = from; i < to; ++i) {
          const T element = columns[k][i];
          if constexpr (adds) y[i] += times(element, weight);
          if constexpr (dots) total += times(conjugates ? conjugate(element) : element, x[i]);
          asm("" : "+r"(i));  // These loops are too short to repay being vectorized.
        }
      };
      add_singly(first_of(j + k), std::min(first, end_of(j + k)));
      add_singly(end, end_of(j + k));
      if constexpr (dots) y[j + k] += total;
    }
  }
  if constexpr (Cols > 1) add_banded<T, Kind, 1>(a, {j, cols.end() - j}, with_diagonal, x, y);
}

template <Scalar T>
constexpr VectorKernels<T> vector_kernels{
    scale<T>,
    add_scaled<T>,
    swap<T>,
    rotate<T>,
    dot<T>,
    sum_of_squares<T>,
    magnitude_sum<T>,
    largest_magnitude<T>,
    add_scaled_and_dot<T>,
    add_columns<T>,
    dot_columns<T>,
    add_outer<T>,
    {add_banded<T, Pass::plain>, add_banded<T, Pass::transposed>, add_banded<T, Pass::hermitian>}};

}  // namespace
}  // namespace tilework::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#define PROVIDE(T) TILEWORK_PROVIDE_KERNELS(blas::VectorKernels<T>, HWY_NAMESPACE::vector_kernels<T>);
TILEWORK_FOR_EACH_SCALAR(PROVIDE)
