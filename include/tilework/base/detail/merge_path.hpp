#pragma once

#include <algorithm>

namespace tilework::detail {

/// How many of the first `place` merged items come from `a`, which wins ties (Odeh et al., "Merge Path", 2012).
template <class Size, class A, class B, class Less>
constexpr Size merge_path(const A& a, Size a_size, const B& b, Size b_size, Size place, const Less& less) {
  Size low = std::max<Size>(place - b_size, 0);
  for (Size high = std::min(place, a_size); low < high;) {
    const Size middle = low + (high - low) / 2;
    if (less(b[place - 1 - middle], a[middle])) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  return low;
}

}  // namespace tilework::detail
