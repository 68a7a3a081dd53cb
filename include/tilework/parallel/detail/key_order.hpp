#pragma once

#include <tilework/parallel/detail/checks.hpp>
#include <tilework/parallel/number.hpp>

namespace tilework {

struct SortOptions {
  bool descending = false;
  /// Integer keys may be compared on the bits from `first_bit` up to `end_bit` alone; 0 stands for their width. The
  /// sign bit keeps its meaning.
  int first_bit = 0;
  int end_bit = 0;
};

namespace detail {

/// Keys, and how to compare them.
struct KeyOrder {
  TILEWORK_API KeyOrder(const CheckedCall& call, NumberType key_type, const SortOptions& options);

  NumberType type;
  bool descending;
  int first_bit;
  int bit_count;
};

}  // namespace detail
}  // namespace tilework
