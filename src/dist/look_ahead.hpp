// The driver of the factorizations on a grid. One column of ranks factors a panel, and sends it along the rows. That
// column updates the next panel first, so that it is factored and on its way while the rest of the matrix is updated.
#pragma once

#include <tilework/linalg/outcome.hpp>

#include "dist/panels.hpp"

namespace tilework::dist {

/// Some columns from their diagonal down, as one rank has them.
template <Scalar T>
struct Panel {
  Range cols;
  /// Who holds the block on the diagonal.
  int root_row, root_col;
  /// This rank's first local row in the panel, and how many of its rows are in that block.
  Index top, rows_on_diagonal;
  /// Those rows, and a square that all ranks share.
  MatrixView<T> matrix, notes;
  /// On the host: the first failure or −1, and then a pivot for each column.
  std::span<Index> header;

  Index& failure() const { return header[0]; }
  std::span<Index> pivots() const { return header.subspan(1); }
  MatrixView<T> below() const { return matrix.rows_from(rows_on_diagonal); }
};

/// Updates go a stretch of local columns at a time. The messages within a column of ranks that one stretch needs are
/// started before the one before it is finished, so there are two slots for them.
template <Scalar T>
class Factorization {
 public:
  /// `halves` narrows the panels, for a method whose notes cost more the wider they are.
  Factorization(Team& team, const View<T>& a, const FactorOptions& options, bool halves = false);
  virtual ~Factorization() = default;

  /// Returns the first failure, or −1.
  Index run();

 protected:
  /// Collective within the panel's column of ranks. It fills in the panel, and leaves the factors in `home`.
  virtual void factor(const Panel<T>& panel, const MatrixView<T>& home) = 0;
  /// Every rank sees each panel once, before its updates.
  virtual void receive(const Panel<T>& /*panel*/) {}
  virtual void start_update(const Panel<T>& panel, Range cols, int slot) = 0;
  virtual void finish_update(const Panel<T>& panel, Range cols, int slot) = 0;

  bool is_flat() const { return grid_.rows() == 1; }
  MatrixView<T> right_of(const Panel<T>& panel, Range cols) const {
    return a_.local().col_range(cols.first, cols.count).rows_from(panel.top);
  }
  /// Memory that only a grid with several rows needs.
  Vector<T> room(Index count) { return team_.allocate<T>(is_flat() ? 0 : count, context_.device()); }

  Team& team_;
  const View<T>& a_;
  const Grid& grid_;
  const Context& context_;
  const std::vector<Range> panels_;
  /// No panel is wider, and no stretch.
  const Index width_, stretch_;

 private:
  struct Packet {
    Vector<T> memory;
    std::vector<Index> header;
    std::array<Ticket, 2> journeys;
  };

  Panel<T> send(Index k);
  void update(const Panel<T>& panel, Index first, Index end);

  const FactorOptions& options_;
  std::array<Packet, 2> packets_;
};

void check_options(const char* operation, const FactorOptions& options);

}  // namespace tilework::dist
