// The chained scan with which CPU scans and selections read memory only once. Threads claim tiles in order. Each works
// out its tile's own contribution in cache, takes the running state from the tile before, passes it on, and only then
// writes. The states are combined strictly from left to right, so no result depends on the threads. And when a tile
// writes, every earlier one has been read, so the output may be the input.
#pragma once

#include <atomic>

#include <tilework/parallel/detail/tiles.hpp>

namespace tilework::detail {

struct TILEWORK_API TileOrder {
  /// Thrown at a tile that waits for one whose work has failed.
  struct Abandoned {};

  void wait_for(Index tile) const;

  std::atomic<Index> next = 0;
  std::atomic<bool> has_failed = false;
};

template <class State>
struct ScanTile {
  Index first;
  Index count;

  /// Waits for the state that the tiles before have left, and returns it. The next tile gets `advance(state)`.
  template <class Advance>
  State pass_carry(const Advance& advance) const {
    if (order.next.load(std::memory_order_acquire) != number) order.wait_for(number);
    const State before = state;
    state = advance(before);
    order.next.store(number + 1, std::memory_order_release);
    return before;
  }

  Index number;
  int threads;
  TileOrder& order;
  State& state;
};

/// Calls `work(step)` for each tile, which must call `step.pass_carry` once. Returns the last state.
template <class State, class Work>
State run_chained_scan(const Context& context, Index size, Index tile, const State& initial, const Work& work) {
  const int threads = threads_for(context, static_cast<double>(size), 2.0 * static_cast<double>(tile));
  struct alignas(64) {  // One cache line carries both.
    TileOrder order;
    State state;
  } carry{{}, initial};
  auto& order = carry.order;
  parallel_for_blocks(threads, size, tile, [&](Index first, Index count) {
    try {
      if (!order.has_failed) work(ScanTile<State>{first, count, first / tile, threads, order, carry.state});
    } catch (const TileOrder::Abandoned&) {  // The thread that failed reports why.
    } catch (...) {
      order.has_failed = true;
      throw;
    }
  });
  return carry.state;
}

}  // namespace tilework::detail
