#include "parallel/quicksort.hpp"

#include <algorithm>
#include <mutex>
#include <vector>

#include <tilework/base/detail/arithmetic.hpp>
#include <tilework/runtime/parallel.hpp>

#include "parallel/kernels.hpp"
#include "runtime/spin.hpp"

namespace tilework::parallel {
namespace {

/// About 20 µs of sorting.
constexpr Index least_task = 8 * kib;
/// Pivots are not exact, and cores are not equally fast.
constexpr Index tasks_per_thread = 32;
/// A partition by several threads moves half the keys twice, so it pays only for a large range.
constexpr Index shared_block = 64 * kib;
constexpr Index least_shared = 4 * shared_block;
/// It is quicker to sort this many keys than to select among them.
constexpr Index least_selected = 256;

/// Stretches of keys, laid end to end.
class Stretches {
 public:
  void add(Index first, Index end) {
    if (first >= end) return;
    firsts_.push_back(first);
    totals_.push_back(size() + end - first);
  }
  Index size() const { return totals_.back(); }

  /// Where key number i lies, and how many follow it without a gap, counting itself.
  std::pair<Index, Index> find(Index i) const {
    const Index k = std::ranges::upper_bound(totals_, i) - totals_.begin() - 1;
    return {firsts_[k] + i - totals_[k], totals_[k + 1] - i};
  }

 private:
  std::vector<Index> firsts_;
  std::vector<Index> totals_{0};
};

/// Partitions each block on its own, and then exchanges the keys that lie on the wrong side of the whole.
template <class Key>
Index partition_in_blocks(const Context& context, Key* keys, Index size, Key threshold) {
  const int threads = detail::usable_threads(context);
  std::vector<Index> counts(divide_up(size, shared_block));
  parallel_for_blocks(threads, size, shared_block, [&](Index first, Index count) {
    counts[first / shared_block] =
        runtime::kernels<QuicksortKernels<Key>>(context).partition(keys + first, count, threshold);
  });
  const Index below = std::reduce(counts.begin(), counts.end());

  Stretches too_early;
  Stretches too_late;
  for (Index first = 0; first < size; first += shared_block) {
    const Index middle = first + counts[first / shared_block];
    too_early.add(middle, std::min(first + shared_block, below));
    too_late.add(std::max(first, below), middle);
  }
  parallel_for_blocks(threads, too_early.size(), shared_block, [&](Index i, Index count) {
    for (const Index end = i + count; i < end;) {
      const auto [early, early_count] = too_early.find(i);
      const auto [late, late_count] = too_late.find(i);
      const Index taken = std::min({early_count, late_count, end - i});
      std::swap_ranges(keys + early, keys + early + taken, keys + late);
      i += taken;
    }
  });
  return below;
}

template <class Key>
auto split(const Context& context, const KeyRange<Key>& range, bool in_blocks) {
  const auto& simd = runtime::kernels<QuicksortKernels<Key>>(context);
  const Key threshold = range.threshold(simd.guess_median(range.keys, range.size));
  return range.split(threshold, in_blocks ? partition_in_blocks(context, range.keys, range.size, threshold)
                                          : simd.partition(range.keys, range.size, threshold));
}

/// The ranges that wait for a thread. The newest is taken first, while it is still in the shared cache.
template <class Key>
class Backlog {
 public:
  /// Starts by splitting, with all the threads, every range that is more than one thread's share.
  Backlog(const Context& context, const KeyRange<Key>& all, Index share) {
    ranges_.reserve(4 * tasks_per_thread * (all.size / share + 1));
    add_shares(context, all, share);
    waiting_ = unfinished_ = std::ssize(ranges_);
  }

  /// Never allocates, since a thread that failed would leave the others waiting.
  bool offer(const KeyRange<Key>& range) {
    const std::lock_guard guard(lock_);
    if (ranges_.size() == ranges_.capacity()) return false;
    ranges_.push_back(range);
    ++unfinished_;
    ++waiting_;
    return true;
  }

  /// Waits for a range, or until all are finished.
  std::optional<KeyRange<Key>> take() {
    while (unfinished_ > 0) {
      runtime::wait_until([&] { return waiting_ > 0 || unfinished_ == 0; });
      const std::lock_guard guard(lock_);
      if (ranges_.empty()) continue;
      const KeyRange<Key> range = ranges_.back();
      ranges_.pop_back();
      --waiting_;
      return range;
    }
    return std::nullopt;
  }

  void finish_one() { --unfinished_; }

 private:
  void add_shares(const Context& context, const KeyRange<Key>& range, Index share) {
    if (range.is_finished()) return;
    if (range.size <= share) return ranges_.push_back(range);
    const auto [lower, upper] = split(context, range, true);
    add_shares(context, lower, share);
    add_shares(context, upper, share);
  }

  std::mutex lock_;
  std::vector<KeyRange<Key>> ranges_;
  std::atomic<Index> waiting_;
  std::atomic<Index> unfinished_;
};

}  // namespace

template <class Key>
void quicksort(const Context& context, const KeyRange<Key>& range) {
  const auto sort = runtime::kernels<QuicksortKernels<Key>>(context).sort;
  const int threads = threads_for(context, static_cast<double>(range.size), least_task);
  if (threads == 1) return sort(range);

  const Index task = std::max(range.size / (threads * tasks_per_thread), least_task);
  Backlog<Key> backlog(context, range, std::max(range.size / threads * 5 / 4, least_shared));
  detail::run_team(threads, [&](bool /*is_caller*/) {
    while (std::optional<KeyRange<Key>> part = backlog.take()) {
      while (part->size > task && !part->is_finished()) {
        const auto [lower, upper] = split(context, *part, false);
        if (!backlog.offer(upper)) sort(upper);
        part = lower;
      }
      sort(*part);
      backlog.finish_one();
    }
  });
}

template <class Key>
void quickselect(const Context& context, KeyRange<Key> range, const Key* first, const Key* end) {
  const Key* const range_end = range.keys + range.size;
  if (range.is_finished() || range_end <= first || end <= range.keys) return;
  if (range.size < least_selected || (first <= range.keys && range_end <= end)) return quicksort(context, range);
  const auto [lower, upper] = split(context, range, range.size > least_shared);
  quickselect(context, lower, first, end);
  quickselect(context, upper, first, end);
}

template void quicksort(const Context&, const KeyRange<std::int32_t>&);
template void quicksort(const Context&, const KeyRange<std::int64_t>&);
template void quickselect(const Context&, KeyRange<std::int32_t>, const std::int32_t*, const std::int32_t*);
template void quickselect(const Context&, KeyRange<std::int64_t>, const std::int64_t*, const std::int64_t*);

}  // namespace tilework::parallel
