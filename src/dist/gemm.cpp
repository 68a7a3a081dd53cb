// The distributed matrix product. One operand stays in place: C, or if C is thin, A or B.
#include <tilework/dist/blas.hpp>

#include "dist/factor/panels.hpp"

namespace tilework::dist {
namespace {

/// SUMMA (van de Geijn and Watts, 1997): panels of A and B travel along C's rows and columns of ranks.
template <Scalar T>
void multiply_at_c(Team& team, const View<const T>& a, const View<const T>& b, const View<T>& c,
                   const Coefficients<T>& coefficients) {
  const Grid& grid = c.grid();
  const Index widest = widest_panel(grid.context()), depth = std::min(widest, a.cols());
  const bool follows_blocks = a.col_axis().block >= widest / 2;
  std::vector<Range> panels = panels_along({follows_blocks ? a.col_axis() : Axis{a.cols()}}, a.cols(), widest);
  if (panels.empty()) panels.push_back({0, 0});  // C is still scaled.

  Mover<T> mover(team);
  PanelBroadcast<T> left(team, mover, grid, c.local().rows() * depth),
      top(team, mover, grid.transposed(), c.local().cols() * depth);
  const auto start = [&](Range panel) {
    left.start(a.col_range(panel.first, panel.count), c.row_axis());
    top.start(b.row_range(panel.first, panel.count).transposed(), c.col_axis());
  };
  const auto take = [&] { return std::pair{left.take(), top.take()}; };
  one_ahead(panels, start, take, [&](Range panel, const auto& factors) {
    team.overlap([&] {
      unchecked::gemm<T>(grid.context(), factors.first.conjugated(a.local().is_conjugated()),
                         factors.second.transposed().conjugated(b.local().is_conjugated()), c.local(),
                         {coefficients.alpha, panel.first == 0 ? coefficients.beta : T{1}});
    });
  });
}

/// A stays in place: B's rows are sent to the ranks with the matching columns of A, and each row of ranks sums its
/// partial products.
template <Scalar T>
void multiply_at_a(Team& team, const View<const T>& a, const View<const T>& b, const View<T>& c,
                   const Coefficients<T>& coefficients) {
  const Grid& grid = a.grid();
  Vector<T> for_sums = team.allocate<T>(a.local().rows() * c.cols(), grid.context().device());
  Mover<T> mover(team);
  PanelBroadcast<T> feed(team, mover, grid.transposed(), a.local().cols() * c.cols());
  const MatrixView<T> sums = matrix_in(for_sums, a.local().rows(), c.cols());
  const Placement first_column = Placement::in_column(grid, 0, a.row_axis(), c.cols());

  mover.move(Placement::of(c), c.local(), first_column, sums);
  feed.start(b, a.col_axis());
  const MatrixView<const T> rows_of_b = feed.take().conjugated(b.local().is_conjugated());
  team.run_locally([&] {
    unchecked::gemm<T>(grid.context(), a.local(), rows_of_b, sums,
                       {coefficients.alpha, grid.col() == 0 ? coefficients.beta : T{}});
  });
  grid.along_row().reduce(flat(sums), flat(sums), Operation::sum, 0);
  mover.move(first_column, sums, Placement::of(c), c.local());
}

}  // namespace

template <Scalar T>
void gemm(const Input<T>& a, const Input<T>& b, const View<T>& c, const Coefficients<T>& coefficients) {
  require_shapes(a.cols() == b.rows(), "gemm", "a", a, "b", b, "a's columns must equal b's rows");
  require_shapes(a.rows() == c.rows(), "gemm", "a", a, "c", c, "their rows must be equal");
  require_shapes(b.cols() == c.cols(), "gemm", "b", b, "c", c, "their columns must be equal");
  require_same_ranks("gemm", a.grid(), c.grid());
  require_same_ranks("gemm", b.grid(), c.grid());
  if (c.rows() < c.cols() && c.rows() <= most_thin_columns)
    return gemm(b.transposed(), a.transposed(), c.transposed(), coefficients);
  const bool is_thin = c.cols() <= std::min(most_thin_columns, a.cols());
  as_team((is_thin ? a.grid() : c.grid()).everyone(), [&](Team& team) {
    team.run_locally([&] {
      require_apart("gemm", a, c);
      require_apart("gemm", b, c);
    });
    (is_thin ? multiply_at_a<T> : multiply_at_c<T>)(team, a, b, c, coefficients);
  });
}

TILEWORK_INSTANTIATE(gemm)

}  // namespace tilework::dist
