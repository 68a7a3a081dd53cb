#include "dist/factor/exchanges.hpp"

#include <numeric>

namespace tilework::dist {
namespace {

/// The columns that are copied aside at a time.
constexpr Index strip = 256;

}  // namespace

template <Scalar T>
RowSwapper<T>::RowSwapper(Team& team, const View<T>& whole)
    : team_(team),
      before_(
          team.allocate<T>(whole.grid().rows() > 1 ? whole.local().rows() * std::min(strip, whole.local().cols()) : 0,
                           whole.grid().context().device())),
      mover_(team) {}

template <Scalar T>
void RowSwapper<T>::swap(const View<T>& a, const VectorView<const Index>& pivots, Direction direction,
                         Index first_row) {
  const Grid& grid = a.grid();
  const Axis& rows = a.row_axis();
  if (a.local().cols() == 0) return;
  if (grid.rows() == 1)
    return team_.run_locally([&] { swap_rows(grid.context(), a.local(), pivots, direction, first_row); });

  std::vector<Index> origins(a.rows());
  std::iota(origins.begin(), origins.end(), 0);
  for (Index step = 0; step < pivots.size(); ++step) {
    const Index i = direction == Direction::forward ? step : pivots.size() - 1 - step;
    std::swap(origins[i], origins[pivots(i) - first_row]);
  }
  std::vector<Runs> leaving(grid.rows()), arriving(grid.rows());
  for (Index i = 0; i < a.rows(); ++i) {
    const int from = rows.owner(origins[i]), to = rows.owner(i);
    if (origins[i] != i && from == grid.row()) leaving[to].add(rows.count_before(from, origins[i]));
    if (origins[i] != i && to == grid.row()) arriving[from].add(rows.count_before(to, i));
  }

  for_each_block({0, a.local().cols()}, strip, [&](Range cols) {
    const MatrixView<T> part = a.local().col_range(cols.first, cols.count),
                        before = matrix_in(before_, part.rows(), part.cols());
    const Runs all(cols.count);
    std::vector<Part> sent, received;
    for (int rank = 0; rank < grid.rows(); ++rank) {
      sent.push_back({&leaving[rank], &all});
      received.push_back({&arriving[rank], &all});
    }
    team_.run_locally([&] { unchecked::copy(grid.context(), part, before); });
    mover_.exchange(grid.along_col(), before, sent, part, received);
  });
}

#define INSTANTIATE(T) template class RowSwapper<T>;
TILEWORK_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace tilework::dist
