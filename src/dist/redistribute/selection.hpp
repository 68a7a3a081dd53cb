// Some rows and columns of a local matrix, as a datatype. All that ranks send each other is packed through these.
#pragma once

#include <tilework/datatype/pack.hpp>

#include "dist/common.hpp"

namespace tilework::dist {

/// A list of indices in the order in which they are sent, stored as ranges of consecutive ones.
struct Runs {
  Runs() = default;
  explicit Runs(Index count) { add(0, count); }

  void add(Index first, Index count = 1) {
    if (count == 0) return;
    total += count;
    if (!firsts.empty() && firsts.back() + lengths.back() == first) return void(lengths.back() += count);
    firsts.push_back(first);
    lengths.push_back(count);
  }

  std::vector<Index> firsts, lengths;
  Index total = 0;
};

/// The selected elements, column by column, at offsets from `a.data()`. The view's conjugation is ignored.
template <class T>
Datatype datatype_of(const MatrixView<T>& a, const Runs& rows, const Runs& cols) {
  const Datatype element = Datatype::of<std::remove_const_t<T>>().resized(0, a.row_stride() * size_of<T>);
  const Datatype column = Datatype::indexed(rows.lengths, rows.firsts, element).resized(0, a.col_stride() * size_of<T>);
  return Datatype::indexed(cols.lengths, cols.firsts, column);
}

template <class T>
std::span<std::byte> bytes_of(const VectorView<T>& x) {
  return std::as_writable_bytes(std::span(x.data(), x.size()));
}

}  // namespace tilework::dist
