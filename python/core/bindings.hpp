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

template <class Array>
Device device_of(const Array& array) {
  return array.device_type() == nb::device::cpu::value ? Device::cpu() : Device::gpu(array.device_id());
}

void bind_datatypes(nb::module_& core);
void bind_decompositions(nb::module_& core);
void bind_folds(nb::module_& core);
void bind_gpus(nb::module_& core);
void bind_layouts(nb::module_& core);
void bind_linalg(nb::module_& core);
void bind_numbers(nb::module_& core);
void bind_products(nb::module_& core);
void bind_sorts(nb::module_& core);

}  // namespace tilework::python
