#include <nanobind/stl/string_view.h>

#include <tilework/base/version.hpp>
#include <tilework/linalg/outcome.hpp>
#include <tilework/runtime/threads.hpp>

#include "bindings.hpp"

namespace tilework::python {
namespace {

/// Raises what NumPy would.
void translate(const std::exception_ptr& exception, void* linalg_error) {
  try {
    std::rethrow_exception(exception);
  } catch (const NumericalError& error) {
    PyErr_SetString(static_cast<PyObject*>(linalg_error), error.what());
  } catch (const OutOfMemory& error) {
    PyErr_SetString(PyExc_MemoryError, error.what());
  } catch (const Error& error) {
    PyErr_SetString(PyExc_ValueError, error.what());
  }
}

void bind(nb::module_& core) {
  nb::object linalg_error = nb::module_::import_("numpy.linalg").attr("LinAlgError");
  nb::register_exception_translator(translate, linalg_error.release().ptr());

  core.attr("version") = version;
  core.attr("max_threads") = max_threads;
  core.def("get_num_threads", num_threads, "The most threads that one call uses.");
  core.def("set_num_threads", set_num_threads, nb::arg("count"),
           "Sets that count for the whole process; 0 restores the initial one. No result depends on it.");
  bind_interrupts();
  bind_gpus(core);
  bind_layouts(core);
  bind_datatypes(core);
  bind_linalg(core);
  bind_decompositions(core);
  bind_schur_forms(core);
  bind_functions(core);
  bind_structured(core);
  bind_sparse(core);
  bind_iterations(core);
  bind_numbers(core);
  bind_folds(core);
  bind_sorts(core);
  bind_plain_product(core);
  bind_products(core);
}

}  // namespace
}  // namespace tilework::python

NB_MODULE(_core, core) { tilework::python::bind(core); }
