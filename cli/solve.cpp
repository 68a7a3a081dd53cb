#include <chrono>

#include <fmt/format.h>

#include <tilework/tilework.hpp>

#include "report.hpp"
#include "system.hpp"

namespace tilework::cli {
namespace {

template <Scalar T>
struct Solution {
  Method method;
  Outcome outcome = {};
  Matrix<T> x = {};
  /// Of the factorization and the solve alone.
  double seconds = 0;
  double condition = 0;
  double backward_error = 0;

  bool singular_to_working_precision() const { return !(condition * unit_roundoff<T> < 1); }
};

template <Scalar T>
Solution<T> solve_by(Method method, const Context& context, const System<T>& system, Progress& progress) {
  progress.begin(method == Method::lu ? "factoring (LU)" : "factoring (Cholesky)");
  const FactorOptions options{.progress = [&](double fraction) { progress.advance(fraction); }};
  Solution<T> solution{.method = method, .x = to_array(context, system.b)};
  Matrix<T> work = to_array(context, system.a);
  Vector<Index> pivots(work.rows());
  const LuFactors<T> factors = lu_factors(work, pivots);

  const auto start = std::chrono::steady_clock::now();
  solution.outcome =
      method == Method::lu ? lu_factor(context, work, pivots, options) : cholesky_factor(context, lower(work), options);
  if (!solution.outcome.ok()) return solution;
  progress.begin("solving");
  method == Method::lu ? lu_solve(context, factors, solution.x) : cholesky_solve(context, lower(work), solution.x);
  solution.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();

  progress.begin("checking");
  const Real<T> norm = one_norm(context, system.a);
  solution.condition =
      method == Method::lu ? lu_condition(context, factors, norm) : cholesky_condition(context, lower(work), norm);
  solution.backward_error = backward_error(context, system.a, solution.x, system.b);
  return solution;
}

template <Scalar T>
Solution<T> solve_system(const SolveOptions& options, const Context& context, const System<T>& system,
                         Progress& progress) {
  if (options.method == Method::lu || !is_hermitian(context, system.a)) {
    if (options.method != Method::cholesky) return solve_by(Method::lu, context, system, progress);
    throw Unsolvable(fmt::format("{}: the matrix is not {}, so Cholesky does not apply; use --method lu", *options.a,
                                 RealScalar<T> ? "symmetric" : "Hermitian"));
  }
  Solution<T> by_cholesky = solve_by(Method::cholesky, context, system, progress);
  const bool factored = by_cholesky.outcome.ok();
  if (options.method == Method::cholesky || (factored && !by_cholesky.singular_to_working_precision()))
    return by_cholesky;

  // Rounding can carry Cholesky through a matrix that is exactly singular, so LU has the last word on that too.
  if (!factored) by_cholesky.x = {};
  Solution<T> by_lu = solve_by(Method::lu, context, system, progress);
  return std::move(factored && by_lu.outcome.ok() ? by_cholesky : by_lu);
}

template <Scalar T>
std::string spelled(T x) {
  if constexpr (ComplexScalar<T>) return fmt::format("{:.6g}{:+.6g}i", x.real(), x.imag());
  return fmt::format("{:.6g}", std::real(x));
}

/// The start of the first column.
template <Scalar T>
std::string preview(const Matrix<T>& x) {
  const Index shown = std::min<Index>(x.empty() ? 0 : x.rows(), RealScalar<T> ? 8 : 4);
  std::string text;
  for (Index i = 0; i < shown; ++i) text.append(i > 0 ? "  " : "").append(spelled(x(i, 0)));
  return shown < x.size() ? text + "  … (-o FILE saves all of it)" : text;
}

template <Scalar T>
Report describe(const SolveOptions& options, const Context& context, const Solution<T>& solution) {
  const Index n = solution.x.rows();
  const Index sides = solution.x.cols();
  const std::string source = options.a.value_or("random");
  const std::string device = to_string(context.device());
  const std::string isa(to_string(context.isa()));
  const bool by_lu = solution.method == Method::lu;
  const double operations =
      (RealScalar<T> ? 1 : 4) * std::pow(n, 2) * static_cast<double>((by_lu ? 2 : 1) * n + 6 * sides) / 3;
  const double gflops = 1e-9 * operations / solution.seconds;

  Report report;
  report.add("matrix", fmt::format("{0}, {1}×{1} {2}", source, n, scalar_name<T>),
             {{"matrix", source}, {"rows", n}, {"cols", n}, {"type", std::string(scalar_name<T>)}});
  report.add("right side",
             options.b ? fmt::format("{}, {}", *options.b, counted(sides, "column")) : "A·1, so x should be all ones",
             {{"right_hand_sides", sides}});
  report.add("method", by_lu ? "LU with partial pivoting" : "Cholesky",
             {{"method", std::string(by_lu ? "lu" : "cholesky")}});
  report.add("device", fmt::format("{}, {}, {}", device, isa, counted(context.threads(), "thread")),
             {{"device", device}, {"isa", isa}, {"threads", Index{context.threads()}}, {"ranks", Index{1}}});
  report.add("time",
             fmt::format("{}, {:.1f} GFLOP/s",
                         solution.seconds < 1 ? fmt::format("{:.3g} ms", 1e3 * solution.seconds)
                                              : fmt::format("{:.2f} s", solution.seconds),
                         gflops),
             {{"seconds", solution.seconds}, {"gflops", gflops}});
  report.add("backward error", fmt::format("{:.1e}", solution.backward_error),
             {{"backward_error", solution.backward_error}});
  report.add(
      "condition", fmt::format("{:.1e}", solution.condition),
      {{"condition", solution.condition}, {"singular_to_working_precision", solution.singular_to_working_precision()}});
  if (!options.b) {
    double error = 0;
    for (Index i = 0; i < n; ++i) error = std::max<double>(error, std::abs(solution.x(i, 0) - T{1}));
    report.add("forward error", fmt::format("{:.1e}", error), {{"forward_error", error}});
  }
  if (options.output) {
    report.add("solution", "written to " + *options.output, {{"output", *options.output}});
  } else {
    report.add("solution", preview(solution.x));
  }
  return report;
}

template <Scalar T>
void solve_in(const SolveOptions& options, const Context& context, SystemSource& source,
              std::optional<Progress>& progress) {
  const std::string name = options.a.value_or("--random");
  const Solution<T> solution = solve_system(options, context, source.load<T>(context, *progress), *progress);
  if (!solution.outcome.ok()) throw Unsolvable(fmt::format("{}: {}", name, solution.outcome.message()));
  const Matrix<T>& x = solution.x;
  if (!std::all_of(x.data(), x.data() + x.size(), is_finite<T>) || std::isnan(solution.backward_error)) {
    throw Unsolvable(fmt::format("{}: solving overflows {}: the matrix is nearly singular, or the system needs scaling",
                                 name, scalar_name<T>));
  }

  const bool to_stdout = options.output == "/dev/stdout";
  to_stdout ? progress.reset() : progress->begin("writing");
  if (options.output)
    source.b_is_vector() ? write_matrix(*options.output, x.view().col(0)) : write_matrix(*options.output, x);
  progress.reset();

  describe(options, context, solution).print(to_stdout ? stderr : stdout, options.json);
  std::fflush(stdout);
  if (source.assumption()) fmt::print(stderr, "tilework: note: {}\n", *source.assumption());
  if (solution.singular_to_working_precision()) {
    fmt::print(stderr,
               "tilework: warning: {}: the matrix is singular to working precision (condition {:.1e}), so the solution "
               "may have no correct digits\n",
               name, solution.condition);
  } else if (constexpr double stable = 1000 * unit_roundoff<T>; solution.backward_error > stable) {
    fmt::print(stderr, "tilework: warning: {}: the backward error is large, so the solution is not accurate\n", name);
  }
}

}  // namespace

void solve(const SolveOptions& options) {
  const Context context(options.context);
  if (context.device().is_gpu()) throw Error("solving runs only on the CPU, not on " + to_string(context.device()));
  if (options.output) require_writable(*options.output);
  if (std::error_code absent;
      options.a && options.output && std::filesystem::equivalent(*options.a, *options.output, absent)) {
    throw Error(fmt::format("{}: the solution would replace the matrix; give -o another name", *options.output));
  }
  std::optional<Progress> progress(std::in_place);
  progress->begin("reading");
  SystemSource source(options);
  const bool single = options.precision == Precision::f32;
  const auto solve_as = source.is_complex() ? (single ? solve_in<std::complex<float>> : solve_in<std::complex<double>>)
                                            : (single ? solve_in<float> : solve_in<double>);
  solve_as(options, context, source, progress);
}

}  // namespace tilework::cli
