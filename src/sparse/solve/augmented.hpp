// The augmented system [α·I A; Aᴴ 0]·[s; x] = [b; c] of a matrix with no more columns than rows (Björck, 1967).
// With c = 0, x minimises ‖b − A·x‖. With b = 0, s is the shortest solution of Aᴴ·s = c.
#pragma once

#include "sparse/solve/factorer.hpp"

namespace tilework::sparse {

template <Scalar T>
class AugmentedSystem {
 public:
  AugmentedSystem(const Context& context, const Columns<T>& a, Real<T> alpha, const SparseOptions& options);

  /// The index of a failure is a column of A.
  Outcome factor(bool is_strict, const std::function<void(double)>& progress);

  /// Overwrites [b; c] with [s; x].
  void solve(const MatrixView<T>& sides) const { substitute(context_, factorer_.factors(), sides, Transpose::none); }

  /// For a square matrix, overwrites B with A⁻¹·B or A⁻ᴴ·B.
  void solve_square(const MatrixView<T>& b, Transpose transpose) const;

  const Columns<T>& matrix() const { return columns_; }
  SparseCost cost() const { return factorer_.cost(); }

 private:
  const Context& context_;
  Index rows_;
  Columns<T> columns_;
  Factorer<T> factorer_;
};

}  // namespace tilework::sparse
