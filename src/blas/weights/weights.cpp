// From the forms in which callers have weights to the plain one.
#include "blas/block_scaled/formats.hpp"
#include "blas/mixed/checks.hpp"
#include "blas/mixed/kernels.hpp"
#include "blas/weights/state.hpp"

namespace tilework {

using namespace blas;

OnHost::OnHost(NumberFormat format, Index rows, Index cols) : copy_(rows * element_size(format), cols) {
  matrix = dense_matrix(copy_.data(), format, rows, cols, rows);
}

OnHost::OnHost(const array::CallChecker& call, const Context& context, const char* name, const AnyMatrix& source)
    : matrix(source) {
  if (source.count != 1 || source.indirect) call.refuse("{} is {}, but must be one matrix", name, shape_of(source));
  call.require_on({name, Geometry(source)}, source.device.is_cpu() ? source.device : context.device());
  if (source.device.is_cpu()) return;
  *this = OnHost(source.format, source.rows, source.cols);
  unchecked::copy(context, Geometry(source), Geometry(matrix));
}

void blas::require_groups(const array::CallChecker& call, Index rows, Index groups, Index group_size) {
  if (group_size <= 0) call.refuse("group_size is {}, but must be positive", group_size);
  if ((rows - 1) / group_size + 1 != groups) {
    if (rows == 0 && groups == 1) return;
    call.refuse("b has {} rows, which groups of {} do not cut into the {} that scales has", rows, group_size, groups);
  }
  if (groups > 1 && group_size % 8 != 0) call.refuse("a group has {} rows, but must have a multiple of 8", group_size);
}

namespace {

/// Scales or zero points as floats, repeated to these extents.
Matrix<float> read_numbers(const array::CallChecker& call, const Context& context, const char* name,
                           const OrUnsigned<Broadcast>& given, Index groups, Index cols) {
  const OnHost source(call, context, name, given);
  if (is_complex_format(given.format)) call.refuse("the {} are complex, but must be real", name);
  if ((given.rows != 1 && given.rows != groups) || (given.cols != 1 && given.cols != cols)) {
    call.refuse("{} is {}, but must broadcast to {}×{}: a row for each group, and a number for each column of b", name,
                shape_of(given), groups, cols);
  }
  Matrix<float> numbers(groups, cols);
  with_format(given.format, [&]<class From>(From /*zero*/) {
    if constexpr (!ComplexScalar<From>) {
      const auto from = source.matrix.as<const From>();
      for (Index j = 0; j < cols; ++j) {
        for (Index g = 0; g < groups; ++g) {
          const auto x = convert<float>(from(from.rows() == 1 ? 0 : g, from.cols() == 1 ? 0 : j));
          numbers(g, j) = given.is_unsigned && x < 0 ? x + 256 : x;
        }
      }
    }
  });
  return numbers;
}

/// Unsigned weights become signed ones, and their zero points move with them.
void make_signed(const array::CallChecker& call, int bits, PlainWeights& weights) {
  const auto given = weights.b.matrix.as<const std::uint8_t>();
  const int middle = 1 << (bits - 1);
  OnHost shifted(NumberFormat::i8, given.rows(), given.cols());
  const auto codes = shifted.matrix.as<std::int8_t>();
  for (Index j = 0; j < given.cols(); ++j) {
    for (Index p = 0; p < given.rows(); ++p) {
      const int code = given(p, j);
      if (code >= 2 * middle) call.refuse("b({}, {}) is {}, but 4 unsigned bits hold only 0 to 15", p, j, code);
      codes(p, j) = static_cast<std::int8_t>(code - middle);
    }
  }
  weights.b = std::move(shifted);
  if (weights.zero_points.empty()) weights.zero_points = Matrix<float>(weights.scales.rows(), weights.scales.cols());
  for (float& zero_point : weights.zero_points.elements()) zero_point -= static_cast<float>(middle);
}

PlainWeights read_weights(const array::CallChecker& call, const Context& context, const OrUnsigned<AnyMatrix>& b,
                          const WeightsOptions& options) {
  using enum NumberFormat;
  if (!sum_format(b.format, b.format)) call.refuse("b is {}, which no product takes", to_string(b.format));
  if (options.bits != 4 && options.bits != 8) call.refuse("bits is {}, but must be 4 or 8", options.bits);
  PlainWeights weights{options.two_of_four ? Coding::two_of_four : Coding::plain, OnHost(call, context, "b", b)};
  if (options.two_of_four && b.format != f32 && b.format != f16 && b.format != bf16) {
    call.refuse("b is {}, but 2:4 weights must be f32, f16 or bf16", to_string(b.format));
  }
  if (!options.scales) {
    if (options.bits == 4 || options.group_size != 0) call.refuse("bits and group_size need scales");
    if (options.zero_points || b.is_unsigned) call.refuse("zero points and unsigned weights need scales");
    return weights;
  }

  if (b.format != i8) call.refuse("b is {}, but only 8-bit integers take scales", to_string(b.format));
  const Index groups = options.scales->rows;
  if (groups == 0) call.refuse("scales is {}, but must have a row even if b has none", shape_of(*options.scales));
  weights.coding = options.bits == 4 ? Coding::i4 : Coding::i8;
  weights.group_size = options.group_size != 0 ? options.group_size : std::max<Index>(b.rows / groups, 1);
  require_groups(call, b.rows, groups, weights.group_size);
  weights.scales = read_numbers(call, context, "scales", *options.scales, groups, b.cols);
  if (options.zero_points) {
    weights.zero_points = read_numbers(call, context, "zero_points", *options.zero_points, groups, b.cols);
  }
  if (b.is_unsigned) make_signed(call, options.bits, weights);
  if (std::ranges::all_of(weights.zero_points.elements(), [](float x) { return x == 0; })) weights.zero_points = {};
  return weights;
}

PlainWeights read_weights(const array::CallChecker& call, const Context& context, BlockScaledView b) {
  if (!b.is_transposed) {
    call.refuse(
        "the blocks run along b's rows, but must run down its columns; quantize its transpose, and transpose that");
  }
  require_consistent(call, "b", b, b.codes.device().is_cpu() ? Device::cpu() : context.device());
  const auto codes = to_host(context, b.codes);
  const auto scale_codes = to_host(context, b.scale_codes);
  const auto scales = to_host(context, b.scales);
  b.codes = codes.view();
  b.scale_codes = scale_codes.view();
  b.scales = scales.view();

  PlainWeights weights{coding_of(b.format), OnHost(NumberFormat::i8, b.rows(), b.cols())};
  weights.group_size = b.block[1];
  weights.scales = Matrix<float>(std::max<Index>(count_blocks(b)[1], 1), b.cols());
  const auto unpacked = weights.b.matrix.as<std::uint8_t>();
  for (Index j = 0; j < b.cols(); ++j) {
    for (Index p = 0; p < b.rows(); ++p) unpacked(p, j) = code_at(b, j, p);
    for (Index g = 0; g < count_blocks(b)[1]; ++g) weights.scales(g, j) = scale_at(b, j / b.block[0], g);
  }
  return weights;
}

}  // namespace

Weights::Weights(const Context& context, const OrUnsigned<AnyMatrix>& b, const WeightsOptions& options) {
  const array::CallChecker call("Weights", context);
  state_ = pack_weights(call, context, read_weights(call, context, b, options));
}

Weights::Weights(const Context& context, const BlockScaledView& b) {
  const array::CallChecker call("Weights", context);
  state_ = pack_weights(call, context, read_weights(call, context, b));
}

Index Weights::rows() const { return state_->operand.matrix.cols; }
Index Weights::cols() const { return state_->operand.matrix.rows; }
NumberFormat Weights::format() const { return state_->operand.matrix.format; }
Device Weights::device() const { return state_->operand.matrix.device; }
Index Weights::bytes() const {
  return state_->elements.size() + state_->scales.size() * size_of<float> + state_->positions.size();
}

}  // namespace tilework
