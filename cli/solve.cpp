#include <tilework/blas/vector.hpp>

#include "job.hpp"
#include "methods.hpp"

namespace tilework::cli {
namespace {

/// Real ones, in the factorization and the solve.
template <Scalar T>
double count_operations(Method method, const System<T>& system) {
  const auto [short_side, long_side] = std::minmax({system.a.rows(), system.a.cols()});
  const double m = static_cast<double>(long_side), n = static_cast<double>(short_side);
  const double sides = static_cast<double>(system.b.cols());
  const double count = method == Method::qr ? 2 * m * n * (n + 2 * sides) + 2 * n * n * n  // With R's singular values.
                                            : n * n * ((method == Method::lu ? 2 : 1) * n / 3 + 2 * sides);
  return (RealScalar<T> ? 1 : 4) * count;
}

template <Scalar T>
void add_method(Report& report, const Solution<T>& solution, Index full_rank) {
  const bool is_deficient = solution.rank.value_or(full_rank) < full_rank;
  constexpr std::array names{"auto", "lu", "cholesky", "ldl", "qr"};
  constexpr std::array manners{"", " with partial pivoting", "", " with Bunch–Kaufman pivoting", ", least squares"};
  const auto number = static_cast<std::size_t>(solution.method);
  report.add("method", fmt::format("{}{}", is_deficient ? "SVD" : title_of(solution.method), manners[number]),
             {{"method", std::string(is_deficient ? "svd" : names[number])}});
  if (solution.rank) report.add("rank", fmt::format("{} of {}", *solution.rank, full_rank), {{"rank", *solution.rank}});
  if (solution.inertia) {
    const auto [negative, zero, positive] = *solution.inertia;
    report.add("inertia", fmt::format("{} positive, {} negative", positive, negative),
               {{"positive_eigenvalues", positive}, {"negative_eigenvalues", negative}});
  }
  if (const auto& mixed = solution.mixed) {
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
  if (const auto& refinement = solution.refinement) {
    report.add(
        "refinement",
        fmt::format("{}, to a componentwise error of {:.1e}", counted(refinement->steps, "step"),
                    refinement->componentwise_error),
        {{"refinement_steps", Index{refinement->steps}}, {"componentwise_error", refinement->componentwise_error}});
  }
}

/// The length of the longest column of B − A·X.
template <Scalar T>
double largest_residual(const Context& context, const System<T>& system, const Matrix<T>& x) {
  Matrix<T> residual = to_array(context, system.b);
  gemm(context, system.a, x, residual, {.alpha = -1, .beta = 1});
  double largest = 0;
  for (Index j = 0; j < x.cols(); ++j) largest = std::max<double>(largest, two_norm(context, residual.view().col(j)));
  return largest;
}

template <Scalar T>
Report describe(const Job& job, const SolveOptions& options, const System<T>& system, const Solution<T>& solution) {
  const auto [m, n] = system.a.extents();
  const Index sides = solution.x.cols();
  const bool is_unique = solution.rank.value_or(n) == n;
  Report report = job.begin_report({m, n}, scalar_name<T>);
  report.add("right side",
             options.b   ? fmt::format("{}, {}", *options.b, counted(sides, "column"))
             : is_unique ? "A·1, so x should be all ones"
                         : "A·1",
             {{"right_hand_sides", sides}});
  add_method(report, solution, std::min(m, n));
  job.add_run(report, solution.seconds, count_operations(solution.method, system), options.gpus);
  if (solution.rank) {
    const double residual = largest_residual(job.context(), system, solution.x);
    report.add("residual", fmt::format("{:.6g}", residual), {{"residual", residual}});
  }
  report.add("backward error", fmt::format("{:.1e}", solution.backward_error),
             {{"backward_error", solution.backward_error}});
  report.add(
      "condition", fmt::format("{:.1e}{}", solution.condition, options.refine ? ", once equilibrated" : ""),
      {{"condition", solution.condition}, {"singular_to_working_precision", solution.singular_to_working_precision()}});
  if (!options.b && is_unique) {
    double error = 0;
    for (Index i = 0; i < n; ++i) error = std::max<double>(error, std::abs(solution.x(i, 0) - T{1}));
    report.add("forward error", fmt::format("{:.1e}", error), {{"forward_error", error}});
  }
  job.add_result(report, "solution", options.output, solution.x.view());
  return report;
}

template <Scalar T>
void solve_in(Job& job, const SolveOptions& options, SystemSource& source) {
  const System<T> system = source.load<T>(job.context(), job.progress());
  const Solution<T> solution = solve_system(options, job, system);
  job.require_ok(solution.outcome);
  if (solution.method == Method::ldl) job.stay_on_cpu("the factors of LDL");
  const Matrix<T>& x = solution.x;
  if (!std::all_of(x.data(), x.data() + x.size(), is_finite<T>) || std::isnan(solution.backward_error)) {
    throw Unsolvable(fmt::format("{}: solving overflows {}: the matrix is nearly singular, or the system needs scaling",
                                 job.name(), scalar_name<T>));
  }
  source.b_is_vector() ? job.write(options.output, x.view().col(0)) : job.write(options.output, x);
  job.print(describe(job, options, system, solution));

  const auto warn = [&](const std::string& text) {
    fmt::print(stderr, "tilework: warning: {}: {}\n", job.name(), text);
  };
  if (source.assumption()) fmt::print(stderr, "tilework: note: {}\n", *source.assumption());
  if (solution.mixed && solution.mixed->fallback != Fallback::none) {
    fmt::print(stderr, "tilework: note: {}: {}, so it was solved in double precision\n", job.name(),
               to_string(solution.mixed->fallback));
  }
  if (solution.rank && *solution.rank < std::min(system.a.rows(), system.a.cols())) {
    warn(fmt::format(
        "the matrix has rank {}, so this is the shortest of many solutions; --cutoff sets what counts as zero",
        *solution.rank));
  } else if (solution.singular_to_working_precision()) {
    warn(fmt::format(
        "the matrix is singular to working precision (condition {:.1e}), so the solution may have no correct digits",
        solution.condition));
  } else if (constexpr double stable = 1000 * unit_roundoff<T>; solution.backward_error > stable) {
    warn("the backward error is large, so the solution is not accurate");
  }
}

}  // namespace

void solve(const SolveOptions& options) {
  Job job("solve", options, {options.output});
  SystemSource source(options);
  with_scalar(options.precision, source.is_complex(), [&]<Scalar T>(T) { solve_in<T>(job, options, source); });
}

}  // namespace tilework::cli
