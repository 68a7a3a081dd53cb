// A sample's slot is the number of edges that are not above it. The first and the last slot are outside the bins.
#include <cmath>

#include <fmt/format.h>

#include <tilework/base/detail/arithmetic.hpp>
#include <tilework/parallel/histogram.hpp>
#include <tilework/parallel/search.hpp>

#include "parallel/kernels.hpp"

namespace tilework::detail {
namespace {

constexpr Index batch = 1024;
/// Neighbouring samples go to different copies of the counts, so that equal ones need not wait for each other.
constexpr Index most_copies = 4;
constexpr Index most_copied_slots = 4 * kib;
/// The counts of all threads take no more than this, or than a byte for each sample.
constexpr Index counts_bytes = 8 * mib;

std::optional<parallel::EvenBins> as_even(std::span<const double> edges) {
  const Index count = std::ssize(edges) - 1;
  const double scale = static_cast<double>(count) / (edges.back() - edges.front());
  if (!std::isnormal(scale) || !std::in_range<std::int32_t>(count + 1)) return std::nullopt;
  for (Index k = 0; k <= count; ++k) {
    if (!(std::abs((edges[k] - edges.front()) * scale - static_cast<double>(k)) < 0.25)) return std::nullopt;
  }
  return parallel::EvenBins{edges.front(), scale, count};
}

/// Counts samples into one thread's slots.
struct Counter {
  const Context& context;
  std::span<const double> edges;
  std::optional<parallel::EvenBins> even;
  /// How many edges a sample can pass.
  Index searched;
  /// From one copy of the counts to the next; 0 if there is only one.
  Index copy_step;

  /// The nearest edge and one comparison with it are exact, however the edges were rounded.
  void add_evenly(double* samples, Index count, Index* slots) const {
    const Index padded = round_up(count, 16);
    std::fill(samples + count, samples + padded, NAN);
    std::int32_t nearest[batch];
    runtime::kernels<parallel::TileKernels>(context).nearest_edges(samples, padded, *even, nearest);
    const double* const edge = edges.data();
    const Index step = copy_step;
    for (Index i = 0; i < padded; i += most_copies) {
      for (Index copy = 0; copy < most_copies; ++copy) {
        const Index k = nearest[i + copy];
        ++slots[copy * step + k + (samples[i + copy] >= edge[k] ? 1 : 0)];
      }
    }
  }

  void add_by_search(const double* samples, Index count, Index* slots) const {
    Index found[search_batch];
    for (Index first = 0; first < count; first += search_batch) {
      const Index taken = std::min(search_batch, count - first);
      search_in_step(stored(edges.data(), searched), samples + first, taken, found, std::less_equal());
      for (Index i = 0; i < taken; ++i) ++slots[i % most_copies * copy_step + found[i]];
    }
  }
};

}  // namespace

void check_range(const CheckedCall& call, double low, double high) {
  if (!(low < high) || !std::isfinite(high - low)) {
    call.refuse(fmt::format("the range is {} to {}, but must be finite and ascend", low, high));
  }
}

void space_evenly(double low, double high, std::span<double> edges) {
  const double step = (high - low) / static_cast<double>(edges.size() - 1);
  for (Index k = 0; k < std::ssize(edges); ++k) edges[k] = std::min(static_cast<double>(k) * step + low, high);
  edges.back() = high;
}

void check_edges(const CheckedCall& call, std::span<const double> edges, bool were_integers) {
  if (were_integers && std::max(-edges.front(), edges.back()) >= 0x1p53) {
    call.refuse(
        "integer edges must be below 2⁵³, where doubles are exact; subtract the first from the samples and edges");
  }
  for (std::size_t k = 1; k < edges.size(); ++k) {
    if (edges[k - 1] <= edges[k]) continue;
    call.refuse(
        fmt::format("edges[{}] is {} and edges[{}] is {}, but edges must ascend", k - 1, edges[k - 1], k, edges[k]));
  }
}

void count_in_bins(const Context& context, Index size, SampleReader read, std::span<double> edges, Index* counts) {
  const Index bins = std::ssize(edges) - 1;
  const Index slots = round_up(bins + 2, cache_line / size_of<Index>);
  const Index copies = slots <= most_copied_slots && size > 8 * slots ? most_copies : 1;
  const Index thread_slots = copies * slots;
  const Index affordable = std::max<Index>(std::max(counts_bytes, size) / (thread_slots * size_of<Index>), 1);
  const auto threads = static_cast<int>(
      std::min<Index>(threads_for(context, static_cast<double>(size), 16.0 * batch + slots), affordable));

  // Raising the last edge lets the last bin hold it. No sample is above infinity.
  const Counter counter{context, edges, as_even(edges), edges.back() == INFINITY ? bins : bins + 1,
                        copies > 1 ? slots : 0};
  edges.back() = std::nextafter(edges.back(), INFINITY);

  const Scratch<Index> scratch(context, threads * thread_slots);
  std::atomic<Index> members = 0;
  std::atomic<Index> next = 0;
  run_team(threads, [&](bool /*is_caller*/) {
    Index* const own = scratch.data() + members++ * thread_slots;
    std::fill_n(own, thread_slots, 0);
    double samples[batch];
    for (Index start = 0; (start = next.fetch_add(tile_items<float>)) < size;) {
      const Index end = std::min(start + tile_items<float>, size);
      for (Index first = start; first < end; first += batch) {
        const Index count = std::min(batch, end - first);
        read(first, count, samples);
        if (counter.even) {
          counter.add_evenly(samples, count, own);
        } else {
          counter.add_by_search(samples, count, own);
        }
      }
    }
  });
  std::copy_n(scratch.data() + 1, bins, counts);
  for (Index copy = 1; copy < members * copies; ++copy) {
    std::transform(counts, counts + bins, scratch.data() + copy * slots + 1, counts, std::plus());
  }
}

}  // namespace tilework::detail
