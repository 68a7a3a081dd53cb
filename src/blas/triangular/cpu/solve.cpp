// X·U = B, one strip of rows at a time. The solved part of a strip is a packed panel of A in GEMM's sense, so most of
// the work is the register tile; each tile then ends with a small triangle solved in registers.
#include "blas/gemm/cpu/pack.hpp"
#include "blas/triangular/diagonal_blocks.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilework::HWY_NAMESPACE {
namespace {

using namespace blas;

/// Solves for the columns of the strip from `col` on, `Cols` at a time and then fewer.
template <Scalar T, int Cols = tile_cols<T>>
HWY_NOINLINE void solve_strip(const MatrixView<const T>& u, const T* reciprocals, T* strip, Index col,
                              Prefetcher& ahead) {
  const Conjugation<T> signs(false, u.is_conjugated());
  for (; col + Cols <= u.cols(); col += Cols) {
    Tile<T, tile_vectors, Cols> known;
    known.accumulate(WholeColumns<T>{strip, tile_rows<T>}, u.pointer(0, col), u.row_stride(), u.col_stride(), col,
                     ahead);

    T* const columns = strip + col * tile_rows<T>;
    Vec<T> x[Cols][tile_vectors];
    TILEWORK_UNROLL_FULLY
    for (int j = 0; j < Cols; ++j) {
      TILEWORK_UNROLL_FULLY
      for (int v = 0; v < tile_vectors; ++v) {
        x[j][v] = hn::Sub(load(columns + j * tile_rows<T> + v * lanes<T>), known.sum(v, j, signs));
      }
      TILEWORK_UNROLL_FULLY
      for (int p = 0; p < j; ++p) {
        const Factor<T> above(u(col + p, col + j));
        TILEWORK_UNROLL_FULLY
        for (int v = 0; v < tile_vectors; ++v) x[j][v] = above.subtract_times(x[p][v], x[j][v]);
      }
      if (reciprocals != nullptr) {
        const Factor<T> reciprocal(reciprocals[col + j]);
        TILEWORK_UNROLL_FULLY
        for (int v = 0; v < tile_vectors; ++v) x[j][v] = reciprocal.times(x[j][v]);
      }
      TILEWORK_UNROLL_FULLY
      for (int v = 0; v < tile_vectors; ++v) store(x[j][v], columns + j * tile_rows<T> + v * lanes<T>);
    }
  }
  if constexpr (Cols > 1) {
    if (col < u.cols()) solve_strip<T, Cols - 1>(u, reciprocals, strip, col, ahead);
  }
}

template <Scalar T>
void solve_strips(const MatrixView<const T>& u, const T* reciprocals, const MatrixView<T>& b, T* strip) {
  const auto strip_at = [&](Index i) {
    return b.row_range(std::min(i, b.rows()), std::clamp<Index>(b.rows() - i, 0, tile_rows<T>));
  };
  for (Index i = 0; i < b.rows(); i += tile_rows<T>) {
    const MatrixView<T> rows = strip_at(i);
    Prefetcher ahead(strip_at(i + tile_rows<T>));
    pack_panel<T>(rows, strip);
    solve_strip(u, reciprocals, strip, 0, ahead);
    copy_block<T>(column_major(strip, rows.rows(), rows.cols(), tile_rows<T>), rows);
  }
}

template <Scalar T>
void pack_triangle(const MatrixView<const T>& u, const MatrixView<T>& packed) {
  constexpr Index width = std::max<Index>(8, lanes<T>);
  for (Index first = 0; first < u.cols(); first += width) {
    const Index count = std::min(width, u.cols() - first);
    copy_block(u.block(0, first, first, count), packed.block(0, first, first, count));
    for (Index j = first; j < first + count; ++j) {
      for (Index i = first; i < j; ++i) packed(i, j) = *u.pointer(i, j);
    }
  }
}

template <Scalar T>
void substitute(const Triangular<const T>& a, const MatrixView<T>& b) {
  const MatrixView<const T> u = a.matrix;
  for (Index i = 0; i < b.rows(); ++i) {
    const VectorView<T> x = b.row(i);
    for (Index j = 0; j < u.cols(); ++j) {
      T rest = x(j);
      for (Index p = 0; p < j; ++p) rest = subtract_times(u(p, j), x(p), rest);
      x(j) = a.diagonal == Diagonal::unit ? rest : rest / u(j, j);
    }
  }
}

template <Scalar T>
constexpr StripKernels<T> triangular_kernels{tile_rows<T>, solve_strips<T>, pack_triangle<T>, substitute<T>};

}  // namespace
}  // namespace tilework::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#define PROVIDE(T) TILEWORK_PROVIDE_KERNELS(blas::StripKernels<T>, HWY_NAMESPACE::triangular_kernels<T>);
TILEWORK_FOR_EACH_SCALAR(PROVIDE)
