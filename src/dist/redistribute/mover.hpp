// Moving a matrix's elements between any two distributions.
#pragma once

#include "dist/redistribute/selection.hpp"
#include "dist/team.hpp"

namespace tilework::dist {

/// The distribution of a matrix over ranks. Unlike a grid, it may leave some ranks out.
struct Placement {
  template <class T>
  static Placement of(const View<T>& a) {
    const Grid& grid = a.grid();
    return {a.row_axis(), a.col_axis(), 0, grid.rank_at(1, 0), grid.rank_at(0, 1)};
  }
  static Placement on_rank(int rank, Indices<2> extents) { return {{extents[0]}, {extents[1]}, rank}; }
  /// Whole rows, in one column of a grid.
  static Placement in_column(const Grid& grid, int col, const Axis& rows, Index cols) {
    return {rows, {cols}, grid.rank_at(0, col), grid.rank_at(1, 0)};
  }

  Axis rows, cols;
  /// The rank in row i and column j is `first_rank` + i·`row_step` + j·`col_step`.
  int first_rank = 0, row_step = 0, col_step = 0;
};

/// What goes to one rank, or comes from it.
struct Part {
  const Runs *rows = nullptr, *cols = nullptr;

  Index size() const { return rows == nullptr ? 0 : rows->total * cols->total; }
};

/// Messages go in pieces through two small buffers, so a move takes no memory to speak of.
template <Scalar T>
class Mover {
 public:
  /// Collective.
  explicit Mover(Team& team);

  /// A rank outside a placement passes an empty view for it. Stored values move: a view's conjugation is ignored.
  void move(const Placement& source, const MatrixView<const T>& from, const Placement& target, const MatrixView<T>& to);

  /// An all-to-all: the part `sent[r]` of `from` goes to rank r, and the part `received[r]` of `to` comes from it.
  void exchange(const mpi::Communicator& ranks, const MatrixView<const T>& from, std::span<const Part> sent,
                const MatrixView<T>& to, std::span<const Part> received);

 private:
  Team& team_;
  Vector<T> outgoing_, incoming_;
};

/// Overwrites a local matrix with its conjugate.
template <Scalar T>
void conjugate_in_place(const Context& context, const MatrixView<T>& a);

}  // namespace tilework::dist
