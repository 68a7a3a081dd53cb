#pragma once

#include <tilework/array/view.hpp>

#include "linalg/common/failure.hpp"

namespace tilework::linalg {

template <Scalar T>
struct CholeskyKernels {
  Index leaf_size;
  /// Factors a lower triangle of at most leaf_size rows. Does nothing once a failure has been recorded.
  void (*factor_leaf)(const Context& context, const MatrixView<T>& a, FailureSlot failure);
  /// A matrix with no more rows goes straight to the leaf, with a failure slot on the host.
  Index small_rows = 0;

  static const CholeskyKernels on_gpu;
};

}  // namespace tilework::linalg
