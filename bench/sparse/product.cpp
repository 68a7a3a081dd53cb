// The bytes a second of a sparse product with a vector, counted as for compressed rows with 32-bit integers.
#include <cstring>

#include <tilework/base/detail/arithmetic.hpp>
#include <tilework/runtime/parallel.hpp>

#include "sparse/problems.hpp"
#include "sparse/solvers.hpp"

namespace tilework::bench {
namespace {

/// With `optimizes`, MKL may first convert the matrix, as `to_operator` does.
double time_mkl(const std::string& library, RivalsMatrix& a, bool optimizes, const double* x, double* y) {
  struct Description {
    int type = 20, mode = 0, diagonal = 0;  // General.
  };
  constexpr int not_transposed = 10, expected_calls = 1000;
  const auto function = [&]<class... Arguments>(const char* name, Arguments... arguments) {
    const auto call = reinterpret_cast<int (*)(Arguments...)>(load_symbol(library, name));
    return [=] { require(call(arguments...) == 0, name); };
  };
  void* handle = nullptr;
  function("mkl_sparse_d_create_csr", &handle, 0, a.n, a.n, a.pointers.data(), a.pointers.data() + 1, a.indices.data(),
           a.values.data())();
  if (optimizes) {
    function("mkl_sparse_set_mv_hint", handle, not_transposed, Description(), expected_calls)();
    function("mkl_sparse_optimize", handle)();
  }
  return best_time_of(function("mkl_sparse_d_mv", not_transposed, 1.0, handle, Description(), x, 0.0, y));
}

/// Half of the bytes are read, and half are written.
double time_memcpy(Index bytes) {
  const std::vector<char> from(bytes / 2, 1);
  std::vector<char> to(from.size());
  const int threads = default_context().threads();
  return best_time_of([&] {
    parallel_for_blocks(threads, bytes / 2, divide_up(bytes / 2, threads),
                        [&](Index first, Index count) { std::memcpy(to.data() + first, from.data() + first, count); });
  });
}

double run(const Arguments& arguments) {
  const std::string& who = arguments[0];
  const SparseMatrix<double> problem = sparse_problem(arguments[2]);
  const Index n = problem.rows(), bytes = 12 * problem.entries() + 20 * n;
  if (who == "memcpy") return 1e-9 * static_cast<double>(bytes) / time_memcpy(bytes);

  RivalsMatrix a(problem, Compression::rows, [](Index, Index) { return true; });
  const SparseView<double> view = compressed_rows({n, n}, a.pointers, a.indices, a.values);
  const Matrix<double> x = random_input<double>(n, 1, 1);
  Matrix<double> y(n, 1);
  double seconds = 0;
  if (who == "rows") {
    seconds = best_time_of([&] { sparse_multiply(default_context(), view, x, y); });
  } else if (who == "operator") {
    const LinearOperator<double> prepared = to_operator(default_context(), view);
    seconds = best_time_of([&] { prepared.apply(x.view(), y.view()); });
  } else {
    seconds = time_mkl(arguments[1], a, who == "mkl-optimized", x.data(), y.data());
  }
  require(solution_error(one_thread(), problem, x, y) * static_cast<double>(n) < 1e-14, "the product is wrong");
  return 1e-9 * static_cast<double>(bytes) / seconds;
}

}  // namespace
}  // namespace tilework::bench

int main(int argc, char** argv) {
  return tilework::bench::report({argv, argv + argc}, 3, "rows|operator|mkl|mkl-optimized|memcpy LIBRARY PROBLEM",
                                 tilework::bench::run);
}
