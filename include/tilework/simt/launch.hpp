// Starting kernels. A kernel is a small value, which is copied to the GPU:
//
//   struct Reverse {
//     using Block = simt::Block<256>;
//     struct Shared { float items[256]; };  // Uninitialised; simt::NothingShared if there is none.
//     static constexpr int resident_blocks = 4;  // Optional: use few enough registers for this many to share a core.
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
inline constexpr Index most_blocks = (Index{1} << 31) - 1;
inline constexpr std::size_t most_shared_bytes = 48 * 1024;
inline constexpr std::size_t most_kernel_bytes = 4096;

/// Queues the kernel on the context's stream. Blocks run in any order, and need not all run at once.
template <class Kernel>
void launch(const Context& context, Index blocks, const Kernel& kernel) {
  static_assert(sizeof(typename Kernel::Shared) <= most_shared_bytes && sizeof(Kernel) <= most_kernel_bytes);
  if (context.device().is_cpu()) throw Error("launch: the context runs on the CPU, but must run on a GPU");
  if (blocks < 0 || blocks > most_blocks) {
    throw Error("launch: there are " + std::to_string(blocks) + " blocks, but must be from 0 to 2³¹ − 1");
  }
  if (blocks == 0) return;
  const tilework::detail::CurrentGpu scope(context.device());
  detail::launch<typename Kernel::Block, typename Kernel::Shared>(context.stream(), static_cast<unsigned>(blocks),
                                                                  kernel);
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
  Index size;
  Body body;

  TILEWORK_DEVICE void operator()(Block block, Shared& /*shared*/) const {
    const Index i = block.index() * map_threads + block.thread();
    if (i < size) body(i);
  }
};

template <class Read, class Write>
struct Map {
  using Block = simt::Block<map_threads>;
  using Shared = NothingShared;
  Index size;
  Read read;
  Write write;

  TILEWORK_DEVICE void operator()(Block block, Shared& /*shared*/) const {
    const Index first = block.index() * (items_in_flight * map_threads) + block.thread();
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

}  // namespace detail

/// Calls `body(i)` on the GPU for each i below `size`.
template <class Body>
void for_each(const Context& context, Index size, const Body& body) {
  launch(context, blocks_for(size, detail::map_threads), detail::ForEach<Body>{size, body});
}

/// Calls `write(i, read(i))`. A thread makes several reads before it writes, which a copy needs for full speed.
template <class Read, class Write>
void map(const Context& context, Index size, const Read& read, const Write& write) {
  launch(context, blocks_for(size, detail::items_in_flight * detail::map_threads),
         detail::Map<Read, Write>{size, read, write});
}

}  // namespace tilework::simt
