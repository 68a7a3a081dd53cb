// Depthwise convolution and its filters' gradient, with a group in each lane. The unit of work is part of a line along
// x.
#include "blas/convolution/convolution.hpp"
#include "blas/gemm/cpu/tile.hpp"
#include "blas/mixed/kernels.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilework::HWY_NAMESPACE {
namespace {

using namespace blas;
using enum GroupedTensor::Axis;

/// The offsets of a tap's line in the input, and of its first tap along x in the filters.
struct TapLine {
  Index input, filters;
};

/// Returns the offset of an output's line, and lists the lines of the input that it meets, for each channel of a group.
Index find_line(const Depthwise& work, Index line, std::vector<TapLine>& tap_lines) {
  const detail::Patches& patches = work.patches;
  Index at_y = line;
  Index at_z = patches.y.outputs.divide(at_y);
  const Index image = patches.z.outputs.divide(at_z);
  const Range taps_y = taps_within(patches.y, at_y);
  const Range taps_z = taps_within(patches.z, at_z);
  const Indices<6>& strides = work.filters.strides;
  tap_lines.clear();
  for (Index k = taps_z.first; k < taps_z.end(); ++k) {
    for (Index j = taps_y.first; j < taps_y.end(); ++j) {
      const Index start = image * patches.image_step + patches.z.position(at_z, k) * patches.z.step +
                          patches.y.position(at_y, j) * patches.y.step;
      for (Index c = 0; c < patches.channels.value(); ++c) {
        tap_lines.push_back(
            {start + c * work.input.strides[channel], k * strides[z] + j * strides[y] + c * strides[channel]});
      }
    }
  }
  return at_y * work.output.strides[y] + at_z * work.output.strides[z] + image * work.output.strides[outer];
}

/// Neighbouring pixels that have the same taps.
template <class T>
struct Stretch {
  const T* input;
  const T* filters;
  std::span<const TapLine> tap_lines;
  Index taps, groups;
  /// From one pixel to the next and from one tap to the next in the input, from tap to tap in the filters, and from
  /// pixel to pixel in the sums.
  Index pixel_step, tap_step, filter_step, sums_step;
};

/// `last` is the number of groups in the last vector.
template <class T, int Pixels, int Vectors, bool IsWhole>
HWY_INLINE void convolve_tile(const Stretch<T>& s, Index pixel, Index g, T* sums, Index last = 0) {
  const auto read = [&](const T* from) TILEWORK_INLINED { return IsWhole ? load(from) : load_first(from, last); };
  Vec<T> totals[Pixels][Vectors];
  TILEWORK_UNROLL_FULLY
  for (int k = 0; k < Pixels * Vectors; ++k) totals[k / Vectors][k % Vectors] = zero<T>();
  for (const TapLine& line : s.tap_lines) {
    const T* input = s.input + line.input + pixel * s.pixel_step + g;
    const T* filters = s.filters + line.filters + g;
    for (Index tap = 0; tap < s.taps; ++tap, input += s.tap_step) {
      TILEWORK_UNROLL_FULLY
      for (int v = 0; v < Vectors; ++v) {
        const Vec<T> weight = read(filters + v * lanes<T>);
        TILEWORK_UNROLL_FULLY
        for (int j = 0; j < Pixels; ++j) {
          totals[j][v] = hn::MulAdd(read(input + j * s.pixel_step + v * lanes<T>), weight, totals[j][v]);
        }
      }
      filters += s.filter_step;
    }
  }
  TILEWORK_UNROLL_FULLY
  for (int k = 0; k < Pixels * Vectors; ++k) {
    T* const to = sums + (pixel + k / Vectors) * s.sums_step + g + k % Vectors * lanes<T>;
    store_up_to(totals[k / Vectors][k % Vectors], to, IsWhole ? lanes<T> : last);
  }
}

template <class T, int Pixels>
HWY_NOINLINE void convolve_pixels(const Stretch<T>& given, Index pixel, T* sums) {
  const Stretch<T> s = given;
  Index g = 0;
  for (; g + 4 * lanes<T> <= s.groups; g += 4 * lanes<T>) convolve_tile<T, Pixels, 4, true>(s, pixel, g, sums);
  for (; g + lanes<T> <= s.groups; g += lanes<T>) convolve_tile<T, Pixels, 1, true>(s, pixel, g, sums);
  if (g < s.groups) convolve_tile<T, Pixels, 1, false>(s, pixel, g, sums, s.groups - g);
}

/// Writes a column of `sums` for each of some pixels of a line.
template <class T>
void convolve_line(const Depthwise& work, const T* filters, std::span<const TapLine> tap_lines, Range pixels, T* sums,
                   Index sums_step) {
  const detail::Window& window = work.patches.x;
  const Index filter_step = work.filters.strides[x];
  for (Index first = pixels.first; first < pixels.end();) {
    const Range taps = taps_within(window, first);
    Index count = 1;
    if (taps.count == window.taps.value()) {  // The whole windows end where the farthest tap leaves the input.
      const Index farthest = std::max(window.position(first, 0), window.position(first, taps.count - 1));
      count = std::min((window.inputs - 1 - farthest) / window.stride + 1, pixels.end() - first);
    }
    const Stretch<T> stretch{static_cast<const T*>(work.input.data) + window.position(first, taps.first) * window.step,
                             filters + taps.first * filter_step,
                             tap_lines,
                             taps.count,
                             work.input.extents[group],
                             window.stride * window.step,
                             window.dilation * window.step,
                             filter_step,
                             sums_step};
    T* const own = sums + (first - pixels.first) * sums_step;
    Index pixel = 0;
    for (; pixel + 3 <= count; pixel += 3) convolve_pixels<T, 3>(stretch, pixel, own);
    for (; pixel < count; ++pixel) convolve_pixels<T, 1>(stretch, pixel, own);
    first += count;
  }
}

/// Calls `visit(line, pixels)` on the parts of lines that cover some pixels of the whole output.
template <class Visit>
HWY_INLINE void for_each_line(Range pixels, Index width, Index most, const Visit& visit) {
  for (Index pixel = pixels.first; pixel < pixels.end();) {
    const Index count = std::min({width - pixel % width, pixels.end() - pixel, most});
    visit(pixel / width, Range{pixel % width, count});
    pixel += count;
  }
}

double vector_work(const Depthwise& work) {
  return static_cast<double>(work.output.size({x, y, z, outer})) *
         static_cast<double>(work.filters.size({channel, x, y, z, outer, group})) / 4;
}

template <class T>
void convolve_typed(const Context& context, const Depthwise& work) {
  const GroupedTensor& output = work.output;
  const Index groups = output.extents[group];
  const Index width = output.extents[x];
  const Index pixels = output.size({x, y, z, outer});
  const Problem& epilogue = work.problem;
  const bool writes_in_place = output.format == format_of<T> && output.strides[group] == 1 && epilogue.alpha == 1.0 &&
                               epilogue.beta == 0.0 && !epilogue.has_epilogue();
  const Index most = writes_in_place ? width : round_up(4 * kib / groups + 1, 3);
  const int threads = threads_for_product(context, vector_work(work));
  const Index block = round_up(divide_up(pixels, threads == 1 ? 1 : 4 * threads), std::min<Index>(width, 256));
  parallel_for_blocks(threads, pixels, block, [&](Index first, Index count) {
    const Scratch<T> sums(context, writes_in_place ? 0 : most * groups);
    std::vector<TapLine> tap_lines;
    for (Index f = 0; f < output.extents[channel]; ++f) {
      const T* const filters = static_cast<const T*>(work.filters.data) + f * work.filters.strides[outer];
      Problem problem = epilogue;
      problem.select(f);
      problem.transpose();
      for_each_line({first, count}, width, most, [&](Index line, Range some) {
        const Index offset = find_line(work, line, tap_lines) + some.first * output.strides[x];
        if (writes_in_place) {
          return convolve_line(work, filters, tap_lines, some, static_cast<T*>(problem.c.data) + offset,
                               output.strides[x]);
        }
        convolve_line(work, filters, tap_lines, some, sums.data(), groups);
        finish_pixels(context, problem, output, column_major(sums.data(), groups, some.count), 0,
                      line * width + some.first);
      });
    }
  });
}

/// total[g] += Σ input[g]·dy[g], over some pixels of one tap.
template <class T>
struct TapSum {
  const T *input, *dy;
  Index pixels;
  T* total;
};

/// A few groups at a time, so that their pixels stay in the first-level cache for all the taps.
template <class T>
HWY_NOINLINE void add_products(const std::vector<TapSum<T>>& taps, Index input_step, Index dy_step, Index groups) {
  const auto add = [&]<int Vectors>(Index g, const auto& read) TILEWORK_INLINED {
    for (const TapSum<T>& tap : taps) {
      Vec<T> sums[Vectors];
      TILEWORK_UNROLL_FULLY
      for (Vec<T>& sum : sums) sum = zero<T>();
      const T* left = tap.input + g;
      const T* right = tap.dy + g;
      for (Index pixel = tap.pixels; pixel > 0; --pixel, left += input_step) {
        TILEWORK_UNROLL_FULLY
        for (int v = 0; v < Vectors; ++v)
          sums[v] = hn::MulAdd(read(left + v * lanes<T>), read(right + v * lanes<T>), sums[v]);
        right += dy_step;
      }
      T* const total = tap.total + g;
      TILEWORK_UNROLL_FULLY
      for (int v = 0; v < Vectors; ++v) {
        store_up_to(hn::Add(sums[v], read(total + v * lanes<T>)), total + v * lanes<T>,
                    Vectors > 1 ? lanes<T> : groups - g);
      }
    }
  };
  const auto whole = [](const T* from) TILEWORK_INLINED { return load(from); };
  Index g = 0;
  for (; g + 8 * lanes<T> <= groups; g += 8 * lanes<T>) add.template operator()<8>(g, whole);
  for (; g + 4 * lanes<T> <= groups; g += 4 * lanes<T>) add.template operator()<4>(g, whole);
  for (; g + 2 * lanes<T> <= groups; g += 2 * lanes<T>) add.template operator()<2>(g, whole);
  for (; g < groups; g += lanes<T>) {
    add.template operator()<1>(g, [&](const T* from) TILEWORK_INLINED { return load_up_to(from, groups - g); });
  }
}

template <class T>
void gradient_typed(const Context& context, const Depthwise& work, const MatrixView<T>& parts) {
  const GroupedTensor& dy = work.output;
  const detail::Window& window = work.patches.x;
  const Index pixels = dy.size({x, y, z, outer});
  const Index groups = dy.extents[group];
  // The outputs for which a tap lies within the input are what the taps are with stride and dilation exchanged.
  const detail::Window turned{
      window.inputs, window.taps, window.outputs, window.dilation, window.padding, window.stride, 0};
  std::vector<Range> reach(window.taps.value());
  for (Index tap = 0; tap < std::ssize(reach); ++tap) reach[tap] = taps_within(turned, tap);

  parallel_for(threads_for_product(context, vector_work(work)), parts.cols(), [&](Index part) {
    T* const total = parts.pointer(0, part);
    std::fill_n(total, parts.rows(), T{0});
    std::vector<TapLine> tap_lines;
    std::vector<TapSum<T>> taps;
    const Index first = pixels * part / parts.cols();
    constexpr Index most = 32;
    for_each_line(
        {first, pixels * (part + 1) / parts.cols() - first}, dy.extents[x], most, [&](Index line, Range some) {
          const T* const dy_line = static_cast<const T*>(dy.data) + find_line(work, line, tap_lines);
          for (Index k = 0; k < dy.extents[channel] * std::ssize(tap_lines); ++k) {
            const Index f = k / std::ssize(tap_lines);
            const TapLine& from = tap_lines[k % tap_lines.size()];
            for (Index tap = 0; tap < std::ssize(reach); ++tap) {
              const Index start = std::max(some.first, reach[tap].first);
              const Index count = std::min(some.end(), reach[tap].end()) - start;
              if (count <= 0) continue;
              taps.push_back(
                  {static_cast<const T*>(work.input.data) + from.input + window.position(start, tap) * window.step,
                   dy_line + f * dy.strides[channel] + start * dy.strides[x], count,
                   total + f * work.filters.strides[outer] + from.filters + tap * work.filters.strides[x]});
            }
          }
          add_products(taps, window.stride * window.step, dy.strides[x], groups);
          taps.clear();
        });
    const auto alpha = narrowed<T>(work.problem.alpha);
    for (Index k = 0; k < parts.rows(); ++k) total[k] *= alpha;
  });
}

void convolve(const Context& context, const Depthwise& work) {
  if (work.filters.format == NumberFormat::f32) return convolve_typed<float>(context, work);
  convolve_typed<double>(context, work);
}

void filter_gradient(const Context& context, const Depthwise& work, const AnyMatrix& parts) {
  if (parts.format == NumberFormat::f32) return gradient_typed(context, work, parts.as<float>());
  gradient_typed(context, work, parts.as<double>());
}

constexpr DepthwiseKernels depthwise_kernels{convolve, filter_gradient, true};

}  // namespace
}  // namespace tilework::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

TILEWORK_PROVIDE_KERNELS(blas::DepthwiseKernels, HWY_NAMESPACE::depthwise_kernels);
