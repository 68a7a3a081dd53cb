#include "blas/epilogue/reductions.hpp"

#include "blas/mixed/checks.hpp"
#include "blas/mixed/scratch_matrix.hpp"
#include "runtime/dispatch.hpp"

namespace tilework::blas {
namespace {

void require_result(const array::CallChecker& call, const Context& context, const char* name, const AnyMatrix& result,
                    Index extent, NumberFormat format, Problem problem) {
  if (result.rows != extent || result.cols != problem.c.count || result.count != 1 || result.indirect) {
    call.refuse("the result of {} is {}, but must be {}×{}", name, shape_of(result), extent, problem.c.count);
  }
  if (result.format != format) {
    call.refuse("the result of {} is {}, but must be {}", name, to_string(result.format), to_string(format));
  }
  call.require_on({name, Geometry(result)}, context.device());
  call.require_apart({name, Geometry(result)});
  const auto require_apart = [&](const AnyMatrix& other) {
    if (other.data == nullptr || other.indirect) return;
    call.require_apart({name, Geometry(result)}, {{"another operand", Geometry(other)}});
  };
  require_apart(problem.a.matrix);
  if (problem.b.kind == Operand::Kind::strided) require_apart(problem.b.matrix);
  for (const AnyMatrix* other : problem.like_c()) require_apart(*other);
}

}  // namespace

void refuse_reductions(const array::CallChecker& call, const GemmOptions& options) {
  if (has_reductions(options)) call.refuse("only gemm reduces the rows or columns of its output");
}

void reduce_rows(const Context& context, const AnyMatrix& x, Reducer reducer, const AnyMatrix& result) {
  if (x.rows > 0 && x.count > 0) runtime::kernels<RowReductionKernels>(context).reduce(context, x, reducer, result);
}

void run_with_reductions(const array::CallChecker& call, const Context& context, Problem problem,
                         const GemmOptions& options, const KernelChoice& choice) {
  const AnyMatrix c = problem.c;
  if (is_complex_format(c.format) || c.format == NumberFormat::i32) {
    call.refuse("the output is {}, which has no reductions", to_string(c.format));
  }
  const NumberFormat format = detail::epilogue_format(sums_of(problem), c.format);
  const auto& of_rows = options.row_reduction;
  const auto& of_cols = options.col_reduction;
  if (of_rows) require_result(call, context, "row_reduction", of_rows->result, c.rows, format, problem);
  if (of_cols) require_result(call, context, "col_reduction", of_cols->result, c.cols, format, problem);
  if (of_rows && of_cols) {
    call.require_apart({"row_reduction", Geometry(of_rows->result)}, {{"col_reduction", Geometry(of_cols->result)}});
  }

  std::optional<ScratchLike> unrounded;
  if (c.format != format || c.indirect) {
    if (problem.beta != 0.0) problem.addend = problem.old();
    problem.c = unrounded.emplace(context, c, format).matrix();
  }
  run_problem(context, problem, choice);
  if (of_rows) reduce_rows(context, problem.c, of_rows->reducer, of_rows->result);
  if (of_cols) reduce_rows(context, problem.c.transposed(), of_cols->reducer, of_cols->result);
  if (unrounded) convert_matrix(context, problem.c, c);
}

}  // namespace tilework::blas
