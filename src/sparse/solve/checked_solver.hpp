// Solves with factors that are kept, and says whether the answer stands.
#pragma once

#include "sparse/solve/factorer.hpp"
#include "sparse/solve/measures.hpp"

namespace tilework::sparse {

template <Scalar T>
class CheckedSolver {
 public:
  /// Solves for one random vector, which shows how stable the factors are, and any singularity but by a rare chance.
  /// The arguments must outlive it, unchanged.
  CheckedSolver(const Context& context, const Columns<T>& a, const Factorer<T>& factorer);

  /// Of A as it was given, or as it was scaled for the factorization.
  double condition(bool is_scaled) const;

  /// Whether refinement reached a stable error for the random vector.
  bool is_stable() const { return least_steps_.has_value(); }

  /// Whether the scaled matrix is clearly not singular to working precision.
  bool is_far_from_singular() const { return is_far_from_singular_; }

  /// Returns whether X has a stable backward error, in the system as it was given and as it was scaled.
  bool solve(const MatrixView<const T>& b, const MatrixView<T>& x, Transpose transpose) const;

 private:
  /// The 1-norms of a matrix and of its transpose.
  using Norms = std::array<double, 2>;

  /// Returns the number of steps of refinement, or nothing if the error stayed too large.
  std::optional<int> solve_and_refine(const MatrixView<const T>& b, const MatrixView<T>& x, Transpose transpose,
                                      int least_steps) const;
  void probe();
  void solve_scaled(const MatrixView<T>& x, Transpose transpose) const;
  double backward_error(const MatrixView<const T>& b, const MatrixView<const T>& x, const MatrixView<const T>& residual,
                        Transpose transpose) const;

  const Context& context_;
  const Measures<T> measures_;
  const Columns<T>& a_;
  const Factorization<T>& factors_;
  const linalg::Scales& scales_;
  Norms norms_{}, scaled_norms_{};
  /// The spread of the scales' exponents.
  int spread_;
  bool is_far_from_singular_ = false;
  /// A right-hand side with one large element would hide the errors in the other equations. So each takes the steps
  /// that the random one needed. Absent if that did not converge.
  std::optional<int> least_steps_;
};

template <Scalar T>
SparseView<T> operand_of(const SparseView<T>& a, Transpose transpose) {
  return transpose == Transpose::none ? a : transpose == Transpose::adjoint ? a.adjoint() : a.transposed();
}

}  // namespace tilework::sparse
