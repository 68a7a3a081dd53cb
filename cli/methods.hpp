// The ways of solving a system, and the choice among them.
#pragma once

#include <tilework/linalg/ldl.hpp>
#include <tilework/linalg/refine.hpp>

#include "job.hpp"
#include "system.hpp"

namespace tilework::cli {

template <Scalar T>
struct Solution {
  Method method;
  Outcome outcome = {};
  Matrix<T> x = {};
  /// Of the factorization and the solve alone.
  double seconds = 0;
  double condition = 0;
  double backward_error = 0;
  // What only some methods and options give.
  std::optional<Inertia> inertia = std::nullopt;
  std::optional<Index> rank = std::nullopt;
  std::optional<MixedOutcome> mixed = std::nullopt;
  std::optional<Refinement> refinement = std::nullopt;

  bool singular_to_working_precision() const { return !rank && !(condition * unit_roundoff<T> < 1); }
};

/// Throws if the options ask for a method that does not apply.
template <Scalar T>
Solution<T> solve_system(const SolveOptions& options, Job& job, const System<T>& system);

}  // namespace tilework::cli
