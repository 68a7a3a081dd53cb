// Direct convolution on the CPU. A register tile is some filters by a few pixels, whose windows it reads where they
// lie. The pixels of a tile have the same taps within the image, so no time goes into the padding.
#pragma once

#include "blas/gemm/plan.hpp"

namespace tilework::blas {

/// Terms that are contiguous in the input and in the filters.
struct TermRun {
  /// From a pixel's own offset.
  Index offset;
  Index term;
  /// A run of several taps has all their channels.
  Index taps;
};

struct PixelTile {
  static constexpr int capacity = 6;

  int count = 0;
  /// Those of all its pixels.
  Range runs;
  /// Each pixel's number in its block, and the offset of its first tap in the input.
  std::array<Index, capacity> pixels{}, offsets{};
};

/// Some channels of a block of pixels, times one panel of filters.
struct DirectWork {
  const float* input;
  std::span<const PixelTile> tiles;
  const TermRun* runs;
  Range channels;
  const float* panel;
  /// The filters in this panel, and the distance to the next, which is fetched meanwhile.
  Index filters, panel_stride;
  /// A column for each pixel, padded to whole vectors.
  float* sums;
  Index sums_stride;
};

struct DirectKernels {
  /// Adds to the sums, unless the channels are the first.
  void (*multiply)(const DirectWork& work);
};

}  // namespace tilework::blas
