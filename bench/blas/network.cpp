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
    const Context& context = default_context();
    const ConvolutionOptions options{.stride = problem.stride, .padding = problem.padding, .groups = problem.groups};
    if (problem.direction == Direction::input_gradient) {
      return best_time_of(
          [&] { convolution_input_gradient(context, problem.output, problem.filters, problem.input, options); });
    }
    if (problem.direction == Direction::filter_gradient) {
      return best_time_of(
          [&] { convolution_filter_gradient(context, problem.input, problem.output, problem.filters, options); });
    }
    const Filters packed(context, problem.filters, problem.groups);
    return best_time_of([&] { convolve(context, problem.input, packed, problem.output, options); });
  }
};

}  // namespace
}  // namespace tilework::bench

int main(int argc, char** argv) {
  return tilework::bench::report_network({argv, argv + argc}, tilework::bench::Time());
}
