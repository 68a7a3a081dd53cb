// The policy of `solve_iteratively` for least squares.
#pragma once

#include <tilework/sparse/iterative.hpp>

#include "sparse/krylov/cycle.hpp"

namespace tilework::sparse {

template <Scalar T>
IterativeReport fit(const Context& context, const SparseView<T>& a, const MatrixView<const T>& b,
                    const MatrixView<T>& x, const IterativeOptions& options);

/// Counts one more right-hand side.
inline void add_column(const KrylovReport& column, IterativeReport& report) {
  static_cast<Outcome&>(report) = column;
  report.iterations += column.iterations;
  report.residual = largest_of<double>({report.residual, column.residual});
}

}  // namespace tilework::sparse
