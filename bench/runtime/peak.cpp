// The f64 multiply-add rate of all threads together, with no memory traffic. Prints GFLOP/s.
#include "peak.hpp"

#include <thread>

#include "measure.hpp"
#include "runtime/dispatch.hpp"

namespace tilework::bench {
namespace {

double run(const Arguments& /*none*/) {
  constexpr Index rounds = 10'000'000;
  const auto multiply_add = runtime::kernels<PeakKernels>(default_context()).multiply_add;
  const int threads = default_context().threads();
  double flops = 0;
  const double seconds = best_time_of([&] {
    std::vector<std::jthread> others(threads - 1);
    for (std::jthread& other : others) other = std::jthread(multiply_add, rounds);
    flops = threads * multiply_add(rounds);
  });
  return flops * 1e-9 / seconds;
}

}  // namespace
}  // namespace tilework::bench

int main(int argc, char** argv) { return tilework::bench::report({argv, argv + argc}, 0, "", tilework::bench::run); }
