// tilework._xla: XLA's handlers for stacks of row-major systems. JAX may lack 64-bit integers, so a pivot is two int32.
#include <nanobind/nanobind.h>
#include <nanobind/stl/string_view.h>
#include <xla/ffi/api/ffi.h>

#include <tilework/linalg/batch.hpp>
#include <tilework/runtime/gpu.hpp>

#include "streams.hpp"

namespace tilework::python {
namespace {

namespace ffi = xla::ffi;
using Buffer = ffi::AnyBuffer;
using Result = ffi::Result<Buffer>;

/// The buffer's axes are the count, the rows and the columns.
template <class T>
View<T, 3> stack_of(const Context& context, const Buffer& buffer) {
  const auto extents = buffer.dimensions();
  const Index cols = std::same_as<T, Index> ? 1 : extents[2];
  return {static_cast<T*>(buffer.untyped_data()),
          {extents[1], cols, extents[0]},
          {cols, 1, extents[1] * cols},
          context.device()};
}

/// Calls `work(stack)` on the result, which starts as a copy of the input unless XLA has let it take its place.
template <class Work>
void in_place(const Context& context, const Buffer& input, const Buffer& result, const Work& work) {
  const auto run_if = [&]<Scalar T>(ffi::DataType type, T) {
    if (input.element_type() != type) return;
    const View<T, 3> from = stack_of<T>(context, input), to = stack_of<T>(context, result);
    if (from.data() != to.data()) copy(context, from, to);
    work(to);
  };
  run_if(ffi::F32, float());
  run_if(ffi::C64, std::complex<float>());
  run_if(ffi::F64, double());
  run_if(ffi::C128, std::complex<double>());
}

/// A zero pivot shows later, in a solution that is not finite.
void factor(const Context& context, Buffer a, Result factors, Result pivots) {
  in_place(context, a, *factors, [&]<class T>(const View<T, 3>& stack) {
    (void)batched::lu_factor<T>(context, stack, stack_of<Index>(context, *pivots));
  });
}

void solve(const Context& context, Buffer factors, Buffer pivots, Buffer b, Result x, bool is_transposed) {
  in_place(context, b, *x, [&]<class T>(const View<T, 3>& stack) {
    batched::lu_solve<T>(context, stack_of<T>(context, factors), stack_of<Index>(context, pivots), stack,
                         is_transposed ? Transpose::transpose : Transpose::none);
  });
}

auto for_factor(auto binding) {
  return std::move(binding).template Arg<Buffer>().template Ret<Buffer>().template Ret<Buffer>();
}
auto for_solve(auto binding) {
  return std::move(binding)
      .template Arg<Buffer>()
      .template Arg<Buffer>()
      .template Arg<Buffer>()
      .template Ret<Buffer>()
      .template Attr<bool>("is_transposed");
}
auto with_stream() { return ffi::Ffi::Bind().Ctx<ffi::DeviceOrdinal>().Ctx<ffi::PlatformStream<void*>>(); }

/// XLA calls a handler through a C interface.
ffi::Error reported(FunctionRef<void()> work) {
  try {
    work();
  } catch (const std::exception& error) {
    return ffi::Error::Internal(error.what());
  }
  return ffi::Error::Success();
}

template <auto Work>
constexpr auto on_cpu = [](auto... operands) { return reported([&] { Work(default_context(), operands...); }); };
template <auto Work>
constexpr auto on_gpu = [](std::int32_t gpu, void* stream, auto... operands) {
  return reported([&] { Work(context_for(gpu, stream), operands...); });
};

XLA_FFI_DEFINE_HANDLER(factor_on_cpu, on_cpu<factor>, for_factor(ffi::Ffi::Bind()));
XLA_FFI_DEFINE_HANDLER(factor_on_gpu, on_gpu<factor>, for_factor(with_stream()));
XLA_FFI_DEFINE_HANDLER(solve_on_cpu, on_cpu<solve>, for_solve(ffi::Ffi::Bind()));
XLA_FFI_DEFINE_HANDLER(solve_on_gpu, on_gpu<solve>, for_solve(with_stream()));

nanobind::tuple capsules(XLA_FFI_Handler* cpu, XLA_FFI_Handler* gpu) {
  return nanobind::make_tuple(nanobind::capsule(reinterpret_cast<void*>(cpu)),
                              nanobind::capsule(reinterpret_cast<void*>(gpu)));
}

void bind(nanobind::module_& xla) {
  xla.attr("jaxlib_version") = TILEWORK_JAXLIB;
  xla.attr("gpu_back_end") = gpu_back_end();
  xla.attr("factor_handlers") = capsules(factor_on_cpu, factor_on_gpu);
  xla.attr("solve_handlers") = capsules(solve_on_cpu, solve_on_gpu);
}

}  // namespace
}  // namespace tilework::python

NB_MODULE(_xla, xla) { tilework::python::bind(xla); }
