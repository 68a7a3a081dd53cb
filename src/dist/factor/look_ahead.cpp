#include "dist/factor/look_ahead.hpp"

#include <numeric>

namespace tilework::dist {
namespace {

/// The columns in one stretch of a trailing update: enough that packing the panel again for each costs little.
constexpr Index stretch_cols = 2048;

template <class T>
Index widest_for(const View<T>& a, const FactorOptions& options, bool halves) {
  return options.panel_width > 0 ? options.panel_width : widest_panel(a.grid().context()) / (halves ? 2 : 1);
}

Index widest_of(const std::vector<Range>& panels) {
  return panels.empty() ? 0 : std::ranges::max(panels, {}, &Range::count).count;
}

}  // namespace

void check_options(const char* operation, const FactorOptions& options) {
  if (options.panel_width < 0)
    throw Error(fmt::format("dist::{}: panel_width is {}, but may not be negative", operation, options.panel_width));
}

template <Scalar T>
Factorization<T>::Factorization(Team& team, const View<T>& a, const FactorOptions& options, bool halves)
    : team_(team),
      a_(a),
      grid_(a.grid()),
      context_(grid_.context()),
      panels_(panels_along({a.row_axis(), a.col_axis()}, std::min(a.rows(), a.cols()), widest_for(a, options, halves))),
      width_(widest_of(panels_)),
      stretch_(std::max<Index>(has_one_grid_row()
                                   ? a.local().cols()
                                   : std::min(options.panel_width > 0 ? 8 * width_ : stretch_cols, a.local().cols()),
                               1)),
      options_(options) {
  for (PanelBuffer& panel_buffer : panel_buffers_)
    panel_buffer.memory = team.allocate<T>((padded_stride<T>(a.local().rows()) + width_) * width_, context_.device());
}

template <Scalar T>
Index Factorization<T>::run() {
  team_.agree();
  Index failure = -1;
  std::optional<LocalPanel<T>> next;
  if (!panels_.empty()) next = send(0);
  for (Index k = 0; next; ++k) {
    const LocalPanel<T> panel = *std::exchange(next, std::nullopt);
    if (grid_.col() != panel.root_col) {
      for (SharedRequest& transfer : panel_buffers_[k % 2].transfers) team_.wait(transfer);
    }
    if (failure = panel.failure(); failure >= 0) break;
    receive(panel);
    Index rest = panel.cols.end();
    if (k + 1 < std::ssize(panels_)) {
      rest = panels_[k + 1].end();
      update(panel, panel.cols.end(), rest);
      next = send(k + 1);
    }
    update(panel, rest, a_.cols());
    const double left = 1 - static_cast<double>(panel.cols.end()) / static_cast<double>(panels_.back().end());
    if (options_.progress) team_.run_locally([&] { options_.progress(1 - left * left * left); });
  }
  for (PanelBuffer& panel_buffer : panel_buffers_) {
    for (SharedRequest& transfer : panel_buffer.transfers) team_.wait(transfer);
  }
  return failure;
}

/// Factors panel k if this column of ranks owns it, and starts its broadcast along the rows. Two panel buffers
/// alternate, so the sender waits for the broadcast only when panel k + 2 needs the panel buffer.
template <Scalar T>
LocalPanel<T> Factorization<T>::send(Index k) {
  PanelBuffer& panel_buffer = panel_buffers_[k % 2];
  for (SharedRequest& transfer : panel_buffer.transfers) team_.wait(transfer);
  const auto [first, width] = panels_[k];
  panel_buffer.header.resize(1 + width);
  std::iota(panel_buffer.header.begin(), panel_buffer.header.end(), first - 1);
  panel_buffer.header[0] = -1;

  const int root_row = a_.row_axis().owner(first), root_col = a_.col_axis().owner(first);
  const Index top = a_.row_axis().count_before(grid_.row(), first), rows = a_.local().rows() - top,
              stride = padded_stride<T>(rows);
  const LocalPanel<T> panel{panels_[k],
                            root_row,
                            root_col,
                            top,
                            grid_.row() == root_row ? width : 0,
                            matrix_in(panel_buffer.memory, stride, width).row_range(0, rows),
                            matrix_in(panel_buffer.memory, width, width, stride * width),
                            panel_buffer.header};
  if (grid_.col() == root_col) factor(panel, right_of(panel, {a_.col_axis().count_before(root_col, first), width}));
  if (grid_.cols() > 1) {
    const mpi::Starter row = grid_.along_row().start();
    panel_buffer.transfers = {
        team_.track(row.broadcast(panel_buffer.header, root_col)),
        team_.track(row.broadcast(panel_buffer.memory.view().row_range(0, (stride + width) * width), root_col))};
  }
  return panel;
}

/// Applies a panel to this rank's share of the columns from `first` to before `end`.
template <Scalar T>
void Factorization<T>::update(const LocalPanel<T>& panel, Index first, Index end) {
  const Index start = a_.col_axis().count_before(grid_.col(), first),
              count = a_.col_axis().count_before(grid_.col(), end) - start;
  const Index step = even_block(count, stretch_);
  const auto stretch = [&](Index k) { return Range{start + k * step, std::min(step, count - k * step)}; };
  for (int k = 0; k * step < count; ++k) {
    if (k == 0) start_update(panel, stretch(0), 0);
    if ((k + 1) * step < count) start_update(panel, stretch(k + 1), (k + 1) % 2);
    finish_update(panel, stretch(k), k % 2);
  }
}

#define INSTANTIATE(T) template class Factorization<T>;
TILEWORK_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace tilework::dist
