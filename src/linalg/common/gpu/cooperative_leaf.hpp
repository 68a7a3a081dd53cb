// A leaf of LU or QR in one launch. Each thread keeps one row in its registers, and the blocks exchange a few numbers
// for each column. A register cannot be chosen by a run-time index, so after each step the row is rotated by one
// place: the current column is always the first, and the finished ones gather at the end.
#pragma once

#include <tilework/simt/cooperative.hpp>

#include "linalg/common/gpu/teams.hpp"
#include "runtime/gpu_tuning.hpp"

namespace tilework::linalg::gpu {

inline constexpr int leaf_threads = 256;

template <class K>
struct LeafRow {
  static constexpr int size = leaf_cols;

  /// With zeros beyond the matrix.
  TILEWORK_DEVICE LeafRow(const Strided<K>& a, Index i) {
    const int count = i < a.rows ? static_cast<int>(a.cols) : 0;
    Index offset = i * a.row_stride;
    TILEWORK_UNROLL
    for (int c = 0; c < size; ++c, offset += a.col_stride) items[c] = c < count ? a.data[offset] : K();
  }

  /// Drops the first item, and puts `last` at the end.
  TILEWORK_DEVICE void rotate(K last) {
    TILEWORK_UNROLL
    for (int c = 1; c < size; ++c) items[c - 1] = items[c];
    items[size - 1] = last;
  }

  /// The same, after taking x times `weights` from the items.
  TILEWORK_DEVICE void subtract_and_rotate(K x, const K* weights, K last) {
    TILEWORK_UNROLL
    for (int c = 1; c < size; ++c) items[c - 1] = subtract_times(x, weights[c], items[c]);
    items[size - 1] = last;
  }

  /// Brings the columns back to their places, after this many steps.
  TILEWORK_DEVICE void complete_rotation(int steps) {
    TILEWORK_UNROLL_BY(1)
    for (int j = steps; j < size; ++j) rotate(items[0]);
  }

  TILEWORK_DEVICE void copy_to(K* to) const {
    TILEWORK_UNROLL
    for (int c = 0; c < size; ++c) to[c] = items[c];
  }

  TILEWORK_DEVICE void store(const Strided<K>& a, Index i) const {
    Index offset = i * a.row_stride;
    TILEWORK_UNROLL
    for (int c = 0; c < size; ++c, offset += a.col_stride) {
      if (c < static_cast<int>(a.cols)) a.data[offset] = items[c];
    }
  }

  K items[size];
};

/// Leaf blocks per multiprocessor. With two, each takes half of the registers, as a block of the trailing update does.
template <class K>
inline constexpr int resident_leaf_blocks = sizeof(K) <= 8 ? 2 : 1;

constexpr int leaf_blocks(Index rows) { return static_cast<int>(simt::blocks_for(rows, leaf_threads)); }

#if TILEWORK_HAS_COOPERATIVE_LAUNCH
template <class Kernel>
bool can_cooperate(const Context& context, Index rows) {
  return !runtime::gpu_tuning::wants_simple_kernels() &&
         rows <= leaf_threads * simt::most_cooperating_blocks<Kernel>(context);
}
template <class Kernel>
void launch_leaf(const Context& context, Index rows, const Kernel& kernel) {
  if (rows <= leaf_threads) {
    simt::launch(context, leaf_blocks(rows), kernel);
  } else {
    simt::launch_cooperatively(context, leaf_blocks(rows), kernel);
  }
}
#else
template <class Kernel>
bool can_cooperate(const Context& /*context*/, Index /*rows*/) {
  return false;
}
template <class Kernel>
void launch_leaf(const Context& /*context*/, Index /*rows*/, const Kernel& /*kernel*/) {}
#endif

/// Zeroed memory for a panel's `simt::Mailbox`es. The round numbers continue from one leaf to the next.
class MailboxMemory {
 public:
  MailboxMemory(const Context& context, Index words) : words_(context, words) {
    detail::zero_bytes(context, words_.data(), words * size_of<std::uint64_t>);
  }
  std::uint64_t* data() const { return words_.data(); }

 private:
  Scratch<std::uint64_t> words_;
};

}  // namespace tilework::linalg::gpu
