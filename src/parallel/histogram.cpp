// A sample's slot is the number of edges that are not above it. The first and the last slot are outside the bins.
#include <cfloat>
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

template <RealScalar R>
std::optional<parallel::EvenBins<R>> as_even(std::span<const R> edges) {
  const Index count = std::ssize(edges) - 1;
  if (count >= Index{1} << (sizeof(R) == 4 ? 16 : 30)) return std::nullopt;
  parallel::EvenBins<R> bins{edges.data(), static_cast<std::int32_t>(count), edges.front(),
                             static_cast<R>(count) / (edges.back() - edges.front()), 0};
  if (!std::isnormal(bins.scale)) return std::nullopt;
  for (Index k = 0; k <= count; ++k) {
    bins.deviation = std::max(bins.deviation, std::abs((edges[k] - bins.low) * bins.scale - static_cast<R>(k)));
  }
  return bins.deviation < 0.25 ? std::optional(bins) : std::nullopt;
}

/// A float passes an edge exactly if it passes the least float that is not below that.
void round_up_to_floats(std::span<const double> edges, float* floats) {
  for (const double edge : edges) {
    const auto nearest = static_cast<float>(std::clamp<double>(edge, -FLT_MAX, FLT_MAX));
    *floats++ = std::abs(edge) > FLT_MAX ? NAN : nearest < edge ? std::nextafter(nearest, INFINITY) : nearest;
  }
}

/// One thread's counts, in one copy or in several.
struct Slots {
  Index* counts;
  /// From one copy to the next; 0 if there is only one.
  Index copy_step;

  template <class Slot>
  void add(const Slot* slots, Index stride, Index count) const {
    std::array<Index*, most_copies> copies{};
    for (Index copy = 0; copy < most_copies; ++copy) copies[copy] = counts + copy * copy_step;
    Index i = 0;
    for (; i + most_copies <= count; i += most_copies) {
      for (Index copy = 0; copy < most_copies; ++copy) ++copies[copy][slots[(i + copy) * stride]];
    }
    for (; i < count; ++i) ++counts[slots[i * stride]];
  }
};

/// Lets `add(first, count, slots)` count each batch of samples, and then calls `take(counts)` with their totals.
void count_in_slots(const Context& context, Index size, Index slot_count,
                    FunctionRef<void(Index, Index, const Slots&)> add, FunctionRef<void(const Index*)> take) {
  const Index slots = round_up(slot_count, cache_line / size_of<Index>) | cache_line / size_of<Index>;
  const Index copies = slots <= most_copied_slots && size > 8 * slots ? most_copies : 1;
  const Index thread_slots = copies * slots;
  const Index affordable = std::max<Index>(std::max(counts_bytes, size) / (thread_slots * size_of<Index>), 1);
  const auto threads = static_cast<int>(
      std::min<Index>(threads_for(context, static_cast<double>(size), 16.0 * batch + slots), affordable));

  const Scratch<Index> scratch(context, threads * thread_slots);
  std::atomic<Index> members = 0;
  std::atomic<Index> next = 0;
  run_team(threads, [&](bool /*is_caller*/) {
    const Slots own{scratch.data() + members++ * thread_slots, copies > 1 ? slots : 0};
    std::fill_n(own.counts, thread_slots, 0);
    for (Index start = 0; (start = next.fetch_add(tile_items<float>)) < size;) {
      const Index end = std::min(start + tile_items<float>, size);
      for (Index first = start; first < end; first += batch) add(first, std::min(batch, end - first), own);
    }
  });
  for (Index copy = 1; copy < members * copies; ++copy) {
    std::transform(scratch.data(), scratch.data() + slot_count, scratch.data() + copy * slots, scratch.data(),
                   std::plus());
  }
  take(scratch.data());
}

/// Each of the 256 values is counted, and then put into its bin.
void count_bytes(const Context& context, const Samples& samples, std::span<const double> edges, Index* counts) {
  const auto add = [&](Index first, Index count, const Slots& slots) {
    slots.add(samples.bytes.pointer(first), samples.bytes.stride(0), count);
  };
  count_in_slots(context, samples.size, 256, add, [&](const Index* totals) {
    std::fill_n(counts, edges.size() - 1, 0);
    for (int code = 0; code < 256; ++code) {
      const double value = samples.are_bytes_signed && code >= 128 ? code - 256 : code;
      const Index slot = std::ranges::upper_bound(edges, value) - edges.begin();
      if (0 < slot && slot < std::ssize(edges)) counts[slot - 1] += totals[code];
    }
  });
}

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

void count_in_bins(const Context& context, const Samples& samples, std::span<double> edges, Index* counts) {
  const Index bins = std::ssize(edges) - 1;
  // Raising the last edge lets the last bin hold it. No sample is above infinity.
  const Index searched = edges.back() == INFINITY ? bins : bins + 1;
  edges.back() = std::nextafter(edges.back(), INFINITY);
  if (!samples.bytes.empty()) return count_bytes(context, samples, edges, counts);

  const auto& kernels = runtime::kernels<parallel::TileKernels>(context);
  const bool has_floats = samples.floats.size() > 4 * bins;
  const Scratch<float> float_edges(context, has_floats ? bins + 1 : 0);
  if (has_floats) round_up_to_floats(edges, float_edges.data());
  const auto even_floats = has_floats ? as_even<float>({float_edges.data(), edges.size()}) : std::nullopt;
  const auto even_doubles = even_floats ? std::nullopt : as_even<double>(edges);

  const auto add = [&](Index first, Index count, const Slots& slots) {
    const Index padded = round_up(count, 16);
    std::int32_t found[batch];
    if (even_floats) {
      float copy[batch];
      const bool is_in_place = samples.floats.stride(0) == 1 && padded == count;
      for (Index i = 0; i < padded && !is_in_place; ++i)
        copy[i] = *samples.floats.pointer(first + std::min(i, count - 1));
      kernels.find_float_slots(is_in_place ? samples.floats.pointer(first) : copy, padded, *even_floats, found);
      return slots.add(found, 1, count);
    }
    double doubles[batch];
    samples.read(first, count, doubles);
    if (even_doubles) {
      std::fill(doubles + count, doubles + padded, NAN);
      kernels.find_double_slots(doubles, padded, *even_doubles, found);
      return slots.add(found, 1, count);
    }
    for (Index i = 0; i < count; i += search_batch) {
      Index places[search_batch];
      const Index taken = std::min(search_batch, count - i);
      search_in_step(stored(edges.data(), searched), doubles + i, taken, places, std::less_equal());
      slots.add(places, 1, taken);
    }
  };
  count_in_slots(context, samples.size, bins + 2, add,
                 [&](const Index* totals) { std::copy_n(totals + 1, bins, counts); });
}

}  // namespace tilework::detail
