// Copying a matrix to single precision, for the mixed-precision solver.
#pragma once

#include <tilework/linalg/refine.hpp>

#include "linalg/common/work.hpp"

namespace tilework::linalg {

struct Narrowed {
  /// Whether every element is within the range.
  bool fits = true;
  /// If there are any, the copy is of R·A·C.
  std::vector<double> row_scales, col_scales;
};

template <DoubleScalar T>
struct NarrowingKernels {
  /// Copies the part of A within the band, which is its lower triangle if it is Hermitian, to single precision.
  Narrowed (*narrow)(const Context& context, const MatrixView<const T>& a, const MatrixView<Single<T>>& narrow,
                     Band band, Updates precision);

  static const NarrowingKernels on_cpu, on_gpu;
};

}  // namespace tilework::linalg
