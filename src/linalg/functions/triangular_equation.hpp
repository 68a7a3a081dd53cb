#pragma once

#include <tilework/linalg/detail/function_entries.hpp>

namespace tilework::linalg {

/// Overwrites C with X, where A·X + X·B = C, or in discrete time A·X·B − X = C. A and B are Schur forms, with their
/// zeros, and all have contiguous columns. A pivot that is exactly zero is replaced by `substitute` (LAPACK: trsyl3).
template <Scalar T>
void solve_triangular_equation(const Context& context, detail::Time time, const MatrixView<const T>& a,
                               const MatrixView<const T>& b, const MatrixView<T>& c, Real<T> substitute = 0);

}  // namespace tilework::linalg
