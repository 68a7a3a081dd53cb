#include "linalg/mixed/passes.hpp"

#include "blas/vector/cpu/dot.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilework::HWY_NAMESPACE {
namespace {

using namespace linalg;

using V = Vec<double>;

/// Terms that are summed plainly, before their sum joins the compensated one.
constexpr int plain_terms = 8;

/// A complex element has its modulus in both its lanes.
template <DoubleScalar T>
HWY_INLINE V modulus(V x) {
  if constexpr (RealScalar<T>) return hn::Abs(x);
  const V squares = hn::Mul(x, x);
  return hn::Sqrt(hn::Add(squares, swap_parts(squares)));
}

template <DoubleScalar T, int Cols = 4>
void narrow(const MatrixView<const T>& a, double scale, const MatrixView<Single<T>>& single, double* col_sums,
            double* row_sums) {
  const hn::Rebind<float, Tag<T>> floats;
  const V factor = broadcast(scale);
  const Index from_stride = a.col_stride(), to_stride = single.col_stride();
  Index j = 0;
  for (; j + Cols <= a.cols(); j += Cols) {
    const T* const from = a.pointer(0, j);
    Single<T>* const to = single.pointer(0, j);
    V down[Cols];
    for (V& sum : down) sum = zero<T>();
    for_each_row<T>(a.rows(), [&](Index i, Index count) TILEWORK_INLINED {
      V across = load_up_to(row_sums + i * parts<T>, count * parts<T>);
      TILEWORK_UNROLL_FULLY
      for (int k = 0; k < Cols; ++k) {
        const V x = hn::Mul(load_up_to(from + i + k * from_stride, count), factor), size = modulus<T>(x);
        down[k] = hn::Add(down[k], size);
        across = hn::Add(across, size);
        if (count == lanes<T>) {
          hn::StoreU(hn::DemoteTo(floats, x), floats, as_real(to + i + k * to_stride));
        } else {
          store_lanes(hn::DemoteTo(floats, x), floats, as_real(to + i + k * to_stride), count * parts<T>);
        }
      }
      store_up_to(across, row_sums + i * parts<T>, count * parts<T>);
    });
    for (int k = 0; k < Cols; ++k) col_sums[j + k] += total<double>(down[k]) / parts<T>;
  }
  if constexpr (Cols > 1) narrow<T, 1>(a.cols_from(j), scale, single.cols_from(j), col_sums + j, row_sums);
}

template <DoubleScalar T>
bool agrees(const MatrixView<const T>& a, const MatrixView<const T>& image, const double* rows, const double* cols) {
  auto all = first<T>(lanes<T>);
  for (Index j = 0; j < a.cols(); ++j) {
    const T *const own = a.pointer(0, j), *const other = image.pointer(0, j);
    const V of_col = broadcast(cols[j]);
    for_each_row<T>(a.rows(), [&](Index i, Index count) TILEWORK_INLINED {
      const V difference = hn::Abs(hn::Sub(load_up_to(own + i, count), load_up_to(other + i, count)));
      all = hn::And(all, hn::Le(difference, hn::Mul(load_up_to(rows + i * parts<T>, count * parts<T>), of_col)));
    });
  }
  return hn::AllTrue(Tag<T>(), all);
}

/// Elements of x, ready to multiply as many of A.
template <DoubleScalar T>
struct Multiplier {
  HWY_INLINE Multiplier() {}
  HWY_INLINE explicit Multiplier(V x) : real(x), size(hn::Abs(x)) {
    if constexpr (ComplexScalar<T>) {
      real = hn::DupEven(x);
      imaginary = hn::Mul(hn::DupOdd(x), alternate(-1.0, 1.0));
      size = hn::Add(size, swap_parts(size));
    }
  }

  HWY_INLINE void subtract(V a, V& sum, V& sizes) const {
    sum = hn::NegMulAdd(real, a, sum);
    if constexpr (ComplexScalar<T>) sum = hn::NegMulAdd(imaginary, swap_parts(a), sum);
    sizes = hn::MulAdd(size, hn::Abs(a), sizes);
  }

