// Depthwise convolution and its filters' gradient. Neighbouring threads take neighbouring groups, which are contiguous.
#include <tilework/blas/gpu/finish.hpp>

#include "blas/convolution/convolution.hpp"

namespace tilework::blas {
namespace {

using namespace detail::gpu;
using Axis = GroupedTensor::Axis;

/// The types of images whose products are summed in Sum.
template <class Sum>
constexpr unsigned image_formats = formats_where([](NumberFormat format) {
  return format == format_of<Sum> || (std::same_as<Sum, float> && element_size(format) < 4);
});

/// A pixel of the output and its image, or a tap and its filter.
struct Position {
  Index x, y, z, outer;

  static constexpr Position of_pixel(const detail::Patches& patches, Index number) {
    return split(number, patches.x.outputs, patches.y.outputs, patches.z.outputs);
  }
  static constexpr Position of_tap(const detail::Patches& patches, Index number) {
    return split(number, patches.x.taps, patches.y.taps, patches.z.taps);
  }

 private:
  static constexpr Position split(Index number, simt::Divisor width, simt::Divisor height, simt::Divisor depth) {
    Position position{number, 0, 0, 0};
    position.y = width.divide(position.x);
    position.z = height.divide(position.y);
    position.outer = depth.divide(position.z);
    return position;
  }
};

/// Adds the offset of a pixel's tap in the input, and returns whether it lies within.
constexpr bool find(const detail::Patches& patches, const Position& pixel, const Position& tap, Index& offset) {
  const Index x = patches.x.position(pixel.x, tap.x);
  const Index y = patches.y.position(pixel.y, tap.y);
  const Index z = patches.z.position(pixel.z, tap.z);
  offset += pixel.outer * patches.image_step + z * patches.z.step + y * patches.y.step + x * patches.x.step;
  return patches.x.contains(x) && patches.y.contains(y) && patches.z.contains(z);
}

/// A thread has a run of groups of one pixel and one filter.
template <class Sum>
struct Forward {
  Depthwise work;
  simt::Divisor runs, pixels;

  TILEWORK_DEVICE void operator()(Index run) const {
    Index number = runs.divide(run);
    const Index filter = pixels.divide(number);
    const detail::Patches& patches = work.patches;
    const Position pixel = Position::of_pixel(patches, number);
    const Index g = run * run_length;
    const Index left = work.input.extents[Axis::group] - g;
    const Sum* weights = static_cast<const Sum*>(work.filters.data) + filter * work.filters.strides[Axis::outer] + g;
    Run<Sum> sums{};
    visit_format<image_formats<Sum>>(work.input.format, [&]<class T>(T /*zero*/) {
      const T* const image = static_cast<const T*>(work.input.data) + g;
      const Index taps = patches.x.taps.value() * patches.y.taps.value() * patches.z.taps.value();
      TILEWORK_UNROLL_BY(1)
      for (Index term = 0; term < taps * patches.channels.value(); ++term, weights += work.input.extents[Axis::group]) {
        Index c = term;
        const Position tap = Position::of_tap(patches, patches.channels.divide(c));
        Index offset = c * work.input.strides[Axis::channel];
        if (!find(patches, pixel, tap, offset)) continue;
        TILEWORK_UNROLL
        for (int k = 0; k < run_length; ++k) {
          if (k < left) sums.items[k] = multiply_add(cast<Sum>(image[offset + k]), weights[k], sums.items[k]);
        }
      }
    });
    const NoFunctor none;
    Finisher<Sum, NoFunctor>{work.problem, none, filter}(sums, number, g);
  }
};

/// A block has 32 groups of one weight, over one part of the pixels, which it deals to 8 slices of its threads.
template <class Sum>
struct FilterGradient {
  static constexpr int width = 32, slices = 8;
  using Block = simt::Block<width * slices>;
  struct Shared {
    Sum totals[slices][width];
  };

  Depthwise work;
  AnyMatrix parts;
  Index pixels, jobs;

  TILEWORK_DEVICE void operator()(Block block, Shared& shared) const {
    for (Index job = block.index(); job < jobs; job += block.grid_size()) run(block, shared, job);
  }

 private:
  TILEWORK_DEVICE void run(Block block, Shared& shared, Index job) const {
    const detail::Patches& patches = work.patches;
    const GroupedTensor& dy = work.output;
    const Index groups = dy.extents[Axis::group];
    const Index across = simt::blocks_for(groups, width);
    const int own = block.thread() % width, slice = block.thread() / width;
    const Index g = job % across * width + own;
    const Index weight = job / across % (parts.rows / groups);
    const Index part = job / across / (parts.rows / groups);
    Index c = weight;
    const Position tap = Position::of_tap(patches, patches.channels.divide(c));

    const auto read = [&](const GroupedTensor& tensor, Index offset) {
      Sum value = 0;
      visit_format<image_formats<Sum>>(tensor.format, [&]<class T>(T /*zero*/) {
        value = cast<Sum>(static_cast<const T*>(tensor.data)[offset + g]);
      });
      return value;
    };
    Sum total = 0;
    const Index end = g < groups ? pixels * (part + 1) / parts.cols : 0;
    for (Index number = pixels * part / parts.cols + slice; number < end; number += slices) {
      const Position pixel = Position::of_pixel(patches, number);
      Index offset = c * work.input.strides[Axis::channel];
      if (!find(patches, pixel, tap, offset)) continue;
      const Index place = tap.outer * dy.strides[Axis::channel] + pixel.x * dy.strides[Axis::x] +
                          pixel.y * dy.strides[Axis::y] + pixel.z * dy.strides[Axis::z] +
                          pixel.outer * dy.strides[Axis::outer];
      total = multiply_add(read(work.input, offset), read(dy, place), total);
    }
    shared.totals[slice][own] = total;
    block.barrier();
    if (slice == 0 && g < groups) {
      for (int k = 1; k < slices; ++k) total += shared.totals[k][own];
      static_cast<Sum*>(parts.data)[part * parts.col_stride + weight * groups + g] =
          coefficient<Sum>(work.problem.alpha) * total;
    }
    block.barrier();
  }
};

}  // namespace

void convolve_depthwise_on_gpu(const Context& context, const Depthwise& work) {
  const AnyMatrix& c = work.problem.c;
  const simt::Divisor runs(divide_up(c.cols, run_length));
  const Index threads = runs.value() * c.rows * c.count;
  if (work.filters.format == NumberFormat::f32) {
    simt::for_each(context, threads, Forward<float>{work, runs, simt::Divisor(c.rows)});
  } else {
    simt::for_each(context, threads, Forward<double>{work, runs, simt::Divisor(c.rows)});
  }
}

void depthwise_gradient_on_gpu(const Context& context, const Depthwise& work, const AnyMatrix& parts) {
  const Index groups = work.output.extents[Axis::group];
  const Index pixels = work.output.size({Axis::x, Axis::y, Axis::z, Axis::outer});
  const Index jobs = divide_up(groups, FilterGradient<float>::width) * (parts.rows / groups) * parts.cols;
  if (parts.format == NumberFormat::f32) {
    simt::launch(context, std::min(jobs, detail::most_blocks), FilterGradient<float>{work, parts, pixels, jobs});
  } else {
    simt::launch(context, std::min(jobs, detail::most_blocks), FilterGradient<double>{work, parts, pixels, jobs});
  }
}

}  // namespace tilework::blas
