// Chooses the widest word with which a copy can move its bytes.
#pragma once

#include <cstdint>
#include <type_traits>

namespace tilework::runtime {

/// Calls `work(width)` with the widest word, of up to 16 bytes, that divides all the numbers ORed into `offsets`.
template <int Width = 16, class Work>
void with_width(std::uintptr_t offsets, const Work& work) {
  if constexpr (Width > 1) {
    if (offsets % Width != 0) return with_width<Width / 2>(offsets, work);
  }
  work(std::integral_constant<int, Width>());
}

}  // namespace tilework::runtime
