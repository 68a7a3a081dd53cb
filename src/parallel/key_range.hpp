// A quicksort's subproblem knows bounds on its keys. So a range of equal keys is seen to be finished, and should the
// pivots keep failing, halving the bounds ends the sort in as many more passes as a key has bits.
#pragma once

#include <bit>
#include <numeric>
#include <utility>

#include <tilework/base/scalar.hpp>

namespace tilework::parallel {

template <class Key>
struct KeyRange {
  Key* keys;
  Index size;
  Key low = std::numeric_limits<Key>::min();
  Key high = std::numeric_limits<Key>::max();
  /// How many more pivots are trusted.
  int patience = 2 * std::bit_width(static_cast<std::uint64_t>(size));

  bool is_finished() const { return size < 2 || low == high; }

  /// Narrows the bounds of both sides.
  Key threshold(Key pivot) const {
    return patience > 0 ? std::max<Key>(pivot, low + 1) : std::midpoint<Key>(low + 1, high);
  }

  /// After a partition that found `below` keys less than the threshold.
  std::pair<KeyRange, KeyRange> split(Key threshold, Index below) const {
    return {{keys, below, low, threshold - 1, patience - 1},
            {keys + below, size - below, threshold, high, patience - 1}};
  }
};

}  // namespace tilework::parallel
