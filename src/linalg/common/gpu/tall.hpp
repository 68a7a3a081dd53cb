// A leaf that is too tall for one block takes a launch for each column. That launch applies the column's step to all
// rows, and each block leaves a partial result (its `Partial`) for the next step. So no block ever waits for another.
#pragma once

#include <tilework/runtime/scratch.hpp>

#include "linalg/common/gpu/teams.hpp"

namespace tilework::linalg::gpu {

template <class K, class Partial>
struct TallStep {
  using Block = simt::Block<128>;

  /// What one launch leaves for the next.
  struct Partials {
    /// A copy of row j + 1 before its own step, since the block that overwrites it may run before those that read it.
    K next_row[leaf_cols];
    Partial of_block[Block::threads];
  };

  Strided<K> a;
  /// The current column. The launch with j = -1 only writes the notes for column 0.
  int j = -1;
  const Partials* read = nullptr;
  Partials* written = nullptr;

  /// This block's rows from `first` on.
  TILEWORK_DEVICE Range rows_from(Block block, Index first) const {
    const Index each = divide_up(a.rows, block.grid_size());
    return between(std::max(first, block.index() * each), std::min(a.rows, (block.index() + 1) * each));
  }

  /// Takes x times `weights` from the part of row i to the right of column j. The reads of a stretch all come first, so
  /// that they are in flight together.
  TILEWORK_DEVICE void subtract(Index i, K x, const K* weights) const {
    constexpr int stretch = std::min<int>(leaf_cols, 256 / sizeof(K));  // More would not fit the registers.
    TILEWORK_UNROLL_BY(1)
    for (int first = j + 1; first < a.cols; first += stretch) {
      K row[stretch];
      TILEWORK_UNROLL
      for (int c = 0; c < stretch; ++c) row[c] = first + c < a.cols ? a.at(i, first + c) : K();
      TILEWORK_UNROLL
      for (int c = 0; c < stretch; ++c) {
        if (first + c < a.cols) a.at(i, first + c) = subtract_times(x, weights[first + c], row[c]);
      }
    }
  }

  /// Copies row j + 1 to the notes. Call it after a barrier.
  TILEWORK_DEVICE void save_next_row(Block block) const {
    const Range own = rows_from(block, j + 1);
    if (own.first == j + 1 && own.count > 0 && block.thread() < a.cols)
      written->next_row[block.thread()] = a.at(j + 1, block.thread());
  }
};

template <Scalar T>
bool fits_one_block(const MatrixView<T>& a) {
  return (a.rows() | 1) * a.cols() * size_of<T> <= shared_bytes;
}

template <class Step>
void take_steps(const Context& context, Step step) {
  constexpr int threads = Step::Block::threads;
  const Scratch<typename Step::Partials> notes(context, 2);
  for (; step.j < step.a.cols; ++step.j) {
    step.read = notes.data() + (step.j & 1);
    step.written = notes.data() + (~step.j & 1);
    simt::launch(context, std::min<Index>(simt::blocks_for(step.a.rows, threads), threads), step);
  }
}

}  // namespace tilework::linalg::gpu
