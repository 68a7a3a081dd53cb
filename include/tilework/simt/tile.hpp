// Moving a tile between global memory, shared memory and registers. Only its first `count` items exist, and it has at
// least one. Every thread of the block must call each function.
#pragma once

#include <algorithm>

#include <tilework/simt/block.hpp>

namespace tilework::simt {

/// Which items of a tile a thread holds in its N slots.
enum class Arrangement {
  /// N neighbours, as a scan needs.
  blocked,
  /// Every `threads`th, which is the fastest to load and store.
  striped,
  /// Each warp has a stretch of the tile, and is striped over that. It is as fast, and keeps a warp's items together.
  warp_striped,
};

/// The place in the tile of the item in slot k.
template <Arrangement A, int N, int Threads>
TILEWORK_DEVICE int place_of(Block<Threads> block, int k) {
  if constexpr (A == Arrangement::blocked) return block.thread() * N + k;
  if constexpr (A == Arrangement::striped) return k * Threads + block.thread();
  return block.warp().index() * N * block.lanes() + block.warp().lane() + k * block.lanes();
}

/// A tile in shared memory.
template <class T, int Size>
struct alignas(std::max<std::size_t>(alignof(T), 16)) Tile {
  constexpr T& operator[](int i) { return slots[i]; }
  constexpr const T& operator[](int i) const { return slots[i]; }

  Slots<T, Size> slots;
};

/// Slots past the end get the last item, so that no load waits for a branch. `from` is anything that takes an index.
template <Arrangement A, int Threads, class From, class T, int N>
TILEWORK_DEVICE void load(Block<Threads> block, const From& from, int count, Slots<T, N>& items) {
  if (count >= Threads * N) {  // The places are then constants apart, and cost no arithmetic.
    TILEWORK_UNROLL
    for (int k = 0; k < N; ++k) items[k] = from[place_of<A, N>(block, k)];
  } else {
    TILEWORK_UNROLL
    for (int k = 0; k < N; ++k) items[k] = from[std::min(place_of<A, N>(block, k), count - 1)];
  }
}

template <Arrangement A, int Threads, class T, int N, class To>
TILEWORK_DEVICE void store(Block<Threads> block, const Slots<T, N>& items, int count, To&& to) {
  TILEWORK_UNROLL
  for (int k = 0; k < N; ++k) {
    if (const int i = place_of<A, N>(block, k); i < count) to[i] = items[k];
  }
}

/// Changes the arrangement of a whole tile. With an odd N, no two lanes meet in a bank of shared memory.
template <Arrangement From, Arrangement To, int Threads, class T, int N>
TILEWORK_DEVICE void exchange(Block<Threads> block, Slots<T, N>& items, Tile<T, Threads * N>& shared) {
  store<From>(block, items, Threads * N, shared);
  block.barrier();
  load<To>(block, shared, Threads * N, items);
  block.barrier();
}

namespace detail {
/// How many leading items lie in whole 16-byte words.
template <class T>
TILEWORK_DEVICE int items_in_words(const T* global, int count) {
  constexpr int group = 16 / std::min<int>(sizeof(T) & -sizeof(T), 16);
  return reinterpret_cast<std::uintptr_t>(global) % 16 == 0 ? count - count % group : 0;
}
}  // namespace detail

/// Copies an array into shared memory, past the registers where the GPU can. It ends with a barrier.
template <int Threads, class T, int Size>
TILEWORK_DEVICE void stage(Block<Threads> block, const T* global, int count, Tile<T, Size>& shared) {
  const int wide = detail::items_in_words(global, count);
  for (int at = 16 * block.thread(); at < wide * int{sizeof(T)}; at += 16 * Threads) {
    block.start_copy(reinterpret_cast<const char*>(global) + at, reinterpret_cast<char*>(&shared) + at);
  }
  for (int i = wide + block.thread(); i < count; i += Threads) shared[i] = global[i];
  block.wait_for_copies();
  block.barrier();
}

/// Copies a tile out of shared memory. It starts with a barrier.
template <int Threads, class T, int Size>
TILEWORK_DEVICE void unstage(Block<Threads> block, const Tile<T, Size>& shared, int count, T* global) {
  block.barrier();
  const int wide = detail::items_in_words(global, count);
  for (int at = 16 * block.thread(); at < wide * int{sizeof(T)}; at += 16 * Threads) {
    block.store_word(block.template load_word<16>(reinterpret_cast<const char*>(&shared) + at),
                     reinterpret_cast<char*>(global) + at);
  }
  for (int i = wide + block.thread(); i < count; i += Threads) global[i] = shared[i];
}

}  // namespace tilework::simt
