// What a module that links MPI tells Python of that library.
#pragma once

#include <bit>

#include <nanobind/nanobind.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>

#include <tilework/mpi/communicator.hpp>

namespace tilework::python {

/// MPICH's handles are ints, and Open MPI's are pointers.
template <class Handle>
using Bits = std::conditional_t<std::is_pointer_v<Handle>, std::uintptr_t, std::uint32_t>;

template <class Handle>
Handle handle_from(std::uintptr_t number) {
  return std::bit_cast<Handle>(static_cast<Bits<Handle>>(number));
}

inline std::string built_for() {
#if defined(OMPI_MAJOR_VERSION)
  return "Open MPI " + std::to_string(OMPI_MAJOR_VERSION) + "." + std::to_string(OMPI_MINOR_VERSION);
#elif defined(MPICH_VERSION)
  return "MPICH " MPICH_VERSION;
#else
  return "another MPI";
#endif
}

/// Whether our MPI is the one that has been started, and has this handle for MPI_COMM_WORLD.
inline bool shares_mpi(std::uintptr_t world) {
  const MPI_Comm ours = MPI_COMM_WORLD;
  int is_started = 0;
  return world == std::bit_cast<Bits<MPI_Comm>>(ours) && MPI_Initialized(&is_started) == MPI_SUCCESS && is_started != 0;
}

inline void bind_library(nanobind::module_& native) {
  nanobind::set_leak_warnings(false);            // Published steps and MPI's attributes outlive the interpreter.
  nanobind::module_::import_("tilework._core");  // It translates our exceptions, for every module.
  native.attr("built_for") = built_for();
  native.def("shares_mpi", shares_mpi);
  native.def("abort_job", mpi::abort_job);
}

}  // namespace tilework::python
