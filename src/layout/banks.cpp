#include <algorithm>
#include <array>
#include <bit>
#include <set>

#include "layout/grid.hpp"

namespace tilework::layout {
namespace {

constexpr Index warp = 32;

/// The worst request when each of `lines` lines is read on its own. `offset(line, i)` is its i-th element.
int worst_conflict(Index lines, Index length, int element_bytes, const auto& offset) {
  const Index threads = std::min<Index>(warp, banks * bank_bytes / element_bytes);
  const int word_shift = std::countr_zero(static_cast<unsigned>(std::max(bank_bytes / element_bytes, 1)));
  std::size_t worst = 1;
  for (Index line = 0; line < lines; ++line) {
    for (Index first = 0; first < length; first += threads) {
      // Threads that read one word share it. Wide elements are aligned, so they collide in all their banks or in none.
      std::array<std::set<Index>, banks> words;
      for (Index i = first; i < std::min(first + threads, length); ++i) {
        std::set<Index>& in_bank = words[bank_of(offset(line, i), element_bytes)];
        in_bank.insert(offset(line, i) >> word_shift);
        worst = std::max(worst, in_bank.size());
      }
    }
  }
  return static_cast<int>(worst);
}

}  // namespace

BankConflicts bank_conflicts(const SwizzledLayout& layout, int element_bytes) {
  detail::require(std::has_single_bit(static_cast<unsigned>(element_bytes)) && element_bytes <= 16,
                  "bank_conflicts: elements have ", element_bytes, " bytes, but must have 1, 2, 4, 8 or 16");
  const Cells grid(layout);
  return {worst_conflict(grid.cols(), grid.rows(), element_bytes, [&](Index col, Index row) { return grid(row, col); }),
          worst_conflict(grid.rows(), grid.cols(), element_bytes, grid)};
}

}  // namespace tilework::layout
