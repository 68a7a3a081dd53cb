// The same problems for oneDNN. Its primitives are made off the clock, and so is its own arrangement of the filters.
#include <oneapi/dnnl/dnnl.hpp>

#include "blas/network.hpp"

namespace tilework::bench {
namespace {

using Type = dnnl::memory::data_type;
using Tag = dnnl::memory::format_tag;

template <class T>
constexpr Type type_of = std::same_as<T, float>      ? Type::f32
                         : std::same_as<T, BFloat16> ? Type::bf16
                         : sizeof(T) == 1            ? Type::s8
                                                     : Type::s32;

class Time {
 public:
  template <class T>
  double operator()(Matmul<T>& problem) const {
    const dnnl::memory a = memory(problem.a, {problem.n, problem.n}, Tag::ab),
                       b = memory(problem.b, {problem.n, problem.n}, Tag::ab);
    const dnnl::memory c = memory(problem.c, {problem.n, problem.n}, Tag::ab);
    require(!problem.has_gelu, "only plain products are compared");
    return time(dnnl::matmul({engine_, a.get_desc(), b.get_desc(), c.get_desc()}), a, b, c);
  }

  double operator()(Convolution& problem) const {
    const auto as_nchw = [&](Array<float, 4>& x) {
      const auto [channels, width, height, count] = x.extents();
      return memory(x, {count, channels, height, width}, Tag::nhwc);
    };
    dnnl::memory input = as_nchw(problem.input), filters = as_nchw(problem.filters), output = as_nchw(problem.output);
    const dnnl::convolution_forward::primitive_desc plan(
        engine_, dnnl::prop_kind::forward_inference, dnnl::algorithm::convolution_direct, input.get_desc(),
        {filters.get_desc().get_dims(), Type::f32, Tag::any}, output.get_desc(), {problem.stride, problem.stride},
        {1, 1}, {1, 1});
    dnnl::memory arranged(plan.weights_desc(), engine_);
    dnnl::reorder(filters, arranged).execute(stream_, filters, arranged);
    return time(dnnl::convolution_forward(plan), input, arranged, output);
  }

 private:
  template <class T, int Rank>
  dnnl::memory memory(Array<T, Rank>& array, const dnnl::memory::dims& extents, Tag order) const {
    return {{extents, type_of<T>, order}, engine_, array.data()};
  }

  double time(const dnnl::primitive& primitive, const dnnl::memory& input, const dnnl::memory& weights,
              const dnnl::memory& output) const {
    const std::unordered_map<int, dnnl::memory> arguments{
        {DNNL_ARG_SRC, input}, {DNNL_ARG_WEIGHTS, weights}, {DNNL_ARG_DST, output}};
    return best_time_of([&] {
      primitive.execute(stream_, arguments);
      stream_.wait();
    });
  }

  dnnl::engine engine_{dnnl::engine::kind::cpu, 0};
  mutable dnnl::stream stream_{engine_};
};

}  // namespace
}  // namespace tilework::bench

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): without an engine there is nothing to time.
  return tilework::bench::report_network({argv, argv + argc}, tilework::bench::Time());
}
