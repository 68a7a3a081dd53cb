// A SIMD quicksort: partitions in place by compression (Bramas, 2017), down to a sorting network.
#include <tilework/parallel/detail/sample.hpp>

#include "parallel/cpu/network.hpp"
#include "parallel/kernels.hpp"
#include "runtime/cpu/permutation.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilework::HWY_NAMESPACE {
namespace {

using parallel::KeyRange;

/// How far ahead to prefetch. The hardware prefetcher does badly when reads alternate at random between two streams.
template <class Key>
constexpr Index prefetched_keys = 2 * kib / size_of<Key>;
constexpr Index least_prefetched_bytes = 512 * kib;

constexpr int network_rows = 16;
template <class Key>
constexpr Index network_keys = network_rows * full_lanes<Key>;

/// The keys must fill more than half of the rows, unless there are only two. The rest is padded with the greatest key.
template <class Key, int Rows>
HWY_NOINLINE void sort_in_registers(Key* keys, Index size) {
  using Row = Lanes<Key>;
  const hn::ScalableTag<Key> d;
  constexpr Index width = full_lanes<Key>;
  constexpr int full_rows = Rows == 2 ? 0 : Rows / 2;
  const auto greatest = hn::Set(d, std::numeric_limits<Key>::max());
  Row rows[Rows];
  TILEWORK_UNROLL_FULLY
  for (int r = 0; r < full_rows; ++r) rows[r] = load_as<Row>(keys + r * width);
  TILEWORK_UNROLL_FULLY
  for (int r = full_rows; r < Rows; ++r) {
    const Index count = std::clamp<Index>(size - r * width, 0, width);
    const auto loaded = HWY_MEM_OPS_MIGHT_FAULT && count == width ? hn::LoadU(d, keys + r * width)
                                                                  : load_lanes(d, keys + r * width, count);
    rows[r] = Row(hn::IfThenElse(hn::FirstN(d, count), loaded, greatest).raw);
  }
  Network<Key, Rows>::sort(rows);
  TILEWORK_UNROLL_FULLY
  for (int r = 0; r < Rows; ++r) {
    const Index count = std::clamp<Index>(size - r * width, 0, width);
    if (r < full_rows || (HWY_MEM_OPS_MIGHT_FAULT && count == width)) {
      store_to(keys + r * width, rows[r]);
    } else {
      store_lanes(hn::Vec<decltype(d)>{decltype(greatest.raw)(rows[r])}, d, keys + r * width, count);
    }
  }
}

template <class Key, int Rows = network_rows>
HWY_INLINE void sort_few(Key* keys, Index size) {
  if constexpr (Rows > 2) {
    if (size <= Rows / 2 * full_lanes<Key>) return sort_few<Key, Rows / 2>(keys, size);
  }
  sort_in_registers<Key, Rows>(keys, size);
}

/// Writes the lesser keys of each vector from the left, and the others from the right. Each store is of a whole vector,
/// so both sides need that much room.
template <class Key>
struct Partitioner {
  using D = hn::ScalableTag<Key>;
  using V = hn::Vec<D>;
  static constexpr Index width = full_lanes<Key>;

  V threshold;
  Key* left;
  /// From `left` to the keys on the right.
  Index gap;

  HWY_INLINE void put(V v) {
    const auto is_less = hn::Lt(v, threshold);
    const V parted = partitioned(D(), v, is_less);
    store(parted, parted, is_less, width);
  }

  HWY_INLINE void put_first(V v, Index count) {
    const auto is_real = hn::FirstN(D(), count);
    const auto is_less = hn::And(hn::Lt(v, threshold), is_real);
    store(partitioned(D(), v, is_less), partitioned(D(), v, hn::Or(is_less, hn::Not(is_real))), is_less, count);
  }

