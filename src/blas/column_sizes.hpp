#pragma once

#include <vector>

#include "blas/product.hpp"

namespace tilework {

/// The sum of the absolute values, or the largest real or imaginary part without its sign. NaN if any element is.
enum class Measure { sum, largest_part };

/// Measures what each column has within the band, and waits for the answer. If there are `weights`, on the GPU, row i
/// counts weights[i] times.
template <Scalar T>
std::vector<Real<T>> measure_columns_on_gpu(const Context& context, const MatrixView<const T>& a, Measure measure,
                                            Band band = {}, const Real<T>* weights = nullptr);

/// The sum of the absolute values in each column of a matrix on the host.
template <Scalar T>
TILEWORK_API std::vector<Real<T>> sum_columns(const Context& context, const MatrixView<const T>& a);

/// NaN wins.
template <RealScalar R>
R largest_of(const std::vector<R>& sizes) {
  R largest = 0;
  for (const R size : sizes) largest = size > largest || std::isnan(size) ? size : largest;
  return largest;
}

}  // namespace tilework
