// What the primitives' kernels share: the size of a tile, and moving one between a sequence and shared memory.
#pragma once

#include <tilework/parallel/gpu/erased.hpp>
#include <tilework/runtime/scratch.hpp>
#include <tilework/simt/launch.hpp>
#include <tilework/simt/tile.hpp>

namespace tilework::detail::gpu {

/// A thread has an odd number of neighbouring items, so that lanes fall in different banks of shared memory. Rounding
/// depends on the shape, so it is the same on every GPU.
template <class T, int BytesPerThread>
struct Shape {
  static_assert(sizeof(T) <= 256 + 64, "a GPU takes items of up to 256 bytes");  // A count may be added.
  static constexpr int threads = sizeof(T) <= 96 ? 256 : 64;
  static constexpr int per_thread = std::max(BytesPerThread / std::max<int>(sizeof(T), 4) - 1, 0) | 1;
  static constexpr int size = threads * per_thread;
  /// Some tiles load while others wait for their look-back. Larger items need the registers more.
  static constexpr int resident_blocks = sizeof(T) <= 4 ? 4 : sizeof(T) <= 16 ? 2 : 1;
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ == 900
  /// Hopper has room for more tiles, if a kernel needs few registers.
  static constexpr int most_resident_blocks = sizeof(T) <= 4 ? 6 : resident_blocks;
#else
  static constexpr int most_resident_blocks = resident_blocks;
#endif

  using Block = simt::Block<threads>;
  using Tile = simt::Tile<T, size>;
};

/// A sequence as Ts; or, if there is one, an array that stands in for it.
template <class S, class T = typename S::Value>
struct Substitute {
  using Value = T;
  S base;
  const T* copy;
  Index count;

  constexpr Index size() const { return count; }
  TILEWORK_DEVICE T operator[](Index i) const { return copy != nullptr ? copy[i] : item_cast<T>(base[i]); }
  TILEWORK_DEVICE const T* array() const { return copy != nullptr ? copy : array_of<const T>(base); }
};

/// Ends with a barrier.
template <int Threads, class S, class T, int Size>
TILEWORK_DEVICE void read_tile(simt::Block<Threads> block, const S& items, simt::TileRange range,
                               simt::Tile<T, Size>& tile) {
  if (const T* const array = array_of<const T>(items))
    return simt::stage(block, array + range.first, range.count, tile);
  constexpr int in_flight = sizeof(T) <= 16 ? 4 : 1;
  for (int first = block.thread(); first < range.count; first += in_flight * Threads) {
    simt::Slots<T, in_flight> loaded;
    TILEWORK_UNROLL
    for (int k = 0; k < in_flight; ++k)
      loaded[k] = item_cast<T>(items[range.first + std::min(first + k * Threads, range.count - 1)]);
    TILEWORK_UNROLL
    for (int k = 0; k < in_flight; ++k) {
      if (first + k * Threads < range.count) tile[first + k * Threads] = loaded[k];
    }
  }
  block.barrier();
}

/// Starts with a barrier.
template <int Threads, class T, int Size, class Out>
TILEWORK_DEVICE void write_tile(simt::Block<Threads> block, const simt::Tile<T, Size>& tile, simt::TileRange range,
                                const Out& out) {
  if (T* const array = array_of<T>(out)) return simt::unstage(block, tile, range.count, array + range.first);
  block.barrier();
  for (int i = block.thread(); i < range.count; i += Threads) out.set(range.first + i, tile[i]);
}

/// A thread's own neighbouring items of a tile. The first `holders` threads have some.
template <int PerThread>
struct Share {
  TILEWORK_DEVICE Share(int thread, int tile_count)
      : first(std::min(thread * PerThread, tile_count - 1)),
        count(std::min(tile_count - thread * PerThread, int{PerThread})),
        holders((tile_count + PerThread - 1) / PerThread) {}

  template <class T, int Size, class Fold>
  TILEWORK_DEVICE T total(const simt::Tile<T, Size>& tile, const Fold& fold) const {
    T sum = tile[first];
    if (count == PerThread) {
      TILEWORK_UNROLL
      for (int k = 1; k < PerThread; ++k) sum = fold(sum, tile[first + k]);
    } else {
      for (int k = 1; k < count; ++k) sum = fold(sum, tile[first + k]);
    }
    return sum;
  }

  int first;
  int count;
  int holders;
};

}  // namespace tilework::detail::gpu
