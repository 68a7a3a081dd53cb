#pragma once

#include <tilework/base/scalar.hpp>

namespace tilework::detail {

/// A pseudo-random index in [k·stretch, (k + 1)·stretch), so that no period in the data can bias a sample.
constexpr Index sample_place(Index k, Index stretch) {
  const std::uint64_t scattered = (static_cast<std::uint64_t>(k) + 1) * 0x9e3779b97f4a7c15 >> 32;
  return k * stretch + static_cast<Index>(scattered * static_cast<std::uint32_t>(stretch) >> 32);
}

}  // namespace tilework::detail
