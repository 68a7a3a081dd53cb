// A stable sort of keys with values. A pass on the leading digit of the ranks cuts the rows into buckets that fit in
// cache, where an argsort finishes them. The digit is cut from the range that the ranks really span, and neighbouring
// digits share a bucket, so that skewed keys such as floats still take one pass over memory.
#include <cstring>

#include <tilework/base/detail/arithmetic.hpp>

#include "parallel/kernels.hpp"

namespace tilework::parallel {
namespace {

/// These rows, with their argsort, about fill a second-level cache.
constexpr Index most_leaf_rows = 48 * kib;
constexpr int digit_bits = 14;
/// A pass writes to this many places at once, give or take a factor of two. More would overflow the TLB.
constexpr Index usual_buckets = 512;
/// Holds the counts of all blocks to 8 MiB.
constexpr Index most_blocks = 64;
/// Rows whose digits or places are worked out together, in the first-level cache.
constexpr Index batch = 1024;

/// Calls `loop(bytes)` with a constant, if it is a common size.
template <Index Size = 1, class Loop>
void with_size(Index bytes, const Loop& loop) {
  if (bytes == Size) return loop(std::integral_constant<Index, Size>());
  if constexpr (Size < 16) {
    with_size<2 * Size>(bytes, loop);
  } else if (bytes > 0) {
    loop(bytes);
  }
}

struct Column {
  std::byte* data;
  Index bytes;

  std::byte* at(Index row) const { return data + row * bytes; }
};

struct Rows {
  std::array<Column, 2> columns;

  const std::byte* keys() const { return columns[0].data; }
  Rows from(Index row) const {
    return {{{{columns[0].at(row), columns[0].bytes}, {columns[1].at(row), columns[1].bytes}}}};
  }
};

void gather_rows(const Rows& from, const Index* places, Index count, const Rows& to) {
  for (std::size_t k = 0; k < 2; ++k) {
    with_size(from.columns[k].bytes, [=, source = from.columns[k].data, target = to.columns[k].data](auto bytes) {
      for (Index i = 0; i < count; ++i) std::memcpy(target + i * bytes, source + places[i] * bytes, bytes);
    });
  }
}

void scatter_rows(const Rows& from, const Index* places, Index count, const Rows& to) {
  for (std::size_t k = 0; k < 2; ++k) {
    with_size(from.columns[k].bytes, [=, source = from.columns[k].data, target = to.columns[k].data](auto bytes) {
      for (Index i = 0; i < count; ++i) std::memcpy(target + places[i] * bytes, source + i * bytes, bytes);
    });
  }
}

class RadixSort {
 public:
  RadixSort(const Context& context, const detail::KeyOrder& order) : context_(context), order_(order), code_(order) {}

  /// Sorts `rows`, using as many `spare` ones. The result is in the one or the other.
  void sort(const Rows& rows, const Rows& spare, Index size, bool ends_in_spare) const {
    if (size <= most_leaf_rows) {
      detail::Buffer<Index> places(size);
      sort_indices(context_, order_, rows.keys(), size, places.data());
      gather_rows(rows, places.data(), size, spare);
      if (!ends_in_spare) copy_rows(spare, size, rows);
    } else if (const RankRange range = range_of_ranks(context_, code_, rows.keys(), size); range.bits() > 0) {
      const std::vector<Index> buckets = distribute(rows, size, range, spare);
      detail::for_each_segment(context_, as_sequence(buckets), [&](Index /*k*/, Index first, Index count) {
        sort(spare.from(first), rows.from(first), count, !ends_in_spare);
      });
    } else if (ends_in_spare) {
      copy_rows(rows, size, spare);
    }
  }

 private:
  void copy_rows(const Rows& from, Index size, const Rows& to) const {
    for (std::size_t k = 0; k < 2; ++k) {
      const Index bytes = size * from.columns[k].bytes;
      detail::write_all(context_, from.columns[k].data, bytes, stored(to.columns[k].data, bytes));
    }
  }

