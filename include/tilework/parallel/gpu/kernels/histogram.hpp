#pragma once

#include <tilework/parallel/gpu/kernels/tiles.hpp>
#include <tilework/simt/fold.hpp>

namespace tilework::detail::gpu {

template <class S>
struct HistogramKernel {
  using Block = simt::Block<512>;
  static constexpr int per_thread = 16;
  static constexpr int tile = per_thread * Block::threads;
  /// With more bins than this, a tile's own counts would save few of the additions to global memory.
  static constexpr int most_shared_bins = tile / 4;
  struct Shared {
    std::uint32_t counts[most_shared_bins];
  };

  S samples;
  const double* edges;
  Index bins;
  std::uint64_t* counts;

  TILEWORK_DEVICE void operator()(Block block, Shared& shared) const {
    const simt::TileRange range(samples.size(), tile, block.index());
    const double low = edges[0];
    const double high = edges[bins];
    const double scale = static_cast<double>(bins) / (high - low);
    simt::Slots<int, per_thread> found;
    TILEWORK_UNROLL
    for (int k = 0; k < per_thread; ++k) {
      const int i = k * Block::threads + block.thread();
      const auto x = static_cast<double>(samples[range.first + std::min(i, range.count - 1)]);
      const Index bin = i < range.count && low <= x && x <= high ? bin_of(x, (x - low) * scale) : -1;
      if (bins > most_shared_bins && bin >= 0) block.atomic_add(&counts[bin], std::uint64_t{1});
      found[k] = static_cast<int>(bin);
    }
    if (bins > most_shared_bins) return;
    simt::histogram(block, found, static_cast<int>(bins), shared.counts);
    for (int b = block.thread(); b < bins; b += Block::threads) {
      if (shared.counts[b] > 0) block.atomic_add(&counts[b], std::uint64_t{shared.counts[b]});
    }
  }

 private:
  /// The guess is right for nearly all samples if the bins are even.
  TILEWORK_DEVICE Index bin_of(double x, double guess) const {
    const Index bin = 0 <= guess && guess < static_cast<double>(bins) ? static_cast<Index>(guess) : 0;
    if (edges[bin] <= x && x < edges[bin + 1]) return bin;
    Index low = 0;
    for (Index high = bins - 1; low < high;) {
      const Index middle = high - (high - low) / 2;
      if (edges[middle] <= x) {
        low = middle;
      } else {
        high = middle - 1;
      }
    }
    return low;
  }
};

struct Histogram {
  template <class S>
  static void run(const CheckedCall& call, const S& samples, const double* edges, Index bins, Index* counts) {
    using Kernel = HistogramKernel<S>;
    zero_bytes(call.context(), counts, bins * Index{sizeof(Index)});
    simt::launch(call.context(), simt::blocks_for(samples.size(), Kernel::tile),
                 Kernel{samples, edges, bins, reinterpret_cast<std::uint64_t*>(counts)});
  }
};

}  // namespace tilework::detail::gpu
