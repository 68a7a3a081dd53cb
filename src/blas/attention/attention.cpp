#include "blas/attention/problem.hpp"
#include "blas/mixed/checks.hpp"
#include "runtime/dispatch.hpp"

namespace tilework {

using namespace blas;

void attention(const Context& context, const AnyTensor& queries, const AnyTensor& keys, const AnyTensor& values,
               const AnyTensor& output, const AttentionOptions& options) {
  const array::CallChecker call("attention", context);
  const std::array tensors{&queries, &keys, &values, &output};
  if (!std::ranges::all_of(tensors, [](const AnyTensor* x) { return x->rank == 4; })) {
    call.refuse("each operand must have four axes: feature, position, head and batch");
  }
  const NumberFormat format = queries.format;
  if ((format != NumberFormat::f32 && element_size(format) != 2) ||
      !std::ranges::all_of(tensors, [&](const AnyTensor* x) { return x->format == format; })) {
    call.refuse("the queries, keys, values and output are {}, {}, {} and {}, but must all be f32, all f16 or all bf16",
                to_string(format), to_string(keys.format), to_string(values.format), to_string(output.format));
  }
  const detail::AnyView q = view_of(queries), k = view_of(keys), v = view_of(values);
  call.writes_on_device({"output", view_of(output)}, {{"queries", q}, {"keys", k}, {"values", v}});
  const auto [features, query_count, heads, batch, unused] = queries.extents;
  const Index key_heads = keys.extents[2];
  call.require(keys.extents[0] == features && keys.extents[3] == batch, {"queries", q}, {"keys", k},
               "their features and batches must be equal");
  call.require(key_heads == 0 ? heads == 0 : heads % key_heads == 0, {"queries", q}, {"keys", k},
               "the queries' heads must be a multiple of the keys'");
  call.require(std::ranges::equal(k.extents.subspan(1), v.extents.subspan(1)), {"keys", k}, {"values", v},
               "their positions, heads and batches must be equal");
  if (const Indices<4> wanted{values.extents[0], query_count, heads, batch};
      !std::ranges::equal(wanted, output.shape())) {
    call.refuse("output is {}, but must be {}", array::shape_of(output.shape()), array::shape_of(wanted));
  }
  const auto scale = static_cast<float>(options.scale.value_or(1 / std::sqrt(std::max<Index>(features, 1))));
  if (!is_finite(scale)) call.refuse("the scale is {}, but must be finite", scale);
  if (std::ranges::min(output.shape()) == 0) return;

  const Index key_count = keys.extents[1];
  const Index reach = options.causal == Causal::no           ? key_count
                      : options.causal == Causal::from_start ? 1
                                                             : key_count - query_count + 1;
  runtime::kernels<AttentionKernels>(context).attend(context, {queries, keys, values, output, scale, reach});
}

}  // namespace tilework
