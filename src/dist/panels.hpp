// Cutting a matrix into panels, and bringing them to the ranks that need them.
#pragma once

#include "dist/mover.hpp"

namespace tilework::dist {

/// Deeper products gain nothing, and wider panels take longer to arrive.
inline Index widest_panel(const Context& context) { return context.device().is_gpu() ? 512 : uncut_depth; }

/// So few columns go to the matrix that multiplies or solves for them. Each rank then holds them for all of its rows.
inline constexpr Index most_sides_that_travel = 32;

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

/// Gives each rank of a grid the rows of a panel that match its own, while it works with the panel before.
template <Scalar T>
class Feed {
 public:
  Feed(Team& team, Mover<T>& mover, const Grid& grid, Index most_elements) : team_(team), mover_(mover), grid_(grid) {
    for (Slot& slot : slots_) slot.memory = team.allocate<T>(most_elements, grid.context().device());
    team.agree();
  }

  /// `rows` says how the grid deals out the panel's rows. If the panel already lies so, it only travels along them.
  void start(const View<const T>& panel, const Axis& rows) {
    Slot& slot = slots_[started_++ % 2];
    const int root = panel.col_axis().owner(0) % grid_.cols();
    slot.panel = matrix_in(slot.memory, rows.count(grid_.row()), panel.cols());
    mover_.move(Placement::of(panel), panel.local(), Placement::in_column(grid_, root, rows, panel.cols()), slot.panel);
    if (grid_.cols() > 1) slot.arrival = team_.track(grid_.along_row().start().broadcast(flat(slot.panel), root));
  }

  /// The oldest that has not been taken, as it is stored. It lasts until the second `start` after its own.
  MatrixView<T> take() {
    Slot& slot = slots_[taken_++ % 2];
    team_.wait(slot.arrival);
    return slot.panel;
  }

 private:
  struct Slot {
    Vector<T> memory;
    MatrixView<T> panel;
    Ticket arrival;
  };

  Team& team_;
  Mover<T>& mover_;
  Grid grid_;
  std::array<Slot, 2> slots_;
  Index started_ = 0, taken_ = 0;
};

/// Calls `use(item, taken)` on each item in turn, where `start` has been called on the next. `take()` waits for one.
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
