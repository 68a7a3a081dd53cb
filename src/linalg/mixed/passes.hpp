// The passes over A that a solve in mixed precision makes. Each matrix has contiguous columns.
#pragma once

#include <tilework/linalg/refine.hpp>

namespace tilework::linalg {

/// A residual in the making, b − A·x, which is `high` + `low`. `sizes` gathers |A|·|x|; for complex numbers, in both
/// its parts together.
template <DoubleScalar T>
struct Residual {
  const T* x;
  T *high, *low, *sizes;
};

template <DoubleScalar T>
struct MixedKernels {
  /// Writes scale·A in single precision, and adds the moduli of its elements to the sums of their columns and rows.
  /// `row_sums`, like `rows` below, has each number once for each part of an element.
  void (*narrow)(const MatrixView<const T>& a, double scale, const MatrixView<Single<T>>& single, double* col_sums,
                 double* row_sums);
  /// Whether each part of each element (i, j) is within rows[i]·cols[j] of its image's.
  bool (*agrees)(const MatrixView<const T>& a, const MatrixView<const T>& image, const double* rows,
                 const double* cols);
  /// Subtract A·x or Aᵀ·x from two residuals. The sums are compensated, so that their error does not grow with n.
  void (*subtract_product)(const MatrixView<const T>& a, const std::array<Residual<T>, 2>& residuals);
  void (*subtract_transposed_product)(const MatrixView<const T>& a, const std::array<Residual<T>, 2>& residuals);
};

}  // namespace tilework::linalg
