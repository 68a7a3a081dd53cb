// What `solve` finds out, on one rank or many, and how it is told.
#pragma once

#include <tilework/linalg/ldl.hpp>
#include <tilework/linalg/refine.hpp>

#include "job.hpp"

namespace tilework::cli {

struct Findings {
  Method method = Method::automatic;
  /// Of the type.
  double roundoff = 0;
  Outcome outcome = {};
  /// Of the factorization and the solve alone.
  double seconds = 0;
  double condition = 0;
  double backward_error = 0;

  // What only some methods and options give.
  std::optional<Inertia> inertia = std::nullopt;
  std::optional<Index> rank = std::nullopt;
  std::optional<MixedOutcome> mixed = std::nullopt;
  std::optional<Refinement> refinement = std::nullopt;
  std::optional<double> residual = std::nullopt, forward_error = std::nullopt, hpl_residual = std::nullopt;
  bool by_tournament = false;

  bool singular_to_working_precision() const { return !rank && !(condition * roundoff < 1); }
};

struct SystemShape {
  Index rows, cols, sides;
  std::string_view type;
  bool is_complex;
};

/// Throws Unsolvable unless the factorization succeeded and X is finite.
void require_solved(const SolveOptions& options, const SystemShape& shape, const Findings& findings, bool is_finite);

/// All but the line for X.
Report describe(const Job& job, const SolveOptions& options, const SystemShape& shape, const Findings& findings);

void print_warnings(const SolveOptions& options, const SystemShape& shape, const Findings& findings,
                    const std::optional<std::string>& assumption);

}  // namespace tilework::cli
