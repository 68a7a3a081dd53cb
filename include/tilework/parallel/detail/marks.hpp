// A marker gives each item of a tile a byte that says what becomes of it. `marker(first, count, buffer)` returns those
// bytes, in the buffer unless they are stored already.
#pragma once

#include <tilework/parallel/detail/checks.hpp>
#include <tilework/parallel/detail/tiles.hpp>

namespace tilework::detail {

/// Output k of N takes the items marked N − 1 − k, and the first takes all higher marks too. So with two outputs, any
/// flag that is true leads to the first.
constexpr Marks marks_for(std::size_t k, std::size_t outputs) {
  const auto least = static_cast<std::uint8_t>(outputs - 1 - k);
  return {least, k == 0 ? std::uint8_t{255} : least};
}

inline constexpr Marks true_marks = marks_for(0, 2);

/// Marks that are the items of a sequence of bytes, or else whether its items are true.
template <class S>
struct FlagMarker {
  using Flag = typename S::Value;
  const Context& context;
  S flags;

  const std::uint8_t* operator()(Index first, Index count, std::uint8_t* buffer) const {
    if constexpr (std::integral<Flag> && sizeof(Flag) == 1) {
      if (const Flag* const array = array_of<const Flag>(flags))
        return reinterpret_cast<const std::uint8_t*>(array) + first;
      read_items(context, flags, first, count, buffer);
    } else {
      read_items(context, transformed(flags, [](const Flag& flag) { return static_cast<bool>(flag); }), first, count,
                 buffer);
    }
    return buffer;
  }
};

template <class S>
FlagMarker<S> mark_by(const Context& context, const S& flags) {
  return {context, flags};
}

/// A choice of items is a sequence of flags, or a predicate.
template <class Items, class Choice>
auto flags_of(const Items& items, const Choice& choice) {
  if constexpr (Readable<const Choice>) {
    return as_sequence(choice);
  } else {
    return transformed(items, choice);
  }
}

/// Marks the first of each run of equal keys.
template <class S, class Equal>
class RunMarker {
 public:
  RunMarker(const Context& context, const S& keys, const Equal& equal, Index tile)
      : context_(context), keys_(keys), equal_(equal), before_(context, keys, tile) {}

  const std::uint8_t* operator()(Index first, Index count, std::uint8_t* marks) const {
    const Tile<Key> tile(context_, keys_, first, count);
    const Key* const keys = tile.data();
    marks[0] = first == 0 || !equal_(before_[first], keys[0]);
    loop(context_, 1, count, [keys, marks, &equal = equal_](Index i) { marks[i] = !equal(keys[i - 1], keys[i]); });
    return marks;
  }

 private:
  using Key = typename S::Value;

  const Context& context_;
  S keys_;
  const Equal& equal_;
  Predecessors<S> before_;
};

/// The number of items for each of N outputs.
template <std::size_t N, class Marker>
std::array<Index, N> count_marked(const Context& context, Index size, Index tile, const Marker& marker) {
  std::array<std::atomic<Index>, N - 1> totals{};
  const int threads = threads_for(context, static_cast<double>(size), 2.0 * static_cast<double>(tile));
  parallel_for_blocks(threads, size, tile, [&](Index first, Index count) {
    Buffer<std::uint8_t> buffer(count);
    const std::uint8_t* const marks = marker(first, count, buffer.data());
    for (std::size_t k = 0; k + 1 < N; ++k) totals[k] += count_marks(context, marks, count, marks_for(k, N));
  });
  std::array<Index, N> counts{};
  for (std::size_t k = 0; k + 1 < N; ++k) size -= counts[k] = totals[k];
  counts.back() = size;
  return counts;
}

/// Copies the wanted items of a tile to `out`, which has room for all, and returns their number.
template <class T>
Index compress_tile(const Context& context, const T* items, const std::uint8_t* marks, Index count, Marks wanted,
                    T* __restrict out, [[maybe_unused]] Lead lead = {}) {
  if constexpr (sizeof(T) <= 8 && std::has_single_bit(sizeof(T))) {
    return compress(context, items, sizeof(T), marks, count, wanted, out, lead);
  } else {
    Index kept = 0;
    for (Index i = 0; i < count; kept += wanted.contain(marks[i++])) out[kept] = items[i];
    return kept;
  }
}

/// Where the runs of a tile start. Items before the first start belong to a run of an earlier tile.
class Runs {
 public:
  template <class Marker>
  Runs(const Context& context, const Marker& marker, Index first, Index count) : buffer_(count + 1) {
    Buffer<std::uint8_t> marks(count);
    const Tile<std::int32_t> places(context, counting<std::int32_t>(count), 0, count);
    size_ =
        compress_tile(context, places.data(), marker(first, count, marks.data()), count, true_marks, buffer_.data());
    buffer_.data()[size_] = static_cast<std::int32_t>(count);
  }

  /// The start of each run, and then the tile's end.
  std::span<const std::int32_t> starts() { return {buffer_.data(), buffer_.data() + size_ + 1}; }

 private:
  Buffer<std::int32_t> buffer_;
  Index size_;
};

}  // namespace tilework::detail
