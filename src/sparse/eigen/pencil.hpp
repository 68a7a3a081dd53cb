// The factorizations of A − σ·M, which share one analysis.
#pragma once

#include "sparse/iteration/space.hpp"
#include "sparse/solve/checked_solver.hpp"

namespace tilework::sparse {

template <Scalar T>
class SparsePencil {
 public:
  /// Without `m`, M is the identity.
  SparsePencil(const Context& host, Rows<T> a, const std::optional<Rows<T>>& m, bool is_hermitian);

  /// The operations of one factorization.
  double operations();
  /// The size of the eigenvalues that a usual row gives, and the largest that any does.
  double usual_scale() const { return usual_scale_; }
  double largest_scale() const { return largest_scale_; }

  /// Whether M is positive semidefinite, to rounding.
  bool has_semidefinite_m();
  /// Factors A − σ·M by Cholesky's method, and says whether that succeeded.
  bool is_definite_at(double shift);
  /// The negative eigenvalues of A − σ·M, or nothing if it is singular. It leaves the factors for `solve`.
  std::optional<Index> count_below(double shift);
  /// Factors at this shift, or at the nearest where the matrix is not singular, which it returns. Throws NumericalError
  /// if there is none.
  T factor_near(T shift);

  /// Solves with the last factors.
  void solve(const MatrixView<const T>& b, const MatrixView<T>& x);

  /// |x|ᵀ·(|A| + |λ|·|M|)·|x|, a rounding of which may move an eigenvalue.
  double sensitivity(const VectorView<const T>& x, double value) const;

 private:
  /// The matrix becomes α·A + β·M + diag(extra).
  void combine(T alpha, T beta, std::span<const T> extra = {});
  Outcome factor(SparseMethod method);
  Outcome factor_by_best_method();

  const Context host_;
  const Rows<T> a_, m_;
  const bool is_hermitian_;
  double usual_scale_ = 1, largest_scale_ = 1;
  Rows<T> combination_;
  Columns<T> columns_;
  Factorer<T> factorer_;
  std::optional<CheckedSolver<T>> refiner_;
};

}  // namespace tilework::sparse
