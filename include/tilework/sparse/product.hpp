// Products of a sparse matrix with a dense vector or block.
#pragma once

#include <tilework/blas/gemm.hpp>
#include <tilework/sparse/matrix.hpp>

namespace tilework {

/// Y = α·A·X + β·Y. If β is 0, Y is not read. Compressed rows are the faster form.
template <Scalar T>
TILEWORK_API void sparse_multiply(const Context& context, const SparseView<T>& a, const MatrixArgument<const T>& x,
                                  const MatrixArgument<T>& y,
                                  const std::type_identity_t<Coefficients<T>>& coefficients = {});

/// A·X as a new array, which is a vector if X is.
template <Scalar T, MatrixOf<T> X>
ArrayFor<X> matmul(const Context& context, const SparseView<T>& a, const X& x) {
  auto extents = x.view().extents();
  extents[0] = a.rows();
  auto y = ArrayFor<X>::uninitialized(extents);
  sparse_multiply(context, a, x, y);
  return y;
}

template <Scalar T, MatrixOf<T> X>
ArrayFor<X> matmul(const SparseView<T>& a, const X& x) {
  return matmul(default_context(), a, x);
}

}  // namespace tilework
