// What `solve` finds out, on one rank or many, and how it is told.
#pragma once

#include "matrix/job.hpp"

namespace tilework::cli {

struct SparseFindings {
  Index entries;
  SparseCost cost;
};

/// The library's report, and the measures that the command adds on the system as it was given.
struct Findings : SolveReport {
  double normwise_error = 0;
  std::optional<double> residual = std::nullopt, forward_error = std::nullopt, hpl_residual = std::nullopt;
  bool by_tournament = false;
  std::optional<SparseFindings> sparse = std::nullopt;
};

struct SystemShape {
  Index rows, cols, sides;
  std::string_view type;
  bool is_complex;
};

/// The real floating-point operations in the factorization and the solve.
double count_operations(const SystemShape& shape, const Findings& findings);

/// What the command's options ask of the library.
tilework::SolveOptions policy_for(const SolveOptions& options, Progress* progress);

/// Throws Unsolvable, with the remedy, unless the system was solved.
void require_solved(const SolveOptions& options, const SystemShape& shape, const Findings& report, int ranks = 1);

/// The lines for A and B.
Report describe_system(const Job& job, const SolveOptions& options, const SystemShape& shape, bool expects_ones);

/// The whole report except the line for X.
Report describe(const Job& job, const SolveOptions& options, const SystemShape& shape, const Findings& findings);

void print_warnings(const SolveOptions& options, const SystemShape& shape, const Findings& findings,
                    const std::optional<std::string>& assumption);

}  // namespace tilework::cli
