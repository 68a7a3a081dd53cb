// A·X = B for a sparse matrix, under the policy of <tilework/linalg/solve.hpp>.
#pragma once

#include <tilework/linalg/solve.hpp>
#include <tilework/sparse/factors.hpp>

namespace tilework {

struct [[nodiscard]] SparseReport : SolveReport {
  /// Of the last factorization.
  SparseCost cost = {};
};

/// Fills X, by least squares if A is not square, which then must have full rank. After a failure X is unspecified.
/// `mixed` and the options for GPUs are refused.
template <Scalar T>
TILEWORK_API SparseReport solve_system(const Context& context, const SparseView<T>& a, const MatrixArgument<const T>& b,
                                       const MatrixArgument<T>& x, const SolveOptions& options = {},
                                       const SparseOptions& sparse = {});

template <Scalar T, int Rank>
struct SparseSolution {
  Array<T, Rank> x;
  SparseReport report;
};

/// The easy way. Throws NumericalError if there is no accurate solution.
template <Scalar T, MatrixOf<T> B>
SparseSolution<T, ViewOf<B>::rank> solve(const Context& context, const SparseView<T>& a, const B& b,
                                         const SolveOptions& options = {}, const SparseOptions& sparse = {}) {
  auto extents = b.view().extents();
  extents[0] = a.cols();
  auto x = ArrayFor<B>::uninitialized(extents);
  SparseReport report = solve_system(context, a, b, x, options, sparse);
  report.require_ok();
  return {std::move(x), std::move(report)};
}

template <Scalar T, MatrixOf<T> B>
auto solve(const SparseView<T>& a, const B& b, const SolveOptions& options = {}, const SparseOptions& sparse = {}) {
  return tilework::solve(default_context(), a, b, options, sparse);
}

/// `backward_error` for a square matrix, and `least_squares_error` for any other or if asked, as for dense ones.
template <Scalar T>
TILEWORK_API double solution_error(const Context& context, const SparseView<T>& a, const MatrixArgument<const T>& x,
                                   const MatrixArgument<const T>& b, bool is_least_squares = false);

}  // namespace tilework
