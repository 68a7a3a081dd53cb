// Datatypes. Memory arrives as addresses, which the Python side has checked against its arrays and keeps alive.
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <tilework/datatype/pack.hpp>
#include <tilework/datatype/segments.hpp>

#include "bindings.hpp"

namespace tilework::python {
namespace {

/// The base address, the count and the datatype.
using Memory = std::tuple<std::uintptr_t, Index, Datatype>;

template <class T>
Items<T> items_of(const Memory& memory) {
  const auto& [base, count, type] = memory;
  return {pointer_to(base), count, type};
}

/// The address and the length of packed bytes.
using Bytes = std::pair<std::uintptr_t, std::size_t>;
using Gpu = std::optional<std::uint16_t>;

std::span<std::byte> span_of(const Bytes& bytes) {
  return {static_cast<std::byte*>(pointer_to(bytes.first)), bytes.second};
}
const Context& context_of(Gpu gpu) { return default_context(gpu ? Device::gpu(*gpu) : Device::cpu()); }

Index pack_items(Gpu gpu, const Memory& source, const Bytes& packed, Index offset, Operation operation) {
  return pack(context_of(gpu), items_of<const void>(source), span_of(packed), {offset, operation});
}

Index unpack_items(Gpu gpu, const Bytes& packed, const Memory& destination, Index offset, Operation operation) {
  return unpack(context_of(gpu), span_of(packed), items_of<void>(destination), {offset, operation});
}

void copy_items(Gpu gpu, const Memory& source, const Memory& destination, Operation operation) {
  copy(context_of(gpu), items_of<const void>(source), items_of<void>(destination), operation);
}

template <class Enum>
void bind_enum(nb::module_& core, const char* name, Enum last) {
  nb::enum_<Enum> bound(core, name);
  for (int i = 0; i <= static_cast<int>(last); ++i)
    bound.value(to_string(static_cast<Enum>(i)).data(), static_cast<Enum>(i));
}

void bind_datatype(nb::module_& core) {
  nb::class_<Datatype>(core, "Datatype")
      .def(nb::init<Element>())
      .def_static("contiguous", Datatype::contiguous)
      .def_static("vector", Datatype::vector)
      .def_static("hvector", Datatype::hvector)
      .def_static("indexed", Datatype::indexed)
      .def_static("hindexed", Datatype::hindexed)
      .def_static("indexed_block", Datatype::indexed_block)
      .def_static("hindexed_block", Datatype::hindexed_block)
      .def_static("structure", Datatype::structure)
      .def_static("subarray", Datatype::subarray)
      .def_static("darray", Datatype::darray)
      .def_static("from_layout", Datatype::from_layout)
      .def_static("unflatten",
                  [](const nb::bytes& bytes) {
                    return Datatype::unflatten(std::as_bytes(std::span(bytes.c_str(), bytes.size())));
                  })
      .def("flatten",
           [](const Datatype& self) {
             const std::vector<std::byte> bytes = self.flatten();
             return nb::bytes(bytes.data(), bytes.size());
           })
      .def("resized", &Datatype::resized)
      .def("size", &Datatype::size)
      .def("lower_bound", &Datatype::lower_bound)
      .def("extent", &Datatype::extent)
      .def("true_lower_bound", &Datatype::true_lower_bound)
      .def("true_extent", &Datatype::true_extent)
      .def("describe", &Datatype::describe)
      .def("segments", [](const Datatype& self, Index count) {
        nb::list found;
        for (const auto [offset, bytes] : segments(self, count)) found.append(nb::make_tuple(offset, bytes));
        return found;
      });
}

}  // namespace

void bind_datatypes(nb::module_& core) {
  bind_enum(core, "Element", Element::long_double_int);
  bind_enum(core, "Operation", Operation::bitwise_xor);
  nb::enum_<Order>(core, "Order").value("C", Order::row_major).value("F", Order::column_major);
  using enum Distribution::Kind;
  nb::enum_<Distribution::Kind>(core, "Kind").value("none", none).value("block", block).value("cyclic", cyclic);
  nb::class_<Distribution>(core, "Distribution").def(nb::init<Distribution::Kind, Index, Index>());
  bind_datatype(core);

  core.def("pack", pack_items, nb::arg().none(), nb::arg(), nb::arg(), nb::arg(), nb::arg(), without_gil);
  core.def("unpack", unpack_items, nb::arg().none(), nb::arg(), nb::arg(), nb::arg(), nb::arg(), without_gil);
  core.def("copy", copy_items, nb::arg().none(), nb::arg(), nb::arg(), nb::arg(), without_gil);
}

}  // namespace tilework::python
