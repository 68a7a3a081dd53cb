// The public GEMM entry points: they check a call, and pass it to the context's device.
#include <tilework/blas/gemm.hpp>

#include "blas/epilogue/reductions.hpp"
#include "blas/gemm/small_product.hpp"
#include "blas/mixed/checks.hpp"
#include "blas/mixed/kernels.hpp"
#include "blas/vector/matrix_vector.hpp"

namespace tilework {

using namespace blas;

namespace {

void check_and_run(const Context& context, const GemmCall& request, const CustomEpilogue* custom) {
  const array::CallChecker call("gemm", context);
  Problem problem = checked_problem(call, context, request);
  require_outputs_apart(call, {&problem, 1});
  const KernelChoice choice = KernelChoice::of(request.options, custom);
  if (custom != nullptr && context.device().is_gpu() && custom->gpu_kernels.empty()) {
    call.refuse("a call with a functor runs on a GPU only if nvcc or hipcc compiles it, and its numbers are real");
  }
  if (has_reductions(request.options)) return run_with_reductions(call, context, problem, request.options, choice);
  run_problems(context, {&problem, 1}, choice);
}

}  // namespace

void blas::run_problems(const Context& context, std::span<Problem> problems, const KernelChoice& choice) {
  const auto is_empty = [](const Problem& problem) {
    return problem.c.rows == 0 || problem.c.cols == 0 || problem.c.count == 0;
  };
  problems = {problems.begin(), std::remove_if(problems.begin(), problems.end(), is_empty)};
  if (problems.empty()) return;
  for (Problem& problem : problems) {
    if (problem.alpha != 0.0 && problem.depth() > 0) continue;
    problem.alpha = 1;
    for (Operand* operand : {&problem.a, &problem.b}) {
      operand->matrix.cols = 0;
      operand->matrix.count = 1;
      operand->matrix.data = nullptr;
      operand->matrix.indirect = false;
    }
  }
  runtime::kernels<ProblemKernels>(context).run(context, problems, choice);
}

void blas::convert_matrix(const Context& context, const AnyMatrix& from, const AnyMatrix& to,
                          std::complex<double> beta) {
  // A product without terms is its bias.
  Problem problem{.a = {to.block(0, 0, to.rows, 0)}, .b = {to.block(0, 0, to.cols, 0)}, .c = to, .bias = from};
  problem.a.matrix.format = from.format == NumberFormat::i32 ? NumberFormat::i8 : from.format;
  problem.b.matrix.format = problem.a.matrix.format;
  problem.beta = beta;
  run_problem(context, problem);
}

void gemm(const Context& context, const AnyMatrix& a, const AnyFactor& b, const AnyMatrix& c,
          const GemmOptions& options) {
  check_and_run(context, {a, b, c, options}, nullptr);
}

void detail::gemm(const Context& context, const GemmCall& call, const CustomEpilogue& epilogue) {
  check_and_run(context, call, &epilogue);
}

void gemm_grouped(const Context& context, std::span<const GemmCall> group) {
  if (group.empty()) return;
  const KernelChoice shared = KernelChoice::of(group[0].options);
  std::vector<Problem> problems;
  problems.reserve(group.size());
  for (const GemmCall& request : group) {
    const std::string name = fmt::format("gemm_grouped: product {}", problems.size());
    const array::CallChecker call(name.c_str(), context);
    const Problem& problem = problems.emplace_back(checked_problem(call, context, request));
    const auto types = [](const Problem& x) { return std::pair(x.a.matrix.format, x.b.matrix.format); };
    if (types(problem) != types(problems[0])) call.refuse("its inputs must have the types of product 0's");
    if (KernelChoice::of(request.options) != shared) call.refuse("its kernel and tf32 must be those of product 0");
    refuse_reductions(call, request.options);
  }
  require_outputs_apart(array::CallChecker("gemm_grouped", context), problems);
  run_problems(context, problems, shared);
}

std::vector<std::string_view> gemm_kernels(const Context& context, NumberFormat a, NumberFormat b, bool tf32,
                                           bool tf32x3) {
  if (!sum_format(a, b)) return {};
  return runtime::kernels<ProblemKernels>(context).names(context, a, b, {.tf32 = tf32, .tf32x3 = tf32x3});
}

void detail::check_product_shapes(const Context& context, const AnyView& a, const AnyView& b) {
  const array::CallChecker call("matmul", context);
  call.require(a.cols() == b.rows(), {"a", a}, {"b", b}, "a's columns must equal b's rows");
  call.require_on({"a", a}, context.device());
  call.require_on({"b", b}, context.device());
}

template <Scalar T>
void unchecked::gemm(const Context& context, const detail::Input<T>& a, const detail::Input<T>& b,
                     const MatrixView<T>& c, const Coefficients<T>& coefficients) {
  const bool on_cpu = context.state().device.is_cpu();
  if (on_cpu && multiply_if_small<T>(context, {a, b, c, coefficients})) return;
  const Product<T> product{coefficients.alpha, a, b, coefficients.beta, c};
  if (on_cpu && multiply_if_vector(context, product)) return;
  multiply(context, product);
}

TILEWORK_INSTANTIATE(unchecked::gemm)

}  // namespace tilework
