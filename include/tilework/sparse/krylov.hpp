// Krylov methods for one right-hand side, on any operator and device. Success is judged on the true residual.
#pragma once

#include <tilework/linalg/outcome.hpp>
#include <tilework/sparse/operator.hpp>

namespace tilework {

/// Only `solve_iteratively` takes the first and the last.
enum class KrylovMethod { automatic, cg, minres, gmres, bicgstab, idr, lsqr };

/// Called after each iteration, with their count and the recurrence's ‖r‖ / ‖b‖. It may throw.
using IterationCallback = std::function<void(Index iteration, double residual)>;

struct KrylovOptions {
  /// CG needs a Hermitian definite matrix and preconditioner, of either sign. MINRES needs a Hermitian matrix and a
  /// positive definite preconditioner. GMRES is flexible: its preconditioner may change from call to call.
  KrylovMethod method = KrylovMethod::gmres;
  /// Success is ‖b − A·x‖₂ ≤ max(tolerance·‖b‖₂, absolute_tolerance). By default the method aims at 1e-10, and accepts
  /// 1e-7 if it can get no further; in single precision those are 1e-5 and 1e-3.
  std::optional<double> tolerance = std::nullopt;
  double absolute_tolerance = 0;
  /// By default ten for each unknown, but from 1,000 to 20,000.
  std::optional<Index> max_iterations = std::nullopt;
  /// The iterations after which GMRES restarts.
  Index restart = 50;
  /// The s of IDR(s).
  Index shadow_size = 4;
  /// Whether x holds a first guess. If not, the method starts from zero.
  bool uses_guess = false;
  IterationCallback on_iteration = nullptr;
  /// Called each time that the true residual has been found, as at a restart. Then x is up to date.
  IterationCallback on_restart = nullptr;
  /// For vectors that are dealt out among processes: replaces each number by its sum over all of them.
  std::function<void(std::span<double>)> add_up = nullptr;
};

/// A failure is `not_converged`, `stagnated`, `breakdown`, `indefinite`, `indefinite_preconditioner` or `not_a_number`.
struct [[nodiscard]] KrylovReport : Outcome {
  Index iterations = 0;
  /// The true ‖b − A·x‖₂ / ‖b‖₂.
  double residual = 0;
};

/// Solves A·x = b. The vectors lie on the context's device or on the host. After a failure x is the last iterate,
/// unless that has diverged.
template <Scalar T>
TILEWORK_API KrylovReport krylov_solve(const Context& context, const LinearOperator<T>& a,
                                       const VectorArgument<const T>& b, const VectorArgument<T>& x,
                                       const KrylovOptions& options = {},
                                       const std::type_identity_t<LinearOperator<T>>& preconditioner = {});

struct LsqrOptions {
  /// Minimises ‖b − A·x‖² + damping²·‖x − guess‖².
  double damping = 0;
  /// Success is ‖r‖ ≤ b_tolerance·‖b‖ + a_tolerance·‖A‖·‖x‖, or ‖Aᴴ·r‖ ≤ a_tolerance·‖A‖·‖r‖. By default both are
  /// 1e-10, or 1e-5 in single precision. A tolerance that rounding does not allow is raised to what it does.
  std::optional<double> a_tolerance = std::nullopt, b_tolerance = std::nullopt;
  /// It gives up, with `nearly_singular`, once its estimate of the condition exceeds this.
  double condition_limit = std::numeric_limits<double>::infinity();
  std::optional<Index> max_iterations = std::nullopt;
  bool uses_guess = false;
  IterationCallback on_iteration = nullptr;
  /// If it is not empty, it gets an estimate of the diagonal of (Aᴴ·A + damping²·I)⁻¹.
  std::span<double> variances = {};
};

struct [[nodiscard]] LsqrReport : KrylovReport {
  /// Whether the first test was met, so that x solves the system itself.
  bool is_consistent = false;
  /// The true ‖b − A·x‖, the same with the damping's term, and the norm of the gradient.
  double residual_norm = 0, damped_residual_norm = 0, gradient_norm = 0;
  double solution_norm = 0;
  /// Estimates in the Frobenius norm.
  double matrix_norm = 0, condition = 0;
};

/// Least squares for any shape and rank. From zero it gives the shortest solution (Paige and Saunders, 1982).
template <Scalar T>
TILEWORK_API LsqrReport lsqr(const Context& context, const LinearOperator<T>& a, const VectorArgument<const T>& b,
                             const VectorArgument<T>& x, const LsqrOptions& options = {});

}  // namespace tilework
