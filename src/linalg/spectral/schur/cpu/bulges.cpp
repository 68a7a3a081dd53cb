// Small reflectors and small products. Scalars and vectors round alike, so an element's bits do not depend on where a
// caller's ranges end.
#include "array/cpu/copy_block.hpp"
#include "linalg/qr/householder.hpp"
#include "linalg/spectral/schur/schur.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilework::HWY_NAMESPACE {
namespace {

using namespace linalg;

/// The reflector that takes (x, y, z) to (β, 0, 0). Overwrites x with β.
template <Scalar T>
HWY_INLINE Step<T> make_step(T& x, T y, T z) {
  if (y == T{} && z == T{}) return {};
  Real<T> size = 1, squares = std::norm(x) + std::norm(y) + std::norm(z);
  if (!(squares > safe_least<T> && squares < 1 / safe_least<T>)) {
    size = magnitude(x) + magnitude(y) + magnitude(z);
    x /= size;
    y /= size;
    z /= size;
    squares = std::norm(x) + std::norm(y) + std::norm(z);
  }
  const Real<T> beta = -std::copysign(std::sqrt(squares), std::real(x));
  const T difference = x - beta, tau = -difference / beta;
  const T factor = RealScalar<T> ? Real<T>{1} / std::real(difference) : conjugate(difference) / std::norm(difference);
  const T v1 = times(factor, y), v2 = times(factor, z);
  x = beta * size;
  return {v1, v2, tau, times(tau, conjugate(v1)), times(tau, conjugate(v2))};
}

template <Scalar T>
HWY_INLINE Step<T> conjugated_if(bool condition, const Step<T>& s) {
  if (RealScalar<T> || !condition) return s;
  return {conjugate(s.v1), conjugate(s.v2), conjugate(s.t0), conjugate(s.t1), conjugate(s.t2)};
}

template <Scalar T>
HWY_INLINE void reflect(const Step<T>& s, T& x, T& y, T& z) {
  const T sum = subtract_times(-s.v1, y, subtract_times(-s.v2, z, x));
  x = subtract_times(s.t0, sum, x);
  y = subtract_times(s.t1, sum, y);
  z = subtract_times(s.t2, sum, z);
}

template <Scalar T>
struct WideStep {
  HWY_INLINE explicit WideStep(const Step<T>& s) : v1(-s.v1), v2(-s.v2), t0(s.t0), t1(s.t1), t2(s.t2) {}

  HWY_INLINE void reflect(Vec<T>& x, Vec<T>& y, Vec<T>& z) const {
    const Vec<T> sum = v1.subtract_times(y, v2.subtract_times(z, x));
    x = t0.subtract_times(sum, x);
    y = t1.subtract_times(sum, y);
    z = t2.subtract_times(sum, z);
  }

