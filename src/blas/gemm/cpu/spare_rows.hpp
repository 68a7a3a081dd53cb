// A row or two past the last whole vector would cost as much as a vector of them. They are multiplied as Cᵀ = Bᵀ·Aᵀ
// instead, so that vectors run across C. For real numbers that changes no bit.
#pragma once

#include "array/cpu/copy_block.hpp"
#include "blas/gemm/cpu/tile.hpp"
#include "blas/gemm/kernels.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilework::HWY_NAMESPACE {

using namespace blas;

/// Multiplies the last `Rows` rows, from column `col` on.
template <RealScalar T, int Rows, int Vectors = tile_vectors>
HWY_NOINLINE void multiply_across(const SmallProduct<T>& product, Index col = 0) {
  constexpr Index width = Vectors * lanes<T>;
  const auto& [a, b, c, scalars] = product;
  const Index row = c.rows() - Rows;
  for (; c.cols() - col > width - lanes<T>; col += width) {
    const Index count = std::min(width, c.cols() - col);
    Tile<T, Vectors, Rows> tile;
    if (b.col_stride() == 1) {
      const RaggedColumns<T> rows_of_b{b.pointer(0, col), b.row_stride(), count - width + lanes<T>};
      tile.accumulate(rows_of_b, a.pointer(row, 0), a.col_stride(), a.row_stride(), a.cols());
    } else {
      constexpr Index most_terms = 32;
      HWY_ALIGN T rows_of_b[width * most_terms];
      for (Index p = 0, terms = 0; p < a.cols(); p += terms) {
        terms = strip_width(a.cols() - p, most_terms);
        transpose_padded(b.pointer(p, col), b.col_stride(), rows_of_b, count, terms);
        tile.accumulate(WholeColumns<T>{rows_of_b, width}, a.pointer(row, p), a.col_stride(), a.row_stride(), terms);
      }
    }

    HWY_ALIGN T sums[Rows][width];
    TILEWORK_UNROLL_FULLY
    for (int k = 0; k < Rows * Vectors; ++k)
      store(tile.sum(k % Vectors, k / Vectors, {false, false}), &sums[k / Vectors][k % Vectors * lanes<T>]);
    const auto [alpha, beta] = scalars;
    const MatrixView<T> part = c.block(row, col, Rows, count);
    for (Index j = 0; j < count; ++j) {
      for (int i = 0; i < Rows; ++i)
        part(i, j) = beta == 0 ? alpha * sums[i][j] : subtract_times(-alpha, sums[i][j], beta * part(i, j));
    }
  }
  if constexpr (Vectors > 1) {
    if (col < c.cols()) multiply_across<T, Rows, Vectors - 1>(product, col);
  }
}

template <Scalar T>
inline constexpr int most_spare_rows = RealScalar<T> ? lanes<T> / 4 : 0;

/// None, unless it pays.
template <Scalar T>
HWY_INLINE Index count_spare_rows(const SmallProduct<T>& product) {
  constexpr Index least_depth = 12;
  constexpr Index transposition_cost = 6;  // Of a vector of B, in multiply-adds.
  const auto& [a, b, c, scalars] = product;
  const Index count = c.rows() & (lanes<T> - 1);
  if (count > most_spare_rows<T> || c.rows() < lanes<T> || c.cols() < lanes<T> || a.cols() < least_depth) return 0;
  return b.col_stride() == 1 || (b.row_stride() == 1 && count + transposition_cost < lanes<T>) ? count : 0;
}

template <Scalar T, int Rows = most_spare_rows<T>>
Index multiply_spare_rows(const SmallProduct<T>& product) {
  if constexpr (Rows > 0) {
    if (count_spare_rows(product) != Rows) return multiply_spare_rows<T, Rows - 1>(product);
    multiply_across<T, Rows>(product);
  }
  return Rows;
}

}  // namespace tilework::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
