// The ways of solving a system, and the choice among them.
#pragma once

#include "findings.hpp"
#include "system.hpp"

namespace tilework::cli {

template <Scalar T>
struct Solution : Findings {
  Matrix<T> x = {};
};

/// Returns `by(method)` for the method that the options or the matrix call for. Throws if they ask for one that does
/// not apply.
template <class By>
auto by_best_method(const SolveOptions& options, const SystemShape& shape, bool has_ldl,
                    FunctionRef<bool()> is_hermitian, const By& by) {
  if (options.method == Method::qr || shape.rows != shape.cols) return by(Method::qr);
  if (options.method == Method::lu) return by(Method::lu);
  if (!is_hermitian()) {
    if (options.method == Method::automatic) return by(Method::lu);
    throw Unsolvable(fmt::format("{}: the matrix is not {}, so {} does not apply; use --method lu", options.name(),
                                 shape.is_complex ? "Hermitian" : "symmetric", title_of(options.method)));
  }
  if (options.method != Method::automatic) return by(options.method);

  auto symmetric = by(Method::cholesky);
  if (!symmetric.outcome.ok()) symmetric.x = {};
  if (!symmetric.outcome.ok() && has_ldl) symmetric = by(Method::ldl);
  if (symmetric.outcome.ok() && !symmetric.singular_to_working_precision()) return symmetric;

  // Rounding can carry those through a matrix that is exactly singular, so LU has the last word on that.
  auto by_lu = by(Method::lu);
  return std::move(symmetric.outcome.ok() && by_lu.outcome.ok() ? symmetric : by_lu);
}

/// On one rank.
template <Scalar T>
Solution<T> solve_system(const SolveOptions& options, Job& job, const SystemShape& shape, const System<T>& system);

}  // namespace tilework::cli
