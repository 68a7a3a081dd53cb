// General matrix products, on any device.
#pragma once

#include <span>
#include <vector>

#include <tilework/array/array.hpp>
#include <tilework/blas/detail/entries.hpp>
#include <tilework/blas/options.hpp>
#include <tilework/blas/weights.hpp>

namespace tilework {

/// C = α·A·B + β·C (BLAS: gemm, gemv, ger), and whatever else the options add. If C is a batch, each other operand is
/// a batch of as many, or one matrix for all. Types are checked at run time.
TILEWORK_API void gemm(const Context& context, const AnyMatrix& a, const AnyFactor& b, const AnyMatrix& c,
                       const GemmOptions& options = {});

/// `gemm` for views and arrays, whose types are checked by the compiler.
template <BatchLike A, BatchLike B, BatchLike C>
void gemm(const Context& context, const A& a, const B& b, C&& c, const GemmOptions& options = {}) {
  TILEWORK_REQUIRE_MULTIPLIABLE(ValueOf<A>, ValueOf<B>, ValueOf<C>);
  static_assert(WritableArray<C>, "c must be writable");
  gemm(context, AnyMatrix(a), AnyFactor(b), static_cast<const AnyMatrix&>(c), options);
}

/// C = activation(A·gate + …)·(A·up + …), as in SwiGLU and GEGLU. `options` finish the product with `gate`, and take
/// no multiplier. `up_options` finish the other, which is not rounded.
TILEWORK_API void gemm_gated(const Context& context, const AnyMatrix& a, const AnyFactor& gate, const AnyFactor& up,
                             const AnyMatrix& c, const GemmOptions& options, const GemmOptions& up_options = {});

struct GemmCall {
  AnyMatrix a;
  AnyFactor b;
  AnyMatrix c;
  GemmOptions options = {};
};

/// Products of any shapes, run together. Their inputs must have the same types, and the same arithmetic and kernel.
/// No output may overlap another product's operands.
TILEWORK_API void gemm_grouped(const Context& context, std::span<const GemmCall> group);

/// The kernels that can multiply these types in this context, starting with that which is best for large matrices.
TILEWORK_API std::vector<std::string_view> gemm_kernels(const Context& context, NumberFormat a, NumberFormat b,
                                                        bool tf32 = false, bool tf32x3 = false);

/// With an inner dimension up to this, a product is summed in one pass whatever its rows and columns. So its bits stay
/// the same when a caller cuts it into blocks, as the factorizations do according to how their threads happen to run.
inline constexpr Index uncut_depth = 256;

template <Scalar T>
struct Coefficients {
  T alpha = 1;
  T beta = 0;
};

/// A·B as a new array, which is a vector if B is. By default it has the type of the sums.
template <class Output = void, ArrayLike A, ArrayLike B>
  requires(ViewOf<A>::rank <= 2 && ViewOf<B>::rank <= 2)
auto matmul(const Context& context, const A& a, const B& b, const GemmOptions& options = {}) {
  using Sum = TypeOf<sum_format(format_of<ValueOf<A>>, format_of<ValueOf<B>>).value_or(NumberFormat::f32)>;
  using Result = Array<std::conditional_t<std::is_void_v<Output>, Sum, Output>, ViewOf<B>::rank>;
  detail::check_product_shapes(context, a.view().as_matrix(), b.view().as_matrix());
  if (options.beta != 0.0) throw Error("matmul: beta must be 0, since there is no c to scale");
  auto extents = b.view().extents();
  extents[0] = a.view().rows();
  auto c = Result::uninitialized(extents, context.device());
  gemm(context, a, b, c, options);
  return c;
}

template <class Output = void, ArrayLike A, ArrayLike B>
auto matmul(const A& a, const B& b, const GemmOptions& options = {}) {
  return matmul<Output>(default_context(), a, b, options);
}

/// Versions that do not check their arguments.
namespace unchecked {
template <Scalar T>
TILEWORK_API void gemm(const Context& context, const detail::Input<T>& a, const detail::Input<T>& b,
                       const MatrixView<T>& c, const Coefficients<T>& coefficients = {});
}  // namespace unchecked

}  // namespace tilework
