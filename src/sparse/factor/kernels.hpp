#pragma once

#include "sparse/factor/front.hpp"

namespace tilework::sparse {

/// Consecutive rows of a child's contribution that are also consecutive in its parent.
struct Run {
  Id from, to, count;
};

/// Whether a front goes to these kernels, which do no planning or packing. Its panel must stay in the first-level
/// cache.
template <Scalar T>
bool is_small(const DenseFront<T>& front) {
  return front.panel.rows() <= 80 || (front.pivots() <= 16 && front.border() <= 200);
}

template <Scalar T>
struct FrontKernels {
  /// Adds the rows of a column from `first` on to their places in another. The first run must reach that row.
  void (*add_runs)(std::span<const Run> runs, Index first, const T* from, T* to);
  /// C = −A·Bᵀ, for factors with `size` rows. If `is_lower`, elements above the diagonal may be left out. All have
  /// contiguous columns, and C has no gaps.
  void (*negated_product)(const MatrixView<const T>& a, const MatrixView<const T>& b, bool is_lower, T* c);
  /// Returns the first pivot that is not positive, or the number of columns.
  Index (*cholesky)(const MatrixView<T>& panel);
  /// LU without exchanges. Returns false, with the front spoiled, if a multiplier is too large.
  bool (*try_lu)(const DenseFront<T>& front, double threshold);
};

}  // namespace tilework::sparse
