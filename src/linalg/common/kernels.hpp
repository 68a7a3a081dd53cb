#pragma once

#include "blas/gemm/product.hpp"
#include "runtime/dispatch.hpp"

namespace tilework::linalg {

/// Passes over the elements within a band, and block sizes that several routines share.
template <Scalar T>
struct CommonKernels {
  /// Called only when an edge of the band crosses the matrix.
  void (*copy_band)(const Context& context, const MatrixView<const T>& source, const MatrixView<T>& destination,
                    Band band);
  void (*shift_exponents)(const Context& context, const MatrixView<T>& a, int n, Band band);
  Real<T> (*largest_part)(const Context& context, const MatrixView<const T>& a, Band band);
  /// How many columns of an n×n identity are solved for at once.
  Index (*identity_block)(Index n);

  static const CommonKernels on_cpu, on_gpu;
};

}  // namespace tilework::linalg
