// Datatypes for parts of arrays. Each is built an axis at a time, from the fastest.
#include <fmt/format.h>

#include "datatype/description/node.hpp"

namespace tilework {
namespace {

using datatype::Blocks;
using datatype::make_datatype;
using datatype::narrow;
using datatype::Resized;
using datatype::Strided;
using datatype::Wide;

std::size_t axis_at(std::size_t step, std::size_t rank, Order order) {
  return order == Order::column_major ? step : rank - 1 - step;
}

/// `part` at an offset within an array that runs from 0 to `extent`.
Datatype within_array(const Datatype& part, Index offset, Index extent, const char* constructor) {
  const Datatype placed = make_datatype(Blocks{{offset}, {1}, {part}}, constructor);
  return make_datatype(Resized{0, extent, placed}, constructor);
}

/// The length of the blocks in which an axis is dealt out in turn. Every distribution is a block-cyclic one.
Index block_size_of(const Distribution& distribution, Index size, std::size_t axis) {
  const auto [kind, processes, block_size] = distribution;
  const auto require = [&](bool holds, std::string_view rule) {
    if (holds) return;
    throw Error(fmt::format("darray: axis {} has size {}, {} processes and block size {}, but {}", axis, size,
                            processes, block_size, rule));
  };
  require(size >= 0 && processes >= 1 && block_size >= 0, "it needs a process, and none of these may be negative");
  if (kind == Distribution::Kind::cyclic) return std::max<Index>(block_size, 1);
  const Index share = (std::max<Index>(size, 1) - 1) / processes + 1;
  if (kind == Distribution::Kind::none) {
    require(processes == 1, "an axis that is not distributed has one process");
    return share;
  }
  require(block_size == 0 || block_size >= share, "one block for each process must cover it");
  return std::max(block_size, share);
}

/// The items of one axis that process `place` owns: its whole blocks, and perhaps a shorter one at the end.
Datatype owned_items(Index size, Index block, Index processes, Index place, const Datatype& item) {
  const auto bytes = [&](Wide items) { return narrow(items * item.extent(), "darray"); };
  const Index whole_blocks = size / block;
  const Index count = whole_blocks > place ? (whole_blocks - place - 1) / processes + 1 : 0;
  const Index rest = whole_blocks % processes == place ? size % block : 0;
  const Datatype blocks =
      make_datatype(Strided{count, block, count > 1 ? bytes(processes * block) : 0, item}, "darray");
  const Blocks both{{count > 0 ? bytes(place * block) : 0, bytes(size - rest)}, {1, rest}, {blocks, item}};
  return make_datatype(Resized{0, bytes(size), make_datatype(both, "darray")}, "darray");
}

}  // namespace

Datatype Datatype::subarray(const Numbers& sizes, const Numbers& subsizes, const Numbers& starts, Order order,
                            const Datatype& old) {
  if (subsizes.size() != sizes.size() || starts.size() != sizes.size()) {
    throw Error(fmt::format("subarray: there are {} sizes, {} subsizes and {} starts, but each axis needs one of each",
                            sizes.size(), subsizes.size(), starts.size()));
  }
  Datatype part = old;
  Index stride = old.extent();
  Index offset = 0;
  for (std::size_t step = 0; step < sizes.size(); ++step) {
    const std::size_t axis = axis_at(step, sizes.size(), order);
    if (starts[axis] < 0 || subsizes[axis] < 0 || Wide{starts[axis]} + subsizes[axis] > sizes[axis]) {
      throw Error(fmt::format("subarray: {} items from {} do not lie within axis {}, of size {}", subsizes[axis],
                              starts[axis], axis, sizes[axis]));
    }
    part = make_datatype(Strided{subsizes[axis], 1, stride, part}, "subarray");
    offset = narrow(offset + Wide{starts[axis]} * stride, "subarray");
    stride = narrow(Wide{sizes[axis]} * stride, "subarray");
  }
  return within_array(part, offset, stride, "subarray");
}

Datatype Datatype::darray(Index rank, const Numbers& sizes, const std::vector<Distribution>& distributions, Order order,
                          const Datatype& old) {
  if (distributions.size() != sizes.size()) {
    throw Error(fmt::format("darray: there are {} sizes and {} distributions, but each axis needs one of each",
                            sizes.size(), distributions.size()));
  }
  Numbers blocks(sizes.size());
  Numbers places(sizes.size());
  Index beyond_grid = rank;
  for (std::size_t axis = sizes.size(); axis-- > 0;) {
    blocks[axis] = block_size_of(distributions[axis], sizes[axis], axis);
    places[axis] = beyond_grid % distributions[axis].processes;
    beyond_grid /= distributions[axis].processes;
  }
  if (rank < 0 || beyond_grid > 0) throw Error(fmt::format("darray: rank {} is outside the process grid", rank));

  Datatype part = old;
  for (std::size_t step = 0; step < sizes.size(); ++step) {
    const std::size_t axis = axis_at(step, sizes.size(), order);
    part = owned_items(sizes[axis], blocks[axis], distributions[axis].processes, places[axis], part);
  }
  return part;
}

Datatype Datatype::from_layout(const layout::Layout& layout, const Datatype& old) {
  Datatype type = old;
  for (const auto [extent, stride] : layout.modes()) {
    type = make_datatype(Strided{extent, 1, narrow(Wide{stride} * old.extent(), "from_layout"), type}, "from_layout");
  }
  return type;
}

Datatype Datatype::from_strides(const detail::AnyView& view, const Datatype& element) {
  if (view.conjugated) throw Error("from_view: the view is conjugated, but a datatype describes only what is stored");
  Datatype type = element;
  for (std::size_t axis = 0; axis < view.extents.size(); ++axis) {
    const Index stride = narrow(Wide{view.strides[axis]} * view.element_size, "from_view");
    type = make_datatype(Strided{view.extents[axis], 1, stride, type}, "from_view");
  }
  return type;
}

}  // namespace tilework
