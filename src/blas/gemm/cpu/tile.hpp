// The register tile: the inner loop of every level-3 routine.
#pragma once

#include "blas/gemm/prefetcher.hpp"
#include "runtime/cpu/simd.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilework::HWY_NAMESPACE {

using namespace blas;

/// 12 accumulators of 16 registers, or 24 of 32. The rest hold one column of A and elements of B.
inline constexpr int tile_vectors = vector_registers / 8;
template <Scalar T>
inline constexpr int tile_cols = 6 / parts<T>;
template <Scalar T>
inline constexpr Index tile_rows = lanes<T> * Index{tile_vectors};

/// A narrow tile has too few sums to hide the latency of a multiply-add, so the last two strips share their columns.
constexpr Index strip_width(Index cols_left, Index most) {
  return cols_left <= most ? cols_left : cols_left < most + (most + 1) / 2 ? (cols_left + 1) / 2 : most;
}

/// The inner loop prefetches once in this many terms,
inline constexpr int terms_per_step = 4;
/// and then as much as it reads of A in half of them, which is about what one core can draw from memory.
inline constexpr int lines_per_step = tile_rows<float> * size_of<float> * terms_per_step / 2 / cache_line;

/// The signs that put a complex product together, and conjugate either factor on the way.
template <Scalar T>
struct Conjugation {
  HWY_INLINE Conjugation(bool of_a, bool of_b) {
    if constexpr (ComplexScalar<T>) {
      const Real<T> a = of_a ? -1 : 1;
      const Real<T> b = of_b ? -1 : 1;
      by_real = alternate<Real<T>>(1, a);
      by_imaginary = alternate(-a * b, b);
    }
  }
  Vec<T> by_real, by_imaginary;
};

/// How a term joins a sum. Narrow types have steps of their own, which take several terms from each lane.
struct MultiplyAdd {
  template <class V>
  static HWY_INLINE V add_products(V a, V b, V sum) {
#if HWY_TARGET == HWY_AVX2 && !TILEWORK_ADDRESS_SANITIZER
    // With one register to spare, g++ moves the sums from one to another and then spills them, unless each must stay.
    if constexpr (sizeof(hn::TFromV<V>) == 8) {
      asm("vfmadd231pd %2, %1, %0" : "+x"(sum.raw) : "x"(a.raw), "x"(b.raw));
    } else {
      asm("vfmadd231ps %2, %1, %0" : "+x"(sum.raw) : "x"(a.raw), "x"(b.raw));
    }
    return sum;
#else
    return hn::MulAdd(a, b, sum);
#endif
  }
};

/// Σₚ A(:, p)·B(p, :) for `Vectors` vectors of rows and `Cols` columns. Each element is one chain of multiply-adds in
/// the order of p, so its value does not depend on the tile's shape or position.
///
/// A complex tile is a real one of twice the size each way: A times B's real parts, beside A times its imaginary parts.
template <Scalar T, int Vectors, int Cols, class Step = MultiplyAdd>
class Tile {
 public:
  HWY_INLINE Tile() {
    TILEWORK_UNROLL_FULLY
    for (int j = 0; j < Cols * parts<T>; ++j) {
      TILEWORK_UNROLL_FULLY
      for (int v = 0; v < Vectors; ++v) sums_[j][v] = zero<T>();
    }
  }

  /// Adds `depth` terms. `columns.next(v)` yields A's vectors, column by column.
  template <class Columns>
  HWY_INLINE void accumulate(Columns columns, const T* b, Index b_row_stride, Index b_col_stride, Index depth) {
    for (; depth > 0; --depth, b += b_row_stride) add_term(columns, b, b_col_stride);
  }

  /// The same for a deep product, unrolled, and prefetching as it goes.
  template <class Columns>
  HWY_INLINE void accumulate(Columns columns, const T* b, Index b_row_stride, Index b_col_stride, Index depth,
                             Prefetcher& ahead) {
    for (; depth >= terms_per_step; depth -= terms_per_step) {
      if (!ahead.done()) ahead.step<lines_per_step>();
      TILEWORK_UNROLL_FULLY
      for (int p = 0; p < terms_per_step; ++p, b += b_row_stride) {
        if (vector_registers == 16)
          asm("" : "+r"(b));  // Or each term's addresses get registers of their own, too many.
        add_term(columns, b, b_col_stride);
      }
    }
    accumulate(columns, b, b_row_stride, b_col_stride, depth);
  }

  HWY_INLINE Vec<T> sum(int v, int j, const Conjugation<T>& signs) const {
    if constexpr (ComplexScalar<T>) {
      return hn::MulAdd(swap_parts(sums_[2 * j + 1][v]), signs.by_imaginary, hn::Mul(sums_[2 * j][v], signs.by_real));
    } else {
      return sums_[j][v];
    }
  }

 private:
  template <class Columns>
  HWY_INLINE void add_term(Columns& columns, const T* b, Index b_col_stride) {
    Vec<T> a[Vectors];
    columns.next(a);
    TILEWORK_UNROLL_FULLY
    for (int j = 0; j < Cols * parts<T>; ++j) {
      const Vec<T> factor = broadcast(as_real(b + j / parts<T> * b_col_stride)[j % parts<T>]);
      TILEWORK_UNROLL_FULLY
      for (int v = 0; v < Vectors; ++v) sums_[j][v] = Step::add_products(a[v], factor, sums_[j][v]);
    }
  }

  Vec<T> sums_[Cols * parts<T>][Vectors];
};

/// Columns of whole vectors, packed or where they lie.
template <Scalar T>
struct WholeColumns {
  const T* column;
  Index stride;

  template <int Vectors>
  HWY_INLINE void next(Vec<T> (&a)[Vectors]) {
    TILEWORK_UNROLL_FULLY
    for (int v = 0; v < Vectors; ++v) a[v] = load(column + v * lanes<T>);
    column += stride;
  }
};

/// Columns where they lie, of which the last vector holds only `last` rows.
template <Scalar T>
struct RaggedColumns {
  const T* column;
  Index stride;
  Index last;

  template <int Vectors>
  HWY_INLINE void next(Vec<T> (&a)[Vectors]) {
    TILEWORK_UNROLL_FULLY
    for (int v = 0; v < Vectors - 1; ++v) a[v] = load(column + v * lanes<T>);
    a[Vectors - 1] = load_first(column + (Vectors - 1) * lanes<T>, last);
    column += stride;
  }
};

/// Columns that are also written to a packed panel as they pass.
template <Scalar T>
struct PackingColumns {
  WholeColumns<T> source;
  T* packed;

  template <int Vectors>
  HWY_INLINE void next(Vec<T> (&a)[Vectors]) {
    source.next(a);
    TILEWORK_UNROLL_FULLY
    for (int v = 0; v < Vectors; ++v) store(a[v], packed + v * lanes<T>);
    packed += tile_rows<T>;
  }
};

}  // namespace tilework::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
