// The register tile of a direct convolution. Each sum is one chain of multiply-adds for each pass over the channels.
#include "blas/convolution/direct.hpp"

#include "blas/gemm/cpu/tile.hpp"
#include "runtime/cpu/lanes.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilework::HWY_NAMESPACE {
namespace {

using namespace blas;

constexpr Index height = tile_rows<float>;

/// `ahead` is the distance in bytes from each step's filters to the part of the next panel that this tile fetches.
template <int Vectors, int Pixels>
HWY_NOINLINE void multiply_tile(const DirectWork& work, const PixelTile& tile, Index row, Index ahead) {
  Vec<float> sums[Pixels][Vectors];
  const float* windows[Pixels];
  TILEWORK_UNROLL_FULLY
  for (int j = 0; j < Pixels; ++j) {
    windows[j] = work.input + tile.offsets[j] + work.channels.first;
    TILEWORK_UNROLL_FULLY
    for (int v = 0; v < Vectors; ++v) {
      sums[j][v] = zero<float>();
      __builtin_prefetch(work.sums + tile.pixels[j] * work.sums_stride + row + v * lanes<float>, 1);
    }
  }
  const auto add_term = [&](const float* column, Index offset) TILEWORK_INLINED {
    Vec<float> filters[Vectors];
    TILEWORK_UNROLL_FULLY
    for (int v = 0; v < Vectors; ++v) filters[v] = load(column + v * lanes<float>);
    TILEWORK_UNROLL_FULLY
    for (int j = 0; j < Pixels; ++j) {
      const Vec<float> factor = broadcast(windows[j][offset]);
      TILEWORK_UNROLL_FULLY
      for (int v = 0; v < Vectors; ++v) sums[j][v] = MultiplyAdd::add_products(filters[v], factor, sums[j][v]);
    }
  };

  for (const TermRun& run : std::span(work.runs + tile.runs.first, tile.runs.count)) {
    const float* column = work.panel + (run.term + work.channels.first) * height + row;
    Index offset = run.offset;
    const Index end = offset + run.taps * work.channels.count;
    for (; offset + terms_per_step <= end; offset += terms_per_step, column += terms_per_step * height) {
      asm("" : "+r"(offset));  // Or each window gets a pointer of its own to advance.
      TILEWORK_UNROLL_FULLY
      for (Index line = 0; line < height * size_of<float>; line += cache_line) prefetch_far(column, ahead + line);
      TILEWORK_UNROLL_FULLY
      for (int p = 0; p < terms_per_step; ++p) add_term(column + p * height, offset + p);
    }
    for (; offset < end; ++offset, column += height) add_term(column, offset);
  }

  const bool adds = work.channels.first > 0;
  TILEWORK_UNROLL_FULLY
  for (int j = 0; j < Pixels; ++j) {
    float* const place = work.sums + tile.pixels[j] * work.sums_stride + row;
    TILEWORK_UNROLL_FULLY
    for (int v = 0; v < Vectors; ++v) {
      store(adds ? hn::Add(sums[j][v], load(place + v * lanes<float>)) : sums[j][v], place + v * lanes<float>);
    }
  }
}

/// The filters from `row` on, in tiles of `Vectors` vectors and then in shorter ones.
template <int Vectors>
void multiply_rows(const DirectWork& work, Index row) {
  constexpr std::array kernels{multiply_tile<Vectors, 1>, multiply_tile<Vectors, 2>, multiply_tile<Vectors, 3>,
                               multiply_tile<Vectors, 4>, multiply_tile<Vectors, 5>, multiply_tile<Vectors, 6>};
  static_assert(kernels.size() == PixelTile::capacity);
  for (; work.filters - row > (Vectors - 1) * lanes<float>; row += Vectors * lanes<float>) {
    // Each of the last few tiles fetches one term in every step.
    for (Index left = std::ssize(work.tiles); const PixelTile& tile : work.tiles) {
      --left;
      const Index ahead = left < 2 * terms_per_step ? work.panel_stride + left % terms_per_step * height : 0;
      kernels[tile.count - 1](work, tile, row, ahead * size_of<float>);
    }
  }
  if constexpr (Vectors > 1) {
    if (row < work.filters) multiply_rows<Vectors / 2>(work, row);
  }
}

void multiply(const DirectWork& work) { multiply_rows<tile_vectors>(work, 0); }

}  // namespace
}  // namespace tilework::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

TILEWORK_PROVIDE_KERNELS(blas::DirectKernels, blas::DirectKernels{HWY_NAMESPACE::multiply});
