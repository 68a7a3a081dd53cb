// The condition of a matrix that is known only through solves.
#pragma once

#include <tilework/base/function_ref.hpp>
#include <tilework/linalg/lu.hpp>

namespace tilework {

/// Estimates `norm`·‖A⁻¹‖₁ for an n×n matrix from below, from a handful of solves with A and Aᴴ. Infinity if that
/// overflows or A is singular. `solve` overwrites x, which is on the host (LAPACK: lacn2).
template <Scalar T>
TILEWORK_API Real<T> estimate_condition(Index n, Real<T> norm,
                                        FunctionRef<void(const MatrixView<T>& x, Transpose)> solve);

}  // namespace tilework
