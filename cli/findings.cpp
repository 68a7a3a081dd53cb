#include "findings.hpp"

namespace tilework::cli {
namespace {

/// Real ones, in the factorization and the solve.
double count_operations(const SystemShape& shape, const Findings& findings) {
  const auto [short_side, long_side] = std::minmax(shape.rows, shape.cols);
  const double m = static_cast<double>(long_side), n = static_cast<double>(short_side);
  const double sides = static_cast<double>(shape.sides);
  const double for_rank = findings.rank ? 8 * n * n * n / 3 : 0;  // R's singular values.
  const double count = findings.method == Method::qr
                           ? 2 * n * (n * (m - n / 3) + 2 * m * sides) + for_rank
                           : n * n * ((findings.method == Method::lu ? 2 : 1) * n / 3 + 2 * sides);
  return (shape.is_complex ? 4 : 1) * count;
}

void add_method(Report& report, const Findings& findings, Index full_rank) {
  const bool is_deficient = findings.rank.value_or(full_rank) < full_rank;
  constexpr std::array names{"auto", "lu", "cholesky", "ldl", "qr"};
  const std::array<const char*, 5> manners{
      "", findings.by_tournament ? " with tournament pivoting" : " with partial pivoting", "",
      " with Bunch–Kaufman pivoting", ", least squares"};
  const auto number = static_cast<std::size_t>(findings.method);
  report.add("method", fmt::format("{}{}", is_deficient ? "SVD" : title_of(findings.method), manners[number]),
             {{"method", std::string(is_deficient ? "svd" : names[number])}});
  if (findings.rank) report.add("rank", fmt::format("{} of {}", *findings.rank, full_rank), {{"rank", *findings.rank}});
  if (findings.inertia) {
    const auto [negative, zero, positive] = *findings.inertia;
    report.add("inertia", fmt::format("{} positive, {} negative", positive, negative),
               {{"positive_eigenvalues", positive}, {"negative_eigenvalues", negative}});
  }
  if (const auto& mixed = findings.mixed) {
    const bool fell_back = mixed->fallback != Fallback::none;
    const std::string gmres = mixed->gmres_steps > 0 ? fmt::format(", with {} of GMRES", mixed->gmres_steps) : "";
    const std::string updates = std::array{"f32", "tf32", "f16"}[static_cast<std::size_t>(mixed->updates)];
    const std::string single = mixed->updates == Updates::exact ? "single" : "single with updates in " + updates;
    report.add("precision",
               fell_back ? fmt::format("double, because {}", to_string(mixed->fallback))
                         : fmt::format("{}, refined to double in {}{}", single, counted(mixed->steps, "step"), gmres),
               {{"fell_back", fell_back},
                {"updates", updates},
                {"refinement_steps", Index{mixed->steps}},
                {"gmres_steps", Index{mixed->gmres_steps}}});
  }
  if (const auto& refinement = findings.refinement) {
    report.add(
        "refinement",
        fmt::format("{}, to a componentwise error of {:.1e}", counted(refinement->steps, "step"),
                    refinement->componentwise_error),
        {{"refinement_steps", Index{refinement->steps}}, {"componentwise_error", refinement->componentwise_error}});
  }
}

}  // namespace

void require_solved(const SolveOptions& options, const SystemShape& shape, const Findings& findings, bool is_finite) {
  if (!findings.outcome.ok()) throw Unsolvable(fmt::format("{}: {}", options.name(), findings.outcome.message()));
  if (is_finite && !std::isnan(findings.backward_error)) return;
  throw Unsolvable(fmt::format("{}: solving overflows {}: the matrix is nearly singular, or the system needs scaling",
                               options.name(), shape.type));
}

Report describe(const Job& job, const SolveOptions& options, const SystemShape& shape, const Findings& findings) {
  Report report = job.begin_report({shape.rows, shape.cols}, shape.type);
  report.add("right side",
             options.b                ? fmt::format("{}, {}", *options.b, counted(shape.sides, "column"))
             : findings.forward_error ? "A·1, so x should be all ones"
                                      : "A·1",
             {{"right_hand_sides", shape.sides}});
  add_method(report, findings, std::min(shape.rows, shape.cols));
  job.add_run(report, findings.seconds, count_operations(shape, findings), options.gpus);
  if (findings.residual)
    report.add("residual", fmt::format("{:.6g}", *findings.residual), {{"residual", *findings.residual}});
  report.add("backward error", fmt::format("{:.1e}", findings.backward_error),
             {{"backward_error", findings.backward_error}});
  if (const auto& scaled = findings.hpl_residual)
    report.add("HPL's check", fmt::format("{:.2g}, {}", *scaled, *scaled < 16 ? "passed" : "FAILED"),
               {{"hpl_residual", *scaled}});
  report.add(
      "condition", fmt::format("{:.1e}{}", findings.condition, options.refine ? ", once equilibrated" : ""),
      {{"condition", findings.condition}, {"singular_to_working_precision", findings.singular_to_working_precision()}});
  if (const auto& error = findings.forward_error)
    report.add("forward error", fmt::format("{:.1e}", *error), {{"forward_error", *error}});
  return report;
}

void print_warnings(const SolveOptions& options, const SystemShape& shape, const Findings& findings,
                    const std::optional<std::string>& assumption) {
  const auto warn = [&](const std::string& text) {
    fmt::print(stderr, "tilework: warning: {}: {}\n", options.name(), text);
  };
  if (assumption) fmt::print(stderr, "tilework: note: {}\n", *assumption);
  if (findings.mixed && findings.mixed->fallback != Fallback::none) {
    fmt::print(stderr, "tilework: note: {}: {}, so it was solved in double precision\n", options.name(),
               to_string(findings.mixed->fallback));
  }
  if (findings.rank && *findings.rank < std::min(shape.rows, shape.cols)) {
    warn(fmt::format(
        "the matrix has rank {}, so this is the shortest of many solutions; --cutoff sets what counts as zero",
        *findings.rank));
  } else if (!findings.rank && findings.method == Method::qr &&
             findings.condition * findings.roundoff * static_cast<double>(shape.rows + shape.cols) >= 1) {
    warn(fmt::format("the matrix may lack full rank (condition {:.1e}), which least squares needs on several ranks",
                     findings.condition));
  } else if (findings.singular_to_working_precision()) {
    warn(fmt::format(
        "the matrix is singular to working precision (condition {:.1e}), so the solution may have no correct digits",
        findings.condition));
  } else if (const double stable = 1000 * findings.roundoff; findings.backward_error > stable) {
    warn("the backward error is large, so the solution is not accurate");
  }
}

}  // namespace tilework::cli
