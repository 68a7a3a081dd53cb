#include <fmt/format.h>

#include <tilework/array/array.hpp>
#include <tilework/array/detail/overlap.hpp>
#include <tilework/datatype/segments.hpp>
#include <tilework/mpi/buffer.hpp>

#include "datatype/description/node.hpp"

namespace tilework::mpi {

Buffer::Buffer(const void* first, Index count, Index element_size, Number its_number, Device where)
    : base(static_cast<std::byte*>(const_cast<void*>(first))), unit(element_size), number(its_number), device(where) {
  if (count < 0 || element_size <= 0 || __builtin_mul_overflow(count, element_size, &bytes)) {
    throw Error(fmt::format("a message cannot have {} elements of {} bytes", count, element_size));
  }
  if (first == nullptr && count > 0) throw Error("the pointer to a message's elements is null");
}

Buffer::Buffer(const detail::AnyView& view, Number its_number, bool is_written)
    : Buffer(view.data, detail::array_bytes(view.extents, 1), view.element_size, its_number, view.device) {
  conjugated = view.conjugated;
  bool is_dense = true;
  for (Index axis = 0, expected = 1; axis < std::ssize(view.extents); expected *= view.extents[axis++]) {
    is_dense &= view.extents[axis] == 1 || view.strides[axis] == expected;
  }
  if (is_dense || bytes == 0) return;
  if (is_written && array::overlaps_itself(view)) throw Error("a message's output overlaps itself");
  type = Datatype::contiguous(unit, Datatype(Element::byte));
  for (std::size_t axis = 0; axis < view.extents.size(); ++axis) {
    type = Datatype::hvector(view.extents[axis], 1, view.strides[axis] * unit, *type);
  }
  repeats = 1;
  contiguous_from.reset();
}

Buffer::Buffer(const Items<const void>& items, Device where)
    : base(static_cast<std::byte*>(const_cast<void*>(items.base))),
      unit(std::max<Index>(items.type.size(), 1)),
      type(items.type),
      repeats(items.count),
      device(where) {
  const auto [segment_count, packed_bytes] = count_segments(items.type, items.count);
  bytes = packed_bytes;
  if (bytes == 0) return;
  if (!items.type.node().is_mixed()) number = number_from(items.type.node().element());
  contiguous_from = segment_count == 1 ? std::optional(items.type.true_lower_bound()) : std::nullopt;
}

}  // namespace tilework::mpi
