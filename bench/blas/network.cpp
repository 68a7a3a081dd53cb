#include "blas/network.hpp"

namespace tilework::bench {
namespace {

struct Time {
  template <class T>
  double operator()(Matmul<T>& problem) const {
    const GemmOptions fused{.alpha = problem.gelu_scale, .bias = problem.bias, .activation = Activation::gelu};
    return best_time_of([&] {
      gemm(default_context(), problem.a.transposed(), problem.b.transposed(), problem.c.transposed(),
           problem.has_gelu ? fused : GemmOptions());
    });
  }

  double operator()(Convolution& problem) const {
    return best_time_of([&] {
      convolve(default_context(), problem.input, problem.filters, problem.output,
               {.stride = {problem.stride, problem.stride}, .padding = {1, 1}});
    });
  }
};

}  // namespace
}  // namespace tilework::bench

int main(int argc, char** argv) {
  return tilework::bench::report_network({argv, argv + argc}, tilework::bench::Time());
}
