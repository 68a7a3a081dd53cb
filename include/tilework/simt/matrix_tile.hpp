// A tile of one operand of a matrix product, in shared memory. A "term" is an index along the inner dimension K, and
// both operands are seen as rows × terms: A as it is, and B transposed.
#pragma once

#include <tilework/layout/static.hpp>
#include <tilework/layout/swizzle.hpp>
#include <tilework/simt/block.hpp>

namespace tilework::simt::experimental {

/// The axis on which elements are contiguous. A tile keeps that of its source, so that it is copied 16 bytes at a time.
enum class Major { terms, rows };

template <Major M>
using MajorIs = std::integral_constant<Major, M>;

/// Calls `visit(MajorIs<a>(), MajorIs<b>())`.
template <class Visit>
TILEWORK_DEVICE void with_majors(Major a, Major b, const Visit& visit) {
  using enum Major;
  if (a == terms)
    return b == terms ? visit(MajorIs<terms>(), MajorIs<terms>()) : visit(MajorIs<terms>(), MajorIs<rows>());
  return b == terms ? visit(MajorIs<rows>(), MajorIs<terms>()) : visit(MajorIs<rows>(), MajorIs<rows>());
}

/// A row and a column, or a row and a term.
struct Place {
  int row, col;
};

/// `Rows` rows of 128 bytes of terms. Either way round it is made of lines of 128 bytes, whose 16-byte chunks are
/// swizzled so that one chunk from each of eight lines meets every bank once. Hopper's instructions expect just that.
template <class T, int Rows>
struct MatrixTile {
  static constexpr int rows = Rows;
  static constexpr int depth = 128 / sizeof(T);
  static constexpr int chunk = 16 / sizeof(T);

  template <Major M>
  constexpr T* at(int row, int term) {
    return elements + offset<M>(row, term);
  }
  template <Major M>
  constexpr const T* at(int row, int term) const {
    return elements + offset<M>(row, term);
  }

  /// Where chunk k starts. They are counted line by line.
  template <Major M>
  static constexpr Place chunk_of(unsigned k) {
    const int along = static_cast<int>(k % 8) * chunk;
    const unsigned line = k / 8;
    return M == Major::terms ? Place{static_cast<int>(line), along}
                             : Place{static_cast<int>(line / depth) * depth + along, static_cast<int>(line % depth)};
  }

  /// The offset of a place in a matrix whose contiguous axis is M, and whose other axis has this stride.
  template <Major M>
  static constexpr Index offset_in(Place place, Index stride) {
    return M == Major::terms ? place.row * stride + place.col : place.col * stride + place.row;
  }

  /// Shares the chunks among the block: `visit(place, pointer)` gets the first element of each.
  template <Major M, int Unroll = 16, class Block, class Visit>
  TILEWORK_DEVICE void for_each_chunk(Block block, const Visit& visit) {
    static_assert(8 * Rows % Block::threads == 0);
    TILEWORK_UNROLL_BY(Unroll)
    for (unsigned first = 0; first < 8 * Rows; first += Block::threads) {
      const Place place = chunk_of<M>(first + block.thread());
      visit(place, at<M>(place.row, place.col));
    }
  }

  /// Starts to copy the tile that begins at `source`, with zeros beyond its first `row_count` rows and `term_count`
  /// terms. The address, and the stride along the other axis, must be multiples of 16 bytes.
  template <Major M, class Block>
  TILEWORK_DEVICE void start_copy(Block block, const T* source, Index stride, int row_count, int term_count) {
    for_each_chunk<M>(block, [&](Place place, T* to) {
      const Place left{row_count - place.row, term_count - place.col};
      const int count =
          left.row <= 0 || left.col <= 0 ? 0 : std::min(M == Major::terms ? left.col : left.row, int{chunk});
      block.start_copy(count == 0 ? source : source + offset_in<M>(place, stride), to,
                       count * static_cast<int>(sizeof(T)));
    });
  }

  alignas(128) T elements[Rows * depth];

 private:
  template <Major M>
  static constexpr int offset(int row, int term) {
    using namespace layout;
    constexpr StaticSwizzle<Swizzle(3, std::countr_zero(unsigned{chunk}), 3)> swizzle;
    if constexpr (M == Major::terms) {
      return static_cast<int>(swizzle(Static<Layout({Rows, depth}, {depth, 1})>()(row, term)));
    } else {
      // A tile of bytes can be shorter than a line, but is never used this way round.
      constexpr int squares = (Rows + depth - 1) / depth;
      return static_cast<int>(
          swizzle(Static<Layout({{depth, squares}, depth}, {{1, depth * depth}, depth})>()(row, term)));
    }
  }
};

}  // namespace tilework::simt::experimental
