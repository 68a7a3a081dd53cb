// Products, convolutions and attention, on memory that the Python side has described and keeps alive.
#include <nanobind/stl/array.h>
#include <nanobind/stl/complex.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/vector.h>

#include <tilework/array/copy.hpp>
#include <tilework/blas/attention.hpp>
#include <tilework/blas/block_scaled.hpp>
#include <tilework/blas/convolution.hpp>

#include "bindings.hpp"

namespace tilework::python {
namespace {

using Gpu = std::optional<std::uint16_t>;

Device device_of(Gpu gpu) { return gpu ? Device::gpu(*gpu) : Device::cpu(); }

void make_matrix(AnyMatrix* self, std::uintptr_t address, NumberFormat format, Indices<3> extents, Indices<3> strides,
                 Gpu gpu) {
  new (self) AnyMatrix(View<double, 3>(nullptr, extents, strides, device_of(gpu)));
  self->data = pointer_to(address);
  self->format = format;
}

void make_tensor(AnyTensor* self, std::uintptr_t address, NumberFormat format, const std::vector<Index>& extents,
                 const std::vector<Index>& strides, Gpu gpu) {
  new (self) AnyTensor;
  if (extents.size() > self->extents.size() || strides.size() != extents.size())
    throw Error("a tensor has up to 5 axes");
  self->data = pointer_to(address);
  self->format = format;
  self->device = device_of(gpu);
  self->rank = static_cast<int>(extents.size());
  std::ranges::copy(extents, self->extents.begin());
  std::ranges::copy(strides, self->strides.begin());
}

void make_weights(Weights* self, const AnyMatrix& b, bool is_unsigned, const std::optional<AnyMatrix>& scales,
                  const std::optional<AnyMatrix>& zero_points, Index group_size, int bits, bool two_of_four, Gpu gpu) {
  new (self)
      Weights(context_on(device_of(gpu)), {b, is_unsigned}, {scales, group_size, bits, zero_points, two_of_four});
}

nb::bytes serialize(const Weights& weights) {
  const std::vector<std::byte> bytes = weights.serialize(context_on(weights.device()));
  return nb::bytes(bytes.data(), bytes.size());
}

Weights deserialize(const nb::bytes& bytes, Gpu gpu) {
  return Weights::deserialize(context_on(device_of(gpu)), {static_cast<const std::byte*>(bytes.data()), bytes.size()});
}

void make_block_scaled(BlockScaledView* self, BlockFormat format, Indices<2> extents, Indices<2> block,
                       const std::array<AnyMatrix, 3>& arrays, bool is_transposed) {
  new (self) BlockScaledView{format,
                             extents,
                             block,
                             arrays[0].as<const std::uint8_t>(),
                             arrays[1].as<const std::uint8_t>(),
                             arrays[2].as<const float>(),
                             is_transposed};
}

/// Fills Python's own arrays, which have the extents that the format implies.
void quantize_into(const AnyMatrix& x, BlockFormat format, Indices<2> block, const std::array<AnyMatrix, 3>& arrays) {
  const Context& context = context_on(x.device);
  const BlockScaled quantized(context, x, format, block);
  copy(context, quantized.view().codes, arrays[0].as<std::uint8_t>());
  copy(context, quantized.view().scale_codes, arrays[1].as<std::uint8_t>());
  copy(context, quantized.view().scales, arrays[2].as<float>());
}

void make_product(GemmCall* self, const AnyMatrix& a, const AnyMatrix& b, const Weights* weights, const AnyMatrix& c,
                  const GemmOptions& options) {
  new (self) GemmCall{a, weights != nullptr ? AnyFactor(*weights) : AnyFactor(b), c, options};
}

void make_options(GemmOptions* self, std::complex<double> alpha, std::complex<double> beta,
                  const std::array<std::optional<AnyMatrix>, 6>& operands, Activation activation,
                  std::array<double, 2> limits, bool tf32, bool tf32x3, int split_k,
                  const std::array<std::optional<std::pair<Reducer, AnyMatrix>>, 2>& reductions) {
  const auto& [row_scales, col_scales, bias, addend, multiplier, before_activation] = operands;
  new (self) GemmOptions{alpha, beta,    row_scales, col_scales, bias,   activation, limits[0],        limits[1],
                         tf32,  split_k, {},         tf32x3,     addend, multiplier, before_activation};
  if (reductions[0]) self->row_reduction = Reduction{reductions[0]->first, reductions[0]->second};
  if (reductions[1]) self->col_reduction = Reduction{reductions[1]->first, reductions[1]->second};
}

/// Settings beyond the convolution's dimensions are not read.
void make_window(ConvolutionOptions* self, Indices<3> stride, Indices<3> padding, Indices<3> dilation, Index groups) {
  new (self) ConvolutionOptions{stride, padding, dilation, groups};
  for (PerAxis* setting : {&self->stride, &self->padding, &self->dilation}) setting->axes = 0;
}

/// Binds a call that reads two operands and writes a tensor.
template <class Second>
void bind_convolution(nb::module_& core, const char* name,
                      void (*call)(const Context&, const AnyTensor&, const Second&, const AnyTensor&,
                                   const ConvolutionOptions&)) {
  const auto run = [call](const AnyTensor& first, const Second& second, const AnyTensor& output,
                          ConvolutionOptions window, const GemmOptions& product) {
    window.product = product;
    call(context_on(output.device), first, second, output, window);
  };
  core.def(name, run, without_gil);
}

template <class Enum>
void bind_enum(nb::module_& core, const char* name, std::span<const char* const> members) {
  nb::enum_<Enum> type(core, name);
  for (int k = 0; const char* member : members) type.value(member, static_cast<Enum>(k++));
}

void multiply(const std::vector<GemmCall>& group) {
  if (group.empty()) return;
  const auto& [a, b, c, options] = group[0];
  const Context& context = context_on(c.device);
  if (group.size() == 1) {
    gemm(context, a, b, c, options);
  } else {
    gemm_grouped(context, group);
  }
}

}  // namespace

void bind_products(nb::module_& core) {
  bind_enum<NumberFormat>(core, "NumberFormat", detail::number_format_names);
  bind_enum<Activation>(core, "Activation", std::array{"none", "relu", "gelu", "silu"});
  bind_enum<Reducer>(core, "Reducer", std::array{"sum", "sum_of_squares", "max", "min", "max_magnitude"});
  bind_enum<Causal>(core, "Causal", std::array{"no", "from_start", "from_end"});
  bind_enum<BlockFormat>(core, "BlockFormat",
                         std::array{"mxfp8_e4m3", "mxfp8_e5m2", "mxfp4", "nvfp4", "fp8_e4m3", "fp8_e5m2"});
  core.def("sum_format", sum_format);
  core.def("can_store", can_store);

  const auto any = nb::arg().none();
  nb::class_<AnyMatrix>(core, "Matrix").def("__init__", make_matrix, any, any, any, any, any);
  nb::class_<AnyTensor>(core, "Tensor").def("__init__", make_tensor, any, any, any, any, any);
  nb::class_<Weights>(core, "Weights")
      .def("__init__", make_weights, any, any, any, any, any, any, any, any, without_gil)
      .def("nbytes", &Weights::bytes)
      .def("shape", [](const Weights& weights) { return std::pair(weights.rows(), weights.cols()); })
      .def("format", &Weights::format)
      .def("serialize", serialize);
  core.def("deserialize_weights", deserialize, any, any);
  nb::class_<GemmOptions>(core, "Options").def("__init__", make_options);
  nb::class_<GemmCall>(core, "Product").def("__init__", make_product, any, any, any, any, any);
  core.def("multiply_group", multiply, without_gil);

  nb::class_<BlockScaledView>(core, "BlockScaled").def("__init__", make_block_scaled);
  core.def("quantize", quantize_into, without_gil);
  core.def(
      "dequantize",
      [](const BlockScaledView& x, const AnyMatrix& values) { dequantize(context_on(values.device), x, values); },
      without_gil);
  core.def(
      "block_scaled_weights", [](const BlockScaledView& b, Gpu gpu) { return Weights(context_on(device_of(gpu)), b); },
      any, any, without_gil);
  core.def(
      "multiply_block_scaled",
      [](const BlockScaledView& a, const BlockScaledView& b, const AnyMatrix& c, const GemmOptions& options) {
        gemm(context_on(c.device), a, b, c, options);
      },
      without_gil);

  nb::class_<ConvolutionOptions>(core, "Window").def("__init__", make_window);
  nb::class_<Filters>(core, "Filters")
      .def(
          "__init__",
          [](Filters* self, const AnyTensor& filters, Index groups, Gpu gpu) {
            new (self) Filters(context_on(device_of(gpu)), filters, groups);
          },
          any, any, any, without_gil);
  core.def("convolution_extents",
           [](const std::vector<Index>& input, const std::vector<Index>& filters, const ConvolutionOptions& window) {
             return convolution_extents(std::span(input), std::span(filters), window);
           });
  bind_convolution<AnyTensor>(core, "convolve", convolve);
  bind_convolution<Filters>(core, "convolve", convolve);
  bind_convolution<AnyTensor>(core, "convolution_input_gradient", convolution_input_gradient);
  bind_convolution<AnyTensor>(core, "convolution_filter_gradient", convolution_filter_gradient);
  core.def(
      "attention",
      [](const std::array<AnyTensor, 4>& tensors, std::optional<double> scale, Causal causal) {
        attention(context_on(tensors[3].device), tensors[0], tensors[1], tensors[2], tensors[3], {scale, causal});
      },
      any, any, any, without_gil);
}

}  // namespace tilework::python
