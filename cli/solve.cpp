#include <tilework/blas/vector.hpp>

#include "job.hpp"
#include "methods.hpp"

namespace tilework::cli {
namespace {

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
void solve_in(Job& job, const SolveOptions& options, SystemSource& source) {
  const System<T> system = source.load<T>(job.context(), job.progress());
  const SystemShape shape{system.a.rows(), system.a.cols(), system.b.cols(), scalar_name<T>, ComplexScalar<T>};
  Solution<T> solution = solve_system(options, job, shape, system);
  const Matrix<T>& x = solution.x;
  require_solved(options, shape, solution, std::all_of(x.data(), x.data() + x.size(), is_finite<T>));
  if (solution.method == Method::ldl) job.stay_on_cpu("the factors of LDL");
  source.b_is_vector() ? job.write(options.output, x.view().col(0)) : job.write(options.output, x);

  if (solution.rank) solution.residual = largest_residual(job.context(), system, x);
  if (!options.b && solution.rank.value_or(shape.cols) == shape.cols) {
    double& error = solution.forward_error.emplace();
    for (Index i = 0; i < shape.cols; ++i) error = std::max<double>(error, std::abs(x(i, 0) - T{1}));
  }
  Report report = describe(job, options, shape, solution);
  job.add_result(report, "solution", options.output, x.view());
  job.print(report);
  print_warnings(options, shape, solution, source.assumption());
}

}  // namespace

void solve(const SolveOptions& options) {
  if (options.grid.value_or(std::array{1, 1}) != std::array{1, 1})
    throw Error("--grid needs as many ranks: start the command with mpiexec or srun");
  Job job("solve", options, {options.output});
  SystemSource source(options);
  with_scalar(options.precision, source.is_complex(), [&]<Scalar T>(T) { solve_in<T>(job, options, source); });
}

}  // namespace tilework::cli
