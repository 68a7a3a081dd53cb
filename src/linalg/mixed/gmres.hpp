#pragma once

#include <tilework/linalg/refine.hpp>

namespace tilework::linalg {

/// Overwrites one column with A⁻¹ times it, much more closely than `precondition` can, and counts the steps.
/// Rounding makes the preconditioner differ from step to step, so this is flexible GMRES, which keeps
/// its results (Saad, 1993).
template <DoubleScalar T>
int solve_by_gmres(const Context& host,
                   FunctionRef<void(const MatrixView<const T>& x, const MatrixView<T>& y)> multiply,
                   FunctionRef<void(const MatrixView<T>&)> precondition, const MatrixView<T>& r);

}  // namespace tilework::linalg
