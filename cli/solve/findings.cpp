#include "solve/findings.hpp"

namespace tilework::cli {
namespace {

std::string manner_of(const Findings& findings) {
  if (findings.method == Method::augmented)
    return findings.rank ? " of the augmented system, least squares"
                         : " of the augmented system, because elimination was not stable";
  if (findings.sparse && !findings.rank)
    return findings.method == Method::lu || findings.method == Method::ldl ? " with threshold pivoting" : "";
  if (findings.rank) return ", least squares";
  if (findings.method == Method::qr) return ", because elimination was not stable";
  if (findings.method == Method::ldl) return " with Bunch–Kaufman pivoting";
  std::string pivoting = findings.method != Method::lu ? ""
                         : findings.by_tournament      ? " with tournament pivoting"
                                                       : " with partial pivoting";
  if (!findings.band) return pivoting;
  return fmt::format("{}, in a band of {}", pivoting,
                     counted(findings.band->below + findings.band->above + 1, "diagonal"));
}

void add_fill(Report& report, const SparseFindings& sparse) {
  constexpr std::array orderings{"auto", "minimum-degree", "nested-dissection", "natural"};
  const SparseCost& cost = sparse.cost;
  const std::string ordering = orderings[static_cast<std::size_t>(cost.ordering)];
  report.add("fill",
             fmt::format("{} entries in the factors, from {} in A, by the {} ordering", cost.factor_entries,
                         sparse.entries, ordering),
             {{"entries", sparse.entries},
              {"factor_entries", cost.factor_entries},
              {"ordering", ordering},
              {"delayed_pivots", cost.delayed_pivots}});
  report.add("memory", fmt::format("{} for the factorization", detail::format_bytes(cost.bytes)),
             {{"factor_bytes", static_cast<Index>(cost.bytes)}});
}

void add_method(Report& report, const Findings& findings, Index full_rank) {
  constexpr std::array names{"auto", "lu", "cholesky", "ldl", "qr", "triangular", "svd", "augmented"};
  report.add("method",
             fmt::format("{}{}{}", findings.sparse ? "sparse " : "", title_of(findings.method), manner_of(findings)),
             {{"method", std::string(names[static_cast<std::size_t>(findings.method)])},
              {"storage", std::string(findings.sparse ? "sparse" : "dense")},
              {"scaled", findings.is_scaled}});
  if (findings.sparse) add_fill(report, *findings.sparse);
  if (findings.band) report.add_fields({{"band_below", findings.band->below}, {"band_above", findings.band->above}});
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
  if (findings.mixed || (findings.refinement_steps == 0 && !findings.componentwise_error)) return;
  const std::optional<double>& error = findings.componentwise_error;
  report.add("refinement",
             counted(findings.refinement_steps, "step") +
                 (error ? fmt::format(", to a componentwise error of {:.1e}", *error) : ""),
             {{"refinement_steps", Index{findings.refinement_steps}}});
  if (error) report.add_fields({{"componentwise_error", *error}});
}

/// What follows the library's message.
std::string remedy_for(const SystemShape& shape, const Findings& report, int ranks) {
  const bool lacks_room = ranks > 1 && (shape.rows != shape.cols || report.method == Method::qr);
  const std::string shortest =
      fmt::format("{}--method qr gives the shortest solution{}", report.sparse ? "--storage dense " : "",
                  lacks_room ? " if one rank has room for the matrix" : "");
  switch (report.status()) {
    case Status::singular:
      return "; " + shortest;
    case Status::nearly_singular:
      return fmt::format(
          " (condition {:.1e}{}); {}{}", report.condition, report.is_scaled ? " once scaled" : "", shortest,
          shape.rows == shape.cols && report.method != Method::qr ? ", and --allow-singular this one regardless" : "");
    case Status::out_of_range:
      return fmt::format(" {}", shape.type);
    default:
      return "";
  }
}

}  // namespace

double count_operations(const SystemShape& shape, const Findings& findings) {
  const auto [short_side, long_side] = std::minmax(shape.rows, shape.cols);
  const double m = static_cast<double>(long_side), n = static_cast<double>(short_side);
  const double sides = static_cast<double>(shape.sides);
  if (findings.sparse) {
    const bool is_symmetric = findings.method != Method::lu && findings.method != Method::triangular;
    const double per_entry = (is_symmetric ? 4 : 2) * (shape.is_complex ? 4 : 1) * sides;
    return findings.sparse->cost.operations + per_entry * static_cast<double>(findings.sparse->cost.factor_entries);
  }
  const auto count = [&] {
    if (findings.rank)
      return 2 * n * (n * (m - n / 3) + 2 * m * sides) + 8 * n * n * n / 3;  // With R's singular values.
    if (findings.method == Method::triangular) return n * n * sides;
    const bool is_lu = findings.method == Method::lu;
    if (findings.band) {
      const auto below = static_cast<double>(findings.band->below), above = static_cast<double>(findings.band->above);
      return is_lu ? 2 * n * (below * (below + above) + (2 * below + above) * sides) : n * below * (below + 4 * sides);
    }
    return n * n * ((findings.method == Method::qr ? 4 : is_lu ? 2 : 1) * n / 3 + 2 * sides);
  };
  return (shape.is_complex ? 4 : 1) * count();
}

tilework::SolveOptions policy_for(const SolveOptions& options, Progress* progress) {
  tilework::SolveOptions policy{.method = options.method,
                                .allows_singular = options.allow_singular,
                                .refines = options.refine,
                                .estimates_condition = true,
                                .cutoff = options.cutoff,
                                .factoring = {.hybrid = options.hybrid, .gpus = options.gpus}};
  if (options.precision != Precision::automatic) policy.mixed = options.precision == Precision::mixed;
  if (progress == nullptr) return policy;
  policy.factoring.progress = [progress](double fraction) { progress->advance(fraction); };
  policy.on_attempt = [progress](Method method) { progress->begin(fmt::format("factoring ({})", title_of(method))); };
  return policy;
}

void require_solved(const SolveOptions& options, const SystemShape& shape, const Findings& report, int ranks) {
  if (report.ok()) return;
  if (report.asymmetry) {
    throw Unsolvable(
        fmt::format("{}: {}, so {} does not apply; use --method lu, or --symmetric to take the lower triangle",
                    options.name(), describe(*report.asymmetry, shape.is_complex), title_of(options.method)));
  }
  if (report.status() == Status::not_finite)
    throw Unsolvable(fmt::format("{}: A·1 overflows {}; give a right-hand side", options.name(), shape.type));
  throw Unsolvable(fmt::format("{}: {}{}", options.name(), report.message(), remedy_for(shape, report, ranks)));
}

Report describe_system(const Job& job, const SolveOptions& options, const SystemShape& shape, bool expects_ones) {
  Report report = job.begin_report({shape.rows, shape.cols}, shape.type);
  report.add("right side",
             options.b      ? fmt::format("{}, {}", *options.b, counted(shape.sides, "column"))
             : expects_ones ? "A·1, so x should be all ones"
                            : "A·1",
             {{"right_hand_sides", shape.sides}});
  return report;
}

Report describe(const Job& job, const SolveOptions& options, const SystemShape& shape, const Findings& findings) {
  Report report = describe_system(job, options, shape, findings.forward_error.has_value());
  add_method(report, findings, std::min(shape.rows, shape.cols));
  job.add_run(report, findings.seconds, count_operations(shape, findings), options.gpus);
  if (findings.residual)
    report.add("residual", fmt::format("{:.6g}", *findings.residual), {{"residual", *findings.residual}});
  report.add("backward error", fmt::format("{:.1e}", findings.normwise_error),
             {{"backward_error", findings.normwise_error}});
  if (const auto& scaled = findings.hpl_residual)
    report.add("HPL's check", fmt::format("{:.2g}, {}", *scaled, *scaled < 16 ? "passed" : "FAILED"),
               {{"hpl_residual", *scaled}});
  const std::optional<double>& unscaled = findings.unscaled_condition;
  const std::string scaled = fmt::format("{:.1e}{}", findings.condition, findings.is_scaled ? " once scaled" : "");
  report.add("condition", unscaled ? fmt::format("{:.1e}, and {}", *unscaled, scaled) : scaled,
             {{"condition", unscaled.value_or(findings.condition)},
              {"singular_to_working_precision", findings.is_nearly_singular}});
  if (findings.is_scaled) report.add_fields({{"scaled_condition", findings.condition}});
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
  if (options.precision == Precision::mixed && findings.mixed && findings.mixed->fallback != Fallback::none) {
    fmt::print(stderr, "tilework: note: {}: {}, so it was solved in double precision\n", options.name(),
               to_string(findings.mixed->fallback));
  }
  if (findings.rank && *findings.rank < std::min(shape.rows, shape.cols)) {
    warn(fmt::format(
        "the matrix has rank {}, so this is the shortest of many solutions; --cutoff sets what counts as zero",
        *findings.rank));
  } else if (findings.is_nearly_singular) {
    warn(fmt::format(
        "the matrix is singular to working precision (condition {:.1e}), so the solution may have no correct digits",
        findings.condition));
  }
}

}  // namespace tilework::cli
