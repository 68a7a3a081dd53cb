#pragma once

#include <tilework/array/array.hpp>
#include <tilework/base/detail/arithmetic.hpp>

namespace tilework::io {

/// Calls `read_row(i, row)` for each row of `a` in order, to fill a contiguous `row`. If a's own rows are not
/// contiguous, several are gathered and then copied, so that each write to it is of whole cache lines.
template <Scalar T, class ReadRow>
void fill_by_rows(const MatrixView<T>& a, const ReadRow& read_row) {
  if (a.empty()) return;
  if (a.col_stride() == 1 || a.cols() == 1) {
    for (Index i = 0; i < a.rows(); ++i) read_row(i, a.pointer(i, 0));
    return;
  }
  constexpr Index block_bytes = 256 * kib;                    // Stays in the second-level cache.
  const Index most_rows = std::max<Index>(a.rows() / 16, 1);  // A flat matrix is not held twice.
  const Index block_rows = std::min(std::max(block_bytes / size_of<T> / a.cols(), cache_line / size_of<T>), most_rows);
  auto block = Matrix<T>::uninitialized({a.cols(), block_rows});
  const Context context({.threads = 1});
  for (Index first = 0; first < a.rows(); first += block_rows) {
    const Index count = std::min(block_rows, a.rows() - first);
    for (Index i = 0; i < count; ++i) read_row(first + i, &block(0, i));
    unchecked::copy(context, block.transposed().row_range(0, count), a.row_range(first, count));
  }
}

}  // namespace tilework::io
