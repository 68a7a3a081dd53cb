// A layout as a table of offsets, which pictures and the bank model share.
#pragma once

#include <vector>

#include <tilework/layout/picture.hpp>

namespace tilework::layout {

class Cells {
 public:
  explicit Cells(const SwizzledLayout& layout) : rows_(layout.layout.rank() > 1 ? layout.layout[0].size() : 1) {
    const Index size = layout.layout.size();
    detail::require(size <= max_picture_size, "layout: ", layout, " has ", size,
                    " elements, but a picture holds at most ", max_picture_size, "; draw one tile of it");
    for (Index i = 0; i < size; ++i) offsets_.push_back(layout(i));
  }

  Index rows() const { return rows_; }
  Index cols() const { return std::ssize(offsets_) / rows_; }
  Index operator()(Index row, Index col) const { return offsets_[row + col * rows_]; }
  const std::vector<Index>& offsets() const { return offsets_; }

 private:
  Index rows_;
  std::vector<Index> offsets_;
};

inline constexpr int banks = 32;
inline constexpr int bank_bytes = 4;

/// The bank of an element's first byte.
inline int bank_of(Index offset, int element_bytes) {
  return static_cast<int>(static_cast<std::uint64_t>(offset) * element_bytes / bank_bytes % banks);
}

}  // namespace tilework::layout
