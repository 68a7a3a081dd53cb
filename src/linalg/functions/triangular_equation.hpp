#pragma once

#include <tilework/linalg/detail/function_entries.hpp>

namespace tilework::linalg {

/// A pivot that is no larger than `negligible` is replaced by `substitute`.
struct PivotGuard {
  double negligible = 0, substitute = 0;
};

/// Overwrites C with X, where A·X + X·B = C, or in discrete time A·X·B − X = C. A and B are Schur forms, with their
/// zeros, and all have contiguous columns. Tells whether a pivot was replaced (LAPACK: trsyl3).
template <Scalar T>
bool solve_triangular_equation(const Context& context, detail::Time time, const MatrixView<const T>& a,
                               const MatrixView<const T>& b, const MatrixView<T>& c, PivotGuard guard = {});

}  // namespace tilework::linalg
