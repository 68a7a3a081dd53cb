// Linear maps that are known only by their products, as the iterative methods take them.
#pragma once

#include <functional>

#include <tilework/sparse/matrix.hpp>

namespace tilework {

/// A matrix or a preconditioner. It serves one call at a time.
template <Scalar T>
struct LinearOperator {
  /// Overwrites Y with the product of the operator and X. Both lie on the device of the solver's context, have
  /// contiguous columns, and do not overlap.
  using Product = std::function<void(const MatrixView<const T>& x, const MatrixView<T>& y)>;

  Index rows = 0, cols = 0;
  Product apply = nullptr;
  /// Only LSQR and singular values need it.
  Product apply_adjoint = nullptr;

  /// An optional operator that is absent has no product.
  explicit operator bool() const { return apply != nullptr; }
};

/// An operator that has its own copy of A, on the context's device. The adjoint is copied at its first use.
template <Scalar T>
TILEWORK_API LinearOperator<T> to_operator(const Context& context, const SparseView<T>& a);

}  // namespace tilework
