// A·X = B by iteration, with a method and a preconditioner that suit the matrix.
#pragma once

#include <tilework/sparse/krylov.hpp>

namespace tilework {

/// `factors` and `single_factors` are complete factors, in the matrix's precision and in single.
enum class Preconditioner {
  automatic,
  none,
  jacobi,
  block_jacobi,
  incomplete_cholesky,
  incomplete_lu,
  multigrid,
  factors,
  single_factors,
};

struct IterativeOptions {
  KrylovMethod method = KrylovMethod::automatic;
  Preconditioner preconditioner = Preconditioner::automatic;
  // As in KrylovOptions.
  std::optional<double> tolerance = std::nullopt;
  std::optional<Index> max_iterations = std::nullopt;
  Index restart = KrylovOptions().restart;
  /// The count starts again for each column of B.
  IterationCallback on_iteration = nullptr;
  /// Called before each preconditioner is built.
  std::function<void(KrylovMethod, Preconditioner)> on_attempt = nullptr;
};

/// It describes the last attempt: the iterations of all the columns, and the largest of their residuals.
struct [[nodiscard]] IterativeReport : KrylovReport {
  KrylovMethod method = KrylovMethod::automatic;
  Preconditioner preconditioner = Preconditioner::automatic;
  /// With every attempt, and the building of its preconditioner.
  double seconds = 0;
};

/// Fills X, by least squares if A is not square. B and X lie on the host or on the context's device. Where the options
/// leave the choice, a method that fails is followed by a sturdier one. Rows of very different sizes must also meet a
/// hundred times the tolerance once they are scaled alike. After a failure X is unspecified.
template <Scalar T>
TILEWORK_API IterativeReport solve_iteratively(const Context& context, const SparseView<T>& a,
                                               const MatrixArgument<const T>& b, const MatrixArgument<T>& x,
                                               const IterativeOptions& options = {});

}  // namespace tilework