  V real, imaginary, size;
};

/// Knuth's exact sum: what `high` loses goes to `low`.
HWY_INLINE void add_exactly(V term, V& high, V& low) {
  const V sum = hn::Add(high, term), added = hn::Sub(sum, high);
  low = hn::Add(low, hn::Add(hn::Sub(high, hn::Sub(sum, added)), hn::Sub(term, added)));
  high = sum;
}

template <DoubleScalar T>
HWY_INLINE void join(const Residual<T>& r, Index i, Index count, V sum, V sizes) {
  V high = load_up_to(r.high + i, count), low = load_up_to(r.low + i, count);
  add_exactly(sum, high, low);
  store_up_to(high, r.high + i, count);
  store_up_to(low, r.low + i, count);
  store_up_to(hn::Add(sizes, load_up_to(r.sizes + i, count)), r.sizes + i, count);
}

template <DoubleScalar T, int Cols = plain_terms>
void subtract_product(const MatrixView<const T>& a, const std::array<Residual<T>, 2>& residuals) {
  std::array<Residual<T>, 2> r = residuals;
  const Index stride = a.col_stride();
  Index j = 0;
  for (; j + Cols <= a.cols(); j += Cols) {
    Multiplier<T> x[Cols][2];
    for (int s = 0; s < 2; ++s) {
      for (int k = 0; k < Cols; ++k, ++r[s].x)
        x[k][s] = Multiplier<T>(RealScalar<T> ? broadcast(std::real(*r[s].x))
                                              : alternate(std::real(*r[s].x), std::imag(*r[s].x)));
    }
    for_each_row<T>(a.rows(), [&, columns = a.pointer(0, j)](Index i, Index count) TILEWORK_INLINED {
      V sums[]{zero<T>(), zero<T>()}, sizes[]{zero<T>(), zero<T>()};
      TILEWORK_UNROLL_FULLY
      for (int k = 0; k < Cols; ++k) {
        const V column = load_up_to(columns + i + k * stride, count);
        x[k][0].subtract(column, sums[0], sizes[0]);
        x[k][1].subtract(column, sums[1], sizes[1]);
      }
      join(r[0], i, count, sums[0], sizes[0]);
      join(r[1], i, count, sums[1], sizes[1]);
    });
  }
  if constexpr (Cols > 1) subtract_product<T, 1>(a.cols_from(j), r);
}

/// Adds what the lanes have gathered to element i of a residual.
template <DoubleScalar T>
void join_lanes(const Residual<T>& r, Index i, V high, V low, V sizes) {
  T highs[lanes<T>], lows[lanes<T>], all_sizes[lanes<T>];
  store(high, highs);
  store(low, lows);
  store(sizes, all_sizes);
  for (Index lane = 0; lane < lanes<T>; ++lane) {
    const T sum = r.high[i] + highs[lane], added = sum - r.high[i];
    r.low[i] += lows[lane] + ((r.high[i] - (sum - added)) + (highs[lane] - added));
    r.high[i] = sum;
    r.sizes[i] += all_sizes[lane];
  }
}

template <DoubleScalar T>
void subtract_transposed_product(const MatrixView<const T>& a, const std::array<Residual<T>, 2>& residuals) {
  const Index n = a.rows();
  const T *const x0 = residuals[0].x, *const x1 = residuals[1].x;
  for (Index j = 0; j < a.cols(); j += 2) {
    const T *const left = a.pointer(0, j), *const right = a.pointer(0, std::min(j + 1, a.cols() - 1));
    V sums[4], high[4], low[4], sizes[4];  // For two columns, with each x.
    for (int k = 0; k < 4; ++k) sums[k] = high[k] = low[k] = sizes[k] = zero<T>();
    for (Index top = 0; top < n; top += plain_terms * lanes<T>) {
      for_each_row<T>(std::min(plain_terms * lanes<T>, n - top), [&](Index offset, Index count) TILEWORK_INLINED {
        const Index i = top + offset;
        const V columns[]{load_up_to(left + i, count), load_up_to(right + i, count)};
        const Multiplier<T> x[]{Multiplier<T>(load_up_to(x0 + i, count)), Multiplier<T>(load_up_to(x1 + i, count))};
        TILEWORK_UNROLL_FULLY
        for (int k = 0; k < 4; ++k) x[k % 2].subtract(columns[k / 2], sums[k], sizes[k]);
      });
      TILEWORK_UNROLL_FULLY
      for (int k = 0; k < 4; ++k) {
        add_exactly(sums[k], high[k], low[k]);
        sums[k] = zero<T>();
      }
    }
    TILEWORK_UNROLL_FULLY
    for (int k = 0; k < 4; ++k) {
      if (j + k / 2 < a.cols()) join_lanes(residuals[k % 2], j + k / 2, high[k], low[k], sizes[k]);
    }
  }
}

template <DoubleScalar T>
constexpr MixedKernels<T> mixed_kernels{narrow<T>, agrees<T>, subtract_product<T>, subtract_transposed_product<T>};

}  // namespace
}  // namespace tilework::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

TILEWORK_PROVIDE_KERNELS(linalg::MixedKernels<double>, HWY_NAMESPACE::mixed_kernels<double>);
TILEWORK_PROVIDE_KERNELS(linalg::MixedKernels<std::complex<double>>,
                         HWY_NAMESPACE::mixed_kernels<std::complex<double>>);