 private:
  HWY_INLINE void store(V lesser_first, V others_last, hn::Mask<D> is_less, Index count) {
    hn::StoreU(lesser_first, D(), left);
    hn::StoreU(others_last, D(), left + gap - width);
    left += count_chosen<width>(bits_of(D(), is_less));
    gap -= count;
  }
};

/// Some vectors are set aside from each end, to make room. Then each step reads from the side that has less room.
template <class Key, int Unroll, bool Prefetches = false>
HWY_INLINE Index partition_by(Key* keys, Index size, Key threshold) {
  const hn::ScalableTag<Key> d;
  constexpr Index width = full_lanes<Key>;
  constexpr Index step = Unroll * width;
  Partitioner<Key> sides{hn::Set(d, threshold), keys, size};
  const Key* unread = keys + step;
  const Key* unread_end = keys + size - step;
  hn::Vec<decltype(d)> aside[2 * Unroll];
  TILEWORK_UNROLL_FULLY
  for (int k = 0; k < Unroll; ++k) {
    aside[k] = hn::LoadU(d, keys + k * width);
    aside[Unroll + k] = hn::LoadU(d, unread_end + k * width);
  }

  sides.put_first(hn::LoadU(d, unread), size % width);
  unread += size % width;
  for (Index odd = size / width % Unroll; odd > 0; --odd, unread += width) sides.put(hn::LoadU(d, unread));
  while (unread != unread_end) {
    const Key* from = unread;
    const Key* later = from + prefetched_keys<Key>;
    if (unread - sides.left <= step) {
      unread += step;
    } else {
      from = unread_end -= step;
      later = from - prefetched_keys<Key>;
    }
    if constexpr (Prefetches) {
      TILEWORK_UNROLL_FULLY
      for (Index k = 0; k < step; k += cache_line / size_of<Key>) __builtin_prefetch(later + k);
    }
    hn::Vec<decltype(d)> vectors[Unroll];
    TILEWORK_UNROLL_FULLY
    for (int k = 0; k < Unroll; ++k) vectors[k] = hn::LoadU(d, from + k * width);
    TILEWORK_UNROLL_FULLY
    for (const auto v : vectors) sides.put(v);
  }
  TILEWORK_UNROLL_FULLY
  for (const auto v : aside) sides.put(v);
  return sides.left - keys;
}

template <class Key>
Index partition(Key* keys, Index size, Key threshold) {
  if (size * size_of<Key> >= least_prefetched_bytes) return partition_by<Key, 8, true>(keys, size, threshold);
  // Longer steps make fewer unpredictable choices of a side, but more odd vectors.
  if (size >= 4 * network_keys<Key>) return partition_by<Key, 8>(keys, size, threshold);
  if (size > network_keys<Key>) return partition_by<Key, 4>(keys, size, threshold);
  sort_few(keys, size);
  return std::lower_bound(keys, keys + size, threshold) - keys;
}

template <class Key>
void sort(KeyRange<Key> range);

template <class Key>
HWY_INLINE Key median_of_three(Key a, Key b, Key c) {
  return std::max(std::min(a, b), std::min(std::max(a, b), c));
}

/// The larger the range, the larger a sample pays.
template <class Key>
Key guess_median(const Key* keys, Index size) {
  constexpr Index most_samples = 1024;
  const Index samples = size < 4 * kib ? 9 : size < mib ? 32 : most_samples;
  if (size < samples) return keys[size / 2];
  Key sample[most_samples];
  if (samples == 9) {
    TILEWORK_UNROLL_FULLY
    for (Index k = 0; k < 9; ++k) sample[k] = keys[size / 18 + k * (size / 9)];
    return median_of_three(median_of_three(sample[0], sample[1], sample[2]),
                           median_of_three(sample[3], sample[4], sample[5]),
                           median_of_three(sample[6], sample[7], sample[8]));
  }
  for (Index k = 0; k < samples; ++k) sample[k] = keys[detail::sample_place(k, size / samples)];
  sort(KeyRange<Key>{sample, samples});
  return sample[samples / 2];
}

template <class Key>
void sort(KeyRange<Key> range) {
  while (!range.is_finished()) {
    if (range.size <= network_keys<Key>) return sort_few(range.keys, range.size);
    const Key threshold = range.threshold(guess_median(range.keys, range.size));
    const auto [lower, upper] = range.split(threshold, partition(range.keys, range.size, threshold));
    sort(lower);
    range = upper;
  }
}

template <class Key>
constexpr parallel::QuicksortKernels<Key> quicksort_kernels{partition<Key>, guess_median<Key>, sort<Key>};

}  // namespace
}  // namespace tilework::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

TILEWORK_PROVIDE_KERNELS(parallel::QuicksortKernels<std::int32_t>, HWY_NAMESPACE::quicksort_kernels<std::int32_t>);
TILEWORK_PROVIDE_KERNELS(parallel::QuicksortKernels<std::int64_t>, HWY_NAMESPACE::quicksort_kernels<std::int64_t>);
