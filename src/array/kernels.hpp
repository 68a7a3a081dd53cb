#pragma once

#include <cstddef>

#include <tilework/base/scalar.hpp>

namespace tilework::array {

/// One axis of a copy. Steps count bytes.
struct CopyAxis {
  Index extent = 1;
  Index source_step = 0;
  Index destination_step = 0;
};

/// Two axes of a copy, of which `inner` has the shorter steps in the destination.
struct CopyPlane {
  const std::byte* source;
  std::byte* destination;
  Index element_size;
  bool conjugate;
  CopyAxis inner, outer;
};

struct ArrayKernels {
  void (*copy_plane)(const CopyPlane& plane);
};

}  // namespace tilework::array
