#include "blas/vector/cpu/dot.hpp"
#include "sparse/iteration/kernels.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilework::HWY_NAMESPACE {
namespace {

using detail::Range;
using sparse::Combination;
using sparse::Wide;

template <int Count, Scalar T>
void combine_terms(const Combination<T>& terms, T* y, Range piece) {
  const Factor<T> first(terms.coefficients[0]), second(-terms.coefficients[1]), third(-terms.coefficients[2]);
  const std::array vectors = terms.vectors;
  for_each_row<T>(piece.count, [&](Index offset, Index count) TILEWORK_INLINED {
    const Index i = piece.first + offset;
    Vec<T> sum = first.times(load_up_to(vectors[0] + i, count));
    if constexpr (Count > 1) sum = second.subtract_times(load_up_to(vectors[1] + i, count), sum);
    if constexpr (Count > 2) sum = third.subtract_times(load_up_to(vectors[2] + i, count), sum);
    store_up_to(sum, y + i, count);
  });
}

template <Scalar T>
void combine(const Combination<T>& terms, T* y, Range piece) {
  if (terms.count == 1) return combine_terms<1>(terms, y, piece);
  if (terms.count == 2) return combine_terms<2>(terms, y, piece);
  combine_terms<3>(terms, y, piece);
}

/// Up to one vector of doubles.
template <Scalar T>
HWY_INLINE Vec<double> load_wide(const T* p, Index count) {
  if constexpr (std::same_as<T, Wide<T>>) {
    return load_up_to(p, count);
  } else {
    const hn::Rebind<float, Tag<double>> narrow;
    return hn::PromoteTo(Tag<double>(), count >= lanes<Wide<T>> ? hn::LoadU(narrow, as_real(p))
                                                                : load_lanes(narrow, as_real(p), count * parts<T>));
  }
}

template <Scalar T>
Wide<T> dot(const T* x, const T* y, Range piece) {
  constexpr Index step = lanes<Wide<T>>;
  constexpr Index chains = 4;
  Dot<Wide<T>> sums[chains];
  Index i = piece.first;
  for (; i + chains * step <= piece.end(); i += chains * step) {
    TILEWORK_UNROLL_FULLY
    for (Index k = 0; k < chains; ++k)
      sums[k].add(load_wide(x + i + k * step, step), load_wide(y + i + k * step, step));
  }
  for (; i < piece.end(); i += step) sums[0].add(load_wide(x + i, piece.end() - i), load_wide(y + i, piece.end() - i));
  for (Index k = 1; k < chains; ++k) sums[0].add(sums[k]);
  return sums[0].value(true);
}

template <Scalar T>
void multiply_elements(const T* d, const T* x, T* y, Range piece) {
  for (Index i = piece.first; i < piece.end(); ++i) y[i] = times(d[i], x[i]);
}

template <Scalar T>
constexpr sparse::PieceKernels<T> piece_kernels{combine<T>, dot<T>, multiply_elements<T>};

}  // namespace
}  // namespace tilework::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#define PROVIDE(T) TILEWORK_PROVIDE_KERNELS(sparse::PieceKernels<T>, HWY_NAMESPACE::piece_kernels<T>);
TILEWORK_FOR_EACH_SCALAR(PROVIDE)
