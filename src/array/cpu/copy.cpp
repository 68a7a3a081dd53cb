#include <cstdint>
#include <cstring>

#include "array/cpu/copy_block.hpp"
#include "array/cpu/copy_bytes.hpp"
#include "array/kernels.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilework::HWY_NAMESPACE {
namespace {

using namespace array;

/// Calls `move(from, to)` for each element, in strips short enough that both sides' cache lines are used up.
struct ForEachElement {
  const CopyPlane& plane;

  template <class Move>
  HWY_INLINE void operator()(Move move) const {
    const auto [source, destination, size, conjugate, inner, outer] = plane;
    const bool transposing = outer.extent > 1 && std::abs(outer.source_step) < std::abs(inner.source_step);
    // Unrolling multiplies the stride that each instruction sees. Zen 4 prefetches only short ones, while Zen 3, which
    // lacks AVX-512, gains from it at any stride.
    const bool is_sparse = HWY_TARGET == HWY_AVX3 &&
                           std::max(std::abs(inner.source_step), std::abs(inner.destination_step)) > 2 * cache_line;
    const Index strip = transposing ? 32 : inner.extent;
    for (Index first = 0; first < inner.extent; first += strip) {
      const Index count = std::min(strip, inner.extent - first);
      for (Index j = 0; j < outer.extent; ++j) {
        const std::byte* const from = source + j * outer.source_step + first * inner.source_step;
        std::byte* const to = destination + j * outer.destination_step + first * inner.destination_step;
        if (is_sparse) {
          for (Index i = 0; i < count; ++i) move(from + i * inner.source_step, to + i * inner.destination_step);
          continue;
        }
#pragma GCC unroll 4
        for (Index i = 0; i < count; ++i) move(from + i * inner.source_step, to + i * inner.destination_step);
      }
    }
  }
};

void copy_elements(const CopyPlane& plane) { with_copier(plane.element_size, ForEachElement{plane}); }

/// Transposes elements of T's size. Vector moves keep every bit, so T need not be their real type.
template <Scalar T>
void transpose_as(const CopyPlane& plane) {
  constexpr Index size = size_of<T>;
  const auto [rows, source_step, destination_step] = plane.inner;
  const Index cols = plane.outer.extent;
  const auto positions = reinterpret_cast<Index>(plane.source) | reinterpret_cast<Index>(plane.destination);
  const Index steps = source_step | plane.outer.destination_step;
  if (positions % alignof(T) != 0 || steps % size != 0 || rows < lanes<T> || cols < block_lanes<T>) {
    return copy_elements(plane);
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
  if (plane.inner.destination_step != size) return copy_elements(plane);
  if (plane.inner.source_step == size) {
    return copy_elements({plane.source, plane.destination, plane.inner.extent * size, false, plane.outer, {}});
  }
  if (plane.outer.source_step != size) return copy_elements(plane);
  if (size == 4) return transpose_as<float>(plane);
  if (size == 8) return transpose_as<double>(plane);
  if (size == 16) return transpose_as<std::complex<double>>(plane);
  copy_elements(plane);
}

template <ComplexScalar T>
void copy_conjugated(const CopyPlane& plane) {
  ForEachElement{plane}([](const std::byte* from, std::byte* to) {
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

TILEWORK_PROVIDE_KERNELS(array::ArrayKernels, {.copy_plane = HWY_NAMESPACE::copy_plane});
