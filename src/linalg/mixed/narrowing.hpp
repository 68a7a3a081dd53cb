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

/// Overwrites R, on the host, with `factor` times what `solve` makes of a copy in single precision. Each column is
/// scaled on the way, so that it fits.
template <DoubleScalar T, class Solve>
void solve_narrowed(const MatrixView<T>& r, double factor, const Solve& solve) {
  auto narrow = Matrix<Single<T>>::uninitialized(r.extents());
  std::vector<double> sizes(r.cols());
  for (Index j = 0; j < r.cols(); ++j) {
    sizes[j] = std::max(largest_part<T>(r.col_range(j, 1)), std::numeric_limits<double>::min());
    for (Index i = 0; i < r.rows(); ++i) narrow(i, j) = static_cast<Single<T>>(r(i, j) / sizes[j]);
  }
  solve(narrow.view());
  for (Index j = 0; j < r.cols(); ++j) {
    for (Index i = 0; i < r.rows(); ++i) r(i, j) = static_cast<T>(narrow(i, j)) * factor * sizes[j];
  }
}

template <DoubleScalar T>
struct NarrowingKernels {
  /// Copies the part of A within the band, which is its lower triangle if it is Hermitian, to single precision.
  Narrowed (*narrow)(const Context& context, const MatrixView<const T>& a, const MatrixView<Single<T>>& narrow,
                     Band band, Updates precision);

  static const NarrowingKernels on_cpu, on_gpu;
};

}  // namespace tilework::linalg
