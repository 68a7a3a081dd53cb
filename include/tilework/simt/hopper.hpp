// The pieces of a Hopper GEMM: one producer thread copies whole tiles by TMA into a ring of stages in shared memory,
// and warpgroups multiply them there with wgmma. The main loop needs no block-wide barrier.
#pragma once

#include <tilework/simt/matrix_atoms.hpp>

namespace tilework::simt::experimental {

inline constexpr int warpgroup_threads = 128;

/// The mbarriers of a ring of stages, which one producer thread fills and consumer warps read. Each of these keeps its
/// own Turn: the stage and the phase parity. In a cluster, blocks fill parts of each other's stages, so a stage is free
/// only once all have released it.
template <class Stage, int Stages, int Cluster = 1>
struct Pipeline {
  struct Turn {
    int stage = 0, parity = 0;

    constexpr Turn next() const {
      const auto count = static_cast<unsigned>(stage + 1);
      return {static_cast<int>(count % Stages), parity ^ static_cast<int>(count / Stages)};
    }
  };

  /// The whole block calls this first.
  template <class Block>
  TILEWORK_DEVICE void initialize(Block block, int user_warps) {
    for (int k = 0; k < Stages && block.thread() == 0; ++k) {
      initialize_barrier(&filled[k], 1);
      initialize_barrier(&released[k], user_warps * Cluster);
    }
    if (block.thread() == 0) publish_barriers();
    if constexpr (Cluster > 1) return cluster_barrier();
    block.barrier();
  }

  /// The whole block calls this last: a block must not end while another may still arrive at its barriers.
  TILEWORK_DEVICE void finish() const {
    if constexpr (Cluster > 1) cluster_barrier();
  }

  /// Waits until the stage is free, and returns the barrier for the copies that fill it.
  TILEWORK_DEVICE std::uint64_t* start_filling(Turn turn, int bytes = sizeof(Stage)) {
    wait_for_phase(&released[turn.stage], turn.parity ^ 1);  // The phase before the first counts as over.
    arrive_expecting(&filled[turn.stage], bytes);
    return &filled[turn.stage];
  }

  TILEWORK_DEVICE void wait_until_filled(Turn turn) { wait_for_phase(&filled[turn.stage], turn.parity); }

  /// Frees the stage. The warp's loads from it must be complete: it has used their values, or called `fence_for_boxes`.
  TILEWORK_DEVICE void release(const Warp& warp, Turn turn) {
    if (warp.lane() >= Cluster) return;
    if (Cluster > 1) {
      arrive_in_block(&released[turn.stage], warp.lane());
    } else {
      arrive(&released[turn.stage]);
    }
  }

  std::uint64_t filled[Stages], released[Stages];
};

/// The rows of a tile of T that one TMA box holds. The box has as many 128-byte lines.
template <class T>
constexpr int box_rows(Major major) {
  return major == Major::terms ? 64 : 128 / sizeof(T);
}

/// Starts to fill a tile from (row, term) of matrix `number`, with zeros beyond its edges. If each block of a cluster
/// wants the same tile, each fetches a share for all.
template <int Cluster = 1, class T, int Rows>
TILEWORK_DEVICE void start_tile_copy(const TensorMap& map, Major major, int row, int term, int number,
                                     MatrixTile<T, Rows>& tile, std::uint64_t* barrier) {
  constexpr int share = Rows / Cluster;
  const bool by_terms = major == Major::terms;
  const int first = Cluster > 1 ? cluster_rank() * share : 0;
  TILEWORK_UNROLL_BY(1)
  for (int i = first; i < first + share; i += box_rows<T>(major)) {
    const int x = by_terms ? term : row + i, y = by_terms ? row + i : term;
    T* const box = tile.elements + i * tile.depth;
    if (Cluster > 1) {
      start_box_multicast(map, x, y, number, box, barrier, Cluster);
    } else {
      start_box_copy(map, x, y, number, box, barrier);
    }
  }
}

/// The wgmma matrix descriptor for the part of a tile from (row, term) on. The tile must be aligned to 1,024 bytes.
template <Major M, class Tile>
TILEWORK_DEVICE std::uint64_t descriptor(const Tile& tile, int row, int term) {
  constexpr std::uint64_t next_64_rows = M == Major::rows ? 8192 : 16;  // Unused the other way round.
  constexpr std::uint64_t next_8_lines = 1024;
  constexpr std::uint64_t swizzle_128_bytes = 1;
  const std::uint32_t start = shared_address(tile.template at<M>(row, term)) & 0x3ffff;
  return start >> 4 | next_64_rows >> 4 << 16 | next_8_lines >> 4 << 32 | swizzle_128_bytes << 62;
}

/// Advances a descriptor by 16-byte chunks. The address lies in the lower word, so no carry is needed.
constexpr std::uint64_t advanced(std::uint64_t descriptor, std::uint32_t chunks) {
  return descriptor >> 32 << 32 | (static_cast<std::uint32_t>(descriptor) + chunks);
}

/// A warpgroup's 64 rows of a product, in registers. Each warp has 16 of them.
template <int Cols, class Sum = float>
struct WarpgroupSums {
  /// Starts a batch that multiplies A's rows from `row` by B's from `col`. The sums may not be touched until
  /// `wgmma_wait` has seen it end, and then `pin` must be called on them. Tiles of bytes may hold either 8-bit float.
  template <class A, class B, Major OfA, Major OfB, class TileA, class TileB>
  TILEWORK_DEVICE void start(const TileA& a, int row, const TileB& b, bool adds, int col = 0) {
    // In units of 16 bytes, a quarter of the terms is two chunks of a line, or 16 lines.
    constexpr int a_step = OfA == Major::terms ? 2 : 128, b_step = OfB == Major::terms ? 2 : 128;
    const std::uint64_t left = descriptor<OfA>(a, row, 0), right = descriptor<OfB>(b, col, 0);
    wgmma_fence();
    TILEWORK_UNROLL
    for (int k = 0; k < 4; ++k)
      wgmma<A, B, OfA, OfB>(advanced(left, k * a_step), advanced(right, k * b_step), values, adds || k > 0);
    wgmma_commit();
  }

  /// The row and column of a lane's values[k], within the warp's own 16 rows.
  static constexpr Place place(int lane, int k) { return {lane / 4 + k / 2 % 2 * 8, k / 4 * 8 + lane % 4 * 2 + k % 2}; }

  Sum values[Cols / 2];
};

}  // namespace tilework::simt::experimental
