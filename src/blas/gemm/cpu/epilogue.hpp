// Writing a finished tile: C = α·sum + β·C. Whole tiles and edges round alike.
#pragma once

#include "blas/gemm/cpu/tile.hpp"
#include "blas/gemm/product.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilework::HWY_NAMESPACE {

using namespace blas;

/// x·v. A real x scales the two parts separately, so that a NaN or an infinity in one does not spread to the other.
template <Scalar T>
HWY_INLINE Vec<T> scaled(T x, Vec<T> v) {
  if (std::imag(x) == 0) return hn::Mul(broadcast(std::real(x)), v);
  return Factor<T>(x).times(v);
}

/// x·v + addend
template <Scalar T>
HWY_INLINE Vec<T> scaled_plus(T x, Vec<T> v, Vec<T> addend) {
  if (std::imag(x) == 0) return hn::MulAdd(broadcast(std::real(x)), v, addend);
  return Factor<T>(-x).subtract_times(v, addend);
}

/// Writes the sums of a tile that is ragged, crosses the edge of the band, or has no contiguous columns.
/// `sums` is column-major and tile_rows high, and may be read up to a vector past its end.
template <Scalar T>
HWY_NOINLINE void write_edge_tile(const Product<T>& product, Range rows, Range cols, const T* sums) {
  const T alpha = product.alpha;
  const T beta = product.beta;
  const Band band = product.band.from(rows.first, cols.first);
  const Index stride = product.c.row_stride();
  for (Index j = 0; j < cols.count; ++j) {
    const Range part = band.rows_met(rows.count, {j, 1});
    for (Index i = part.first; i < part.end(); i += lanes<T>) {
      const Index count = std::min(lanes<T>, part.end() - i);
      T* const c = product.c.pointer(rows.first + i, cols.first + j);
      const Vec<T> sum = load(sums + i + j * tile_rows<T>);
      if (stride == 1) {
        store_up_to(beta == T{} ? scaled(alpha, sum) : scaled_plus(alpha, sum, scaled(beta, load_up_to(c, count))), c,
                    count);
        continue;
      }
      T gathered[lanes<T>]{};
      for (Index lane = 0; lane < count && beta != T{}; ++lane) gathered[lane] = c[lane * stride];
      store(beta == T{} ? scaled(alpha, sum) : scaled_plus(alpha, sum, scaled(beta, load(gathered))), gathered);
      for (Index lane = 0; lane < count; ++lane) c[lane * stride] = gathered[lane];
    }
  }
}

template <Scalar T, int Vectors, int Cols>
HWY_INLINE void write_tile(const Product<T>& product, Range rows, Index col, const Tile<T, Vectors, Cols>& tile) {
  const Conjugation<T> signs(product.a.is_conjugated(), product.b.is_conjugated());
  const auto for_each_sum = [&](T* to, Index stride, auto write) TILEWORK_INLINED {
    TILEWORK_UNROLL_FULLY
    for (int j = 0; j < Cols; ++j, to += stride) {
      TILEWORK_UNROLL_FULLY
      for (int v = 0; v < Vectors; ++v) store(write(tile.sum(v, j, signs), to + v * lanes<T>), to + v * lanes<T>);
    }
  };

  if (rows.count < Vectors * lanes<T> || product.c.row_stride() != 1 ||
      !product.band.from(rows.first, col).covers(rows.count, Cols)) {
    constexpr Index size = tile_rows<T> * Cols;
    HWY_ALIGN Real<T> storage[(size + lanes<T>)*parts<T>];
    T* const sums = reinterpret_cast<T*>(storage);
    for_each_sum(sums, tile_rows<T>, [](Vec<T> sum, const T*) { return sum; });
    return write_edge_tile(product, rows, {col, Cols}, sums);
  }

  const T alpha = product.alpha;
  const T beta = product.beta;
  T* const c = product.c.data() + rows.first + col * product.c.col_stride();
  const Index stride = product.c.col_stride();
  if (beta == T{1}) {
    for_each_sum(c, stride, [=](Vec<T> sum, const T* old) { return scaled_plus(alpha, sum, load(old)); });
  } else if (beta == T{}) {
    for_each_sum(c, stride, [=](Vec<T> sum, const T*) { return scaled(alpha, sum); });
  } else {
    for_each_sum(c, stride, [=](Vec<T> sum, const T* old) { return scaled_plus(alpha, sum, scaled(beta, load(old))); });
  }
}

}  // namespace tilework::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
