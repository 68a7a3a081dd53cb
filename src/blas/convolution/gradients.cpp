// The gradients of a convolution. Each is a convolution too, but that of the filters has faster ways of its own.
#include <numeric>

#include "blas/convolution/convolution.hpp"
#include "blas/epilogue/reductions.hpp"
#include "blas/mixed/scratch_matrix.hpp"
#include "runtime/dispatch.hpp"

namespace tilework::blas {

using enum GroupedTensor::Axis;

namespace {

/// dx(i) = Σₜ dy((i + padding − t·dilation) / stride)·w(t), over the taps that leave no remainder. Those are the same
/// for all i of one remainder, or phase. So along an axis each phase is a convolution of stride 1 with a few taps.
void restrict_to_phase(const Convolution& forward, int axis, Index phase, Convolution& backward) {
  const Index stride = forward.stride[axis - x];
  const Index dilation = forward.dilation[axis - x];
  const Index shifted = phase + forward.padding[axis - x];
  const Index taps = forward.filters.extents[axis];
  const Index period = stride / std::gcd(stride, dilation);
  Index tap = 0;
  while (tap < std::min(taps, period) && (shifted - tap * dilation) % stride != 0) ++tap;
  backward.filters.slice(axis, tap, tap < std::min(taps, period) ? divide_up(taps - tap, period) : 0, period);
  backward.output.slice(axis, phase, divide_up(forward.input.extents[axis] - phase, stride), stride);
  backward.padding[axis - x] = (tap * dilation - shifted) / stride;
  backward.dilation[axis - x] = -(period * dilation / stride);
}

/// The deep sum over the pixels is cut by shape alone, into parts that the threads can share.
Index count_parts(Index pixels, Index part_bytes, Index least_pixels, Index most_parts) {
  constexpr Index most_bytes = 2 * mib;
  const Index count = std::clamp<Index>(std::min(pixels / least_pixels, most_bytes / part_bytes), 1, most_parts);
  return static_cast<Index>(std::bit_floor(static_cast<std::uint64_t>(count)));
}

/// gradient = Σ parts + β·gradient, where `fill` writes the parts as dense tensors of this order.
void add_up_parts(const Context& context, const Convolution& convolution, NumberFormat sums, const AxisOrder& order,
                  Index count, FunctionRef<void(const AnyMatrix& parts)> fill) {
  const GroupedTensor& gradient = convolution.filters;
  const std::complex<double> beta = convolution.problem.beta;
  const auto result = Arranged::output(context, gradient, is_dense(gradient, order), order, beta != 0.0);
  const AnyMatrix all = result->as_matrix({order[0], order[1], order[2], order[3], order[4], order[5]}, {});
  const bool is_total_in_place = all.format == sums && beta == 0.0;
  const AnyScratch own_total(context, sums, is_total_in_place ? 0 : all.rows, 1);
  const AnyMatrix& total = is_total_in_place ? all : own_total.matrix();
  if (count == 1) {
    fill(total);
  } else {
    const AnyScratch parts(context, sums, all.rows, count);
    fill(parts.matrix());
    reduce_rows(context, parts.matrix(), Reducer::sum, total);
  }
  if (!is_total_in_place) convert_matrix(context, total, all, beta);
  result.deliver(context, gradient);
}

void depthwise_filter_gradient(const Context& context, const Convolution& convolution, NumberFormat sums) {
  const auto& kernels = runtime::kernels<DepthwiseKernels>(context);
  const auto arranged = [&](const GroupedTensor& images) {
    return Arranged::input(context, images, images.strides[group] == 1, groups_first,
                           kernels.needs_wide_images ? sums : images.format);
  };
  const auto input = arranged(convolution.input);
  const auto output = arranged(convolution.output);
  const Depthwise work{*input, laid_out(convolution.filters, nullptr, sums, groups_first), *output,
                       convolution.patches_of(*input), convolution.problem};
  const Index pixels = output->size({x, y, z, outer});
  const Index bytes = detail::array_bytes(convolution.filters.extents, element_size(sums));
  add_up_parts(context, convolution, sums, groups_first,
               count_parts(pixels, bytes, 96, context.device().is_cpu() ? 32 : 256),
               [&](const AnyMatrix& parts) { kernels.filter_gradient(context, work, parts); });
}

/// dW = patchesᵀ·dy on the CPU. A task gathers a small block of the patches at a time, and multiplies it in the cache.
void gathered_filter_gradient(const Context& context, const Convolution& convolution, NumberFormat sums) {
  constexpr Index block_pixels = 256;
  constexpr Index most_block_terms = 192;
  const GroupedTensor& dy = convolution.output;
  const auto input =
      Arranged::input(context, convolution.input, convolution.input.joint_stride({channel}) == 1, order_of_images);
  const auto output = Arranged::input(context, dy, dy.joint_stride({x, y, z, outer}).has_value(), order_of_images);
  const detail::Patches patches = convolution.patches_of(*input);
  const AnyMatrix images = input->as_matrix({}, {});
  const AnyMatrix factors = output->as_matrix({channel}, {x, y, z, outer});
  const Index terms = convolution.filters.size({channel, x, y, z});
  const Index filters = factors.rows;
  const Index pixels = factors.cols;
  const Index groups = convolution.groups();
  const Index block_terms = even_block(terms, most_block_terms, 16);
  const Index term_blocks = divide_up(terms, block_terms);
  const Index count = count_parts(pixels, terms * filters * groups * element_size(sums), 2 * block_pixels, 8);
  const int threads =
      threads_for_product(context, static_cast<double>(terms * filters * groups) * static_cast<double>(pixels) / 8);

  add_up_parts(context, convolution, sums, order_of_filters, count, [&](const AnyMatrix& parts) {
    parallel_for(threads, term_blocks * count * groups, [&](Index task) {
      const Index first_term = task % term_blocks * block_terms;
      const Range some_terms{first_term, std::min(block_terms, terms - first_term)};
      const Index part = task / term_blocks % count;
      const Index member = task / term_blocks / count;
      const Range share{pixels * part / count, pixels * (part + 1) / count - pixels * part / count};
      const Index stride = padded_stride<char>(block_terms * element_size(images.format));
      const Scratch<std::byte> gathered(context, stride * block_pixels);
      Problem problem{.a = {}, .b = {}, .c = {}, .alpha = convolution.problem.alpha};
      void* const corner = parts.block(member * terms * filters + first_term, part, 0, 0).data;
      problem.c = dense_matrix(corner, sums, some_terms.count, filters, terms);
      for_each_block(share, even_block(share.count, block_pixels), [&](Range some) {
        gather_patches(patches, images.member(member), some, some_terms, gathered.data(), stride);
        problem.a = {dense_matrix(gathered.data(), images.format, some_terms.count, some.count,
                                  stride / element_size(images.format))};
        problem.b = {factors.member(member).block(0, some.first, filters, some.count)};
        run_problem(context, problem, convolution.choice);
        problem.beta = 1;
      });
    });
  });
}

}  // namespace

void run_input_gradient(const Context& context, const Convolution& convolution) {
  Convolution whole{convolution.output, convolution.filters.exchanged(), convolution.input};
  whole.filters.conjugated = is_complex_format(whole.filters.format) && !whole.filters.conjugated;
  whole.problem = convolution.problem;
  whole.choice = convolution.choice;
  if (std::ranges::min(whole.output.extents) == 0) return;
  // The phases share one copy of each image, if they need any.
  const auto has_contiguous_axis = [](const GroupedTensor& images) {
    return images.joint_stride({channel, group}) == 1;
  };
  const auto input = Arranged::input(context, whole.input, has_contiguous_axis(whole.input), order_of_images);
  const auto result = Arranged::output(context, whole.output, has_contiguous_axis(whole.output), order_of_images,
                                       whole.problem.beta != 0.0);
  whole.input = *input;
  whole.output = *result;

  const auto phases = [&](int axis) { return std::min(convolution.stride[axis - x], whole.output.extents[axis]); };
  for (Index number = 0; number < phases(x) * phases(y) * phases(z); ++number) {
    Convolution backward = whole;
    for (Index rest = number; const int axis : {x, y, z}) {
      restrict_to_phase(convolution, axis, rest % phases(axis), backward);
      rest /= phases(axis);
    }
    run_convolution(context, backward);
  }
  result.deliver(context, convolution.input);
}

void run_filter_gradient(const Context& context, const Convolution& convolution) {
  const auto& [input, gradient, dy, stride, padding, dilation, packed, problem, choice] = convolution;
  if (std::ranges::min(gradient.extents) == 0) return;
  const NumberFormat sums = *sum_format(input.format, dy.format);
  const bool has_sums = std::ranges::min(input.extents) > 0 && problem.alpha != 0.0;
  if (has_sums && (sums == NumberFormat::f32 || sums == NumberFormat::f64)) {
    if (is_depthwise(gradient)) return depthwise_filter_gradient(context, convolution, sums);
    if (context.device().is_cpu()) return gathered_filter_gradient(context, convolution, sums);
  }
  // With images and channels exchanged, dy is a large filter whose taps are a stride apart.
  Convolution turned{input.exchanged(), dy.exchanged(), gradient.exchanged(), dilation, padding, stride, nullptr,
                     problem,           choice};
  turned.input.conjugated = is_complex_format(input.format) && !input.conjugated;
  convolve_by_patches(context, turned);
}

}  // namespace tilework::blas
