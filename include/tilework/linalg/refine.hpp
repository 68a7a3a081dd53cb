// More accuracy for a badly scaled system, and more speed for a well-conditioned one.
#pragma once

#include <tilework/base/function_ref.hpp>
#include <tilework/blas/triangular.hpp>
#include <tilework/linalg/arguments.hpp>
#include <tilework/linalg/detail/entries.hpp>
#include <tilework/linalg/outcome.hpp>

namespace tilework {

/// Powers of two, so that scaling by them rounds nothing.
template <Scalar T>
struct Equilibration {
  Vector<Real<T>> rows, cols;
};

struct EquilibrateOptions {
  /// Whether rows and columns get the same scales, which keeps a Hermitian matrix so.
  bool symmetrically = false;
};

struct Refinement {
  /// The most that any column took.
  int steps = 0;
  /// The largest |B − A·X| / (|A|·|X| + |B|) of any element.
  double componentwise_error = 0;
};

/// The type of half the precision.
template <Scalar T>
using Single = std::conditional_t<ComplexScalar<T>, std::complex<float>, float>;

template <class T>
concept DoubleScalar = Scalar<T> && !std::same_as<T, Single<T>>;

/// Why single precision would not do.
enum class Fallback { none, out_of_range, factorization_failed, not_converged, nearly_singular, ill_conditioned };

/// "the matrix does not fit the range of single precision"
TILEWORK_API std::string_view to_string(Fallback fallback);

/// What the updates of a factorization in single precision round their inputs to. Both narrow types keep 11 bits, and
/// run on a GPU's tensor cores. A GPU without tf32 stays exact, and the outcome says so.
enum class Updates { exact, tf32, half };

struct MixedOptions {
  /// Cholesky from this triangle, instead of LU.
  std::optional<Triangle> positive_definite = std::nullopt;
  /// Whether to solve in double precision, in a copy of A, after a fallback. If not, X is then unspecified.
  bool falls_back = true;
  /// Whether to estimate the condition, and also fall back if A may be singular, which single precision cannot tell.
  bool estimates_condition = false;
  /// If not empty, this gets the pivots of the last LU.
  VectorView<Index> pivots = {};
  FactorOptions factoring = {};
  /// By default `half` for real numbers on a GPU. Anywhere else it can only be `exact`.
  std::optional<Updates> updates = std::nullopt;
};

struct [[nodiscard]] MixedOutcome : Outcome {
  Fallback fallback = Fallback::none;
  Updates updates = Updates::exact;
  /// Corrections after the first solve, and the steps of GMRES that went into them.
  int steps = 0;
  int gmres_steps = 0;
  /// If it was asked for, an estimate in the 1-norm, from the factors that gave X.
  double condition = 0;
};

/// Overwrites A with R·A·C, for diagonal R and C that bring the largest element of every row and column near 1. Then
/// solve for R·B, and multiply the solution by C (LAPACK: geequb, syequb).
template <WritableMatrix A>
Equilibration<ValueOf<A>> equilibrate(const Context& context, A&& a, const EquilibrateOptions& options = {}) {
  return detail::equilibrate(context, as_matrix(a), options.symmetrically);
}

/// Multiplies row i of B by scales(i).
template <WritableMatrix B>
void scale_rows(const Context& context, const VectorArgument<const Real<ValueOf<B>>>& scales, B&& b) {
  detail::scale_rows<ValueOf<B>>(context, scales, as_matrix(b));
}

/// Improves X while its componentwise backward error falls. `solve(r)` overwrites r, which is on X's device, with about
/// A⁻¹·r (LAPACK: gerfs).
template <MatrixLike A>
Refinement refine(const Context& context, const A& a, const MatrixArgument<const ValueOf<A>>& b,
                  const MatrixArgument<ValueOf<A>>& x, FunctionRef<void(const MatrixView<ValueOf<A>>&)> solve) {
  return detail::refine<ValueOf<A>>(context, as_matrix(a), b, x, solve);
}

/// Solves A·X = B by factoring in single precision and refining until ‖r‖ ≤ √n·ε·‖A‖·‖x‖ in every column, with GMRES
/// where plain refinement stalls (Carson and Higham, 2018; LAPACK: dsgesv, dsposv).
template <MatrixLike A>
  requires DoubleScalar<ValueOf<A>>
MixedOutcome solve_mixed(const Context& context, const A& a, const MatrixArgument<const ValueOf<A>>& b,
                         const MatrixArgument<ValueOf<A>>& x, const MixedOptions& options = {}) {
  return detail::solve_mixed<ValueOf<A>>(context, as_matrix(a), b, x, options);
}

}  // namespace tilework
