#pragma once

#include <tilework/array/view.hpp>

namespace tilework::linalg {

/// How far below the diagonal the elements that are not zero reach. A full matrix shows that at once.
template <Scalar T>
Index lower_bandwidth(const MatrixView<const T>& a) {
  Index width = 0;
  if (std::abs(a.row_stride()) <= std::abs(a.col_stride())) {
    for (Index j = 0; j < a.cols() && j + width + 1 < a.rows(); ++j) {
      Index i = a.rows() - 1;
      while (i > j + width && a(i, j) == T{}) --i;
      width = i - j;
    }
    return width;
  }
  for (Index i = a.rows() - 1; i > width; --i) {
    const Index end = std::min(i - width, a.cols());
    Index j = 0;
    while (j < end && a(i, j) == T{}) ++j;
    if (j < end) width = i - j;
  }
  return width;
}

}  // namespace tilework::linalg
