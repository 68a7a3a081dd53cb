// Copies of a block that fits in cache, for the strided copy and for kernels that pack their operands.
#pragma once

#include <cstring>

#include <tilework/array/view.hpp>

#include "runtime/cpu/simd.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilework::HWY_NAMESPACE {

/// A vector whose first `count` 16-byte blocks come from `p`, `p + stride`, and so on. The others are zero.
template <class D>
HWY_INLINE hn::Vec<D> load_blocks(D d, const hn::TFromD<D>* p, Index stride, Index count) {
  constexpr Index half = hn::MaxLanes(D()) * sizeof(*p) / 32;
  if constexpr (half == 0) {
    return count > 0 ? hn::LoadU(d, p) : hn::Zero(d);
  } else {
    const hn::Half<D> h;
    if (count <= half) return hn::ZeroExtendVector(d, load_blocks(h, p, stride, count));
    return hn::Combine(d, load_blocks(h, p + half * stride, stride, count - half), load_blocks(h, p, stride, half));
  }
}

/// Elements in 16 bytes, the unit within which shuffles are cheap on every processor.
template <Scalar T>
inline constexpr Index block_lanes = 16 / size_of<T>;

/// Reads `rows` rows of `block_lanes` contiguous elements, and writes their columns as whole vectors. The loads put
/// every block in its place, which leaves only transpositions inside blocks.
template <Scalar T>
HWY_INLINE void transpose_tile(const T* source, Index row_stride, T* destination, Index col_stride,
                               Index rows = lanes<T>) {
  constexpr Index n = block_lanes<T>;
  const Tag<T> d;
  const hn::Repartition<double, Tag<T>> wide;
  Vec<T> v[n];
  TILEWORK_UNROLL_FULLY
  for (Index i = 0; i < n; ++i)
    v[i] = load_blocks(d, as_real(source + i * row_stride), n * row_stride * parts<T>, (rows - i + n - 1) / n);
  if constexpr (n == 4) {
    const Vec<T> old[] = {v[0], v[1], v[2], v[3]};
    v[0] = hn::InterleaveLower(d, old[0], old[1]);
    v[1] = hn::InterleaveLower(d, old[2], old[3]);
    v[2] = hn::InterleaveUpper(d, old[0], old[1]);
    v[3] = hn::InterleaveUpper(d, old[2], old[3]);
  }
  TILEWORK_UNROLL_FULLY
  for (Index i = 0; i + 1 < n; i += 2) {
    const auto low = hn::BitCast(wide, v[i]);
    const auto high = hn::BitCast(wide, v[i + 1]);
    v[i] = hn::BitCast(d, hn::InterleaveLower(wide, low, high));
    v[i + 1] = hn::BitCast(d, hn::InterleaveUpper(wide, low, high));
  }
  TILEWORK_UNROLL_FULLY
  for (Index j = 0; j < n; ++j) store(v[j], destination + j * col_stride);
}

/// Row-major to column-major, for a block of at least one tile. At a ragged edge the last tile overlaps its neighbour.
template <Scalar T>
void transpose_block(const T* source, Index row_stride, T* destination, Index col_stride, Index rows, Index cols) {
  constexpr Index line = cache_line / size_of<T>;
  // Each pass uses up the cache lines that it touches on both sides: with a stride of a power of two they all fall in
  // one set, and would not survive until the next.
  for (Index j0 = 0; j0 < cols; j0 += line) {
    for (Index i0 = 0; i0 < rows; i0 += lanes<T>) {
      const Index i = std::min(i0, rows - lanes<T>);
      TILEWORK_UNROLL_FULLY
      for (Index step = 0; step < line; step += block_lanes<T>) {
        if (j0 + step >= cols) break;
        const Index j = std::min(j0 + step, cols - block_lanes<T>);
        transpose_tile(source + i * row_stride + j, row_stride, destination + i + j * col_stride, col_stride);
      }
    }
  }
}

/// Like `transpose_block`, for a block in the first-level cache, of any rows but at least block_lanes columns. Each
/// column is padded to whole vectors, so that a later load meets exactly one store.
template <Scalar T>
HWY_NOINLINE void transpose_padded(const T* source, Index row_stride, T* destination, Index rows, Index cols) {
  const Index stride = round_up(rows, lanes<T>);
  const auto transpose_strip = [&](Index i, Index count) TILEWORK_INLINED {
    for (Index j0 = 0; j0 < cols; j0 += block_lanes<T>) {
      const Index j = std::min(j0, cols - block_lanes<T>);
      transpose_tile(source + i * row_stride + j, row_stride, destination + i + j * stride, stride, count);
    }
  };
  Index i = 0;
  for (; i + lanes<T> <= rows; i += lanes<T>) transpose_strip(i, lanes<T>);
  if (i < rows) transpose_strip(i, rows - i);
}

template <Scalar T>
HWY_INLINE void copy_run(const T* source, T* destination, Index count) {
  Index i = 0;
  for (; i + lanes<T> <= count; i += lanes<T>) store(load(source + i), destination + i);
  if (i < count) store_up_to(load_up_to(source + i, count - i), destination + i, count - i);
}

/// Copies the stored elements of `source`, ignoring its conjugation.
template <Scalar T>
void copy_block(MatrixView<const T> source, MatrixView<T> destination) {
  if (std::abs(destination.row_stride()) > std::abs(destination.col_stride())) {
    source = source.transposed();
    destination = destination.transposed();
  }
  const Index rows = source.rows();
  const Index cols = source.cols();
  if (destination.row_stride() == 1 && source.row_stride() == 1) {
    for (Index j = 0; j < cols; ++j) copy_run(source.pointer(0, j), destination.pointer(0, j), rows);
    return;
  }
  if (source.col_stride() == -1) {
    source = source.reversed(1);
    destination = destination.reversed(1);
  }
  if (destination.row_stride() == -1) {
    source = source.reversed(0);
    destination = destination.reversed(0);
  }
  if (destination.row_stride() == 1 && source.col_stride() == 1 && rows >= lanes<T> && cols >= block_lanes<T>) {
    return transpose_block(source.data(), source.row_stride(), destination.data(), destination.col_stride(), rows,
                           cols);
  }
  for (Index j = 0; j < cols; ++j) {
    for (Index i = 0; i < rows; ++i) *destination.pointer(i, j) = *source.pointer(i, j);
  }
}

}  // namespace tilework::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
