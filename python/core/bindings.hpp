// The parts of tilework._core. It is private: the Python modules beside it prepare its arguments and allocate its
// results.
#pragma once

#include <nanobind/nanobind.h>

namespace tilework::python {

namespace nb = nanobind;

void bind_datatypes(nb::module_& core);
void bind_folds(nb::module_& core);
void bind_layouts(nb::module_& core);
void bind_linalg(nb::module_& core);
void bind_numbers(nb::module_& core);
void bind_sorts(nb::module_& core);

}  // namespace tilework::python
