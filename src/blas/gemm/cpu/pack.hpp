#pragma once

#include "array/cpu/copy_block.hpp"
#include "blas/gemm/cpu/tile.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilework::HWY_NAMESPACE {

using namespace blas;

/// Copies at most one tile's rows into a panel, and pads them with zeros to a whole tile.
template <Scalar T>
void pack_panel(const MatrixView<const T>& a, T* panel) {
  const Index rows = a.rows();
  if (a.row_stride() == 1) {
    for (Index p = 0; p < a.cols(); ++p, panel += tile_rows<T>) {
      const T* const column = a.pointer(0, p);
      TILEWORK_UNROLL_FULLY
      for (Index i = 0; i < tile_rows<T>; i += lanes<T>) {
        store(i < rows ? load_up_to(column + i, rows - i) : zero<T>(), panel + i);
      }
    }
    return;
  }
  if (rows < tile_rows<T>) std::fill_n(panel, tile_rows<T> * a.cols(), T{});
  copy_block(a, column_major(panel, rows, a.cols(), tile_rows<T>));
}

template <Scalar T>
void pack_panels(const MatrixView<const T>& a, T* packed) {
  const Index depth = a.cols();
  Index done = 0;
  if (a.row_stride() == 1) {
    // A few columns at a time from top to bottom: streams that the hardware prefetches.
    constexpr Index streams = 4;
    done = round_down(a.rows(), tile_rows<T>);
    for (Index p0 = 0; p0 < depth; p0 += streams) {
      for (Index i = 0; i < done; i += tile_rows<T>) {
        for (Index p = p0; p < std::min(p0 + streams, depth); ++p) {
          TILEWORK_UNROLL_FULLY
          for (Index v = 0; v < tile_rows<T>; v += lanes<T>) {
            store(load(a.data() + i + v + p * a.col_stride()), packed + i * depth + p * tile_rows<T> + v);
          }
        }
      }
    }
  }
  for (Index i = done; i < a.rows(); i += tile_rows<T>) {
    pack_panel(a.row_range(i, std::min(tile_rows<T>, a.rows() - i)), packed + i * depth);
  }
}

}  // namespace tilework::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
