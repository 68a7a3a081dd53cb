// tilework._mpi._native. It is private: the Python modules beside it check its arguments.
#include <bit>

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <tilework/array/array.hpp>

#include "library.hpp"
#include "message_step.hpp"
#include "side_channel.hpp"
#include "solve_steps.hpp"

namespace tilework::python {
namespace {

namespace nb = nanobind;

/// The enumerator with this name, or the first.
template <auto Last>
auto named(std::string_view name) {
  auto value = Last;
  while (value != decltype(Last){} && to_string(value) != name)
    value = static_cast<decltype(Last)>(static_cast<int>(value) - 1);
  return value;
}

SharedRanks borrow(std::uintptr_t handle, std::optional<bool> gpu_aware, bool logs) {
  auto options = mpi::CommunicatorOptions::from_environment();
  if (!options.gpu_aware) options.gpu_aware = gpu_aware;
  options.logs |= logs;
  return std::make_shared<Ranks>(mpi::Communicator::borrow(handle_from<MPI_Comm>(handle), options));
}

using InputBytes = nb::ndarray<const std::uint8_t, nb::ndim<1>, nb::c_contig, nb::device::cpu>;
using OutputBytes = nb::ndarray<nb::numpy, std::uint8_t, nb::ndim<1>>;

/// The output is aligned so that JAX adopts it without a copy. Its last bytes are the second output.
OutputBytes run_now(const Step& step, const InputBytes& input, const InputBytes& second_input, Index output_bytes,
                    Index second_bytes, const std::array<std::int32_t, 5>& envelope, std::uintptr_t status) {
  auto output =
      std::make_unique<Vector<std::byte>>(Vector<std::byte>::uninitialized({std::max<Index>(output_bytes, 1)}));
  const std::span bytes(output->data(), output_bytes);
  {
    const nb::gil_scoped_release unlocked;
    step({default_context(), std::as_bytes(std::span(input.data(), input.size())),
          bytes.first(output_bytes - second_bytes), std::bit_cast<Envelope>(envelope),
          std::bit_cast<MPI_Status*>(status), std::as_bytes(std::span(second_input.data(), second_input.size())),
          bytes.last(second_bytes)});
  }
  const nb::capsule owner(output.release(),
                          [](void* array) noexcept { delete static_cast<Vector<std::byte>*>(array); });
  return {bytes.data(), {bytes.size()}, owner};
}

void bind_steps(nb::module_& native) {
  nb::class_<Cells>(native, "Cells").def(nb::new_([](std::string_view number, Index bytes) {
    return Cells{named<mpi::Number::c128>(number), bytes};
  }));
  nb::class_<CallSettings>(native, "CallSettings")
      .def(nb::new_([](std::string_view kind, Cells cells, std::uintptr_t reduction, mpi::Counts input_counts,
                       mpi::Counts output_counts, bool reversed, std::string label) {
        return CallSettings{named<mpi::Kind::all_to_all>(kind),
                            cells,
                            handle_from<MPI_Op>(reduction),
                            std::move(input_counts),
                            std::move(output_counts),
                            reversed,
                            std::move(label)};
      }));
  nb::class_<MessageSettings>(native, "MessageSettings")
      .def(nb::new_([](std::string description, bool is_derivative, bool is_mapped, int order, int tangents) {
        return MessageSettings{std::move(description), is_derivative, is_mapped, order, tangents};
      }));
  nb::class_<Step>(native, "Step").def(nb::init<>()).def("run", run_now).def("publish", publish);
  native.def("counted_step", counted_step);
  native.def("collective_step", collective_step);
  native.def("compare_step", compare_step);
  native.def("message_step", message_step);
  native.def("start_step", start_step);
  native.def("wait_step", wait_step);
  native.def("factor_bytes", factor_bytes);
  native.def("factor_step", factor_step);
  native.def("solve_step", solve_step);
  native.def("halo_step", [](SharedRanks ranks, Cells cells, std::vector<Index> extents, std::vector<int> grid,
                             std::vector<Index> widths, std::vector<bool> periodic, bool corners, bool accumulates) {
    return halo_step(std::move(ranks), cells, std::move(extents),
                     {std::move(grid), std::move(widths), std::move(periodic), corners}, accumulates);
  });
}

void bind(nb::module_& native) {
  bind_library(native);
  native.attr("cpu_handler") = nb::capsule(cpu_handler());
  native.attr("gpu_handler") = nb::capsule(gpu_handler());
  nb::class_<Ranks>(native, "Ranks").def("release", &Ranks::release).def("has_side_channel", [](const Ranks& ranks) {
    return side_channel_of(ranks) != nullptr;
  });
  native.def("open_side_channel", open_side_channel, nb::call_guard<nb::gil_scoped_release>());
  native.attr("first_derivative_tag") = first_derivative_tag;
  native.def("borrow", borrow, nb::arg(), nb::arg().none(), nb::arg());
  bind_steps(native);
}

}  // namespace
}  // namespace tilework::python

NB_MODULE(_native, native) { tilework::python::bind(native); }
