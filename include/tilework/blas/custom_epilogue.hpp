// A product that ends in the caller's own function. For a GPU, nvcc or hipcc must compile the call, and the numbers
// must be real.
#pragma once

#include <tilework/blas/detail/apply_to_tile.hpp>
#include <tilework/blas/detail/dispatch.hpp>

#if TILEWORK_COMPILES_KERNELS
#include <tilework/blas/gpu/kernels.hpp>
#endif

namespace tilework {

inline namespace TILEWORK_COMPILER {

/// `gemm`, with `x = functor(x, row, col)` as the last step before each element is rounded to C's type. x has the
/// `epilogue_format`. The functor is called once for each element, from many threads.
template <BatchLike A, BatchLike B, BatchLike C, class Functor>
void gemm(const Context& context, const A& a, const B& b, C&& c, const GemmOptions& options, const Functor& functor) {
  TILEWORK_REQUIRE_MULTIPLIABLE(ValueOf<A>, ValueOf<B>, ValueOf<C>);
  static_assert(WritableArray<C>, "c must be writable");
  constexpr NumberFormat a_format = format_of<ValueOf<A>>;
  constexpr NumberFormat b_format = format_of<ValueOf<B>>;
  using Value =
      TypeOf<detail::epilogue_format(sum_format(a_format, b_format).value_or(a_format), format_of<ValueOf<C>>)>;
  detail::CustomEpilogue epilogue{&functor, detail::apply_to_tile<Value, Functor>, {}};
#if TILEWORK_COMPILES_KERNELS
  static const auto kernels = detail::gpu::kernels_for<a_format, b_format, Functor>();
  epilogue.gpu_kernels = kernels;
#endif
  detail::gemm(context, {a, b, c, options}, epilogue);
}

}  // namespace TILEWORK_COMPILER
}  // namespace tilework
