// P·R·A·C·Q = L·Lᴴ, L·D·Lᴴ, L·D·Lᵀ or L·U by the multifrontal method (Duff and Reid, 1983), for scales R and C.
#pragma once

#include <mutex>

#include <tilework/runtime/memory.hpp>

#include "sparse/analysis/analysis.hpp"
#include "sparse/factor/front.hpp"

namespace tilework::sparse {

/// A front as it was factored. With the pivots that its children delayed, it may be larger than the analysis said.
template <Scalar T>
struct StoredFront {
  DenseFront<T> dense(Index border, bool is_symmetric) const {
    const MatrixView<T> panel = column_major(data, pivots + border, pivots);
    return {panel, column_major(data + panel.size(), border, is_symmetric ? 0 : pivots), rows, cols};
  }

  T* data = nullptr;
  Id *rows = nullptr, *cols = nullptr;
  Id pivots = 0, eliminated = 0;
};

struct NumericOptions {
  SparseMethod method;
  /// Whether LU takes the largest pivot of each column, and LDL comes near that. It delays more pivots.
  bool is_strict = false;
  std::function<void(double)> progress = nullptr;
};

template <Scalar T>
struct Factorization {
  /// Throws OutOfMemory if the factors would not fit.
  explicit Factorization(std::shared_ptr<const Analysis> of_pattern);

  bool is_hermitian() const { return method == SparseMethod::cholesky || method == SparseMethod::ldl; }
  DenseFront<T> dense(Id f) const { return fronts[f].dense(analysis->fronts[f].border, analysis->is_symmetric); }

  std::shared_ptr<const Analysis> analysis;
  SparseMethod method = SparseMethod::automatic;
  /// Its index is a row or column of A. `out_of_range` means that the factors grew too far.
  Outcome outcome;
  /// The exponents of R and C, by unknown.
  linalg::Scales scales{0, 0};
  std::vector<StoredFront<T>> fronts;
  std::vector<DiagonalRow<T>> diagonal;
  /// The scaled values of the analysis's `coupling`.
  std::vector<T> coupling;

  // What the fronts point into.
  detail::Allocation storage;
  std::vector<Id> row_unknowns, col_unknowns;
  std::vector<detail::Allocation> grown_fronts;
};

/// Factors values that have the pattern of the analysis. `scales` are in A's numbering.
template <Scalar T>
void factor(const Context& context, std::span<const T> values, const linalg::Scales& scales,
            const NumericOptions& options, Factorization<T>& factors);

/// Overwrites B with the solution. The factorization must have succeeded.
template <Scalar T>
void substitute(const Context& context, const Factorization<T>& factors, const MatrixView<T>& b, Transpose transpose);

// These need a factorization that ran to its end.

template <Scalar T>
Inertia inertia_of(const Factorization<T>& factors);

template <Scalar T>
LogDeterminant<T> log_determinant_of(const Factorization<T>& factors);

/// The analysis's cost, with what delayed pivots have added.
template <Scalar T>
SparseCost cost_of(const Factorization<T>& factors);

}  // namespace tilework::sparse
