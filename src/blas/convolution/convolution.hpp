// A checked convolution, and the ways to compute it. Both gradients can be phrased as one.
#pragma once

#include "blas/convolution/tensor.hpp"

namespace tilework {

struct Filters::State {
  /// The extents and type that were given, without the memory.
  AnyTensor shape;
  /// For a depthwise convolution this holds them, with the groups first.
  blas::GroupedTensor tensor;
  Isa isa;
  Vector<std::byte> storage = {};
  /// For all others: a column for each filter, and zeros that fill each group's last panel.
  std::optional<Weights> weights = {};
};

namespace blas {

/// output(f, o) = Σ input(c, o·stride − padding + t·dilation)·filters(c, t, f), over the positions within the input.
/// The output's extents are free, and the padding and the dilation may be negative.
struct Convolution {
  GroupedTensor input, filters, output;
  Indices<3> stride{1, 1, 1}, padding{}, dilation{1, 1, 1};
  const Filters::State* packed = nullptr;
  /// Only its epilogue counts, with a row for each pixel, a column for each filter of a group, and a batch of groups.
  Problem problem = {};
  KernelChoice choice = {};

  Index groups() const { return input.extents[GroupedTensor::group]; }
  NumberFormat sums() const { return *sum_format(input.format, filters.format); }

  /// For an arrangement of the input.
  detail::Patches patches_of(const GroupedTensor& arranged) const;
};

/// The taps of a window that lie within the input.
constexpr Range taps_within(const detail::Window& window, Index output) {
  const Index step = window.dilation < 0 ? -window.dilation : window.dilation;
  const Index start = window.position(output, 0);
  const Index lowest = window.dilation < 0 ? window.inputs - 1 - start : start;  // Mirrored, so that taps ascend.
  if (lowest >= 0 && lowest + (window.taps.value() - 1) * step < window.inputs) return {0, window.taps.value()};
  const Index first = lowest < 0 ? divide_up(-lowest, step) : 0;
  const Index end = lowest < window.inputs ? std::min(divide_up(window.inputs - lowest, step), window.taps.value()) : 0;
  return first < end ? Range{first, end - first} : Range{};
}

/// Whether groups are so small that a vector or a warp had better run across them.
bool is_depthwise(const GroupedTensor& filters);

std::shared_ptr<const Filters::State> pack_filters(const Context& context, const AnyTensor& filters, Index groups);
/// Packed filters as a batch with a row for each filter.
Operand operand_of(const Filters::State& filters);

/// Chooses among the ways below.
void run_convolution(const Context& context, const Convolution& convolution);
/// As a product whose kernels gather the patches: for every type and device.
void convolve_by_patches(const Context& context, const Convolution& convolution);
/// On the CPU in f32, reading the input where it lies.
void convolve_directly(const Context& context, const Convolution& convolution);

/// `convolution` describes the forward call, with the gradients in the place of two of its tensors.
void run_input_gradient(const Context& context, const Convolution& convolution);
void run_filter_gradient(const Context& context, const Convolution& convolution);

/// The groups are the contiguous axis of the inputs, and dense filters have the type of the sums.
struct Depthwise {
  GroupedTensor input, filters, output;
  detail::Patches patches;
  /// Its epilogue has a column for each group, and a batch of the filters in a group.
  Problem problem;
};

struct DepthwiseKernels {
  void (*convolve)(const Context& context, const Depthwise& work);
  /// Fills each column of `parts` with α times the filters' gradient, groups first, over a share of the pixels.
  void (*filter_gradient)(const Context& context, const Depthwise& work, const AnyMatrix& parts);
  /// Whether the images too must have the type of the sums.
  bool needs_wide_images;

  static const DepthwiseKernels on_gpu;
};

void convolve_depthwise_on_gpu(const Context& context, const Depthwise& work);
void depthwise_gradient_on_gpu(const Context& context, const Depthwise& work, const AnyMatrix& parts);

/// On the CPU, finishes sums that have a row for each of some filters and a column for each of some pixels. `problem`
/// is the transpose of one member's, whose C is only a placeholder if the output's pixels are unevenly spaced.
void finish_pixels(const Context& context, const Problem& problem, const GroupedTensor& output, const AnyMatrix& sums,
                   Index filter, Index pixel);

}  // namespace blas
}  // namespace tilework
