// Cutting a matrix into panels, and bringing them to the ranks that need them.
#pragma once

#include <tilework/blas/gemm.hpp>

#include "dist/redistribute/mover.hpp"

namespace tilework::dist {

/// The limit on a panel's width: a larger inner dimension makes gemm no faster, and wider panels take longer to arrive.
inline Index widest_panel(const Context& context) { return context.device().is_gpu() ? 512 : uncut_depth; }

/// Up to this many right-hand sides are sent to the matrix in a product or a solve, and the matrix stays in place. Each
/// rank then holds all of them for its rows.
inline constexpr Index most_thin_columns = 32;

/// Cuts the first `count` indices so that, along each of these axes, a panel belongs to one rank.
inline std::vector<Range> panels_along(std::initializer_list<Axis> axes, Index count, Index widest) {
  std::vector<Range> panels;
  for (Index first = 0; first < count; first = panels.back().end()) {
    Index end = count;
    for (const Axis& axis : axes) end = std::min(end, axis.run_end(first));
    panels.push_back({first, even_block(end - first, widest)});
  }
  return panels;
}

/// A double-buffered broadcast of panels: each rank gets the next panel's rows that match its own, while it works with
/// the current panel.
template <Scalar T>
class PanelBroadcast {
 public:
  PanelBroadcast(Team& team, Mover<T>& mover, const Grid& grid, Index most_elements)
      : team_(team), mover_(mover), grid_(grid) {
    for (Slot& slot : slots_) slot.memory = team.allocate<T>(most_elements, grid.context().device());
    team.agree();
  }

  /// `rows` is the distribution that the panel's rows should get. If they have it already, only the broadcast is
  /// needed.
  void start(const View<const T>& panel, const Axis& rows) {
    Slot& slot = slots_[started_++ % 2];
    const int root = panel.col_axis().owner(0) % grid_.cols();
    slot.panel = matrix_in(slot.memory, rows.count(grid_.row()), panel.cols());
    mover_.move(Placement::of(panel), panel.local(), Placement::in_column(grid_, root, rows, panel.cols()), slot.panel);
    if (grid_.cols() > 1) slot.arrival = team_.track(grid_.along_row().start().broadcast(flat(slot.panel), root));
  }

  /// Waits for the oldest panel not yet taken, and returns its stored values, without conjugation. Two buffers
  /// alternate, so panel k is valid until panel k + 2 is started.
  MatrixView<T> take() {
    Slot& slot = slots_[taken_++ % 2];
    team_.wait(slot.arrival);
    return slot.panel;
  }

 private:
  struct Slot {
    Vector<T> memory;
    MatrixView<T> panel;
    SharedRequest arrival;
  };

  Team& team_;
  Mover<T>& mover_;
  Grid grid_;
  std::array<Slot, 2> slots_;
  Index started_ = 0, taken_ = 0;
};

/// A pipeline with a look-ahead of one: `take()` waits for item k, then item k + 1 is started, then `use` gets item k.
template <class Item, class Start, class Take, class Use>
void one_ahead(const std::vector<Item>& items, const Start& start, const Take& take, const Use& use) {
  for (std::size_t k = 0; k < items.size(); ++k) {
    if (k == 0) start(items[0]);
    const auto taken = take();
    if (k + 1 < items.size()) start(items[k + 1]);
    use(items[k], taken);
  }
}

}  // namespace tilework::dist
