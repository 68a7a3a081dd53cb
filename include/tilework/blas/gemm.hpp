#pragma once

#include <tilework/array/array.hpp>
#include <tilework/array/triangular.hpp>

namespace tilework {

template <Scalar T>
struct GemmOptions {
  T alpha = 1;
  T beta = 0;
};

template <Scalar T>
struct RankUpdateOptions {
  Real<T> alpha = 1;
  Real<T> beta = 1;
};

namespace detail {
TILEWORK_API void check_gemm(const Context& context, const AnyView& a, const AnyView& b, const AnyView& c);
TILEWORK_API void check_product_shapes(const Context& context, const AnyView& a, const AnyView& b);
TILEWORK_API void check_rank_k_update(const Context& context, const AnyView& a, const AnyView& c, Diagonal diagonal);

/// A read-only operand, whose type follows from the output's.
template <class T>
using Input = std::type_identity_t<MatrixView<const T>>;
}  // namespace detail

namespace unchecked {
template <Scalar T>
TILEWORK_API void gemm(const Context& context, const detail::Input<T>& a, const detail::Input<T>& b,
                       const MatrixView<T>& c, const GemmOptions<T>& options);
template <Scalar T>
TILEWORK_API void rank_k_update(const Context& context, const detail::Input<T>& a, const Triangular<T>& c,
                                const RankUpdateOptions<T>& options);
}  // namespace unchecked

/// C = α·A·B + β·C (BLAS: gemm). If β is 0, C is not read; if α is 0, neither are A and B.
template <WritableMatrix C, MatrixOf<ValueOf<C>> A, MatrixOf<ValueOf<C>> B>
void gemm(const Context& context, const A& a, const B& b, C&& c, const GemmOptions<ValueOf<C>>& options = {}) {
  detail::check_gemm(context, as_matrix(a), as_matrix(b), as_matrix(c));
  unchecked::gemm<ValueOf<C>>(context, as_matrix(a), as_matrix(b), as_matrix(c), options);
}

/// A·B as a new array, which is a vector if B is.
template <MatrixLike A, MatrixOf<ValueOf<A>> B>
ArrayFor<B> matmul(const Context& context, const A& a, const B& b) {
  detail::check_product_shapes(context, as_matrix(a), as_matrix(b));
  auto extents = b.view().extents();
  extents[0] = a.view().rows();
  auto c = ArrayFor<B>::uninitialized(extents, context.device());
  unchecked::gemm<ValueOf<A>>(context, as_matrix(a), as_matrix(b), as_matrix(c), {});
  return c;
}

template <MatrixLike A, MatrixOf<ValueOf<A>> B>
ArrayFor<B> matmul(const A& a, const B& b) {
  return matmul(default_context(), a, b);
}

/// One triangle of the Hermitian C = α·A·Aᴴ + β·C (BLAS: syrk, herk). The diagonal comes out real.
template <Scalar T, MatrixOf<T> A>
void rank_k_update(const Context& context, const A& a, const Triangular<T>& c,
                   const RankUpdateOptions<T>& options = {}) {
  detail::check_rank_k_update(context, as_matrix(a), c.matrix, c.diagonal);
  unchecked::rank_k_update<T>(context, as_matrix(a), c, options);
}

}  // namespace tilework
