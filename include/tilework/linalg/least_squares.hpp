// The X that minimises ‖B − A·X‖₂, column by column, and of all those that do is the shortest.
#pragma once

#include <optional>

#include <tilework/linalg/arguments.hpp>
#include <tilework/linalg/detail/entries.hpp>
#include <tilework/linalg/outcome.hpp>

namespace tilework {

/// The fraction of the largest singular value that rounding can leave of a zero one: max(m, n) epsilons for a small
/// matrix. In a large one the rounding errors mostly cancel, so further rows add little.
template <Scalar T>
double default_cutoff(Index m, Index n) {
  const auto shorter = static_cast<double>(std::min(m, n)), longer = static_cast<double>(std::max(m, n));
  return 2 * unit_roundoff<T> * std::min(longer, std::max(std::sqrt(shorter), 16.0) * std::log2(longer + 1));
}

struct LeastSquaresOptions {
  /// A's singular values up to this fraction of the largest count as zero. By default the rank is judged with the
  /// columns of a tall A, or the rows of a wide one, scaled to one length, and by `default_cutoff`.
  std::optional<double> cutoff = std::nullopt;
  FactorOptions factoring = {};
};

/// For any shape and rank. Fills X and A's min(m, n) singular values, and counts the rank. `x` may be the
/// memory of `b`. If it has a tall A's rows, those after X get the part of Qᴴ·B that A cannot reach (LAPACK: gelsd).
template <MatrixLike A>
CountedOutcome solve_least_squares(const Context& context, const A& a, const MatrixArgument<const ValueOf<A>>& b,
                                   const MatrixArgument<ValueOf<A>>& x,
                                   const VectorArgument<Real<ValueOf<A>>>& singular_values,
                                   const LeastSquaresOptions& options = {}) {
  return detail::solve_least_squares<ValueOf<A>>(context, as_matrix(a), b, x, singular_values, options);
}

/// For a matrix of full rank, which is overwritten with the QR factors of A, or of Aᵀ if it is wide. `b` has max(m, n)
/// rows: B in the first m, and then X in the first n and Qᴴ times the residual in any others. Only a zero on R's
/// diagonal is reported (LAPACK: gels).
template <WritableMatrix A>
Outcome solve_full_rank(const Context& context, A&& a, const MatrixArgument<ValueOf<A>>& b) {
  return detail::solve_full_rank<ValueOf<A>>(context, as_matrix(a), b);
}

template <Scalar T, int Rank>
struct LeastSquares {
  Array<T, Rank> x;
  Index rank;
  Vector<Real<T>> singular_values;
};

/// The easy way. Throws NumericalError if A is not finite.
template <MatrixLike A, MatrixOf<ValueOf<A>> B>
LeastSquares<ValueOf<A>, ViewOf<B>::rank> least_squares(const Context& context, const A& a, const B& b,
                                                        const LeastSquaresOptions& options = {}) {
  auto extents = b.view().extents();
  extents[0] = a.view().cols();
  auto x = ArrayFor<B>::uninitialized(extents, context.device());
  auto values = Vector<Real<ValueOf<A>>>::uninitialized({std::min(a.view().rows(), a.view().cols())}, context.device());
  const CountedOutcome outcome = solve_least_squares(context, a, b, x, values, options);
  outcome.require_ok();
  return {std::move(x), outcome.count, std::move(values)};
}

template <MatrixLike A, MatrixOf<ValueOf<A>> B>
auto least_squares(const A& a, const B& b, const LeastSquaresOptions& options = {}) {
  return least_squares(default_context(), a, b, options);
}

/// Versions that do not check their arguments.
namespace unchecked {
/// In place, and A is destroyed. B has max(m, n) rows.
template <Scalar T>
TILEWORK_API CountedOutcome solve_least_squares(const Context& context, const MatrixView<T>& a, const MatrixView<T>& b,
                                                const VectorView<Real<T>>& values, const LeastSquaresOptions& options);
}  // namespace unchecked

}  // namespace tilework
