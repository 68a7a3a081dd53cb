// Layouts without their nesting: lists of modes, the fastest first. The algebra does its arithmetic on these.
#pragma once

#include <tilework/layout/tree.hpp>

namespace tilework::layout {

/// One loop: `extent` steps of `stride`.
struct Mode {
  Index extent;
  Index stride;
  constexpr bool operator==(const Mode&) const = default;
};

class Modes {
 public:
  constexpr int size() const { return size_; }
  constexpr bool empty() const { return size_ == 0; }
  constexpr const Mode* begin() const { return modes_; }
  constexpr const Mode* end() const { return modes_ + size_; }
  constexpr const Mode& operator[](int i) const { return modes_[i]; }

  constexpr void append(Mode mode) {
    detail::require(size_ < max_nodes, "layout: there may be at most ", Index{max_nodes}, " modes");
    modes_[size_++] = mode;
  }

  /// Appends a mode, unless it takes no step or only continues the last one.
  constexpr void coalesce(Mode mode) {
    if (mode.extent != 1) merge(mode);
  }

  /// Like `coalesce`, but keeps a mode of extent 1, whose stride matters past the end of a layout.
  constexpr void merge(Mode mode) {
    if (empty() || !continues(modes_[size_ - 1], mode)) return append(mode);
    modes_[size_ - 1].extent = detail::multiply_add(modes_[size_ - 1].extent, mode.extent);
  }

  /// The offset of an index. The last mode does not wrap around.
  constexpr Index operator()(Index index) const {
    Index offset = 0;
    for (int k = 0; k < size_; ++k) {
      offset = detail::multiply_add(k + 1 < size_ ? index % modes_[k].extent : index, modes_[k].stride, offset);
      index /= modes_[k].extent;
    }
    return offset;
  }

  /// One mode as a leaf, several as a tuple, and none as 1:0.
  constexpr Tree<Mode> tree() const {
    if (size_ <= 1) return empty() ? Mode{1, 0} : modes_[0];
    Tree<Mode> tuple;
    for (const Mode mode : *this) tuple.append(mode);
    return tuple;
  }

 private:
  /// Whether next.stride = last.extent·last.stride, a product that could overflow.
  static constexpr bool continues(Mode last, Mode next) {
    return next.stride % last.extent == 0 && next.stride / last.extent == last.stride;
  }

  Mode modes_[max_nodes]{};
  int size_ = 0;
};

}  // namespace tilework::layout
