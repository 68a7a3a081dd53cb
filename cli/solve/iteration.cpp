#include "solve/iteration.hpp"

namespace tilework::cli {
namespace {

std::string title_of(KrylovMethod method, Preconditioner preconditioner) {
  constexpr std::array methods{"the iteration", "CG", "MINRES", "GMRES", "BiCGSTAB", "IDR(4)", "LSQR"};
  constexpr std::array preconditioners{"",
                                       "",
                                       " with Jacobi",
                                       " with block Jacobi",
                                       " with incomplete Cholesky",
                                       " with incomplete LU",
                                       " with multigrid",
                                       " with sparse factors",
                                       " with sparse factors in single precision"};
  return std::string(methods[static_cast<std::size_t>(method)]) +
         preconditioners[static_cast<std::size_t>(preconditioner)];
}

std::string_view remedy_for(const IterativeReport& report) {
  if (report.method == KrylovMethod::lsqr && report.status() == Status::stagnated)
    return "; the rows or columns may differ too much in size for LSQR, which --method qr does not mind";
  switch (report.status()) {
    case Status::not_hermitian:
      return "; use --method gmres, or --symmetric to take the lower triangle";
    case Status::indefinite:
      return report.method == KrylovMethod::cg ? "; use --method minres or gmres" : "; try another --preconditioner";
    case Status::indefinite_preconditioner:
      return "; try another --preconditioner, or --method gmres";
    case Status::not_converged:
      return "; try more --max-iterations, or another --preconditioner";
    case Status::stagnated:
      return "; the system may have no solution, or need another --preconditioner or a larger --tolerance";
    case Status::breakdown:
      return "; try another --method or --preconditioner, or a larger --tolerance";
    default:
      return "";
  }
}

}  // namespace

IterativeOptions Iteration::settings() {
  IterativeOptions settings = options_.iteration;
  if (job_ == nullptr) return settings;
  settings.on_attempt = [this](KrylovMethod method, Preconditioner preconditioner) {
    attempt_ = title_of(method, preconditioner);
    history_.clear();
    job_->progress().begin("preparing " + attempt_);
  };
  settings.on_iteration = [this](Index iteration, double residual) {
    if (options_.history) history_.insert(history_.end(), {static_cast<double>(iteration), residual});
    job_->progress().begin(fmt::format("{}: iteration {}, residual {:.1e}", attempt_, iteration, residual));
  };
  return settings;
}

void Iteration::require_solved(const IterativeReport& report) const {
  if (report.ok()) return;
  const std::string reached = report.iterations > 0 && std::isfinite(report.residual)
                                  ? fmt::format(", with a residual of {:.1e} after {}", report.residual,
                                                counted(report.iterations, "iteration"))
                                  : "";
  const bool is_hidden = report.iterations > 0 && report.residual <= options_.iteration.tolerance.value_or(1e-10);
  throw Unsolvable(fmt::format("{}{} failed: {}{}{}{}", reason_.empty() ? options_.name() + ": " : reason_ + "; then ",
                               title_of(report.method, report.preconditioner), report.message(), reached,
                               is_hidden ? " (but more in the rows of small size)" : "", remedy_for(report)));
}

void Iteration::write_history() const {
  job_->write(options_.history, row_major(history_.data(), std::ssize(history_) / 2, 2));
}

Report Iteration::describe(const SystemShape& shape, const IterationFindings& findings,
                           const std::optional<std::string>& assumption) const {
  if (assumption) job_->add_note(*assumption);
  if (!reason_.empty()) job_->add_note(reason_ + ", so the system was solved by iteration");
  Report report = describe_system(*job_, options_, shape, findings.forward_error.has_value());
  report.add("method", title_of(findings.method, findings.preconditioner),
             {{"method", std::string(krylov_names[static_cast<std::size_t>(findings.method)])},
              {"preconditioner", std::string(preconditioner_names[static_cast<std::size_t>(findings.preconditioner)])},
              {"storage", std::string("sparse")},
              {"entries", findings.entries}});
  report.add("iterations", std::to_string(findings.iterations), {{"iterations", findings.iterations}});
  job_->add_run(report, findings.seconds);
  report.add("residual", fmt::format("{:.1e} of the right side", findings.residual),
             {{"relative_residual", findings.residual}});
  report.add("backward error", fmt::format("{:.1e}", findings.backward_error),
             {{"backward_error", findings.backward_error}});
  if (const auto& error = findings.forward_error)
    report.add("forward error", fmt::format("{:.1e}", *error), {{"forward_error", *error}});
  if (options_.history) report.add("history", "written to " + *options_.history, {{"history", *options_.history}});
  return report;
}

}  // namespace tilework::cli
