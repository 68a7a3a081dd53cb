#pragma once

#include "linalg/qr/householder.hpp"
#include "runtime/dispatch.hpp"

namespace tilework::linalg {

template <Scalar T>
struct QrKernels {
  Index leaf_cols;
  /// Overwrites at most leaf_cols contiguous columns with V, zeros and ones included, and puts R in `r`. `t` starts as
  /// zeros, and may be left unfinished without `wants_t`.
  void (*factor_leaf)(const Context& context, const MatrixView<T>& a, const VectorView<T>& scales,
                      const MatrixView<T>& r, const MatrixView<T>& t, bool wants_t);
  /// If not null, a faster way than the recursion, which finds no T. It may decline a panel, and then returns false.
  bool (*try_panel)(const Context& context, const MatrixView<T>& a, const VectorView<T>& scales) = nullptr;
  /// How many reflectors of so many rows are applied at once to so many columns.
  Index (*block_width)(Index rows, Index cols);
  /// Whether it pays to cut a problem into independent ones, for threads and caches.
  bool splits_problems;
  /// A matrix with no longer side is factored one column at a time, on the host.
  Index small_side = 0;

  static const QrKernels on_cpu, on_gpu;
};

template <Scalar T>
struct PivotedQrKernels {
  /// The first `fixed` columns stay in their places.
  void (*factor)(const Context& context, const MatrixView<T>& a, const VectorView<T>& scales,
                 const VectorView<Index>& order, Index fixed);

  static const PivotedQrKernels on_cpu, on_gpu;
};

}  // namespace tilework::linalg
