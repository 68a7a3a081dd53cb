// The choice of a method, and the two methods that every device has.
#include "blas/convolution/convolution.hpp"
#include "blas/mixed/kernels.hpp"
#include "runtime/dispatch.hpp"

namespace tilework::blas {

using enum GroupedTensor::Axis;

namespace {

bool is_empty(const GroupedTensor& tensor) { return std::ranges::min(tensor.extents) == 0; }

void convolve_depthwise(const Context& context, const Convolution& convolution) {
  const auto& kernels = runtime::kernels<DepthwiseKernels>(context);
  const NumberFormat sums = convolution.sums();
  const GroupedTensor& filters = convolution.packed != nullptr ? convolution.packed->tensor : convolution.filters;
  const GroupedTensor& output = convolution.output;
  const auto input = Arranged::input(context, convolution.input, convolution.input.strides[group] == 1, groups_first,
                                     kernels.needs_wide_images ? sums : convolution.input.format);
  const auto weights = Arranged::input(context, filters, is_dense(filters, groups_first), groups_first, sums);
  // The CPU's epilogue takes any pixels, but is fast only along a contiguous axis.
  const bool is_usable = context.device().is_cpu() ? output.strides[group] == 1 || output.strides[channel] == 1
                                                   : output.joint_stride({x, y, z, outer}).has_value();
  const auto result = Arranged::output(context, output, is_usable, order_of_images, convolution.problem.beta != 0.0);

  Depthwise work{*input, *weights, *result, convolution.patches_of(*input), convolution.problem};
  work.problem.c = result->as_matrix({x, y, z, outer}, {channel});
  for (AnyMatrix* operand : work.problem.like_c()) {
    std::swap(operand->cols, operand->count);
    std::swap(operand->col_stride, operand->batch_stride);
  }
  kernels.convolve(context, work);
  result.deliver(context, output);
}

}  // namespace

detail::Patches Convolution::patches_of(const GroupedTensor& arranged) const {
  const auto divisor = [](Index extent) { return simt::Divisor(std::max<Index>(extent, 1)); };
  const auto window = [&](int axis) {
    return detail::Window{input.extents[axis],
                          divisor(output.extents[axis]),
                          divisor(filters.extents[axis]),
                          stride[axis - x],
                          padding[axis - x],
                          dilation[axis - x],
                          arranged.strides[axis]};
  };
  return {divisor(filters.extents[channel]), window(x), window(y), window(z), arranged.strides[outer]};
}

bool is_depthwise(const GroupedTensor& filters) {
  constexpr Index most_pairs = 16;  // Of a channel and a filter, in a group.
  return filters.extents[group] >= 4 && filters.size({channel, outer}) <= most_pairs && !is_empty(filters) &&
         !is_complex_format(filters.format) && filters.format != NumberFormat::i8;
}

void convolve_by_patches(const Context& context, const Convolution& convolution) {
  const auto& [input, filters, output, stride, padding, dilation, packed, epilogue, choice] = convolution;
  const auto images = Arranged::input(context, input, input.joint_stride({channel}) == 1, order_of_images);
  const auto weights = Arranged::input(context, filters, packed != nullptr || filters.joint_stride({channel, x, y, z}),
                                       order_of_filters);
  const auto result = Arranged::output(context, output, output.joint_stride({x, y, z, outer}).has_value(),
                                       order_of_images, epilogue.beta != 0.0);
  Problem problem = epilogue;
  problem.a = {images->as_matrix({}, {}), Operand::Kind::patches};
  problem.b = packed != nullptr && packed->weights ? operand_of(*packed)
                                                   : Operand{weights->as_matrix({outer}, {channel, x, y, z})};
  problem.c = result->as_matrix({x, y, z, outer}, {channel});
  problem.a.matrix.rows = problem.c.rows;
  problem.a.matrix.cols = problem.b.matrix.cols;
  problem.patches = convolution.patches_of(*images);
  run_problem(context, problem, choice);
  result.deliver(context, output);
}

void run_convolution(const Context& context, const Convolution& convolution) {
  if (is_empty(convolution.output)) return;
  const bool has_sums =
      !is_empty(convolution.input) && !is_empty(convolution.filters) && convolution.problem.alpha != 0.0;
  if (!has_sums) {
    Convolution without_terms = convolution;
    without_terms.input.extents[channel] = 0;
    without_terms.filters.extents[channel] = 0;
    without_terms.packed = nullptr;
    return convolve_by_patches(context, without_terms);
  }
  if (is_depthwise(convolution.filters)) return convolve_depthwise(context, convolution);
  const bool is_f32 = convolution.input.format == NumberFormat::f32 && convolution.filters.format == NumberFormat::f32;
  if (context.device().is_cpu() && is_f32) return convolve_directly(context, convolution);
  convolve_by_patches(context, convolution);
}

void finish_pixels(const Context& context, const Problem& problem, const GroupedTensor& output, const AnyMatrix& sums,
                   Index filter, Index pixel) {
  const auto finish = runtime::kernels<EpilogueKernels>(context).finish;
  if (output.joint_stride({x, y, z, outer})) return finish(problem, sums, filter, pixel, nullptr);
  // Each line along x is evenly spaced, so C is moved to where that line would have it.
  Problem line = problem;
  line.c.col_stride = output.strides[x];
  for (Index done = 0; done < sums.cols;) {
    const Index number = (pixel + done) / output.extents[x];
    const Index count = std::min(sums.cols - done, (number + 1) * output.extents[x] - (pixel + done));
    Index shift = -number * output.extents[x] * output.strides[x];
    for (Index rest = number; const int axis : {y, z, outer}) {
      shift += rest % output.extents[axis] * output.strides[axis];
      rest /= output.extents[axis];
    }
    line.c.data = static_cast<std::byte*>(problem.c.data) + shift * element_size(output.format);
    finish(line, sums.block(0, done, sums.rows, count), filter, pixel + done, nullptr);
    done += count;
  }
}

}  // namespace tilework::blas
