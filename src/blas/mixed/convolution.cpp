// A convolution is the product of its input's patches and its filters, and its groups are a batch.
#include <numeric>

#include <tilework/blas/convolution.hpp>
#include <tilework/runtime/scratch.hpp>

#include "blas/mixed/checks.hpp"

namespace tilework {

using namespace blas;

namespace {

/// Larger strides, paddings and dilations could overflow.
constexpr Index largest_setting = Index{1} << 30;

detail::AnyView view_of(const AnyImages& x) {
  return {x.data, element_size(x.format), x.extents, x.strides, x.device, x.conjugated};
}

/// The stride with which these axes count as one, if there is one.
std::optional<Index> joint_stride(const AnyImages& x, Range axes) {
  std::optional<Index> stride;
  for (Index axis = axes.first, count = 1; axis < axes.end(); count *= x.extents[axis++]) {
    if (x.extents[axis] == 1) continue;
    if (stride && x.strides[axis] != *stride * count) return std::nullopt;
    stride = stride.value_or(x.strides[axis]);
  }
  return stride.value_or(1);
}

/// The images themselves if they are `usable`, and otherwise a stand-in of the same size with no gaps.
class Arranged {
 public:
  Arranged(const Context& context, const AnyImages& x, bool usable, bool is_read)
      : images(x), storage_(context, usable ? 0 : detail::array_bytes(x.extents, element_size(x.format))) {
    if (usable) return;
    images.data = storage_.data();
    images.conjugated = false;
    images.strides = {1, x.extents[0], x.extents[0] * x.extents[1], x.extents[0] * x.extents[1] * x.extents[2]};
    if (is_read) unchecked::copy(context, view_of(x), view_of(images));
  }

  /// With a row for each position on some axes, and a column for each on the others.
  AnyMatrix as_matrix(Range row_axes, Range col_axes) const {
    const auto size = [&](Range axes) {
      return std::reduce(&images.extents[axes.first], images.extents.data() + axes.end(), Index{1}, std::multiplies());
    };
    AnyMatrix matrix;
    matrix.data = images.data;
    matrix.format = images.format;
    matrix.conjugated = images.conjugated;
    matrix.device = images.device;
    matrix.rows = size(row_axes);
    matrix.row_stride = joint_stride(images, row_axes).value_or(0);
    matrix.cols = size(col_axes);
    matrix.col_stride = joint_stride(images, col_axes).value_or(0);
    return matrix;
  }

  AnyImages images;

 private:
  ScratchBytes storage_;
};

/// Turns equal runs of columns into a batch.
void cut_into_groups(AnyMatrix& matrix, Index groups) {
  matrix.cols /= groups;
  matrix.count = groups;
  matrix.batch_stride = matrix.cols * matrix.col_stride;
}

Indices<4> checked_extents(const array::CallChecker& call, const Indices<4>& input, const Indices<4>& filters,
                           const ConvolutionOptions& options) {
  const auto require_within = [&](const char* name, Index value, Index least) {
    if (value < least || value > largest_setting)
      call.refuse("{} is {}, but must be from {} to 2³⁰", name, value, least);
  };
  if (std::ranges::min(input) < 0 || std::ranges::min(filters) < 0) call.refuse("no extent may be negative");
  require_within("groups", options.groups, 1);
  if (input[0] % options.groups != 0 || input[0] / options.groups != filters[0]) {
    call.refuse("the input has {} channels, but must have the filters' {} for each of {} groups", input[0], filters[0],
                options.groups);
  }
  if (filters[3] % options.groups != 0)
    call.refuse("there are {} filters, but {} groups must share them equally", filters[3], options.groups);
  Indices<4> output{filters[3], 0, 0, input[3]};
  for (const int axis : {0, 1}) {
    require_within("a stride", options.stride[axis], 1);
    require_within("a padding", options.padding[axis], 0);
    require_within("a dilation", options.dilation[axis], 1);
    require_within("a filter's side", filters[axis + 1], 1);
    const Index span = (filters[axis + 1] - 1) * options.dilation[axis] + 1;
    const Index padded = input[axis + 1] + 2 * options.padding[axis];
    if (span > padded) call.refuse("a filter spans {} pixels, but the padded input has only {}", span, padded);
    output[axis + 1] = (padded - span) / options.stride[axis] + 1;
  }
  return output;
}

}  // namespace

Indices<4> convolution_extents(const Indices<4>& input, const Indices<4>& filters, const ConvolutionOptions& options) {
  return checked_extents(array::CallChecker("convolve", default_context()), input, filters, options);
}

void convolve(const Context& context, const AnyImages& input, const AnyImages& filters, const AnyImages& output,
              const ConvolutionOptions& options) {
  const array::CallChecker call("convolve", context);
  call.writes_on_device({"output", view_of(output)}, {{"input", view_of(input)}, {"filters", view_of(filters)}});
  if (const Indices<4> wanted = checked_extents(call, input.extents, filters.extents, options);
      wanted != output.extents) {
    call.refuse("output is {}, but must be {}", array::shape_of(output.extents), array::shape_of(wanted));
  }
  if (output.conjugated) call.refuse("the output is a conjugated view, which cannot be written");

  const Arranged x(context, input, joint_stride(input, {0, 1}) == 1, true);
  const Arranged w(context, filters, joint_stride(filters, {0, 3}).has_value(), true);
  const Arranged y(context, output, joint_stride(output, {1, 3}).has_value(), options.product.beta != 0.0);
  Problem problem{.a = {x.as_matrix({0, 0}, {0, 0}), Operand::Kind::patches},
                  .b = {w.as_matrix({0, 3}, {3, 1})},
                  .c = y.as_matrix({1, 3}, {0, 1})};
  apply_options(call, context, options.product, problem);
  for (AnyMatrix* operand : {&problem.row_scales, &problem.col_scales, &problem.bias}) {
    if (operand->indirect) call.refuse("the scales and the bias cannot be batches of pointers");
    if (operand->data != nullptr)
      call.require_apart({"output", view_of(output)}, {{"the scales or the bias", Geometry(*operand)}});
  }
  for (AnyMatrix* operand : {&problem.b.matrix, &problem.c, &problem.col_scales, &problem.bias}) {
    cut_into_groups(*operand, options.groups);
  }
  problem.b.matrix = problem.b.matrix.transposed();

  AnyMatrix& patches = problem.a.matrix;
  patches.rows = problem.c.rows;
  patches.cols = problem.b.matrix.cols;
  patches.count = options.groups;
  patches.batch_stride = filters.extents[0];
  const auto window = [&](int axis) {
    return detail::Window{input.extents[axis + 1],
                          simt::Divisor(output.extents[axis + 1]),
                          simt::Divisor(filters.extents[axis + 1]),
                          options.stride[axis],
                          options.padding[axis],
                          options.dilation[axis],
                          x.images.strides[axis + 1]};
  };
  problem.patches = {simt::Divisor(std::max<Index>(filters.extents[0], 1)), window(0), window(1), x.images.strides[3]};
  run_problem(context, problem, {options.product.kernel, options.product.tf32});
  if (y.images.data != output.data) unchecked::copy(context, view_of(y.images), view_of(output));
}

}  // namespace tilework
