// What `solve` shows and reports of an iteration, on one rank or many.
#pragma once

#include "solve/findings.hpp"

namespace tilework::cli {

// As the options and JSON name them, in the order of their values.
inline constexpr std::array krylov_names{"auto", "cg", "minres", "gmres", "bicgstab", "idr", "lsqr"};
inline constexpr std::array preconditioner_names{"auto", "none",      "jacobi",  "block-jacobi",  "ic",
                                                 "ilu",  "multigrid", "factors", "single-factors"};

/// Whether the options leave room for an iteration, in case the factors do not fit.
inline bool allows_iteration(const SolveOptions& options) {
  return options.method == Method::automatic && !options.refine;
}

struct IterationFindings : IterativeReport {
  Index entries = 0;
  double backward_error = 0;
  std::optional<double> forward_error = std::nullopt;
};

class Iteration {
 public:
  /// Only the first rank has a job. `reason` says why no factorization serves, if one was tried.
  Iteration(const SolveOptions& options, Job* job, std::string reason)
      : options_(options), job_(job), reason_(std::move(reason)) {}

  /// They refer to this object, which shows the residual and keeps its history.
  IterativeOptions settings();
  /// Throws Unsolvable, with the remedy, unless the system was solved.
  void require_solved(const IterativeReport& report) const;
  void write_history() const;
  /// The whole report except the line for X.
  Report describe(const SystemShape& shape, const IterationFindings& findings,
                  const std::optional<std::string>& assumption) const;

 private:
  const SolveOptions& options_;
  Job* job_;
  std::string reason_, attempt_;
  /// The number and the residual of each iteration.
  std::vector<double> history_;
};

}  // namespace tilework::cli
