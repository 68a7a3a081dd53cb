// A·X = B for any matrix. These choose the method, scale, check the answer, and repair or refuse it.
#pragma once

#include <tilework/linalg/detail/entries.hpp>
#include <tilework/linalg/diagnostics.hpp>
#include <tilework/linalg/ldl.hpp>
#include <tilework/linalg/refine.hpp>

namespace tilework {

/// The last three are only reported: substitution for a triangular matrix, the SVD for a deficient rank, and for a
/// sparse matrix the augmented system [α·I A; Aᴴ 0].
enum class SolveMethod { automatic, lu, cholesky, ldl, qr, triangular, svd, augmented };

struct SolveOptions {
  /// `qr` is least squares even for a square matrix, and so gives a singular one its shortest solution.
  SolveMethod method = SolveMethod::automatic;
  /// Whether A is the Hermitian matrix that has its lower triangle, whatever lies above.
  bool hermitian = false;
  /// Whether a matrix that is singular to working precision gets its answer all the same, as inverse iteration needs.
  /// A pivot that is exactly zero still fails.
  bool allows_singular = false;
  /// Whether to try a factorization in single precision first. By default the CPU does so where it saves time, and
  /// keeps the result only if it is as accurate as a plain one. `true` always tries `solve_mixed`.
  std::optional<bool> mixed = std::nullopt;
  /// Whether to scale any matrix, and refine X until each equation holds to its last digits.
  bool refines = false;
  /// Whether to estimate the condition. If not, the report has only a rough lower bound, unless A may be singular.
  bool estimates_condition = false;
  /// As in LeastSquaresOptions.
  std::optional<double> cutoff = std::nullopt;
  FactorOptions factoring = {};
  /// Called before each factorization.
  std::function<void(SolveMethod)> on_attempt = nullptr;
};

/// How many diagonals hold the elements below the main one, and above it.
struct Bandwidths {
  Index below = 0, above = 0;
};

struct [[nodiscard]] SolveReport : Outcome {
  /// The method that gave X.
  SolveMethod method = SolveMethod::automatic;
  /// Set if the method worked in band storage.
  std::optional<Bandwidths> band = std::nullopt;
  bool is_scaled = false;
  /// Of the matrix after any scaling, in the 1-norm. For least squares, the ratio of the extreme singular values that
  /// count.
  double condition = 0;
  /// That of A as it was given, if it was scaled and `estimates_condition` was set. `mixed = true` gives none.
  std::optional<double> unscaled_condition = std::nullopt;
  bool is_nearly_singular = false;
  /// For a square system: ‖b − A·x‖₁ / (‖A‖₁·‖x‖₁ + ‖b‖₁) after any scaling, in the worst of the columns checked.
  double backward_error = 0;
  int refinement_steps = 0;
  /// The total time taken to reach X.
  double seconds = 0;

  /// Why the method that was asked for does not apply.
  std::optional<Asymmetry> asymmetry = std::nullopt;
  // What only some methods and options give.
  std::optional<Inertia> inertia = std::nullopt;
  std::optional<Index> rank = std::nullopt;
  std::optional<MixedOutcome> mixed = std::nullopt;
  std::optional<double> componentwise_error = std::nullopt;
};

/// Fills X, by least squares if A is not square. After a failure X is unspecified.
template <MatrixLike A>
SolveReport solve_system(const Context& context, const A& a, const MatrixArgument<const ValueOf<A>>& b,
                         const MatrixArgument<ValueOf<A>>& x, const SolveOptions& options = {}) {
  return detail::solve_system<ValueOf<A>>(context, as_matrix(a), b, x, options);
}

template <Scalar T, int Rank>
struct Solution {
  Array<T, Rank> x;
  SolveReport report;
};

/// The easy way. Throws NumericalError if there is no accurate solution.
template <MatrixLike A, MatrixOf<ValueOf<A>> B>
Solution<ValueOf<A>, ViewOf<B>::rank> solve(const Context& context, const A& a, const B& b,
                                            const SolveOptions& options = {}) {
  auto extents = b.view().extents();
  extents[0] = a.view().cols();
  auto x = ArrayFor<B>::uninitialized(extents, context.device());
  SolveReport report = solve_system(context, a, b, x, options);
  report.require_ok();
  return {std::move(x), std::move(report)};
}

template <MatrixLike A, MatrixOf<ValueOf<A>> B>
auto solve(const A& a, const B& b, const SolveOptions& options = {}) {
  return tilework::solve(default_context(), a, b, options);
}

}  // namespace tilework
