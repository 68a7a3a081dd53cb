#pragma once

#include <tilework/linalg/band.hpp>

#include "array/checks.hpp"
#include "linalg/work.hpp"

namespace tilework {

void check_band(const Call& call, const detail::AnyView& storage, Index below, Index above, Index rows,
                const detail::AnyView& pivots);
void check_hermitian_band(const Call& call, const detail::AnyView& storage);

/// The matrix whose main diagonal is a row of the storage. Its elements outside the band are those of other places.
template <class T>
MatrixView<T> as_dense(const MatrixView<T>& storage, Index diagonal_row, Index rows) {
  return {storage.rows_from(diagonal_row).data(),
          {rows, storage.cols()},
          {storage.row_stride(), storage.col_stride() - storage.row_stride()}};
}

}  // namespace tilework
