// Starting kernels. A kernel is a small value, which is copied to the GPU:
//
//   struct Reverse {
//     using Block = simt::Block<256>;
//     struct Shared { float items[256]; };  // Uninitialised; simt::NothingShared if there is none.
//     static constexpr int resident_blocks = 4;  // Optional: use few enough registers for this many to share a core.
//     static constexpr int cluster = 2;  // Optional, on Hopper: this many neighbouring blocks run together.
//     float* data;
//     TILEWORK_DEVICE void operator()(Block block, Shared& shared) const;
//   };
#pragma once

#include <algorithm>

#include <tilework/base/error.hpp>
#include <tilework/simt/block.hpp>

namespace tilework::simt {

struct NothingShared {};

/// The least that any of our GPUs allows.
inline constexpr Index most_grid_threads = (Index{1} << 32) - 1;
inline constexpr std::size_t most_kernel_bytes = 2048;

/// What Hopper allows. Every GPU has 64 KiB, and one that has less than a kernel needs refuses the launch.
inline constexpr std::size_t most_shared_bytes = std::size_t{227} * 1024;

/// Queues the kernel on the context's stream. Blocks run in any order, and need not all run at once.
template <class Kernel>
void launch(const Context& context, Index blocks, const Kernel& kernel) {
  static_assert(sizeof(typename Kernel::Shared) <= most_shared_bytes && sizeof(Kernel) <= most_kernel_bytes);
  if (context.device().is_cpu()) throw Error("launch: the context runs on the CPU, but must run on a GPU");
  if (const Index most = most_grid_threads / Kernel::Block::threads; blocks < 0 || blocks > most) {
    throw Error("launch: there are " + std::to_string(blocks) + " blocks, but must be from 0 to " +
                std::to_string(most));
  }
  if (blocks == 0) return;
  const tilework::detail::CurrentGpu scope(context.device());
  using Block = typename Kernel::Block;
  using Shared = typename Kernel::Shared;
  if constexpr (requires { Kernel::cluster; }) {
    detail::launch<Block, Shared>(context.stream(), static_cast<unsigned>(blocks), kernel, Kernel::cluster);
  } else {
    detail::launch<Block, Shared>(context.stream(), static_cast<unsigned>(blocks), kernel);
  }
  tilework::detail::note_queued_work(context);
}

/// The blocks that cover `size` items, `tile` in each.
constexpr Index blocks_for(Index size, Index tile) { return (size + tile - 1) / tile; }

/// The items of tile number `k`.
struct TileRange {
  constexpr TileRange(Index size, int tile, Index k)
      : first(k * tile), count(static_cast<int>(std::min<Index>(tile, size - first))) {}

  Index first;
  int count;
};

namespace detail {

/// With four loads in flight for each thread, a full GPU covers the latency of its memory.
inline constexpr int items_in_flight = 4;
inline constexpr int map_threads = 256;

template <class Body>
struct ForEach {
  using Block = simt::Block<map_threads>;
  using Shared = NothingShared;
  Index start;
  Index size;
  Body body;

  TILEWORK_DEVICE void operator()(Block block, Shared& /*shared*/) const {
    const Index i = start + block.index() * map_threads + block.thread();
    if (i < size) body(i);
  }
};

template <class Read, class Write>
struct Map {
  using Block = simt::Block<map_threads>;
  using Shared = NothingShared;
  Index start;
  Index size;
  Read read;
  Write write;

  TILEWORK_DEVICE void operator()(Block block, Shared& /*shared*/) const {
    const Index first = start + block.index() * (items_in_flight * map_threads) + block.thread();
    Slots<decltype(read(first)), items_in_flight> items;
    TILEWORK_UNROLL
    for (int k = 0; k < items_in_flight; ++k) {
      if (const Index i = first + k * map_threads; i < size) items[k] = read(i);
    }
    TILEWORK_UNROLL
    for (int k = 0; k < items_in_flight; ++k) {
      if (const Index i = first + k * map_threads; i < size) write(i, items[k]);
    }
  }
};

/// Gives `kernel` every item from 0 to its size, in as many launches as that takes.
template <class Kernel>
void cover(const Context& context, Index items_per_block, Kernel kernel) {
  const Index most = most_grid_threads / map_threads * items_per_block;
  for (; kernel.start < kernel.size; kernel.start += most) {
    simt::launch(context, blocks_for(std::min(most, kernel.size - kernel.start), items_per_block), kernel);
  }
}

}  // namespace detail

/// Calls `body(i)` on the GPU for each i below `size`.
template <class Body>
void for_each(const Context& context, Index size, const Body& body) {
  detail::cover(context, detail::map_threads, detail::ForEach<Body>{0, size, body});
}

/// Calls `write(i, read(i))`. A thread makes several reads before it writes, which a copy needs for full speed.
template <class Read, class Write>
void map(const Context& context, Index size, const Read& read, const Write& write) {
  detail::cover(context, detail::items_in_flight * detail::map_threads, detail::Map<Read, Write>{0, size, read, write});
}

}  // namespace tilework::simt
