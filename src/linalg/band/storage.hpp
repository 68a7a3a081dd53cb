#pragma once

#include <tilework/linalg/band.hpp>

#include "array/checks.hpp"
#include "linalg/common/work.hpp"

namespace tilework::linalg {

void check_band(const array::CallChecker& call, const detail::AnyView& storage, Index below, Index above, Index rows,
                const detail::AnyView& pivots);
void check_hermitian_band(const array::CallChecker& call, const detail::AnyView& storage);

/// Band storage as a dense view, whose main diagonal is row `diagonal_row` of the storage. Elements outside the band
/// alias other memory, and must not be touched.
template <class T>
MatrixView<T> as_dense(const MatrixView<T>& storage, Index diagonal_row, Index rows) {
  return {storage.rows_from(diagonal_row).data(),
          {rows, storage.cols()},
          {storage.row_stride(), storage.col_stride() - storage.row_stride()}};
}

}  // namespace tilework::linalg
