// Refinement until each equation holds to its last digits, for a matrix in any storage.
#pragma once

#include <tilework/linalg/refine.hpp>

namespace tilework::linalg {

template <Scalar T>
struct RefinedSystem {
  /// For one column x: r −= A·x and sizes += |A|·|x|.
  FunctionRef<void(const MatrixView<const T>& x, const MatrixView<T>& r, std::span<double> sizes)> subtract_product;
  /// Overwrites r with about A⁻¹·r.
  FunctionRef<void(const MatrixView<T>& r)> solve;
};

/// On the host.
template <Scalar T>
Refinement refine_componentwise(const Context& context, const RefinedSystem<T>& system, const MatrixView<const T>& b,
                                const MatrixView<T>& x);

}  // namespace tilework::linalg
