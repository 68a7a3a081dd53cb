#include <tilework/array/array.hpp>

#include "blas/norm/column_sizes.hpp"
#include "runtime/dispatch.hpp"

namespace tilework::blas {
namespace {

template <Scalar T>
std::vector<Real<T>> sum_hermitian(const Context& context, const MatrixView<const T>& l) {
  std::vector<Real<T>> sums = measure_columns_on_gpu(context, l, Measure::sum, {.lowest = 1});
  const std::vector<Real<T>> mirrored = measure_columns_on_gpu(context, l.transposed(), Measure::sum, {.highest = -1});
  const Vector<T> diagonal = to_host(context, l.diagonal());
  for (Index j = 0; j < l.cols(); ++j) sums[j] += mirrored[j] + std::abs(std::real(diagonal(j)));
  return sums;
}

}  // namespace

template <Scalar T>
constinit const NormKernels<T> NormKernels<T>::on_gpu{
    .column_sums = [](const Context& context,
                      const MatrixView<const T>& a) { return measure_columns_on_gpu(context, a, Measure::sum); },
    .hermitian_sums = sum_hermitian<T>};

TILEWORK_INSTANTIATE_TABLE(NormKernels, on_gpu)

}  // namespace tilework::blas
