// The same problems for oneDNN. Its primitives are made off the clock, and so is the forward pass's arrangement of the
// filters. In training they change at every step, so the gradients arrange them on the clock, as ours do.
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
    const dnnl::memory input = as_nchw(problem.input), output = as_nchw(problem.output);
    const auto [channels, taps, unused, count] = problem.filters.extents();
    const Index size = channels * taps * taps, each = count / problem.groups;
    const dnnl::memory::desc grouped({problem.groups, each, channels, taps, taps}, Type::f32,
                                     {each * size, size, 1, taps * channels, channels});
    dnnl::memory filters =
        problem.groups == 1 ? as_nchw(problem.filters) : dnnl::memory(grouped, engine_, problem.filters.data());
    const dnnl::memory::desc any(filters.get_desc().get_dims(), Type::f32, Tag::any);
    const dnnl::memory::dims stride(2, problem.stride), padding(2, problem.padding);
    constexpr auto direct = dnnl::algorithm::convolution_direct;
    const auto kind = problem.direction == Direction::forward ? dnnl::prop_kind::forward_inference
                                                              : dnnl::prop_kind::forward_training;
    const dnnl::convolution_forward::primitive_desc forward(engine_, kind, direct, input.get_desc(), any,
                                                            output.get_desc(), stride, padding, padding);

    if (problem.direction == Direction::input_gradient) {
      const dnnl::convolution_backward_data::primitive_desc plan(engine_, direct, input.get_desc(), any,
                                                                 output.get_desc(), stride, padding, padding, forward);
      const dnnl::memory arranged(plan.weights_desc(), engine_);
      return time({reorder(filters, arranged),
                   {dnnl::convolution_backward_data(plan),
                    {{DNNL_ARG_DIFF_DST, output}, {DNNL_ARG_WEIGHTS, arranged}, {DNNL_ARG_DIFF_SRC, input}}}});
    }
    if (problem.direction == Direction::filter_gradient) {
      const dnnl::convolution_backward_weights::primitive_desc plan(
          engine_, direct, input.get_desc(), any, output.get_desc(), stride, padding, padding, forward);
      const dnnl::memory arranged(plan.diff_weights_desc(), engine_);
      return time({{dnnl::convolution_backward_weights(plan),
                    {{DNNL_ARG_SRC, input}, {DNNL_ARG_DIFF_DST, output}, {DNNL_ARG_DIFF_WEIGHTS, arranged}}},
                   reorder(arranged, filters)});
    }
    dnnl::memory arranged(forward.weights_desc(), engine_);
    dnnl::reorder(filters, arranged).execute(stream_, filters, arranged);
    return time(dnnl::convolution_forward(forward), input, arranged, output);
  }

 private:
  template <class T, int Rank>
  dnnl::memory memory(Array<T, Rank>& array, const dnnl::memory::dims& extents, Tag order) const {
    return {{extents, type_of<T>, order}, engine_, array.data()};
  }

  using Step = std::pair<dnnl::primitive, std::unordered_map<int, dnnl::memory>>;

  static Step reorder(const dnnl::memory& from, const dnnl::memory& to) {
    return {dnnl::reorder(from, to), {{DNNL_ARG_FROM, from}, {DNNL_ARG_TO, to}}};
  }

  double time(const std::vector<Step>& steps) const {
    return best_time_of([&] {
      for (const auto& [primitive, arguments] : steps) primitive.execute(stream_, arguments);
      stream_.wait();
    });
  }

  double time(const dnnl::primitive& primitive, const dnnl::memory& input, const dnnl::memory& weights,
              const dnnl::memory& output) const {
    return time({{primitive, {{DNNL_ARG_SRC, input}, {DNNL_ARG_WEIGHTS, weights}, {DNNL_ARG_DST, output}}}});
  }

  dnnl::engine engine_{dnnl::engine::kind::cpu, 0};
  mutable dnnl::stream stream_{engine_};
};

}  // namespace
}  // namespace tilework::bench

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): without an engine there is nothing to time.
  return tilework::bench::report_network({argv, argv + argc}, tilework::bench::Time());
}
