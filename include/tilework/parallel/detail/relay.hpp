// Scans and selections read memory once. Threads claim tiles in order. Each works out its tile's own contribution in
// cache, takes the running state from the tile before, passes it on, and only then writes. The states are combined
// strictly from left to right, so no result depends on the threads. And when a tile writes, every earlier one has been
// read, so the output may be the input.
#pragma once

#include <atomic>

#include <tilework/parallel/detail/tiles.hpp>

namespace tilework::detail {

struct TILEWORK_API Turns {
  /// Thrown at a tile that waits for one whose work has failed.
  struct Abandoned {};

  void wait_for(Index tile) const;

  std::atomic<Index> next = 0;
  std::atomic<bool> has_failed = false;
};

template <class State>
struct Leg {
  Index first;
  Index count;

  /// Waits for the state that the tiles before have left, and returns it. The next tile gets `advance(state)`.
  template <class Advance>
  State relay(const Advance& advance) const {
    if (turns.next.load(std::memory_order_acquire) != number) turns.wait_for(number);
    const State before = state;
    state = advance(before);
    turns.next.store(number + 1, std::memory_order_release);
    return before;
  }

  Index number;
  int threads;
  Turns& turns;
  State& state;
};

/// Calls `work(leg)` for each tile, which must call `leg.relay` once. Returns the last state.
template <class State, class Work>
State run_relay(const Context& context, Index size, Index tile, const State& initial, const Work& work) {
  const int threads = threads_for(context, static_cast<double>(size), 2.0 * static_cast<double>(tile));
  struct alignas(64) {  // One cache line carries both.
    Turns turns;
    State state;
  } baton{{}, initial};
  auto& turns = baton.turns;
  parallel_for_blocks(threads, size, tile, [&](Index first, Index count) {
    try {
      if (!turns.has_failed) work(Leg<State>{first, count, first / tile, threads, turns, baton.state});
    } catch (const Turns::Abandoned&) {  // The thread that failed reports why.
    } catch (...) {
      turns.has_failed = true;
      throw;
    }
  });
  return baton.state;
}

}  // namespace tilework::detail
