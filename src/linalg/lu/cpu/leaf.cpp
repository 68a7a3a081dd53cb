// The leaf of LU, and row exchanges.
#include "linalg/common/cpu/divisor.hpp"
#include "linalg/lu/kernels.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilework::HWY_NAMESPACE {
namespace {

using namespace linalg;

template <Scalar T>
constexpr int leaf_cols = 8 / parts<T>;

template <Scalar T>
HWY_INLINE Vec<T> magnitudes(Vec<T> v) {
  v = hn::Abs(v);
  if constexpr (ComplexScalar<T>) return hn::Add(v, swap_parts(v));
  return v;
}

/// Calls `visit(i, count, keep)` for each vector that holds rows from `top` on. `keep(old, changed)` leaves the rows
/// above `top` as they were. Vectors start at multiples of their length, so that each load meets one earlier store.
template <Scalar T, class Visit>
HWY_INLINE void for_each_vector(Index top, Index rows, const Visit& visit) {
  Index i = round_down(top, lanes<T>);
  if (i >= rows) return;
  const auto above = first<T>(top - i);
  visit(i, rows - i, [=](Vec<T> old, Vec<T> changed) { return hn::IfThenElse(above, old, changed); });
  const auto all = [](Vec<T>, Vec<T> changed) { return changed; };
  for (i += lanes<T>; i + lanes<T> <= rows; i += lanes<T>) visit(i, lanes<T>, all);
  if (i < rows) visit(i, rows - i, all);
}

/// The first row from `top` on whose magnitude is in every lane of `largest`; `top` if none is, as among NaNs.
template <Scalar T>
HWY_INLINE Index find_row(const T* column, Index top, Index rows, Vec<T> largest) {
  auto above = first<T>(top % lanes<T>);
  for (Index i = round_down(top, lanes<T>); i < rows; i += lanes<T>) {
    const auto found = hn::AndNot(above, hn::Eq(magnitudes<T>(load_up_to(column + i, rows - i)), largest));
    if (const Index lane = hn::FindFirstTrue(Tag<T>(), found); lane >= 0) {
      return i + lane / parts<T> < rows ? i + lane / parts<T> : top;
    }
    above = first<T>(0);
  }
  return top;
}

/// Step J of a left-looking factorization. One pass down the rows turns column J − 1 into multipliers, applies all
/// earlier columns to column J, and finds its largest element.
template <Scalar T, int J = 0>
HWY_INLINE void factor_column(T* a, Index stride, Index rows, Index cols, const Exchanges<Index>& exchanges,
                              FailureSlot failure) {
  T* const column = a + J * stride;
  T* const previous = column - (J > 0 ? stride : 0);
  const T last_pivot = J > 0 ? previous[J - 1] : T{1};
  const Divisor<T> divisor(last_pivot == T{} ? T{1} : last_pivot);  // Below a zero pivot there are only zeros.

  if (J == cols) {
    for_each_vector<T>(J, rows, [&](Index i, Index count, auto keep) TILEWORK_INLINED {
      const Vec<T> old = load_up_to(previous + i, count);
      store_up_to(keep(old, divisor.divide(old)), previous + i, count);
    });
    return;
  }

  if constexpr (J < leaf_cols<T>) {
    T u[J + 1];
    Factor<T> factors[J + 1];
    TILEWORK_UNROLL_FULLY
    for (int i = 0; i < J; ++i) {
      u[i] = column[i];
      TILEWORK_UNROLL_FULLY
      for (int p = 0; p < i; ++p) u[i] = subtract_times(u[p], a[i + p * stride], u[i]);
      factors[i] = Factor<T>(u[i]);
    }

    Vec<T> largest = zero<T>();
    for_each_vector<T>(J, rows, [&](Index i, Index count, auto keep) TILEWORK_INLINED {
      const Vec<T> old = load_up_to(column + i, count);
      Vec<T> x = old;
      if constexpr (J > 0) {
        TILEWORK_UNROLL_FULLY
        for (int p = 0; p < J - 1; ++p) x = factors[p].subtract_times(load_up_to(a + i + p * stride, count), x);
        const Vec<T> undivided = load_up_to(previous + i, count);
        const Vec<T> multipliers = divisor.divide(undivided);
        x = factors[J - 1].subtract_times(multipliers, x);
        store_up_to(keep(undivided, multipliers), previous + i, count);
        store_up_to(keep(old, x), column + i, count);
      }
      largest = hn::Max(largest, keep(zero<T>(), magnitudes<T>(x)));
    });

    Index pivot = find_row(column, J, rows, hn::MaxOfLanes(Tag<T>(), largest));
    if (HWY_UNLIKELY(std::isnan(magnitude(column[J])))) pivot = J;  // Nothing is larger, as LAPACK has it.
    TILEWORK_UNROLL_FULLY
    for (int i = 1; i < J; ++i) column[i] = u[i];
    exchanges.pivots(J) = exchanges.first_row + pivot;
    if (column[pivot] == T{}) failure.record(J);
    for (Index j = 0; j < cols; ++j) std::swap(a[J + j * stride], a[pivot + j * stride]);
    factor_column<T, J + 1>(a, stride, rows, cols, exchanges, failure);
  }
}

template <Scalar T>
void factor_leaf(const Context& /*context*/, const MatrixView<T>& a, const Exchanges<Index>& exchanges,
                 FailureSlot failure) {
  factor_column(a.data(), a.col_stride(), a.rows(), a.cols(), exchanges, failure);
}

/// Makes every exchange in `Cols` columns, which stay in cache meanwhile.
template <Scalar T, int Cols>
HWY_INLINE void swap_in_columns(T* a, Index row_stride, Index col_stride, const Exchanges<const Index> exchanges,
                                Index i, Index step) {
  for (Index left = exchanges.size(); left > 0; --left, i += step) {
    T* const row = a + i * row_stride;
    T* const partner = a + exchanges.partner(i) * row_stride;
    TILEWORK_UNROLL_FULLY
    for (int j = 0; j < Cols; ++j) std::swap(row[j * col_stride], partner[j * col_stride]);
  }
}

template <Scalar T>
void swap_rows(const Context& /*context*/, const MatrixView<T>& a, const Exchanges<const Index>& exchanges,
               Direction direction) {
  const Index start = direction == Direction::forward ? 0 : exchanges.size() - 1;
  const Index step = direction == Direction::forward ? 1 : -1;
  const Index cols = a.cols();
  if (a.col_stride() == 1) {
    for (Index i = start, left = exchanges.size(); left > 0; --left, i += step) {
      T* const row = a.pointer(i, 0);
      T* const partner = a.pointer(exchanges.partner(i), 0);
      for (Index j = 0; j < cols; j += lanes<T>) {
        const Vec<T> held = load_up_to(row + j, cols - j);
        store_up_to(load_up_to(partner + j, cols - j), row + j, cols - j);
        store_up_to(held, partner + j, cols - j);
      }
    }
    return;
  }
  constexpr int together = 4;
  Index j = 0;
  for (; j + together <= cols; j += together) {
    swap_in_columns<T, together>(a.pointer(0, j), a.row_stride(), a.col_stride(), exchanges, start, step);
  }
  for (; j < cols; ++j) swap_in_columns<T, 1>(a.pointer(0, j), a.row_stride(), 0, exchanges, start, step);
}

template <Scalar T>
constexpr LuKernels<T> lu_kernels{.leaf_cols = leaf_cols<T>,
                                  .factor_leaf = factor_leaf<T>,
                                  .swap_rows = swap_rows<T>,
                                  .small_rows = small_lu_size<T>};

}  // namespace
}  // namespace tilework::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#define PROVIDE(T) TILEWORK_PROVIDE_KERNELS(linalg::LuKernels<T>, HWY_NAMESPACE::lu_kernels<T>);
TILEWORK_FOR_EACH_SCALAR(PROVIDE)
