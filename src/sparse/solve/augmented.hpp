// The augmented system [α·I A; Aᴴ 0]·[s; x] = [b; c] of a matrix with no more columns than rows (Björck, 1967).
// With c = 0, x minimises ‖b − A·x‖. With b = 0, s is the shortest solution of Aᴴ·s = c.
#pragma once

#include <tilework/sparse/solve.hpp>

#include "sparse/solve/factorer.hpp"

namespace tilework::sparse {

template <Scalar T>
class AugmentedSystem {
 public:
  AugmentedSystem(const Context& context, const Columns<T>& a, const SparseOptions& options);

  /// The index of a failure is a column of A.
  Outcome factor(Real<T> alpha, double threshold, const std::function<void(double)>& progress);

  /// Overwrites [b; c] with [s; x].
  void solve(const MatrixView<T>& sides) const { substitute(context_, factorer_.factors(), sides, Transpose::none); }

  /// For a square matrix, overwrites B with A⁻¹·B or A⁻ᴴ·B.
  void solve_square(const MatrixView<T>& b, Transpose transpose) const;

  const Columns<T>& matrix() const { return columns_; }
  SparseCost cost() const { return factorer_.cost(); }

 private:
  const Context& context_;
  Index rows_;
  SparseMatrix<T> matrix_;
  Columns<T> columns_;
  Factorer<T> factorer_;
};

/// Least squares, or the shortest solution, for a matrix of full rank.
template <Scalar T>
SparseReport solve_least_squares(const Context& context, const Columns<T>& a, const MatrixView<const T>& b,
                                 const MatrixView<T>& x, const SolveOptions& options, const SparseOptions& sparse);

}  // namespace tilework::sparse
