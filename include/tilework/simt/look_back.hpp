// Carrying a running total from tile to tile within one kernel (Merrill and Garland, "Single-pass Parallel Prefix Scan
// with Decoupled Look-back", 2016).
//
// A tile publishes its own total at once, and its running total when it knows it. It finds that by adding the totals
// of the tiles after the nearest running total, strictly from left to right. So the bits are those of a serial loop,
// whichever tiles happen to have finished.
#pragma once

#include <tilework/runtime/scratch.hpp>
#include <tilework/simt/block.hpp>

namespace tilework::simt {

/// Tiles are numbered by an atomic ticket, not by block index: a GPU need not start blocks in order, and a tile that
/// waits for one not yet started would spin forever.
template <int Threads>
TILEWORK_DEVICE Index take_ticket(Block<Threads> block, std::uint64_t* counter, Index& shared) {
  if (block.thread() == 0) shared = static_cast<Index>(block.atomic_add(counter, std::uint64_t{1}));
  block.barrier();
  return shared;
}

template <class T>
class LookBack {
  /// Each 32 bits of a total share an atomic 64-bit word with the status, so no fence is needed, whatever its size.
  static constexpr int parts = (sizeof(T) + 3) / 4;
  /// Tiles that each lane watches. A running total moves on by at most the window in each trip to memory, and an H100
  /// at full speed finishes about 40 tiles in that time. A wider window only adds to the traffic.
  static constexpr int depth = parts <= 2 ? 2 : 1;
  enum Status : std::uint32_t { unknown, own_total, running_total };

 public:
  struct Shared {
    Slots<T, depth * most_lanes> window;
    Index ticket;
  };

  /// Memory for one launch.
  class Memory {
   public:
    Memory(const Context& context, Index tiles) : words_(context, 1 + parts * tiles) {
      tilework::detail::zero_bytes(context, words_.data(), 8 * (1 + parts * tiles));
    }
    LookBack look_back() const { return LookBack(words_.data()); }

   private:
    Scratch<std::uint64_t> words_;
  };

  /// The number of the tile that this block must work on.
  template <int Threads>
  TILEWORK_DEVICE Index claim_tile(Block<Threads> block, Shared& shared) const {
    return take_ticket(block, words_, shared.ticket);
  }

  /// Publishes the tile's total, and gives every thread that of all tiles before it, which means nothing in tile 0.
  /// There must be a barrier before the shared memory is used again.
  template <int Threads, class Operator>
  TILEWORK_DEVICE T exchange(Block<Threads> block, Index tile, const T& total, const Operator& op,
                             Shared& shared) const {
    if (block.thread() == 0) publish(block, tile, total, tile == 0 ? running_total : own_total);
    if (tile > 0 && block.warp().index() == 0) {
      int nearest = 0;
      while (!fill_window(block, tile, shared, nearest)) block.pause();
      if (block.thread() == 0) {
        T before = shared.window[nearest];
        TILEWORK_UNROLL_BY(8)
        for (int k = nearest - 1; k >= 0; --k) before = op(before, shared.window[k]);
        publish(block, tile, op(before, total), running_total);
        shared.window[0] = before;
      }
    }
    block.barrier();
    return tile > 0 ? shared.window[0] : total;
  }

 private:
  explicit LookBack(std::uint64_t* words) : words_(words) {}

  TILEWORK_DEVICE void publish(const Atoms& atoms, Index tile, const T& total, Status status) const {
    std::uint32_t halves[parts]{};
    __builtin_memcpy(halves, &total, sizeof(T));
    TILEWORK_UNROLL
    for (int p = 0; p < parts; ++p)
      atoms.atomic_store(&words_[1 + tile * parts + p], std::uint64_t{status} << 32 | halves[p]);
  }

  /// Reads the tiles before this one, the nearest first. Fails unless all are known as far back as a running total.
  template <int Threads>
  TILEWORK_DEVICE bool fill_window(Block<Threads> block, Index tile, Shared& shared, int& nearest) const {
    const Warp warp = block.warp();
    std::uint64_t words[depth][parts];
    TILEWORK_UNROLL
    for (int d = 0; d < depth; ++d) {
      const Index other = std::max<Index>(tile - 1 - d * warp.lanes() - warp.lane(), 0);
      TILEWORK_UNROLL
      for (int p = 0; p < parts; ++p) words[d][p] = block.atomic_load(&words_[1 + other * parts + p]);
    }
    TILEWORK_UNROLL
    for (int d = 0; d < depth; ++d) {
      std::uint32_t halves[parts];
      auto status = static_cast<std::uint32_t>(words[d][0] >> 32);
      TILEWORK_UNROLL
      for (int p = 0; p < parts; ++p) {
        halves[p] = static_cast<std::uint32_t>(words[d][p]);
        if (words[d][p] >> 32 != status) status = unknown;  // It is being written.
      }
      __builtin_memcpy(static_cast<void*>(&shared.window[d * warp.lanes() + warp.lane()]), halves, sizeof(T));
      const LaneMask stops = warp.ballot(status != own_total);
      if (stops == 0) continue;
      nearest = d * warp.lanes() + warp.lowest(stops);
      warp.barrier();
      return warp.shuffle(status, warp.lowest(stops)) == running_total;
    }
    return false;
  }

  /// The ticket counter, and then each tile's parts.
  std::uint64_t* words_;
};

}  // namespace tilework::simt