  Factor<T> v1, v2, t0, t1, t2;
};

/// Makes the step that zeros the bulge in column k − 1, or the one that `start` calls for.
template <Scalar T>
HWY_INLINE Step<T> push_bulge(const MatrixView<T>& h, Index k, bool has_third, const T* start) {
  T bulge[3]{};
  T* const source = start != nullptr ? bulge : h.pointer(k, k - 1);
  if (start != nullptr) std::copy_n(start, 3, bulge);
  return make_step(source[0], std::exchange(source[1], 0), has_third ? std::exchange(source[2], 0) : T{});
}

/// Reflects two or three rows from k on, in the columns from k to before `end`.
template <Scalar T>
HWY_INLINE void reflect_rows(const Step<T>& step, const MatrixView<T>& h, Index k, bool has_third, Index end) {
  const Step<T> left = conjugated_if(true, step);
  const Index stride = h.col_stride();
  T* x = h.pointer(k, k);
  T* const last = x + (end - k) * stride;
  for (T none = 0; x != last && !has_third; x += stride) reflect(left, x[0], x[1], none);
  for (; x != last; x += stride) {
    T x0 = x[0], x1 = x[1], x2 = x[2];
    reflect(left, x0, x1, x2);
    x[0] = x0;
    x[1] = x1;
    x[2] = x2;
  }
}

/// Reflects two or three columns from k on, in the rows from `first` to before `end`.
template <Scalar T>
HWY_INLINE void reflect_columns(const Step<T>& step, const MatrixView<T>& h, Index k, bool has_third, Index first,
                                Index end) {
  const Index stride = h.col_stride();
  T* const columns = h.pointer(0, k);
  Index i = first;
  if (!has_third) {
    for (T none = 0; i < end; ++i) reflect(step, columns[i], columns[i + stride], none);
    return;
  }
  // The rows that were just written one element at a time are read so too, which spares waiting for the stores.
  const WideStep<T> wide(step);
  for (; i + lanes<T> <= k; i += lanes<T>) {
    Vec<T> x = load(columns + i), y = load(columns + i + stride), z = load(columns + i + 2 * stride);
    wide.reflect(x, y, z);
    store(x, columns + i);
    store(y, columns + i + stride);
    store(z, columns + i + 2 * stride);
  }
  for (; i < end; ++i) reflect(step, columns[i], columns[i + stride], columns[i + 2 * stride]);
}

template <Scalar T>
void chase(const MatrixView<T>& h, Range window, Index end, Range run, const T* start, Step<T>* steps) {
  for (Index k = run.first; k < run.end(); ++k, start = nullptr) {
    const bool has_third = k + 2 < end;
    const Step<T> step = *steps++ = push_bulge(h, k, has_third, start);
    reflect_rows(step, h, k, has_third, window.end());
    reflect_columns(step, h, k, has_third, window.first, std::min(k + 4, end));
  }
}

/// The step on the right that zeros column k of B below its diagonal. Its first column is a null vector of those rows,
/// found by complete pivoting, so B may be singular (Watkins and Elsner, 1994).
template <Scalar T>
HWY_INLINE Step<T> opposite_step(const MatrixView<T>& b, Index k, bool has_third) {
  T x[3]{b(k + 1, k + 1)};
  if (!has_third) return make_step(x[0], -b(k + 1, k), T{});
  int row = 1, p = 0;
  Real<T> largest = 0;
  for (int place = 0; place < 6; ++place) {
    const Real<T> size = magnitude(b(k + 1 + place % 2, k + place / 2));
    row = size > largest ? 1 + place % 2 : row;
    p = size > largest ? place / 2 : p;
    largest = std::max(largest, size);
  }
  if (largest == 0) return {};
  const int q = (p + 1) % 3, r = (p + 2) % 3;
  const T* const other = b.pointer(k + 3 - row, k);
  const T of_q = b(k + row, k + q) / b(k + row, k + p), of_r = b(k + row, k + r) / b(k + row, k + p);
  x[q] = other[r * b.col_stride()] - times(other[p * b.col_stride()], of_r);
  x[r] = times(other[p * b.col_stride()], of_q) - other[q * b.col_stride()];
  if (magnitude(x[q]) + magnitude(x[r]) < safe_least<T>) x[q] = 1;
  x[p] = -times(of_q, x[q]) - times(of_r, x[r]);
  return make_step(x[0], x[1], x[2]);
}

template <Scalar T>
void chase_pencil(const MatrixView<T>& a, const MatrixView<T>& b, Range window, Index end, Range run, const T* start,
                  Step<T>* left_steps, Step<T>* right_steps) {
  for (Index k = run.first; k < run.end(); ++k, start = nullptr) {
    const bool has_third = k + 2 < end;
    const Step<T> left = *left_steps++ = push_bulge(a, k, has_third, start);
    reflect_rows(left, b, k, has_third, window.end());
    const Step<T> right = *right_steps++ = opposite_step(b, k, has_third);
    reflect_rows(left, a, k, has_third, window.end());
    reflect_columns(right, a, k, has_third, window.first, std::min(k + 4, end));
    reflect_columns(right, b, k, has_third, window.first, std::min(k + 3, end));
    std::fill_n(b.pointer(k + 1, k), has_third ? 2 : 1, T{});
  }
}

/// A step depends on the one before, so it takes this many vectors to keep the multipliers busy.
constexpr int strip_vectors = vector_registers == 16 ? 3 : 4;
template <Scalar T>
constexpr Index strip_rows = strip_vectors * lanes<T>;

/// Along a run, two of a step's three columns stay in registers for the next.
template <Scalar T>
HWY_INLINE void replay_run(const Step<T>* steps, Index count, bool conjugated, T* column) {
  Vec<T> x[strip_vectors], y[strip_vectors];
  TILEWORK_UNROLL_FULLY
  for (int v = 0; v < strip_vectors; ++v) {
    x[v] = load(column + v * lanes<T>);
    y[v] = load(column + strip_rows<T> + v * lanes<T>);
  }
  for (Index k = 0; k < count; ++k, column += strip_rows<T>) {
    const WideStep<T> step(conjugated_if(conjugated, steps[k]));
    TILEWORK_UNROLL_FULLY
    for (int v = 0; v < strip_vectors; ++v) {
      Vec<T> z = load(column + 2 * strip_rows<T> + v * lanes<T>);
      step.reflect(x[v], y[v], z);
      store(x[v], column + v * lanes<T>);
      x[v] = y[v];
      y[v] = z;
    }
  }
  TILEWORK_UNROLL_FULLY
  for (int v = 0; v < strip_vectors; ++v) {
    store(x[v], column + v * lanes<T>);
    store(y[v], column + strip_rows<T> + v * lanes<T>);
  }
}

template <Scalar T>
void replay(const Chain<T>& chain, bool conjugated, const MatrixView<T>& a, T* strip) {
  std::fill_n(strip + strip_rows<T> * a.cols(), 2 * strip_rows<T>, T{});
  for (Index i = 0; i < a.rows(); i += strip_rows<T>) {
    const MatrixView<T> rows = a.row_range(i, std::min(strip_rows<T>, a.rows() - i));
    const MatrixView<T> staged = column_major(strip, rows.rows(), rows.cols(), strip_rows<T>);
    if (rows.rows() < strip_rows<T>) std::fill_n(strip, strip_rows<T> * a.cols(), T{});
    copy_block<T>(rows, staged);
    const Step<T>* steps = chain.steps;
    for (const Range run : chain.runs) {
      replay_run(steps, run.count, conjugated, strip + run.first * strip_rows<T>);
      steps += run.count;
    }
    copy_block<T>(staged, rows);
  }
}

template <Scalar T, int N>
void multiply_by(const MatrixView<T>& a, const MatrixView<const T>& q) {
  T negated[N][N];
  for (int j = 0; j < N; ++j) {
    for (int k = 0; k < N; ++k) negated[j][k] = -q(k, j);
  }
  const Index stride = a.col_stride();
  Index i = 0;
  for (; a.row_stride() == 1 && i + lanes<T> <= a.rows(); i += lanes<T>) {
    T* const row = a.data() + i;
    Vec<T> old[N];
    TILEWORK_UNROLL_FULLY
    for (int k = 0; k < N; ++k) old[k] = load(row + k * stride);
    TILEWORK_UNROLL_FULLY
    for (int j = 0; j < N; ++j) {
      Vec<T> sum = zero<T>();
      TILEWORK_UNROLL_FULLY
      for (int k = 0; k < N; ++k) sum = Factor<T>(negated[j][k]).subtract_times(old[k], sum);
      store(sum, row + j * stride);
    }
  }
  for (; i < a.rows(); ++i) {
    T* const row = a.pointer(i, 0);
    T sums[N]{};
    TILEWORK_UNROLL_FULLY
    for (int j = 0; j < N * N; ++j)
      sums[j % N] = subtract_times(negated[j % N][j / N], row[j / N * stride], sums[j % N]);
    TILEWORK_UNROLL_FULLY
    for (int j = 0; j < N; ++j) row[j * stride] = sums[j];
  }
}

template <Scalar T>
void multiply(const MatrixView<T>& a, const MatrixView<const T>& q) {
  if constexpr (RealScalar<T>) {
    if (q.rows() > 2) return q.rows() == 3 ? multiply_by<T, 3>(a, q) : multiply_by<T, 4>(a, q);
  }
  multiply_by<T, 2>(a, q);
}

template <Scalar T>
constexpr SchurKernels<T> schur_kernels{strip_rows<T>, chase<T>, chase_pencil<T>, replay<T>, multiply<T>};

}  // namespace
}  // namespace tilework::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#define PROVIDE(T) TILEWORK_PROVIDE_KERNELS(linalg::SchurKernels<T>, HWY_NAMESPACE::schur_kernels<T>);
TILEWORK_FOR_EACH_SCALAR(PROVIDE)
