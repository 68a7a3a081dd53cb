// The layout algebra. Python writes a tuple as nested tuples of integers, and a wildcard as None.
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>

#include <tilework/layout/algebra.hpp>
#include <tilework/layout/parse.hpp>
#include <tilework/layout/picture.hpp>

#include "bindings.hpp"

namespace tilework::python {
namespace {

using namespace layout;

Index to_index(nb::handle number) {
  const Index value = PyLong_AsLongLong(number.ptr());
  if (PyErr_Occurred() != nullptr) throw nb::python_error();
  if (value == Wildcard::value) throw std::overflow_error("int too big to convert");
  return value;
}

/// A Tuple or a Tiler.
template <class Nest>
Nest to_nest(nb::handle object, int depth = 0) {
  if (object.is_none()) return _;
  if constexpr (std::same_as<Nest, Tiler>) {
    if (nb::isinstance<Layout>(object)) return nb::cast<const Layout&>(object);
  }
  if (!nb::isinstance<nb::tuple>(object) && !nb::isinstance<nb::list>(object)) return to_index(object);
  if (depth == max_nodes) throw Error("layout: the tuples are nested too deeply");
  Nest nest;
  for (const nb::handle child : object) nest.append(to_nest<Nest>(child, depth + 1));
  return nest;
}

nb::object to_python(const Tuple& tuple) {
  if (tuple.is_leaf()) return nb::int_(tuple.leaf());
  nb::list children;
  for (int i = 0; i < tuple.rank(); ++i) children.append(to_python(tuple[i]));
  return nb::tuple(children);
}

void bind_layout(nb::module_& core) {
  nb::class_<Layout>(core, "Layout")
      .def(
          "__init__",
          [](Layout* self, nb::handle shape, nb::handle stride) {
            const auto extents = to_nest<Tuple>(shape);
            new (self)
                Layout(stride.is_none() ? Layout::column_major(extents) : Layout(extents, to_nest<Tuple>(stride)));
          },
          nb::arg(), nb::arg().none())
      .def("shape", [](const Layout& self) { return to_python(self.shape()); })
      .def("stride", [](const Layout& self) { return to_python(self.stride()); })
      .def("size", &Layout::size)
      .def("cosize", &Layout::cosize)
      .def(
          "offset", [](const Layout& self, nb::handle at) { return self(to_nest<Tuple>(at)); }, nb::arg().none())
      .def(
          "slice", [](const Layout& self, nb::handle at) { return slice(self, to_nest<Tuple>(at)); }, nb::arg().none())
      .def("complement", [](const Layout& self, nb::handle bound) { return complement(self, to_index(bound)); })
      .def("left_inverse", left_inverse)
      .def("right_inverse", right_inverse)
      .def_static("parse", parse);
}

void bind_pictures(nb::module_& core) {
  nb::class_<Swizzle>(core, "Swizzle")
      .def(nb::init<Index, Index, Index>())
      .def("__call__", &Swizzle::operator())
      .def("size", &Swizzle::size);
  nb::class_<SwizzledLayout>(core, "Picture")
      .def(nb::init<Layout, Swizzle, Index>())
      .def(
          "grid", [](const SwizzledLayout& self, std::optional<int> bytes) { return to_grid(self, {bytes}); },
          nb::arg().none())
      .def(
          "svg", [](const SwizzledLayout& self, std::optional<int> bytes) { return to_svg(self, {bytes}); },
          nb::arg().none())
      .def("bank_conflicts", [](const SwizzledLayout& self, int bytes) {
        const auto [down_columns, along_rows] = bank_conflicts(self, bytes);
        return std::pair(down_columns, along_rows);
      });
}

}  // namespace

void bind_layouts(nb::module_& core) {
  bind_layout(core);
  bind_pictures(core);
  core.def("to_coordinate", [](nb::handle index, nb::handle shape) {
    return to_python(to_coordinate(to_index(index), to_nest<Tuple>(shape)));
  });
  core.def("parse_swizzled", [](std::string_view text) {
    const auto [layout, swizzle, offset] = parse_swizzled(text);
    return nb::make_tuple(nb::make_tuple(swizzle.bits, swizzle.base, swizzle.shift), offset, layout);
  });
  const auto bind = [&](const char* name, Layout (*operation)(const Layout&, const Tiler&)) {
    core.def(
        name, [operation](const Layout& a, nb::handle b) { return operation(a, to_nest<Tiler>(b)); }, nb::arg(),
        nb::arg().none());
  };
  bind("coalesce", coalesce);
  bind("filter", filter);
  bind("composition", composition);
  bind("logical_divide", logical_divide);
  bind("zipped_divide", zipped_divide);
  bind("tiled_divide", tiled_divide);
  bind("logical_product", logical_product);
  bind("zipped_product", zipped_product);
  bind("tiled_product", tiled_product);
}

}  // namespace tilework::python
