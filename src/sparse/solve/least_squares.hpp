#pragma once

#include <tilework/sparse/solve.hpp>

#include "sparse/matrix/columns.hpp"

namespace tilework::sparse {

/// Least squares, or the shortest solution, for a matrix of full rank.
template <Scalar T>
SparseReport solve_least_squares(const Context& context, const Columns<T>& a, const MatrixView<const T>& b,
                                 const MatrixView<T>& x, const SolveOptions& options, const SparseOptions& sparse);

}  // namespace tilework::sparse
