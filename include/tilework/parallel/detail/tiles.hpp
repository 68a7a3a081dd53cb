// On the CPU a primitive works on tiles: plain arrays that fit in cache. A stored sequence is used where it lies, and
// any other passes through a buffer. So fused and strided sequences reach the same kernels, and give the same bits.
#pragma once

#include <cstring>

#include <tilework/parallel/detail/kernels.hpp>
#include <tilework/parallel/detail/loop.hpp>
#include <tilework/parallel/iterators.hpp>
#include <tilework/runtime/parallel.hpp>
#include <tilework/runtime/scratch.hpp>

namespace tilework::detail {

/// Large enough to hide handing a carry to another core. Rounding depends on it, so it is the same on every machine.
inline constexpr Index tile_bytes = Index{64} * 1024;
/// Outputs from this size up use non-temporal stores: they would leave the caches anyway, and this saves reading them
/// first.
inline constexpr Index least_streamed_bytes = Index{16} * 1024 * 1024;

template <class T>
inline constexpr Index tile_items = std::max<Index>(tile_bytes / std::max<Index>(sizeof(T), 4), 16);

template <class T>
int threads_for_items(const Context& context, Index count) {
  return threads_for(context, static_cast<double>(count), 2.0 * tile_items<T>);
}

/// Calls `work(first, count)` for each tile of Ts.
template <class T, class Work>
void for_each_tile(const Context& context, Index count, const Work& work) {
  parallel_for_blocks(threads_for_items<T>(context, count), count, tile_items<T>, work);
}

/// Room for a tile. It belongs to the thread, whatever memory the context has; the smallest are on the stack.
template <class T>
class Buffer {
 public:
  explicit Buffer(Index count) : borrowed_(count * Index{sizeof(T)} > small_bytes ? count * Index{sizeof(T)} : 0) {}

  T* data() { return static_cast<T*>(borrowed_.data() != nullptr ? borrowed_.data() : small_); }

 private:
  static constexpr Index small_bytes = 512;

  ScratchBytes borrowed_;
  alignas(T) std::byte small_[small_bytes];
};

/// Copies items from `first` on into `to`.
template <class T, class S>
void read_items(const Context& context, const S& items, Index first, Index count, T* to) {
  using From = typename S::Value;
  if constexpr (has_conversion<From, T>) {
    if (const From* const array = array_of<const From>(items)) {
      return convert(context, number_type<From>, array + first, count, number_type<T>, to);
    }
  }
  loop(context, 0, count, [=](Index i) { to[i] = item_cast<T>(items[first + i]); });
}

template <class T, class S>
void write_items(const Context& context, const T* __restrict from, Index count, const S out, Index first) {
  using To = typename S::Value;
  if (To* const array = array_of<To>(out)) {
    if constexpr (std::same_as<T, To>) {
      constexpr Index item_bytes = sizeof(T);
      if (out.size() * item_bytes >= least_streamed_bytes) {
        return stream(context, from, count * item_bytes, array + first);
      }
      return static_cast<void>(
          std::memcpy(static_cast<void*>(array + first), static_cast<const void*>(from), count * item_bytes));
    } else if constexpr (has_conversion<T, To>) {
      return convert(context, number_type<T>, from, count, number_type<To>, array + first);
    }
  }
  for (Index i = 0; i < count; ++i) out.set(first + i, from[i]);
}

/// Some items of a sequence, as an array of Ts.
template <class T>
class Tile {
 public:
  template <class S>
  Tile(const Context& context, const S& items, Index first, Index count)
      : data_(array_of<const T>(items)), buffer_(data_ != nullptr ? 0 : count) {
    if (data_ == nullptr) read_items(context, items, first, count, buffer_.data());
    data_ = data_ != nullptr ? data_ + first : buffer_.data();
  }

  const T* data() const { return data_; }

 private:
  const T* data_;
  Buffer<T> buffer_;
};

template <class T, class S>
void read_all(const Context& context, const S& items, T* to) {
  for_each_tile<T>(context, items.size(),
                   [&](Index first, Index count) { read_items(context, items, first, count, to + first); });
}

template <class T, class S>
void write_all(const Context& context, const T* from, Index size, const S& out) {
  for_each_tile<T>(context, size,
                   [&](Index first, Index count) { write_items(context, from + first, count, out, first); });
}

/// A whole sequence as an array: itself if it is one, and otherwise a copy in scratch memory.
template <class T>
class Whole {
 public:
  template <class S>
  Whole(const Context& context, const S& items)
      : data_(array_of<const T>(items)), copy_(context, data_ != nullptr ? 0 : items.size()) {
    if (data_ == nullptr) read_all(context, items, copy_.data());
  }

  const T* data() const { return data_ != nullptr ? data_ : copy_.data(); }

 private:
  const T* data_;
  Scratch<T> copy_;
};

/// Lets `fill(array)` produce the whole of an output, through scratch memory if it is no array of Ts or must wait.
template <class T, class S, class Fill>
void write_as_array(const Context& context, const S& out, bool must_wait, const Fill& fill) {
  T* const array = must_wait ? nullptr : array_of<T>(out);
  const Scratch<T> staged(context, array != nullptr ? 0 : out.size());
  fill(array != nullptr ? array : staged.data());
  if (array == nullptr) write_all(context, staged.data(), out.size(), out);
}

/// Lets `change(array)` rearrange a sequence.
template <class S, class Change>
void change_as_array(const Context& context, const S& items, const Change& change) {
  using T = typename S::Value;
  write_as_array<T>(context, items, false, [&](T* array) {
    if (array != array_of<T>(items)) read_all(context, items, array);
    change(array);
  });
}

/// The item before any place of a tile that is being read. Where that lies in the tile before, an output that is the
/// input may have replaced it, so those are kept from the start.
template <class S, class T = typename S::Value>
class Predecessors {
 public:
  Predecessors(const Context& context, const S& items, Index tile)
      : items_(items), tile_(tile), kept_(context, (items.size() - 1) / tile) {
    for (Index k = 1; k * tile < items.size(); ++k) kept_.data()[k - 1] = items[k * tile - 1];
  }

  T operator[](Index i) const { return i % tile_ != 0 ? items_[i - 1] : kept_.data()[i / tile_ - 1]; }

 private:
  S items_;
  Index tile_;
  Scratch<T> kept_;
};

}  // namespace tilework::detail
