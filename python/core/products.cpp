// Products and convolutions, on memory that the Python side has described and keeps alive.
#include <nanobind/stl/array.h>
#include <nanobind/stl/complex.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/vector.h>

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

void make_images(AnyImages* self, std::uintptr_t address, NumberFormat format, Indices<4> extents, Indices<4> strides,
                 Gpu gpu) {
  new (self) AnyImages(View<double, 4>(nullptr, extents, strides, device_of(gpu)));
  self->data = pointer_to(address);
  self->format = format;
}

void make_weights(Weights* self, const AnyMatrix& b, const std::optional<AnyMatrix>& scales, Index group_size, int bits,
                  Gpu gpu) {
  new (self) Weights(context_on(device_of(gpu)), b, {scales, group_size, bits});
}

void make_product(GemmCall* self, const AnyMatrix& a, const AnyMatrix& b, const Weights* weights, const AnyMatrix& c,
                  const GemmOptions& options) {
  new (self) GemmCall{a, weights != nullptr ? AnyFactor(*weights) : AnyFactor(b), c, options};
}

void make_options(GemmOptions* self, std::complex<double> alpha, std::complex<double> beta,
                  const std::array<std::optional<AnyMatrix>, 3>& operands, Activation activation,
                  std::array<double, 2> limits, bool tf32, int split_k) {
  new (self)
      GemmOptions{alpha, beta, operands[0], operands[1], operands[2], activation, limits[0], limits[1], tf32, split_k};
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
  nb::enum_<NumberFormat> formats(core, "NumberFormat");
  for (int k = 0; const char* name : detail::number_format_names) formats.value(name, static_cast<NumberFormat>(k++));
  nb::enum_<Activation> activations(core, "Activation");
  for (int k = 0; const char* name : {"none", "relu", "gelu", "silu"})
    activations.value(name, static_cast<Activation>(k++));
  core.def("sum_format", sum_format);
  core.def("can_store", can_store);

  const auto any = nb::arg().none();
  nb::class_<AnyMatrix>(core, "Matrix").def("__init__", make_matrix, any, any, any, any, any);
  nb::class_<AnyImages>(core, "Images").def("__init__", make_images, any, any, any, any, any);
  nb::class_<Weights>(core, "Weights")
      .def("__init__", make_weights, any, any, any, any, any, without_gil)
      .def("bytes", &Weights::bytes);
  nb::class_<GemmOptions>(core, "Options").def("__init__", make_options);
  nb::class_<GemmCall>(core, "Product").def("__init__", make_product, any, any, any, any, any);
  nb::class_<ConvolutionOptions>(core, "Window").def(nb::init<Indices<2>, Indices<2>, Indices<2>, Index>());
  core.def("multiply_group", multiply, without_gil);
  core.def("convolution_extents", convolution_extents);
  core.def(
      "convolve",
      [](const AnyImages& input, const AnyImages& filters, const AnyImages& output, ConvolutionOptions window,
         const GemmOptions& product) {
        window.product = product;
        convolve(context_on(output.device), input, filters, output, window);
      },
      without_gil);
}

}  // namespace tilework::python
