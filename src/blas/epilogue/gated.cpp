// A gated layer is two products: the first is the multiplier in the epilogue of the second.
#include "blas/epilogue/reductions.hpp"
#include "blas/mixed/checks.hpp"
#include "blas/mixed/scratch_matrix.hpp"

namespace tilework {

using namespace blas;

void gemm_gated(const Context& context, const AnyMatrix& a, const AnyFactor& gate, const AnyFactor& up,
                const AnyMatrix& c, const GemmOptions& options, const GemmOptions& up_options) {
  const array::CallChecker call("gemm_gated", context);
  if (options.multiplier) call.refuse("the product with up is the multiplier, so there can be no other");
  if (up_options.beta != 0.0 && !up_options.addend) call.refuse("up's beta is not 0, but it has no addend to scale");
  if (c.format == NumberFormat::i32) call.refuse("the output is i32, but must be a floating-point type or i8");
  refuse_reductions(call, options);
  refuse_reductions(call, up_options);
  std::array problems{checked_problem(call, context, {a, gate, c, options}), Problem()};
  const ScratchLike multiplier(context, c, detail::epilogue_format(sums_of(problems[0]), c.format));
  problems[1] = checked_problem(call, context, {a, up, multiplier.matrix(), up_options});
  require_outputs_apart(call, problems);

  run_problem(context, problems[1], KernelChoice::of(up_options));
  problems[0].multiplier = multiplier.matrix();
  run_problem(context, problems[0], KernelChoice::of(options));
}

}  // namespace tilework
