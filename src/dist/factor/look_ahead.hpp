// The driver of the factorizations on a grid. One column of ranks factors a panel, and sends it along the rows. That
// column updates the next panel first, so that it is factored and on its way while the rest of the matrix is updated.
#pragma once

#include <tilework/linalg/outcome.hpp>

#include "dist/factor/panels.hpp"

namespace tilework::dist {

/// Some columns from their diagonal down, as one rank has them.
template <Scalar T>
struct LocalPanel {
  Range cols;
  /// The grid position of the rank that holds the diagonal block.
  int root_row, root_col;
  /// This rank's first local row in the panel, and how many of its rows are in that block.
  Index top, rows_on_diagonal;
  /// `matrix` is this rank's rows of the panel. `square` is the same on all ranks: the factor of the diagonal block, or
  /// for QR the T factor.
  MatrixView<T> matrix, square;
  /// On the host: the first failure or −1, and then a pivot for each column.
  std::span<Index> header;

  Index& failure() const { return header[0]; }
  std::span<Index> pivots() const { return header.subspan(1); }
  MatrixView<T> below() const { return matrix.rows_from(rows_on_diagonal); }
};

/// The trailing update takes a range of local columns (a stretch) at a time. The messages for stretch k + 1, within a
/// column of ranks, start before stretch k is finished, so two slots alternate.
template <Scalar T>
class Factorization {
 public:
  /// `halves` narrows the panels, for a method whose T factor costs more the wider it is.
  Factorization(Team& team, const View<T>& a, const FactorOptions& options, bool halves = false);
  virtual ~Factorization() = default;

  /// Returns the first failure, or −1.
  Index run();

 protected:
  /// Collective within the panel's column of ranks. It fills in `panel`, and leaves the factors in `home`, which is
  /// this rank's part of the panel within A.
  virtual void factor(const LocalPanel<T>& panel, const MatrixView<T>& home) = 0;
  /// Every rank sees each panel once, before its updates.
  virtual void receive(const LocalPanel<T>& /*panel*/) {}
  virtual void start_update(const LocalPanel<T>& panel, Range cols, int slot) = 0;
  virtual void finish_update(const LocalPanel<T>& panel, Range cols, int slot) = 0;

  bool has_one_grid_row() const { return grid_.rows() == 1; }
  MatrixView<T> right_of(const LocalPanel<T>& panel, Range cols) const {
    return a_.local().col_range(cols.first, cols.count).rows_from(panel.top);
  }
  /// Workspace that only a grid with several rows needs; empty on a grid of one row.
  Vector<T> room(Index count) { return team_.allocate<T>(has_one_grid_row() ? 0 : count, context_.device()); }

  Team& team_;
  const View<T>& a_;
  const Grid& grid_;
  const Context& context_;
  const std::vector<Range> panels_;
  /// The most columns in a panel, and in a stretch.
  const Index width_, stretch_;

 private:
  struct PanelBuffer {
    Vector<T> memory;
    std::vector<Index> header;
    std::array<SharedRequest, 2> transfers;
  };

  LocalPanel<T> send(Index k);
  void update(const LocalPanel<T>& panel, Index first, Index end);

  const FactorOptions& options_;
  std::array<PanelBuffer, 2> panel_buffers_;
};

void check_options(const char* operation, const FactorOptions& options);

}  // namespace tilework::dist
