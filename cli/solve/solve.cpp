#include <tilework/blas/gemm.hpp>
#include <tilework/blas/vector.hpp>

#include "solve/findings.hpp"
#include "solve/system.hpp"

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
  const Context& context = job.context();
  const System<T> system = source.load<T>(context, job.progress());
  const SystemShape shape{system.a.rows(), system.a.cols(), system.b.cols(), scalar_name<T>, ComplexScalar<T>};
  Matrix<T> x(shape.cols, shape.sides);
  Findings findings{solve_system(job.worker(), system.a, system.b, x, policy_for(options, &job.progress()))};
  require_solved(options, shape, findings);
  if (findings.method == Method::ldl) job.stay_on_cpu("the factors of LDL");
  if (findings.band || findings.method == Method::triangular) job.stay_on_cpu("solutions with bands and triangles");
  if (source.b_is_vector()) {
    job.write(options.output, x.view().col(0));
  } else {
    job.write(options.output, x);
  }
  job.commit();

  findings.normwise_error = findings.rank ? least_squares_error(context, system.a, x, system.b)
                                          : backward_error(context, system.a, x, system.b);
  if (findings.rank) findings.residual = largest_residual(context, system, x);
  if (!options.b && findings.rank.value_or(shape.cols) == shape.cols) {
    double& error = findings.forward_error.emplace();
    for (Index i = 0; i < shape.cols; ++i) error = std::max<double>(error, std::abs(x(i, 0) - T{1}));
  }
  Report report = describe(job, options, shape, findings);
  job.add_result<T>(report, "solution", options.output, x.view());
  job.print(report);
  print_warnings(options, shape, findings, source.assumption());
}

}  // namespace

void solve(const SolveOptions& options) {
  if (options.grid.value_or(std::array{1, 1}) != std::array{1, 1})
    throw Error("--grid needs as many ranks: start the command with mpiexec or srun");
  Job job("solve", options, {options.output});
  SystemSource source(options);
  source.require_room();
  with_scalar(job.precision_for(source.a(), source.b()), source.is_complex(),
              [&]<Scalar T>(T) { solve_in<T>(job, options, source); });
}

}  // namespace tilework::cli
