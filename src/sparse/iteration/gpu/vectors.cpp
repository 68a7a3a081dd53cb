// Level-1 operations. The number of blocks depends only on the length, so a sum has the same bits on every run.
#include "sparse/iteration/gpu/numbers.hpp"

namespace tilework::sparse::gpu {
namespace {

constexpr int block_threads = 256;
constexpr Index least_items_per_thread = 4;

/// Each block adds up `term(i)` for its share of the items.
template <class Sum, class Term>
struct PartialSums {
  using Block = simt::Block<block_threads>;
  using Shared = simt::WarpTotals<Sum, block_threads>;
  Index n;
  Term term;
  Sum* sums;

  TILEWORK_DEVICE void operator()(Block block, Shared& shared) const {
    const Index stride = Index{block_threads} * block.grid_size();
    Sum sum{};
    for (Index i = block.index() * block_threads + block.thread(); i < n; i += stride) sum = sum + term(i);
    sum = simt::reduce(block, sum, Add(), shared);
    if (block.thread() == 0) sums[block.index()] = sum;
  }
};

template <Scalar T>
struct Combine {
  static constexpr int most_terms = Combination<T>::most_terms;
  int count;
  Number<T> coefficients[most_terms];
  const Number<T>* vectors[most_terms];
  Number<T>* y;

  /// Returns |yᵢ|².
  TILEWORK_DEVICE double operator()(Index i) const {
    Number<T> sum{};
    TILEWORK_UNROLL
    for (int k = 0; k < most_terms; ++k) {
      if (k < count) sum = multiply_add(coefficients[k], vectors[k][i], sum);
    }
    y[i] = sum;
    return blas::gpu::square(detail::gpu::cast<Number<Wide<T>>>(sum));
  }
};

template <Scalar T>
struct DotTerm {
  using Sum = Number<Wide<T>>;
  const Number<T>*x, *y;

  TILEWORK_DEVICE Sum operator()(Index i) const {
    return product(detail::gpu::cast<Sum>(x[i], true), detail::gpu::cast<Sum>(y[i]));
  }
};

template <Scalar T>
struct MultiplyElements {
  const Number<T>*d, *x;
  Number<T>* y;

  TILEWORK_DEVICE void operator()(Index i) const { y[i] = product(d[i], x[i]); }
};

}  // namespace

Index partial_sums_for(Index n) {
  return std::min(divide_up(n, block_threads * least_items_per_thread), most_partial_sums);
}

template <Scalar T>
void combine(const Context& context, Index n, const Combination<T>& terms, T* y, double* squares) {
  Combine<T> body{terms.count, {}, {}, in_kernel(y)};
  for (int k = 0; k < terms.count; ++k) {
    body.coefficients[k] = number_of(terms.coefficients[k]);
    body.vectors[k] = in_kernel(terms.vectors[k]);
  }
  if (squares == nullptr) return simt::for_each(context, n, body);
  simt::launch(context, partial_sums_for(n), PartialSums<double, Combine<T>>{n, body, squares});
}

template <Scalar T>
void dot(const Context& context, Index n, const T* x, const T* y, Wide<T>* sums) {
  simt::launch(context, partial_sums_for(n),
               PartialSums<Number<Wide<T>>, DotTerm<T>>{n, {in_kernel(x), in_kernel(y)}, in_kernel(sums)});
}

template <Scalar T>
void multiply_elements(const Context& context, Index n, const T* d, const T* x, T* y) {
  simt::for_each(context, n, MultiplyElements<T>{in_kernel(d), in_kernel(x), in_kernel(y)});
}

TILEWORK_INSTANTIATE(combine)
TILEWORK_INSTANTIATE(dot)
TILEWORK_INSTANTIATE(multiply_elements)

}  // namespace tilework::sparse::gpu
