// Scales, analyses and factors matrices that all have one pattern, and keeps what the next one can reuse.
#pragma once

#include "sparse/factor/factorization.hpp"

namespace tilework::sparse {

template <Scalar T>
class Factorer {
 public:
  Factorer(const Context& context, SparseOptions options) : context_(context), options_(std::move(options)) {}

  /// LDL then only equilibrates. Other scales would undo the weights of the blocks of an augmented system.
  void keep_weights() { keeps_weights_ = true; }

  /// Chooses the scales, and analyses unless the last analysis serves.
  const Analysis& prepare(const Columns<T>& a, SparseMethod method);
  Outcome factor(const Columns<T>& a, const NumericOptions& options);

  /// After `factor` has succeeded.
  const Factorization<T>& factors() const { return *factors_; }
  SparseCost cost() const { return factors_ ? cost_of(*factors_) : analysis_ ? analysis_->cost : SparseCost(); }
  /// The scales of the last matrix, in its own numbering.
  const linalg::Scales& scales() const { return scales_; }

 private:
  void adopt(Analysis analysis);
  /// Returns the unknowns whose diagonal entries stay weak.
  std::vector<Id> scale_indefinite(const Columns<T>& a);

  Context context_;
  SparseOptions options_;
  std::shared_ptr<const Analysis> analysis_;
  /// Whether the analysis has kept weak pivots with their partners.
  bool has_pairs_ = false;
  linalg::Scales scales_{0, 0};
  /// For LDL: those of the last matching, and how many weak pivots they left.
  std::optional<linalg::Scales> matched_scales_;
  Index unavoidable_ = 0;
  bool keeps_weights_ = false;
  std::optional<Factorization<T>> factors_;
};

/// The first diagonal entry that rules out Cholesky, if any.
template <Scalar T>
Outcome check_positive_diagonal(const Columns<T>& a);

/// The column that has the largest share in the nearest dependence, by a step of inverse iteration. `sizes` are the
/// norms of the columns.
template <Scalar T>
Index weakest_column(const Context& context, FunctionRef<void(const MatrixView<T>&)> solve,
                     std::span<const double> sizes);

}  // namespace tilework::sparse
