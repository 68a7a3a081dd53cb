// A strided batch of small f64 products, in one call. Prints GFLOP/s.
#include "blas/network.hpp"

namespace tilework::bench {
namespace {

double run(const Arguments& arguments) {
  const Index n = std::stol(arguments[0]), count = std::stol(arguments[1]);
  const auto a = small_integers<double, 3>({n, n, count}, 1), b = small_integers<double, 3>({n, n, count}, 2);
  Array<double, 3> c(n, n, count);
  const double seconds = best_time_of([&] { gemm(default_context(), a, b, c); });
  for (Index k = 0; k < count; ++k) {
    double sum = 0;
    for (Index p = 0; p < n; ++p) sum += a(k % n, p, k) * b(p, k / n % n, k);
    require(c(k % n, k / n % n, k) == sum, "the answer is wrong");
  }
  return 2e-9 * static_cast<double>(n * c.size()) / seconds;
}

}  // namespace
}  // namespace tilework::bench

int main(int argc, char** argv) {
  return tilework::bench::report({argv, argv + argc}, 2, "N COUNT", tilework::bench::run);
}
