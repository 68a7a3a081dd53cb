// The parts of tilework._core. It is private: the Python modules beside it prepare its arguments and allocate its
// results.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include <tilework/runtime/context.hpp>

namespace tilework::python {

namespace nb = nanobind;

inline constexpr nb::call_guard<nb::gil_scoped_release> without_gil;

inline void* pointer_to(std::uintptr_t address) {
  return reinterpret_cast<void*>(address);  // NOLINT(performance-no-int-to-ptr)
}

/// Pinned and managed memory that comes here is a NumPy array's, and so the host's.
template <class Array>
Device device_of(const Array& array) {
  const int kind = array.device_type();
  const bool is_gpu =
      kind == nb::device::cuda::value || kind == nb::device::rocm::value || kind == nb::device::oneapi::value;
  return is_gpu ? Device::gpu(array.device_id()) : Device::cpu();
}

/// The default context, or on the main thread one that signals can interrupt. It is asked for at the start of a call.
const Context& context_on(Device device);

bool is_main_thread();
/// The poll of that context. It throws, on every thread of the call, once a signal's handler has raised.
void check_signals();

void bind_interrupts();
void bind_datatypes(nb::module_& core);
void bind_decompositions(nb::module_& core);
void bind_folds(nb::module_& core);
void bind_functions(nb::module_& core);
void bind_gpus(nb::module_& core);
void bind_iterations(nb::module_& core);
void bind_layouts(nb::module_& core);
void bind_linalg(nb::module_& core);
void bind_numbers(nb::module_& core);
void bind_plain_product(nb::module_& core);
void bind_products(nb::module_& core);
void bind_schur_forms(nb::module_& core);
void bind_sorts(nb::module_& core);
void bind_sparse(nb::module_& core);
void bind_structured(nb::module_& core);

}  // namespace tilework::python
