// The two loops around the register tile. A strip of B, one tile wide, stays in the first-level cache while the
// panels of A stream past it from the second.
#include <utility>

#include "blas/gemm/cpu/epilogue.hpp"
#include "blas/gemm/cpu/pack.hpp"
#include "blas/gemm/kernels.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilework::HWY_NAMESPACE {
namespace {

using namespace blas;

/// One block's product, and the state that its tiles share.
template <Scalar T>
struct Block {
  const Product<T>& product;
  /// The panel of A that starts at row i is at a + i·a_row_step, and its columns are a_stride apart.
  const T* a;
  Index a_row_step, a_stride;
  bool prefetch_c;
  Prefetcher next_b = {};
  Prefetcher next_a = {};

  /// B's next strip is needed sooner than A's next block.
  Prefetcher& ahead() { return next_b.done() ? next_a : next_b; }
  WholeColumns<T> panel(Index row) const { return {a + row * a_row_step, a_stride}; }
};

template <Scalar T, int Vectors, int Cols, class Columns>
HWY_INLINE void multiply_tile(Block<T>& block, Columns a, Range rows, Index col) {
  const Product<T>& product = block.product;
  if (block.prefetch_c) {
    TILEWORK_UNROLL_FULLY
    for (int j = 0; j < Cols; ++j) {
      const char* const c = reinterpret_cast<const char*>(product.c.pointer(rows.first, col + j));
      constexpr Index bytes = Vectors * lanes<T> * size_of<T>;
      TILEWORK_UNROLL_FULLY
      for (Index offset = 0; offset < bytes; offset += cache_line) __builtin_prefetch(c + offset, 1);
      __builtin_prefetch(c + bytes - 1, 1);
    }
  }
  Tile<T, Vectors, Cols> tile;
  tile.accumulate(a, product.b.pointer(0, col), product.b.row_stride(), product.b.col_stride(), product.depth(),
                  block.ahead());
  write_tile(product, rows, col, tile);
}

/// Multiplies the tiles that hold `rows`, with as few vectors as will do for the last.
template <Scalar T, int Cols, int Vectors = tile_vectors>
HWY_NOINLINE void multiply_strip(Block<T>& block, Range rows, Index col) {
  Index i = rows.first;
  for (; rows.end() - i > (Vectors - 1) * lanes<T>; i += tile_rows<T>) {
    multiply_tile<T, Vectors, Cols>(block, block.panel(i), {i, std::min(tile_rows<T>, rows.end() - i)}, col);
  }
  if constexpr (Vectors > 1) {
    if (i < rows.end()) multiply_strip<T, Cols, Vectors - 1>(block, {i, rows.end() - i}, col);
  }
}

template <Scalar T, int Cols = tile_cols<T>>
HWY_INLINE void multiply_strip_of_width(Block<T>& block, Range rows, Range cols) {
  if constexpr (Cols > 1) {
    if (cols.count < Cols) return multiply_strip_of_width<T, Cols - 1>(block, rows, cols);
  }
  multiply_strip<T, Cols>(block, rows, cols.first);
}

/// Multiplies the first strip, and packs A from the loads that it makes anyway.
template <Scalar T>
HWY_NOINLINE void multiply_and_pack(Block<T>& block, T* packed) {
  const MatrixView<const T>& a = block.product.a;
  Index i = 0;
  for (; i + tile_rows<T> <= a.rows(); i += tile_rows<T>) {
    const PackingColumns<T> columns{{a.data() + i, a.col_stride()}, packed + i * a.cols()};
    multiply_tile<T, tile_vectors, tile_cols<T>>(block, columns, {i, tile_rows<T>}, 0);
  }
  if (i < a.rows()) {
    pack_panel(a.rows_from(i), packed + i * a.cols());
    multiply_strip<T, tile_cols<T>>(block, {i, a.rows() - i}, 0);
  }
}

template <Scalar T>
void multiply_block(const Product<T>& product, const BlockOptions<T>& options) {
  const Index m = product.rows();
  const Index n = product.cols();
  const bool packed = options.packing != Packing::none;
  const bool streaming = options.next_a != nullptr;
  Block<T> block{.product = product,
                 .a = packed ? options.packed_a : product.a.data(),
                 .a_row_step = packed ? product.depth() : 1,
                 .a_stride = packed ? tile_rows<T> : product.a.col_stride(),
                 .prefetch_c = streaming};

  bool pack_first_strip = options.packing == Packing::during && n >= tile_cols<T>;
  if (packed && !pack_first_strip) pack_panels(product.a, options.packed_a);

  // The next A is fetched as late as leaves time for it, so that it does not crowd this one out of the cache.
  Index start_next_a = n;
  if (streaming) {
    const Index steps_per_strip = divide_up(m, tile_rows<T>) * divide_up(product.depth(), terms_per_step);
    start_next_a = n - 2 * tile_cols<T> * divide_up(Prefetcher(*options.next_a).steps(lines_per_step), steps_per_strip);
  }

  for (Range cols; cols.end() < n;) {
    cols = {cols.end(), pack_first_strip ? tile_cols<T> : strip_width(n - cols.end(), tile_cols<T>)};
    if (streaming) {
      const MatrixView<const T> rest = cols.end() < n ? product.b.cols_from(cols.end()) : *options.next_b;
      block.next_b = Prefetcher(rest.col_range(0, std::min<Index>(rest.cols(), tile_cols<T>)));
      if (cols.end() > start_next_a) {
        block.next_a = Prefetcher(*options.next_a);
        start_next_a = n;
      }
    }
    if (std::exchange(pack_first_strip, false)) {
      multiply_and_pack(block, options.packed_a);
    } else if (const Range rows = product.band.rows_met(m, cols); rows.count > 0) {
      const Index first = round_down(rows.first, tile_rows<T>);
      multiply_strip_of_width(block, {first, rows.end() - first}, cols);
    }
  }
}

template <Scalar T>
constexpr GemmKernels<T> gemm_kernels{{lanes<T>, tile_rows<T>, tile_cols<T>}, multiply_block<T>};

}  // namespace
}  // namespace tilework::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#define PROVIDE(T) TILEWORK_PROVIDE_KERNELS(blas::GemmKernels<T>, HWY_NAMESPACE::gemm_kernels<T>);
TILEWORK_FOR_EACH_SCALAR(PROVIDE)
