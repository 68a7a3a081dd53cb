// The public calls: they check their arguments, and bring them into the form of a `Convolution`.
#include "blas/convolution/convolution.hpp"

#include "blas/epilogue/reductions.hpp"
#include "blas/mixed/checks.hpp"
#include "blas/weights/state.hpp"

namespace tilework {

using namespace blas;
using enum GroupedTensor::Axis;

namespace {

/// Larger strides, paddings and dilations could overflow.
constexpr Index largest_setting = Index{1} << 30;

void require_within(const array::CallChecker& call, const char* name, Index value, Index least) {
  if (value < least || value > largest_setting) call.refuse("{} is {}, but must be from {} to 2³⁰", name, value, least);
}

void require_filters(const array::CallChecker& call, std::span<const Index> filters, Index groups) {
  if (filters.size() < 3 || filters.size() > 5)
    call.refuse("the filters have {} axes, but must have 3 to 5", filters.size());
  if (std::ranges::min(filters) < 0) call.refuse("no extent may be negative");
  require_within(call, "groups", groups, 1);
  if (filters.back() % groups != 0) {
    call.refuse("there are {} filters, but {} groups must share them equally", filters.back(), groups);
  }
  for (const Index side : filters.subspan(1, filters.size() - 2)) require_within(call, "a filter's side", side, 1);
}

Indices<5> checked_extents(const array::CallChecker& call, std::span<const Index> input, std::span<const Index> filters,
                           const ConvolutionOptions& options) {
  require_filters(call, filters, options.groups);
  if (input.size() != filters.size()) {
    call.refuse("the input has {} axes, but must have {} like the filters", input.size(), filters.size());
  }
  if (std::ranges::min(input) < 0) call.refuse("no extent may be negative");
  if (input[0] % options.groups != 0 || input[0] / options.groups != filters[0]) {
    call.refuse("the input has {} channels, but must have the filters' {} for each of {} groups", input[0], filters[0],
                options.groups);
  }
  const int dimensions = static_cast<int>(input.size()) - 2;
  for (const PerAxis& setting : {options.stride, options.padding, options.dilation}) {
    if (setting.axes != 0 && setting.axes != dimensions) {
      call.refuse("a stride, padding or dilation has {} numbers, but the convolution is in {}-D", setting.axes,
                  dimensions);
    }
  }
  Indices<5> output{filters.back()};
  output[dimensions + 1] = input.back();
  for (int axis = 0; axis < dimensions; ++axis) {
    require_within(call, "a stride", options.stride[axis], 1);
    require_within(call, "a padding", options.padding[axis], 0);
    require_within(call, "a dilation", options.dilation[axis], 1);
    const Index span = (filters[axis + 1] - 1) * options.dilation[axis] + 1;
    const Index padded = input[axis + 1] + 2 * options.padding[axis];
    if (span > padded) call.refuse("a filter spans {} pixels, but the padded input has only {}", span, padded);
    output[axis + 1] = (padded - span) / options.stride[axis] + 1;
  }
  return output;
}

/// Checks the shapes. The epilogue is still to be added.
Convolution described(const array::CallChecker& call, const AnyTensor& input, const AnyTensor& filters,
                      const char* output_name, const AnyTensor& output, const ConvolutionOptions& options) {
  const Indices<5> all = checked_extents(call, input.shape(), filters.shape(), options);
  if (const auto wanted = std::span(all).first(input.rank); !std::ranges::equal(wanted, output.shape())) {
    call.refuse("{} is {}, but must be {}", output_name, array::shape_of(output.shape()), array::shape_of(wanted));
  }
  refuse_reductions(call, options.product);
  Convolution convolution{
      {input, channel, options.groups}, {filters, outer, options.groups}, {output, channel, options.groups}};
  for (int axis = 0; axis < input.rank - 2; ++axis) {
    convolution.stride[axis] = options.stride[axis];
    convolution.padding[axis] = options.padding[axis];
    convolution.dilation[axis] = options.dilation[axis];
  }
  convolution.choice = KernelChoice::of(options.product);
  return convolution;
}

/// Checks the types and the options of a product of `a` and `b` that is written to `c`.
Problem checked_epilogue(const array::CallChecker& call, const Context& context, NumberFormat a, NumberFormat b,
                         const AnyMatrix& c, const GemmOptions& options, const Filters::State* packed = nullptr) {
  Problem problem{.a = {}, .b = {}, .c = c};
  problem.a.matrix.format = a;
  problem.b.matrix.format = b;
  if (packed != nullptr && packed->weights) take_weights(call, context, packed->weights->state(), problem);
  apply_options(call, context, options, problem);
  return problem;
}

void forward(const array::CallChecker& call, const Context& context, const AnyTensor& input, const AnyTensor& filters,
             const Filters::State* packed, const AnyTensor& output, const ConvolutionOptions& options) {
  Convolution convolution = described(call, input, filters, "output", output, options);
  convolution.packed = packed;
  Problem& problem = convolution.problem;
  const AnyMatrix c = convolution.output.as_matrix({x, y, z, outer}, {channel, group});
  problem = checked_epilogue(call, context, input.format, filters.format, c, options.product, packed);
  const AnyMatrix& second = problem.before_activation;
  for (const AnyMatrix* operand : problem.like_c()) {
    if (operand->indirect) call.refuse("the operands of the epilogue cannot be batches of pointers");
    if (operand == &problem.c || operand->data == nullptr) continue;
    call.require_apart({"output", view_of(output)}, {{"an operand of the epilogue", Geometry(*operand)}});
    if (second.data == nullptr || operand == &second) continue;
    call.require_apart({"before_activation", Geometry(second)}, {{"an operand of the epilogue", Geometry(*operand)}});
  }
  if (second.data != nullptr) {
    call.require_apart({"before_activation", Geometry(second)}, {{"input", view_of(input)}});
    if (packed == nullptr) call.require_apart({"before_activation", Geometry(second)}, {{"filters", view_of(filters)}});
  }
  for (AnyMatrix* operand : problem.like_c()) {  // Equal runs of columns become a batch.
    operand->cols /= options.groups;
    operand->count = options.groups;
    operand->batch_stride = operand->cols * operand->col_stride;
  }
  run_convolution(context, convolution);
}

Problem checked_gradient(const array::CallChecker& call, const Context& context, NumberFormat a, NumberFormat b,
                         const AnyTensor& gradient, const GemmOptions& options) {
  AnyMatrix c;
  c.format = gradient.format;
  c.conjugated = gradient.conjugated;
  const bool has_operands = options.row_scales || options.col_scales || options.bias || options.addend ||
                            options.multiplier || options.before_activation;
  const Problem problem = has_operands ? Problem() : checked_epilogue(call, context, a, b, c, options);
  if (has_operands || problem.has_epilogue()) call.refuse("a gradient takes alpha and beta, but no other epilogue");
  return problem;
}

}  // namespace

Indices<5> convolution_extents(std::span<const Index> input, std::span<const Index> filters,
                               const ConvolutionOptions& options) {
  return checked_extents(array::CallChecker("convolve", default_context()), input, filters, options);
}

void convolve(const Context& context, const AnyTensor& input, const AnyTensor& filters, const AnyTensor& output,
              const ConvolutionOptions& options) {
  const array::CallChecker call("convolve", context);
  call.writes_on_device({"output", view_of(output)}, {{"input", view_of(input)}, {"filters", view_of(filters)}});
  forward(call, context, input, filters, nullptr, output, options);
}

void convolve(const Context& context, const AnyTensor& input, const Filters& filters, const AnyTensor& output,
              const ConvolutionOptions& options) {
  const array::CallChecker call("convolve", context);
  const Filters::State& packed = filters.state();
  call.writes_on_device({"output", view_of(output)}, {{"input", view_of(input)}});
  require_packed_for(call, context, "filters", packed.tensor.device, packed.isa);
  if (options.groups != packed.tensor.extents[group]) {
    call.refuse("groups is {}, but the filters were packed for {}", options.groups, packed.tensor.extents[group]);
  }
  forward(call, context, input, packed.shape, &packed, output, options);
}

void convolution_input_gradient(const Context& context, const AnyTensor& output_gradient, const AnyTensor& filters,
                                const AnyTensor& input_gradient, const ConvolutionOptions& options) {
  const array::CallChecker call("convolution_input_gradient", context);
  call.writes_on_device({"input_gradient", view_of(input_gradient)},
                        {{"output_gradient", view_of(output_gradient)}, {"filters", view_of(filters)}});
  Convolution convolution = described(call, input_gradient, filters, "output_gradient", output_gradient, options);
  convolution.problem =
      checked_gradient(call, context, output_gradient.format, filters.format, input_gradient, options.product);
  run_input_gradient(context, convolution);
}

void convolution_filter_gradient(const Context& context, const AnyTensor& input, const AnyTensor& output_gradient,
                                 const AnyTensor& filter_gradient, const ConvolutionOptions& options) {
  const array::CallChecker call("convolution_filter_gradient", context);
  call.writes_on_device({"filter_gradient", view_of(filter_gradient)},
                        {{"input", view_of(input)}, {"output_gradient", view_of(output_gradient)}});
  Convolution convolution = described(call, input, filter_gradient, "output_gradient", output_gradient, options);
  convolution.problem =
      checked_gradient(call, context, input.format, output_gradient.format, filter_gradient, options.product);
  run_filter_gradient(context, convolution);
}

Filters::Filters(const Context& context, const AnyTensor& filters, Index groups) {
  const array::CallChecker call("Filters", context);
  require_filters(call, filters.shape(), groups);
  call.reads({{"filters", view_of(filters)}});
  if (!sum_format(filters.format, filters.format)) {
    call.refuse("the filters are {}, which no convolution takes", to_string(filters.format));
  }
  state_ = pack_filters(context, filters, groups);
}

}  // namespace tilework
