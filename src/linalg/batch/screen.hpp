// Batches under the policy of `solve`. Plain LU is tried on all members together, and screened by the growth of U and
// by the solution for a random vector. Only the members that fail the screen are solved again, each with full care.
#pragma once

#include <tilework/linalg/batch.hpp>
#include <tilework/linalg/detail/solution_range.hpp>
#include <tilework/linalg/solve.hpp>

namespace tilework::linalg {

/// Whether plain LU's solution can be accepted, given the largest elements of A, of U, and of the solutions for the
/// random probe vector and for B.
template <Scalar T>
bool passes_screen(Index n, double of_a, double of_u, double of_probe, double of_x) {
  constexpr double margin = probe_margin<T>;  // Such a condition also shows that the matrix is not badly scaled.
  const double least_normal = std::sqrt(std::numeric_limits<Real<T>>::min());
  const double most_growth = 8 + static_cast<double>(n) / 4;
  return of_u <= most_growth * of_a && of_a * of_probe * 2 * unit_roundoff<T> < margin && of_a > least_normal &&
         of_a * least_normal < 1 && std::isfinite(of_x);
}

/// Solves one member with the full checks of `solve_system`. A NaN spreads to the solution, as it would through LU.
template <Scalar T>
Outcome solve_with_care(const Context& context, const MatrixView<const T>& a, const MatrixView<const T>& b,
                        const MatrixView<T>& x) {
  SolveReport report = detail::solve_system<T>(context, a, b, x, {.allows_singular = true});
  if (report.ok()) return report.is_nearly_singular ? Outcome(Status::nearly_singular) : Outcome();
  if (report.status() == Status::singular) return report;
  Outcome plain = batched::solve<T>(context, std::span(&a, 1), std::span(&b, 1), std::span(&x, 1))[0];
  return plain.ok() ? Outcome(report.status()) : plain;
}

}  // namespace tilework::linalg
