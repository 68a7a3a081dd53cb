// Times one sparse solver on one problem, and checks its answer.
#include <fstream>

#include <malloc.h>

#include "sparse/problems.hpp"
#include "sparse/solvers.hpp"

namespace tilework::bench {
namespace {

std::unique_ptr<SparseSolver> make_solver(const std::string& name, const std::string& library,
                                          const SparseView<double>& a) {
  if (name == "tilework") return std::make_unique<OurSolver>(a);
  const SparseMethod method = factorize(one_thread(), a).method();
  const Kind kind = method == SparseMethod::cholesky ? Kind::definite
                    : method == SparseMethod::ldl    ? Kind::indefinite
                                                     : Kind::general;
#if TILEWORK_HAS_SUITESPARSE
  if (name == "suitesparse" && kind == Kind::definite) return std::make_unique<Cholmod>(library, a);
  if (name == "suitesparse") return std::make_unique<Umfpack>(library, a);
#endif
  require(name == "pardiso", "no solver is called " + name);
  return std::make_unique<Pardiso>(library, a, kind);
}

double status_megabytes(const std::string& key) {
  std::ifstream status("/proc/self/status");
  std::string word;
  while (status >> word && word != key) {
  }
  double kibibytes = 0;
  status >> kibibytes;
  return kibibytes * 1024 / 1e6;
}

/// The most resident memory beyond what the process holds before, without the pages of code that are read in.
template <class Work>
double peak_megabytes_of(const Work& work) {
  malloc_trim(0);
  std::ofstream("/proc/self/clear_refs") << 5;  // Resets the peak.
  const double before = status_megabytes("RssAnon:");
  work();
  return status_megabytes("VmHWM:") - status_megabytes("RssFile:") - before;
}

double run(const Arguments& arguments) {
  const std::string& measure = arguments[0];
  const SparseMatrix<double> a = sparse_problem(arguments[3]);
  Vector<double> x(a.rows());
  fill_random(one_thread(), as_matrix(x), 1);
  const Vector<double> b = matmul(one_thread(), a, x);
  fill(one_thread(), x, 0);
  const std::unique_ptr<SparseSolver> solver = make_solver(arguments[1], arguments[2], a);
  const auto from_scratch = [&] { solver->solve_from_scratch(b, x); };

  double result = 0;
  if (measure == "memory") {
    result = peak_megabytes_of(from_scratch);
  } else if (measure == "refactor") {
    solver->analyse();
    result = 1 / best_time_of([&] { solver->factor(); });
    solver->solve(b, x);
  } else {
    result = 1 / best_time_of(from_scratch);
    if (measure == "rate") result *= 1e-9 * predict_cost(one_thread(), a).operations;
  }
  const double error = solution_error(one_thread(), a, x, b) * static_cast<double>(a.rows());
  require(error <= (arguments[1] == "tilework" ? 1e-14 : 1e-8), fmt::format("the backward error is {}", error));
  return result;
}

}  // namespace
}  // namespace tilework::bench

int main(int argc, char** argv) {
  return tilework::bench::report({argv, argv + argc}, 4,
                                 "scratch|refactor|memory|rate tilework|pardiso|suitesparse LIBRARY PROBLEM",
                                 tilework::bench::run);
}
