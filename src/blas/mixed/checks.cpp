#include "blas/mixed/checks.hpp"

#include <fmt/ranges.h>

#include "blas/weights/state.hpp"

namespace tilework::blas {
namespace {

void require_valid(const array::CallChecker& call, const Context& context, const char* name, const AnyMatrix& matrix) {
  call.require_on({name, Geometry(matrix)}, context.device());
  if (!matrix.indirect || matrix.device.is_gpu() || matrix.rows == 0 || matrix.cols == 0) return;
  for (Index k = 0; k < matrix.count; ++k) {
    if (matrix.address<const char>(k) == nullptr) call.refuse("pointer {} of {} is null", k, name);
  }
}

/// The operand with C's extents, and strides of 0 where it is repeated. It may vary only along the axes that `varies`.
AnyMatrix broadcast(const array::CallChecker& call, const Context& context, const char* name, AnyMatrix operand,
                    const AnyMatrix& c, std::array<bool, 2> varies) {
  require_valid(call, context, name, operand);
  const Index rows = varies[0] ? c.rows : 1;
  const Index cols = varies[1] ? c.cols : 1;
  const auto fits = [](Index extent, Index wanted) { return extent == 1 || extent == wanted; };
  if (!fits(operand.rows, rows) || !fits(operand.cols, cols) || !fits(operand.count, c.count)) {
    call.refuse("{} is {}, but must broadcast to {}×{}{}", name, shape_of(operand), rows, cols,
                c.count == 1 ? "" : fmt::format("×{}", c.count));
  }
  if (is_complex_format(operand.format) && !is_complex_format(c.format)) {
    call.refuse("{} is {}, but the output is real", name, to_string(operand.format));
  }
  if (operand.rows == 1) {
    operand.rows = c.rows;
    operand.row_stride = 0;
  }
  if (operand.cols == 1) {
    operand.cols = c.cols;
    operand.col_stride = 0;
  }
  return operand;
}

void require_kernel(const array::CallChecker& call, const Context& context, const GemmOptions& options,
                    const Problem& problem) {
  if (options.kernel.empty()) return;
  auto names = gemm_kernels(context, problem.a.matrix.format, problem.b.matrix.format, options.tf32, options.tf32x3);
  if (problem.b.kind == Operand::Kind::encoded) names.resize(1);  // Weights are packed for the first kernel only.
  if (std::ranges::find(names, options.kernel) == names.end()) {
    call.refuse("the kernel is '{}', but for these inputs {} has {}", options.kernel, to_string(context.device()),
                fmt::join(names, ", "));
  }
}

/// Whether an addend is C itself, as CUTLASS's callers may give it.
bool is_same_matrix(const AnyMatrix& x, const AnyMatrix& y) {
  const auto key = [](const AnyMatrix& z) {
    return std::tuple(z.data, z.format, z.conjugated, z.indirect, z.count, z.rows > 1 ? z.row_stride : 0,
                      z.cols > 1 ? z.col_stride : 0, z.count > 1 ? z.batch_stride : 0);
  };
  return key(x) == key(y);
}

AnyMatrix checked_second_output(const array::CallChecker& call, const Context& context, const AnyMatrix& output,
                                const Problem& problem) {
  const AnyMatrix& c = problem.c;
  require_valid(call, context, "before_activation", output);
  if (output.rows != c.rows || output.cols != c.cols || output.count != c.count) {
    call.refuse("before_activation is {}, but must be {} like the output", shape_of(output), shape_of(c));
  }
  if (output.conjugated) call.refuse("before_activation is a conjugated view, which cannot be written");
  require_multipliable(call, problem.a.matrix.format, problem.b.matrix.format, output.format);
  if ((output.format == NumberFormat::i32) != (c.format == NumberFormat::i32)) {
    call.refuse("before_activation is {} and the output {}, but both or neither must be i32", to_string(output.format),
                to_string(c.format));
  }
  return output;
}

}  // namespace

void take_weights(const array::CallChecker& call, const Context& context, const Weights::State& weights,
                  Problem& problem) {
  require_packed_for(call, context, "weights", weights.operand.matrix.device, weights.isa);
  const NumberFormat a = problem.a.matrix.format;
  const bool is_scaled = has_scales(weights.quantization.coding);
  if (weights.operand.matrix.format == NumberFormat::i8 && is_scaled == (a == NumberFormat::i8)) {
    call.refuse("a is {}, so weights of i8 must be packed {} scales", to_string(a), is_scaled ? "without" : "with");
  }
  if (weights.is_two_of_four && a != weights.operand.matrix.format) {
    call.refuse("a is {}, but must be {} like the 2:4 weights", to_string(a), to_string(weights.operand.matrix.format));
  }
  problem.b = weights.operand;
  problem.quantization = weights.quantization;
}

void require_packed_for(const array::CallChecker& call, const Context& context, const char* name, Device device,
                        Isa isa) {
  if (device == context.device() && (device.is_gpu() || isa == context.isa())) return;
  const auto place = [](Device where, Isa set) {
    return where.is_cpu() ? std::string(to_string(set)) : to_string(where);
  };
  call.refuse("the {} were packed for {}, but the context runs on {}", name, place(device, isa),
              place(context.device(), context.isa()));
}

NumberFormat require_multipliable(const array::CallChecker& call, NumberFormat a, NumberFormat b, NumberFormat c) {
  const std::optional<NumberFormat> sums = sum_format(a, b);
  if (!sums) call.refuse("{} cannot be multiplied by {}; convert one to the other's type", to_string(a), to_string(b));
  if (!can_store(*sums, c)) {
    call.refuse("{} times {} is summed in {}, which cannot be stored as {}", to_string(a), to_string(b),
                to_string(*sums), to_string(c));
  }
  return *sums;
}

void apply_options(const array::CallChecker& call, const Context& context, const GemmOptions& options,
                   Problem& problem) {
  const AnyMatrix& c = problem.c;
  require_multipliable(call, problem.a.matrix.format, problem.b.matrix.format, c.format);
  require_kernel(call, context, options, problem);
  if (c.conjugated) call.refuse("the output is a conjugated view, which cannot be written");
  if (options.tf32 && options.tf32x3) call.refuse("tf32 and tf32x3 are both set, but only one can be");
  if (options.split_k < 0) call.refuse("split_k is {}, but must not be negative", options.split_k);
  if (!(options.lowest <= options.highest)) {
    call.refuse("lowest is {} and highest is {}, but they must be in order", options.lowest, options.highest);
  }
  constexpr double infinity = std::numeric_limits<double>::infinity();
  problem.clamps = options.lowest != -infinity || options.highest != infinity;
  if (is_complex_format(c.format)) {
    if (problem.clamps || options.activation != Activation::none) {
      call.refuse("the output is {}, but only real numbers can be activated or clamped", to_string(c.format));
    }
  } else if (options.alpha.imag() != 0 || options.beta.imag() != 0) {
    call.refuse("the output is {}, so alpha and beta must be real", to_string(c.format));
  }
  problem.alpha = options.alpha;
  problem.beta = options.beta;
  problem.activation = options.activation;
  problem.lowest = options.lowest;
  problem.highest = options.highest;
  problem.splits = options.split_k;
  if (options.row_scales)
    problem.row_scales = broadcast(call, context, "row_scales", *options.row_scales, c, {true, false});
  if (options.col_scales)
    problem.col_scales = broadcast(call, context, "col_scales", *options.col_scales, c, {false, true});
  if (options.bias) problem.bias = broadcast(call, context, "bias", *options.bias, c, {true, true});
  if (options.multiplier) {
    problem.multiplier = broadcast(call, context, "multiplier", *options.multiplier, c, {true, true});
  }
  if (options.addend) {
    if (options.beta == 0.0) call.refuse("there is an addend, but beta, which scales it, is 0");
    const AnyMatrix addend = broadcast(call, context, "addend", *options.addend, c, {true, true});
    if (!is_same_matrix(addend, c)) problem.addend = addend;
  }
  if (options.before_activation) {
    problem.before_activation = checked_second_output(call, context, *options.before_activation, problem);
  }
}

Problem checked_problem(const array::CallChecker& call, const Context& context, const GemmCall& request) {
  const auto& [a, factor, c, options] = request;
  Problem problem{.a = {a}, .b = {factor.matrix.transposed()}, .c = c};
  require_valid(call, context, "a", a);
  if (factor.weights != nullptr) {
    take_weights(call, context, factor.weights->state(), problem);
  } else {
    require_valid(call, context, "b", factor.matrix);
  }
  require_valid(call, context, "c", c);

  const AnyMatrix b = problem.b.matrix.transposed();
  const auto require = [&](bool holds, const char* x_name, const AnyMatrix& x, const char* y_name, const AnyMatrix& y,
                           const char* rule) {
    if (!holds) call.require(false, {x_name, Geometry(x)}, {y_name, Geometry(y)}, rule);
  };
  constexpr const char* batch_rule = "an input must be one matrix, or as many as c";
  require(a.cols == b.rows, "a", a, "b", b, "a's columns must equal b's rows");
  require(a.rows == c.rows, "a", a, "c", c, "their rows must be equal");
  require(b.cols == c.cols, "b", b, "c", c, "their columns must be equal");
  require(a.count == 1 || a.count == c.count, "a", a, "c", c, batch_rule);
  require(b.count == 1 || b.count == c.count, "b", b, "c", c, batch_rule);
  apply_options(call, context, options, problem);
  return problem;
}

}  // namespace tilework::blas
