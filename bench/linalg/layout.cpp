// An f64 operation through the C++ interface, on column-major or row-major matrices. Prints GFLOP/s, or the megabytes
// that the process grows by while it runs once.
#include <sys/resource.h>

#include <tilework/linalg/cholesky.hpp>
#include <tilework/linalg/diagnostics.hpp>
#include <tilework/linalg/lu.hpp>

#include "measure.hpp"

namespace tilework::bench {
namespace {

double peak_megabytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return static_cast<double>(usage.ru_maxrss) * 1024e-6;
}

double run(const Arguments& arguments) {
  const std::string& operation = arguments[1];
  const Index n = std::stoi(arguments[3]);
  const auto laid_out = [&](auto view) { return arguments[2] == "row" ? view.transposed() : view; };
  const Context& context = default_context();

  const Matrix<double> input =
      operation == "cholesky" ? positive_definite_input<double>(n) : random_input<double>(n, n, 1);
  Matrix<double> output(n, n);
  Vector<Index> pivots(n);
  const MatrixView<const double> a = laid_out(input.view());
  const MatrixView<double> work = laid_out(output.view());
  const auto restore = [&] { copy(one_thread(), a, work); };
  const auto operate = [&] {
    if (operation == "gemm") gemm(context, a, a, work);
    if (operation == "lu") lu_factor(context, work, pivots).require_ok();
    if (operation == "cholesky") cholesky_factor(context, lower(work)).require_ok();
  };

  if (arguments[0] == "memory") {
    restore();
    const double before = peak_megabytes();
    operate();
    return peak_megabytes() - before;
  }
  const double seconds = best_time_of(restore, operate);

  const Matrix<double> b = random_input<double>(n, 1, 2);
  Matrix<double> x = to_array(b);
  if (operation == "lu") lu_solve(context, lu_factors(work, pivots), x);
  if (operation == "cholesky") cholesky_solve(context, lower(work), x);
  const double error = operation == "gemm" ? backward_error(context, a, matmul(a, b), matmul(work, b))
                                           : backward_error(context, a, x, b);
  require(error < 30 * unit_roundoff<double>, "the answer is wrong");
  return (operation == "gemm" ? 2 : operation == "lu" ? 2.0 / 3 : 1.0 / 3) * std::pow(n, 3) * 1e-9 / seconds;
}

}  // namespace
}  // namespace tilework::bench

int main(int argc, char** argv) {
  return tilework::bench::report({argv, argv + argc}, 4, "speed|memory gemm|lu|cholesky column|row N",
                                 tilework::bench::run);
}
