// Hopper's way to multiply: one thread has whole tiles copied into a ring of stages, and warpgroups multiply them where
// they lie. Nobody waits for the whole block.
#pragma once

#include <tilework/simt/matrix_atoms.hpp>

namespace tilework::simt::experimental {

inline constexpr int warpgroup_threads = 128;

/// Stages that one thread fills and some warps use, in turn. Each of them keeps a Turn of its own.
template <class Stage, int Stages>
struct Pipeline {
  struct Turn {
    int stage = 0, parity = 0;

    constexpr Turn next() const { return stage + 1 < Stages ? Turn{stage + 1, parity} : Turn{0, parity ^ 1}; }
  };

  /// The whole block calls this first.
  template <class Block>
  TILEWORK_DEVICE void initialize(Block block, int user_warps) {
    for (int k = 0; k < Stages && block.thread() == 0; ++k) {
      initialize_barrier(&filled[k], 1);
      initialize_barrier(&released[k], user_warps);
    }
    block.barrier();
  }

  /// Waits until the stage is free, and returns the barrier for the copies that fill all of it.
  TILEWORK_DEVICE std::uint64_t* start_filling(Turn turn) {
    wait_for_phase(&released[turn.stage], turn.parity ^ 1);  // The phase before the first counts as over.
    arrive_expecting(&filled[turn.stage], sizeof(Stage));
    return &filled[turn.stage];
  }

  TILEWORK_DEVICE void wait_until_filled(Turn turn) { wait_for_phase(&filled[turn.stage], turn.parity); }
  TILEWORK_DEVICE void release(const Warp& warp, Turn turn) {
    if (warp.lane() == 0) arrive(&released[turn.stage]);
  }

  std::uint64_t filled[Stages], released[Stages];
};

/// Starts to fill a tile from (row, term) of matrix `number`, with zeros beyond its edges.
template <class T, int Rows>
TILEWORK_DEVICE void start_tile_copy(const TensorMap& map, Major major, int row, int term, int number,
                                     MatrixTile<T, Rows>& tile, std::uint64_t* barrier) {
  TILEWORK_UNROLL
  for (int i = 0; i < Rows; i += 64) {
    const bool by_terms = major == Major::terms;
    start_box_copy(map, by_terms ? term : row + i, by_terms ? row + i : term, number, tile.elements + i * tile.depth,
                   barrier);
  }
}

/// Tells wgmma where the terms from `term` of the rows from `row` are. The tile must be aligned to 1,024 bytes.
template <Major M, class Tile>
TILEWORK_DEVICE std::uint64_t descriptor(const Tile& tile, int row, int term) {
  constexpr std::uint64_t next_64_rows = M == Major::rows ? 8192 : 16;  // Unused the other way round.
  constexpr std::uint64_t next_8_lines = 1024;
  constexpr std::uint64_t swizzle_128_bytes = 1;
  const std::uint32_t start = shared_address(tile.template at<M>(row, term)) & 0x3ffff;
  return start >> 4 | next_64_rows >> 4 << 16 | next_8_lines >> 4 << 32 | swizzle_128_bytes << 62;
}

/// A warpgroup's 64 rows of a product, in registers. Each warp has 16 of them.
template <int Cols>
struct WarpgroupSums {
  /// Starts a batch that multiplies A's rows from `row` by all of B's. The sums may not be touched until `wgmma_wait`
  /// has seen it end, and then `pin` must be called on them. Tiles of bytes may hold either 8-bit float.
  template <class A, class B, Major OfA, Major OfB, class TileA, class TileB>
  TILEWORK_DEVICE void start(const TileA& a, int row, const TileB& b, bool adds) {
    wgmma_fence();
    TILEWORK_UNROLL
    for (int term = 0; term < TileA::depth; term += TileA::depth / 4) {
      wgmma<A, B, OfA, OfB>(descriptor<OfA>(a, row, term), descriptor<OfB>(b, 0, term), values, adds || term > 0);
    }
    wgmma_commit();
  }

  /// Of values[k], among the warp's own rows.
  static constexpr Place place(int lane, int k) { return {lane / 4 + k / 2 % 2 * 8, k / 4 * 8 + lane % 4 * 2 + k % 2}; }

  float values[Cols / 2];
};

}  // namespace tilework::simt::experimental
