#include <fmt/format.h>

#include <tilework/array/array.hpp>

#include "array/checks.hpp"

namespace tilework {

using namespace array;

Index detail::array_bytes(std::span<const Index> extents, Index element_size) {
  // Empty axes count as 1 here, since the strides of an empty array must not overflow either.
  Index bytes = element_size;
  for (const Index extent : extents) {
    if (extent < 0) throw Error(fmt::format("Array: the shape {} has a negative extent", shape_of(extents)));
    if (__builtin_mul_overflow(bytes, std::max<Index>(extent, 1), &bytes)) {
      throw OutOfMemory(fmt::format("Array: the shape {} is too large to address", shape_of(extents)));
    }
  }
  return std::ranges::count(extents, 0) > 0 ? 0 : bytes;
}

}  // namespace tilework
