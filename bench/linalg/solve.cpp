// Times all of `solve`, with its checks and any failed attempt. Prints GFLOP/s, counting the factorization alone.
#include <map>

#include <tilework/linalg/qr.hpp>
#include <tilework/linalg/solve.hpp>

#include "measure.hpp"

namespace tilework::bench {
namespace {

/// Each gives a singular value, from how far down the diagonal it is.
const std::map<std::string, double (*)(double)> spectra{
    {"geometric-1e6", [](double place) { return std::pow(1e-6, place); }},
    {"geometric-1e8", [](double place) { return std::pow(1e-8, place); }},
    {"geometric-1e12", [](double place) { return std::pow(1e-12, place); }},
    {"geometric-1e18", [](double place) { return std::pow(1e-18, place); }},
    {"two-clusters-1e4", [](double place) { return place < 0.5 ? 1 : 1e-4; }},
    {"two-clusters-1e10", [](double place) { return place < 0.5 ? 1 : 1e-10; }},
    {"half-rank", [](double place) { return place < 0.5 ? 1.0 : 0.0; }},
    {"one-small-1e9", [](double place) { return place < 1 ? 1 : 1e-9; }},
    {"one-small-1e13", [](double place) { return place < 1 ? 1 : 1e-13; }},
};

Matrix<double> matrix_of(const std::string& kind, Index n) {
  if (kind == "LU") return random_input<double>(n, n, 1);
  if (kind == "Cholesky") return positive_definite_input<double>(n);
  Matrix<double> a(n, n);
  for (Index i = 0; i < n; ++i) a(i, i) = spectra.at(kind)(static_cast<double>(i) / static_cast<double>(n - 1));
  apply_q(default_context(), qr(random_input<double>(n, n, 1)).reflectors(), a);
  apply_q(default_context(), qr(random_input<double>(n, n, 2)).reflectors(), a, {.side = Side::right});
  return a;
}

double run(const Arguments& arguments) {
  const Index n = std::stoi(arguments[1]);
  const Matrix<double> a = matrix_of(arguments[0], n), b = random_input<double>(n, 1, 3);
  Matrix<double> x(n, 1);
  SolveOptions options{.allows_singular = true};
  if (arguments[2] == "double") options.mixed = false;
  const double seconds = best_time_of([&] { solve_system(default_context(), a, b, x, options).require_ok(); });
  require(backward_error(default_context(), a, x, b) < unit_roundoff<double>, "the answer is wrong");
  return (arguments[0] == "Cholesky" ? 1 : 2) * std::pow(n, 3) / 3 / seconds / 1e9;
}

}  // namespace
}  // namespace tilework::bench

int main(int argc, char** argv) {
  return tilework::bench::report({argv, argv + argc}, 3, "LU|Cholesky|SPECTRUM N auto|double", tilework::bench::run);
}