  /// Calls `work(first, digits)` for each batch of some rows.
  template <class Work>
  void for_each_batch(const Rows& rows, Index first, Index count, const Packing& digit, const Work& work) const {
    Index digits[batch];
    for (const Index end = first + count; first < end; first += batch) {
      const Index taken = std::min(batch, end - first);
      key_kernels(context_, code_).pack(code_, rows.from(first).keys(), 0, taken, digit, digits);
      work(first, std::span(digits, taken));
    }
  }

  /// Moves the rows into buckets, and returns the buckets' offsets.
  std::vector<Index> distribute(const Rows& rows, Index size, const RankRange& range, const Rows& to) const {
    const Packing digit{range.low, std::max(range.bits() - digit_bits, 0), 0};
    const Index digits = digit.pack(range.high, 0) + 1;
    const int threads = threads_for(context_, static_cast<double>(size), most_leaf_rows);
    const Index block = divide_up(size, threads == 1 ? 1 : std::min<Index>(2 * threads, most_blocks));
    const Index blocks = divide_up(size, block);
    detail::Buffer<Index> table(blocks * digits);
    const auto row_of = [&](Index first) { return table.data() + first / block * digits; };

    parallel_for_blocks(threads, size, block, [&](Index start, Index count) {
      Index* const counts = row_of(start);
      std::fill_n(counts, digits, 0);
      for_each_batch(rows, start, count, digit, [counts](Index /*first*/, std::span<Index> found) {
        for (const Index d : found) ++counts[d];
      });
    });

    // Each block's counts of digits become its counts of buckets, in place, and then its next place in each bucket.
    const Index full = digits <= usual_buckets ? 0 : std::max(size / usual_buckets, most_leaf_rows / 2);
    std::vector<std::uint16_t> bucket_of(digits);
    std::vector<Index> offsets{0, 0};
    for (Index d = 0; d < digits; ++d) {
      Index total = 0;
      for (Index b = 0; b < blocks; ++b) total += table.data()[b * digits + d];
      const Index held = offsets.back() - offsets.end()[-2];
      if (total > 0 && held > 0 && held + total > full) offsets.push_back(offsets.back());
      offsets.back() += total;
      bucket_of[d] = static_cast<std::uint16_t>(offsets.size() - 2);
      for (Index b = 0; b < blocks; ++b) {
        const Index count = std::exchange(table.data()[b * digits + d], 0);
        table.data()[b * digits + bucket_of[d]] += count;
      }
    }
    for (Index k = 0, place = 0; k + 1 < std::ssize(offsets); ++k) {
      for (Index b = 0; b < blocks; ++b) place += std::exchange(table.data()[b * digits + k], place);
    }

    parallel_for_blocks(threads, size, block, [&](Index start, Index count) {
      Index* const next = row_of(start);
      for_each_batch(rows, start, count, digit, [&](Index first, std::span<Index> places) {
        for (Index& place : places) place = next[bucket_of[place]]++;
        scatter_rows(rows.from(first), places.data(), std::ssize(places), to);
      });
    });
    return offsets;
  }

  const Context& context_;
  const detail::KeyOrder& order_;
  KeyCode code_;
};

}  // namespace
}  // namespace tilework::parallel

void tilework::detail::sort_rows(const Context& context, const KeyOrder& order, void* keys, void* values,
                                 Index value_bytes, Index size) {
  using namespace parallel;
  if (size < 2) return;
  const Index key_bytes = KeyCode(order).bytes;
  const Index bytes = size * (key_bytes + value_bytes);
  // Short segments are sorted by many threads at once, which should not queue for the context's memory.
  const ScratchBytes scratch = bytes <= mib ? ScratchBytes(bytes) : ScratchBytes(context, bytes);
  auto* const spare = static_cast<std::byte*>(scratch.data());
  RadixSort(context, order)
      .sort({{{{static_cast<std::byte*>(keys), key_bytes}, {static_cast<std::byte*>(values), value_bytes}}}},
            {{{{spare, key_bytes}, {spare + size * key_bytes, value_bytes}}}}, size, false);
}
