#pragma once

#include <vector>

#include "blas/gemm/product.hpp"

namespace tilework::blas {

/// The sum of the absolute values, or the largest real or imaginary part without its sign. NaN if any element is.
enum class Measure { sum, largest_part };

/// Measures what each column has within the band, and waits for the answer. If there are `weights`, on the GPU, row i
/// counts weights[i] times.
template <Scalar T>
std::vector<Real<T>> measure_columns_on_gpu(const Context& context, const MatrixView<const T>& a, Measure measure,
                                            Band band = {}, const Real<T>* weights = nullptr);

template <Scalar T>
struct ColumnSumKernels {
  /// sums[j] += Σᵢ |aᵢⱼ|
  void (*add_column_sums)(const MatrixView<const T>& a, Real<T>* sums);
};

template <Scalar T>
struct NormKernels {
  /// The sum of the absolute values in each column.
  std::vector<Real<T>> (*column_sums)(const Context& context, const MatrixView<const T>& a);
  /// The same for the Hermitian matrix that has this lower triangle.
  std::vector<Real<T>> (*hermitian_sums)(const Context& context, const MatrixView<const T>& l);

  static const NormKernels on_cpu, on_gpu;
};

}  // namespace tilework::blas
