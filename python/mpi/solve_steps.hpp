// A·X = B on all the ranks. Each has the next ⌈n/ranks⌉ rows of A, B and X, or what is left, in row-major order.
#pragma once

#include "step.hpp"

namespace tilework::python {

/// The size of this rank's share of the factors, which are opaque.
Index factor_bytes(const Ranks& ranks, Cells cells, Index n);

/// From A to its factors.
Step factor_step(SharedRanks ranks, Cells cells, Index n);
/// From B and the factors to X, which is NaN if A is singular.
Step solve_step(SharedRanks ranks, Cells cells, Index n, Index sides, bool is_transposed);

}  // namespace tilework::python
