// Two-phase I/O: ranks read or write long contiguous parts of a file, and redistribute them in memory (Rosario,
// Bordawekar and Choudhary, 1993).
#pragma once

#include "dist/redistribute/mover.hpp"

namespace tilework::dist {

/// The file holds the matrix column by column; a column is called a line. In each round, each of the first `ranks`
/// ranks takes a slab of consecutive lines.
template <Scalar T>
class Slabs {
 public:
  /// Collective.
  Slabs(Team& team, Indices<2> extents, int ranks)
      : team_(team),
        length_(extents[0]),
        lines_(extents[1]),
        ranks_(ranks),
        each_(std::max<Index>(std::min(slab_bytes / size_of<T> / std::max<Index>(length_, 1), divide_up(lines_, ranks)),
                              1)),
        memory_(team.allocate<T>(team.ranks().rank() < ranks ? length_ * each_ : 0, {})),
        mover(team) {}

  struct Round {
    Range lines;
    Placement placement;
    /// This rank's slab, and the index of its first element in the file.
    MatrixView<T> slab;
    Index first;
  };

  /// It stops at the first round in which any rank fails.
  void for_each_round(FunctionRef<void(const Round&)> visit) {
    const int rank = team_.ranks().rank();
    for (Index first = 0; first < lines_ && length_ > 0; first += each_ * ranks_) {
      const Axis lines{std::min(each_ * ranks_, lines_ - first), each_, ranks_};
      visit({{first, lines.extent},
             {{length_}, lines, 0, 0, 1},
             matrix_in(memory_, length_, rank < ranks_ ? lines.count(rank) : 0),
             (first + rank * each_) * length_});
      team_.agree();
    }
  }

 private:
  /// Parallel file systems have stripes of a few MiB.
  static constexpr Index slab_bytes = 8 * mib;

  Team& team_;
  Index length_, lines_;
  int ranks_;
  Index each_;
  Vector<T> memory_;

 public:
  Mover<T> mover;
};

}  // namespace tilework::dist
