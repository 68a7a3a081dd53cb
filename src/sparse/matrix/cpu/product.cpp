// Vectors run along a row of A if X is one column, and otherwise along the rows of X.
#include "blas/vector/cpu/dot.hpp"
#include "sparse/matrix/kernels.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilework::HWY_NAMESPACE {
namespace {

using detail::Range;
using sparse::Accumulation;

template <Scalar T, class I>
HWY_INLINE T sparse_dot(const T* values, const I* indices, Index count, const T* x) {
  T sum = 0;
  Index k = 0;
  if (count >= 4 * lanes<T>) {
    Dot<T> dot;
    for (; k + lanes<T> <= count; k += lanes<T>) {
      T gathered[lanes<T>];  // Few processors have a gather that beats single loads.
      for (Index lane = 0; lane < lanes<T>; ++lane) gathered[lane] = x[indices[k + lane]];
      dot.add(load(values + k), load(gathered));
    }
    sum = dot.value(false);
  }
  for (; k < count; ++k) sum = subtract_times(-values[k], x[indices[k]], sum);
  return sum;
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
constexpr sparse::ProductKernels<T> product_kernels{gather_rows<T>, scatter_columns<T>};

}  // namespace
}  // namespace tilework::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#define PROVIDE(T) TILEWORK_PROVIDE_KERNELS(sparse::ProductKernels<T>, HWY_NAMESPACE::product_kernels<T>);
TILEWORK_FOR_EACH_SCALAR(PROVIDE)
