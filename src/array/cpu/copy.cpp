#include <cstdint>
#include <cstring>

#include "array/cpu/copy_block.hpp"
#include "array/kernels.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilework::HWY_NAMESPACE {
namespace {

/// Calls `move(from, to)` for each element, in strips short enough that both sides' cache lines are used up.
template <class Move>
void for_each_element(const CopyPlane& plane, const Move& move) {
  const CopyAxis inner = plane.inner;
  const CopyAxis outer = plane.outer;
  const bool transposing = outer.extent > 1 && std::abs(outer.source_step) < std::abs(inner.source_step);
  const Index strip = transposing ? 32 : inner.extent;
  for (Index first = 0; first < inner.extent; first += strip) {
    const Index last = std::min(first + strip, inner.extent);
    for (Index j = 0; j < outer.extent; ++j) {
      const std::byte* const from = plane.source + j * outer.source_step;
      std::byte* const to = plane.destination + j * outer.destination_step;
      for (Index i = first; i < last; ++i) move(from + i * inner.source_step, to + i * inner.destination_step);
    }
  }
}

template <Index Size>
void copy_elements(const CopyPlane& plane) {
  for_each_element(plane, [](const std::byte* from, std::byte* to) { std::memcpy(to, from, Size); });
}

/// Moves elements of T's size. Vector moves keep every bit, so T need not be their real type.
template <Scalar T>
void copy_as(const CopyPlane& plane) {
  constexpr Index size = size_of<T>;
  const auto [rows, source_step, destination_step] = plane.inner;
  const Index cols = plane.outer.extent;
  const auto addresses =
      reinterpret_cast<std::uintptr_t>(plane.source) | reinterpret_cast<std::uintptr_t>(plane.destination);
  if (destination_step != size || plane.outer.source_step != size || addresses % alignof(T) != 0 || rows < lanes<T> ||
      cols < block_lanes<T>) {
    return copy_elements<size>(plane);
  }
  // Squares of a few cache lines a side keep the pages of both sides in the TLB.
  constexpr Index strip = 512 / size;
  for (Index first = 0; first < rows; first += strip) {
    const Index i = std::min(first, rows - lanes<T>);
    transpose_block(reinterpret_cast<const T*>(plane.source + i * source_step), source_step / size,
                    reinterpret_cast<T*>(plane.destination) + i, plane.outer.destination_step / size,
                    std::min(strip, rows - i), cols);
  }
}

void copy_stored(const CopyPlane& plane) {
  const Index size = plane.element_size;
  if (plane.inner.source_step == size && plane.inner.destination_step == size) {
    for (Index j = 0; j < plane.outer.extent; ++j) {
      std::memcpy(plane.destination + j * plane.outer.destination_step, plane.source + j * plane.outer.source_step,
                  plane.inner.extent * size);
    }
    return;
  }
  switch (size) {
    case 1:
      return copy_elements<1>(plane);
    case 2:
      return copy_elements<2>(plane);
    case 4:
      return copy_as<float>(plane);
    case 8:
      return copy_as<double>(plane);
    case 16:
      return copy_as<std::complex<double>>(plane);
    default:
      return for_each_element(plane, [size](const std::byte* from, std::byte* to) { std::memcpy(to, from, size); });
  }
}

template <ComplexScalar T>
void copy_conjugated(const CopyPlane& plane) {
  for_each_element(plane, [](const std::byte* from, std::byte* to) {
    *reinterpret_cast<T*>(to) = conjugate(*reinterpret_cast<const T*>(from));
  });
}

void copy_plane(const CopyPlane& plane) {
  if (!plane.conjugate) return copy_stored(plane);
  if (plane.element_size == size_of<std::complex<float>>) return copy_conjugated<std::complex<float>>(plane);
  copy_conjugated<std::complex<double>>(plane);
}

}  // namespace
}  // namespace tilework::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

TILEWORK_PROVIDE_KERNELS(ArrayKernels, {.copy_plane = HWY_NAMESPACE::copy_plane});
