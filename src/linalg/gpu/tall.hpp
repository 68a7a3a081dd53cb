// A leaf that is too tall for one block takes a launch for each column. That launch applies the column's step to all
// rows, and leaves a note from each block on what the next step needs. So no block ever waits for another.
#pragma once

#include <tilework/runtime/scratch.hpp>

#include "linalg/gpu/teams.hpp"

namespace tilework::gpu {

template <class K, class Note>
struct TallStep {
  using Block = simt::Block<128>;

  /// What one launch leaves for the next.
  struct Notes {
    /// As it is before its own step, since the block that writes it may run before those that read it.
    K next_row[leaf_cols];
    Note of_block[Block::threads];
  };

  Strided<K> a;
  /// A step before the first only leaves notes.
  int j = -1;
  const Notes* read = nullptr;
  Notes* written = nullptr;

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

  /// After a barrier.
  TILEWORK_DEVICE void note_next_row(Block block) const {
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
  const Scratch<typename Step::Notes> notes(context, 2);
  for (; step.j < step.a.cols; ++step.j) {
    step.read = notes.data() + (step.j & 1);
    step.written = notes.data() + (~step.j & 1);
    simt::launch(context, std::min<Index>(simt::blocks_for(step.a.rows, threads), threads), step);
  }
}

}  // namespace tilework::gpu
