// The pivots of Bunch and Kaufman, as the host and kernels both read them.
#pragma once

#include <tilework/base/scalar.hpp>

namespace tilework::linalg {

inline constexpr Index ldl_panel_width = 48;

/// (1 + √17)/8, with which one step of two rows lets elements grow as much as two steps of one.
inline constexpr double ldl_threshold = 0.6403882032022076;

/// The block of D that starts at row k.
struct PivotBlock {
  PivotBlock() = default;
  constexpr PivotBlock(Index k, Index pivot)
      : size(pivot < 0 ? 2 : 1), last(k + size - 1), partner(pivot < 0 ? ~pivot : pivot) {}

  /// Its last row was exchanged with `partner`.
  Index size = 0, last = 0, partner = 0;
};

}  // namespace tilework::linalg
