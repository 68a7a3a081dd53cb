// Reductions, scans and counts over a block. Every thread must call each function, and there must be a barrier before
// its shared memory is used again. A `count` says how many of the first threads hold an item; the others pass any
// value, which no operator sees. Operators need only be associative.
#pragma once

#include <algorithm>

#include <tilework/simt/block.hpp>

namespace tilework::simt {

/// One item for each warp.
template <class T, int Threads>
using WarpTotals = Slots<T, Block<Threads>::most_warps>;

/// Every thread gets the total.
template <int Threads, class T, class Operator>
TILEWORK_DEVICE T reduce(Block<Threads> block, T x, const Operator& op, WarpTotals<T, Threads>& shared,
                         int count = Threads) {
  const Warp warp = block.warp();
  x = warp.reduce(x, op, count - warp.index() * warp.lanes());
  if (warp.lane() == 0) shared[warp.index()] = x;
  block.barrier();
  T total = shared[0];
  for (int w = 1; w * warp.lanes() < count; ++w) total = op(total, shared[w]);
  return total;
}

template <class T>
struct Scanned {
  /// The total of the threads before this one. It means nothing in thread 0.
  T before;
  T total;
};

template <int Threads, class T, class Operator>
TILEWORK_DEVICE Scanned<T> scan(Block<Threads> block, T x, const Operator& op, WarpTotals<T, Threads>& shared,
                                int count = Threads) {
  const Warp warp = block.warp();
  const int held = std::min(count - warp.index() * warp.lanes(), warp.lanes());
  x = warp.inclusive_scan(x, op, held);
  if (warp.lane() == held - 1) shared[warp.index()] = x;
  T before = warp.shuffle(x, warp.lane() - 1);
  block.barrier();
  T total = shared[0];
  for (int w = 1; w * warp.lanes() < count; ++w) {
    if (w == warp.index() && warp.lane() < held) before = warp.lane() == 0 ? total : op(total, before);
    total = op(total, shared[w]);
  }
  return {before, total};
}

/// Sets counts[b], in shared memory, to the number of slots that name bin b. A slot that names no bin is left out.
template <int Threads, int N>
TILEWORK_DEVICE void histogram(Block<Threads> block, const Slots<int, N>& slots, int bins, std::uint32_t* counts) {
  for (int b = block.thread(); b < bins; b += Threads) counts[b] = 0;
  block.barrier();
  TILEWORK_UNROLL
  for (int k = 0; k < N; ++k) {
    if (0 <= slots[k] && slots[k] < bins) block.atomic_add(&counts[slots[k]], 1U);
  }
  block.barrier();
}

/// For blocked items, bit k tells whether item k starts a run: it is the tile's first, or differs from the one before.
template <int Threads, class T, int N, class Equal>
TILEWORK_DEVICE std::uint32_t discontinuities(Block<Threads> block, const Slots<T, N>& items, const Equal& equal,
                                              WarpTotals<T, Threads>& shared) {
  static_assert(N <= 32);
  const Warp warp = block.warp();
  if (warp.lane() == warp.lanes() - 1) shared[warp.index()] = items[N - 1];
  T previous = warp.shuffle(items[N - 1], warp.lane() - 1);
  block.barrier();
  if (warp.lane() == 0 && warp.index() > 0) previous = shared[warp.index() - 1];
  std::uint32_t heads = block.thread() == 0 || !equal(previous, items[0]);
  TILEWORK_UNROLL
  for (int k = 1; k < N; ++k) heads |= std::uint32_t{!equal(items[k - 1], items[k])} << k;
  return heads;
}

}  // namespace tilework::simt
