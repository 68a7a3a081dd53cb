// How the CPU runs a user's epilogue.
#pragma once

#include <tilework/blas/any_matrix.hpp>

namespace tilework::detail {

template <class Value, class Functor>
void apply_to_tile(const void* erased, const AnyMatrix& tile, Index row, Index col, bool is_transposed) {
  const Functor& functor = *static_cast<const Functor*>(erased);
  for (Index j = 0; j < tile.cols; ++j) {
    Value* const x = static_cast<Value*>(tile.data) + j * tile.col_stride;
    for (Index i = 0; i < tile.rows; ++i) {
      x[i] = is_transposed ? functor(x[i], col + j, row + i) : functor(x[i], row + i, col + j);
    }
  }
}

}  // namespace tilework::detail
