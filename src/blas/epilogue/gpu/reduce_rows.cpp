// A block takes a few rows. Its threads lie along the contiguous axis, and their totals are combined in order.
#include <tilework/simt/launch.hpp>

#include "blas/epilogue/reductions.hpp"

namespace tilework::blas {
namespace {

template <class T>
struct ReduceRows {
  using Block = simt::Block<256>;
  struct Shared {
    double totals[Block::threads];
  };

  AnyMatrix x, result;
  Folding fold;
  /// The rows of a block, and whether neighbouring threads share one.
  int height;
  bool runs_along_rows;

  TILEWORK_DEVICE void operator()(Block block, Shared& shared) const {
    const int parts = Block::threads / height;
    const int own_row = runs_along_rows ? block.thread() / parts : block.thread() % height;
    const int part = runs_along_rows ? block.thread() % parts : block.thread() / height;
    const Index down = simt::blocks_for(x.rows, height);
    for (Index job = block.index(); job < down * x.count; job += block.grid_size()) {
      const Index i = job % down * height + own_row;
      double total = fold.identity();
      for (Index j = part; j < x.cols && i < x.rows; j += parts) {
        total = fold(total, fold.term(x.address<const T>(job / down)[i * x.row_stride + j * x.col_stride]));
      }
      shared.totals[own_row * parts + part] = total;
      block.barrier();
      if (part == 0 && i < x.rows) {
        for (int k = 1; k < parts; ++k) total = fold(total, shared.totals[own_row * parts + k]);
        static_cast<T*>(result.data)[i * result.row_stride + job / down * result.col_stride] = static_cast<T>(total);
      }
      block.barrier();
    }
  }
};

}  // namespace

void reduce_rows_on_gpu(const Context& context, const AnyMatrix& x, Reducer reducer, const AnyMatrix& result) {
  const bool runs_along_rows = x.rows == 1 || std::abs(x.col_stride) <= std::abs(x.row_stride);
  const int height = !runs_along_rows ? 16 : x.cols > 4096 ? 1 : 8;
  const Index blocks = std::min(simt::blocks_for(x.rows, height) * x.count, detail::most_blocks);
  if (x.format == NumberFormat::f32) {
    simt::launch(context, blocks, ReduceRows<float>{x, result, {reducer}, height, runs_along_rows});
  } else {
    simt::launch(context, blocks, ReduceRows<double>{x, result, {reducer}, height, runs_along_rows});
  }
}

}  // namespace tilework::blas
