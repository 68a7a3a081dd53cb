// Vectors run along a row of A if X is one column, and otherwise along the rows of X.
#include "blas/vector/cpu/dot.hpp"
#include "sparse/matrix/kernels.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilework::HWY_NAMESPACE {
namespace {

using detail::Range;
using sparse::Accumulation;
using sparse::RowUpdate;

/// An entry takes so many instructions that the hardware alone does not fetch far enough ahead.
HWY_INLINE void prefetch_ahead(const auto*... streams) {
  constexpr std::uintptr_t entries = 256;
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the address may lie past the array.
  (__builtin_prefetch(reinterpret_cast<void*>(reinterpret_cast<std::uintptr_t>(streams) + entries * sizeof(*streams))),
   ...);
}

template <Scalar T, class I>
HWY_INLINE T sparse_dot(const T* values, const I* indices, Index count, const T* x) {
  T sum = 0;
  Index k = 0;
  if (count >= 4 * lanes<T>) {
    Dot<T> dot;
    for (; k + lanes<T> <= count; k += lanes<T>) {
      prefetch_ahead(values + k, indices + k);
      T gathered[lanes<T>];  // Few processors have a gather that beats single loads.
      for (Index lane = 0; lane < lanes<T>; ++lane) gathered[lane] = x[indices[k + lane]];
      dot.add(load(values + k), load(gathered));
    }
    sum = dot.value(false);
  }
  for (; k + 4 <= count; k += 4) {
    TILEWORK_UNROLL_FULLY
    for (Index j = 0; j < 4; ++j) sum = subtract_times(-values[k + j], x[indices[k + j]], sum);
  }
  TILEWORK_UNROLL_FULLY
  for (Index j = 0; j < 3; ++j) {
    if (k + j == count) break;
    sum = subtract_times(-values[k + j], x[indices[k + j]], sum);
  }
  return sum;
}

/// Calls `finish(row, sum)`.
template <Scalar T, class P, class I>
HWY_INLINE void for_each_row_sum(const T* values, const P* pointers, const I* indices, const T* x, Range rows,
                                 const auto& finish) {
  Index first = pointers[rows.first];
  for (Index i = rows.first; i < rows.end(); ++i) {
    const Index end = pointers[i + 1];
    prefetch_ahead(values + first, indices + first);
    finish(i, sparse_dot(values + first, indices + first, end - first, x));
    first = end;
  }
}

template <Scalar T, class P, class I>
void update_rows_of(const T* values, const P* pointers, const I* indices, const RowUpdate<T> update, Range rows) {
  if (update.side == nullptr && update.weights == nullptr && update.start == nullptr) {
    return for_each_row_sum(values, pointers, indices, update.x, rows,
                            [&](Index i, T sum) TILEWORK_INLINED { update.y[i] = times(update.alpha, sum); });
  }
  for_each_row_sum(values, pointers, indices, update.x, rows, [&](Index i, T sum) TILEWORK_INLINED {
    sum = times(update.alpha, sum);
    if (update.side != nullptr) sum += times(update.beta, update.side[i]);
    if (update.weights != nullptr) sum = times(update.weights[i], sum);
    update.y[i] = update.start != nullptr ? update.start[i] + sum : sum;
  });
}

template <Scalar T>
void update_rows(const SparseView<T>& a, const RowUpdate<T>& update, Range rows) {
  a.pointers().visit([&](const auto* pointers) {
    a.indices().visit([&](const auto* indices) { update_rows_of(a.values().data(), pointers, indices, update, rows); });
  });
}

template <Scalar T>
void update_slices(const SparseView<T>& a, const sparse::DiagonalSlices<T>& sliced, const RowUpdate<T>& update,
                   Range rows) {
  constexpr Index height = sparse::slice_rows<T>;
  const auto [x, y, alpha, side, beta, weights, start] = update;
  auto [slices, offsets, values] = sliced;
  Index next = rows.first;
  for (const auto [first, diagonals] : slices) {
    if (first > next) update_rows(a, update, {next, first - next});
    for (Index lane = 0; lane < height; lane += lanes<T>) {
      const Index i = first + lane;
      Vec<T> sum = zero<T>();
      for (Index d = 0; d < diagonals; ++d)
        sum = hn::MulAdd(load(values + d * height + lane), load(x + i + offsets[d]), sum);
      if (!hn::AllTrue(Tag<T>(), hn::Eq(sum, sum))) {  // The NaN may be a zero of padding times an infinity.
        update_rows(a, update, {i, lanes<T>});
        continue;
      }
      sum = Factor<T>(alpha).times(sum);
      if (side != nullptr) sum = Factor<T>(-beta).subtract_times(load(side + i), sum);
      if (weights != nullptr) sum = hn::Mul(load(weights + i), sum);
      store(start != nullptr ? hn::Add(load(start + i), sum) : sum, y + i);
    }
    offsets += diagonals;
    values += diagonals * height;
    next = first + height;
  }
  update_rows(a, update, {next, rows.end() - next});
}

template <Scalar T, class I>
void gather_rows_of(const Accumulation<T>& product, const I* indices, Range rows) {
  const auto [a, x, sums, width] = product;
  const T* const values = a.values().data();
  const IndexView pointers = a.pointers();
  for (Index i = rows.first; i < rows.end(); ++i) {
    const Index first = pointers[i];
    const Index end = pointers[i + 1];
    if (width == 1) {
      sums[i] += sparse_dot(values + first, indices + first, end - first, x);
      continue;
    }
    for (Index j = 0; j < width; j += lanes<T>) {
      Vec<T> sum = load_up_to(sums + i * width + j, width - j);
      for (Index k = first; k < end; ++k)
        sum = Factor<T>(-values[k]).subtract_times(load_up_to(x + indices[k] * width + j, width - j), sum);
      store_up_to(sum, sums + i * width + j, width - j);
    }
  }
}

template <Scalar T, class I>
void scatter_columns_of(const Accumulation<T>& product, const I* indices, Range cols, Range rows) {
  const auto [a, x, sums, width] = product;
  const T* const values = a.values().data();
  const IndexView pointers = a.pointers();
  const auto is_wanted = [&](Index i) {
    return static_cast<std::uint64_t>(i - rows.first) < std::uint64_t(rows.count);
  };
  for (Index col = cols.first; col < cols.end(); ++col) {
    const Index first = pointers[col];
    const Index end = pointers[col + 1];
    if (width == 1) {
      const T negated = -x[col];
      for (Index k = first; k < end; ++k) {
        if (is_wanted(indices[k])) sums[indices[k]] = subtract_times(negated, values[k], sums[indices[k]]);
      }
      continue;
    }
    for (Index j = 0; j < width; j += lanes<T>) {
      const Vec<T> factors = load_up_to(x + col * width + j, width - j);
      for (Index k = first; k < end; ++k) {
        if (!is_wanted(indices[k])) continue;
        T* const sum = sums + indices[k] * width + j;
        store_up_to(Factor<T>(-values[k]).subtract_times(factors, load_up_to(sum, width - j)), sum, width - j);
      }
    }
  }
}

template <Scalar T>
void gather_rows(const Accumulation<T>& product, Range rows) {
  product.a.indices().visit([&](const auto* indices) { gather_rows_of(product, indices, rows); });
}

template <Scalar T>
void scatter_columns(const Accumulation<T>& product, Range cols, Range rows) {
  product.a.indices().visit([&](const auto* indices) { scatter_columns_of(product, indices, cols, rows); });
}

template <Scalar T>
constexpr sparse::ProductKernels<T> product_kernels{update_rows<T>, RealScalar<T> ? update_slices<T> : nullptr,
                                                    gather_rows<T>, scatter_columns<T>};

}  // namespace
}  // namespace tilework::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#define PROVIDE(T) TILEWORK_PROVIDE_KERNELS(sparse::ProductKernels<T>, HWY_NAMESPACE::product_kernels<T>);
TILEWORK_FOR_EACH_SCALAR(PROVIDE)
