#include <fmt/format.h>

#include <tilework/base/detail/arithmetic.hpp>
#include <tilework/dist/matrix.hpp>

namespace tilework::dist {
namespace {

mpi::Communicator duplicate_for(const mpi::Communicator& ranks, GridShape shape) {
  if (shape.rows < 1 || shape.cols < 1 || Index{shape.rows} * shape.cols != ranks.size())
    throw Error(fmt::format("Grid: the shape is {}×{}, but there are {} ranks", shape.rows, shape.cols, ranks.size()));
  return ranks.duplicate();
}

int row_of(int rank, GridShape shape, Order order) {
  return order == Order::row_major ? rank / shape.cols : rank % shape.rows;
}
int col_of(int rank, GridShape shape, Order order) {
  return order == Order::row_major ? rank % shape.cols : rank / shape.rows;
}

}  // namespace

// In a tie it takes fewer rows, since pivoting needs no messages within a row of ranks.
GridShape grid_shape_for(int ranks, Indices<2> extents) {
  const auto cost = [&](GridShape shape) {
    return static_cast<double>(extents[0]) / shape.rows + static_cast<double>(extents[1]) / shape.cols;
  };
  GridShape best{1, ranks};
  for (int rows = 2; rows <= ranks; ++rows) {
    if (ranks % rows == 0 && cost({rows, ranks / rows}) < cost(best)) best = {rows, ranks / rows};
  }
  return best;
}

Index block_for(GridShape shape, Indices<2> extents, Device device) {
  constexpr Index least_rounds = 8, narrowest = 32;
  const Index widest = device.is_gpu() ? 512 : 256;
  const Index share = std::min(extents[0] / shape.rows, extents[1] / shape.cols);
  return std::clamp(round_down(share / least_rounds, narrowest), narrowest, widest);
}

Grid::Grid(const mpi::Communicator& ranks, GridShape shape, Order order)
    : order_(order),
      everyone_(duplicate_for(ranks, shape)),
      along_row_(everyone_.split(row_of(ranks.rank(), shape, order))),
      along_col_(everyone_.split(col_of(ranks.rank(), shape, order))) {}

Grid Grid::transposed() const {
  Grid result = *this;
  result.order_ = order_ == Order::row_major ? Order::column_major : Order::row_major;
  result.along_row_ = along_col_;
  result.along_col_ = along_row_;
  return result;
}

Grid Grid::on(const Context& context) const {
  Grid result = *this;
  for (mpi::Communicator* ranks : {&result.everyone_, &result.along_row_, &result.along_col_})
    *ranks = ranks->on(context);
  return result;
}

layout::Layout Axis::layout() const {
  return layout::Layout::column_major({block, ranks, std::max<Index>(divide_up(offset + extent, block * ranks), 1)});
}

std::vector<Run> Axis::runs(int rank) const {
  const layout::Layout places = layout();
  std::vector<Run> all;
  for (Index local = 0, total = count(rank); local < total; local += all.back().count) {
    const Index own = dealt(rank, offset) + local, first = places(own % block, rank, own / block) - offset;
    all.push_back({first, run_end(first) - first, local});
  }
  return all;
}

void detail::check_axes(const Grid& grid, const Axis& rows, const Axis& cols) {
  constexpr Index most = Index{1} << 40;
  for (const Axis& axis : {rows, cols}) {
    const auto require = [&](const char* name, Index value, Index least) {
      if (value < least || value >= most)
        throw Error(fmt::format("dist: the {} is {}, but must be from {} to 2⁴⁰", name, value, least));
    };
    require("extent", axis.extent, 0);
    require("block", axis.block, 1);
    require("offset", axis.offset, 0);
  }
  if (rows.ranks != grid.rows() || cols.ranks != grid.cols())
    throw Error(fmt::format("dist: the axes are for {}×{} ranks, but the grid is {}×{}", rows.ranks, cols.ranks,
                            grid.rows(), grid.cols()));
}

void detail::check_local(const Grid& grid, const Axis& rows, const Axis& cols, const tilework::detail::AnyView& local) {
  check_axes(grid, rows, cols);
  const Index m = rows.count(grid.row()), n = cols.count(grid.col());
  if (local.rows() != m || local.cols() != n) {
    throw Error(fmt::format("dist: the local matrix is {}×{}, but the rank in row {} and column {} holds {}×{}",
                            local.rows(), local.cols(), grid.row(), grid.col(), m, n));
  }
  if (m > 0 && n > 0 && local.device != grid.context().device())
    throw Error(fmt::format("dist: the local matrix is on {}, but the grid works on {}", to_string(local.device),
                            to_string(grid.context().device())));
}

std::pair<Axis, Axis> detail::axes_of(const Grid& grid, std::span<const int, 9> descriptor) {
  std::array<int, 9> fields{};
  std::ranges::copy(descriptor, fields.begin());
  const auto [type, blacs_context, m, n, mb, nb, first_row, first_col, leading] = fields;
  if (type != 1) throw Error(fmt::format("from_descriptor: the type is {}, but that of a dense matrix is 1", type));
  if (first_row >= grid.rows() || first_col >= grid.cols())
    throw Error(fmt::format("from_descriptor: the first block is on ({}, {}), but the grid is {}×{}", first_row,
                            first_col, grid.rows(), grid.cols()));
  const Axis rows{m, mb, grid.rows(), Index{first_row} * mb}, cols{n, nb, grid.cols(), Index{first_col} * nb};
  check_axes(grid, rows, cols);
  if (leading < rows.count(grid.row()))
    throw Error(fmt::format("from_descriptor: the leading dimension is {}, but this rank has {} rows", leading,
                            rows.count(grid.row())));
  return {rows, cols};
}

}  // namespace tilework::dist
