// SUMMA (van de Geijn and Watts, 1997): C stays, and panels of A and B travel along its rows and columns of ranks.
#include <tilework/dist/blas.hpp>

#include "dist/panels.hpp"

namespace tilework::dist {

template <Scalar T>
void gemm(const Input<T>& a, const Input<T>& b, const View<T>& c, const Coefficients<T>& coefficients) {
  require_shapes(a.cols() == b.rows(), "gemm", "a", a, "b", b, "a's columns must equal b's rows");
  require_shapes(a.rows() == c.rows(), "gemm", "a", a, "c", c, "their rows must be equal");
  require_shapes(b.cols() == c.cols(), "gemm", "b", b, "c", c, "their columns must be equal");
  const Grid& grid = c.grid();
  require_same_ranks("gemm", a.grid(), grid), require_same_ranks("gemm", b.grid(), grid);

  const Index widest = widest_panel(grid.context());
  const bool follows_blocks = a.col_axis().block >= widest / 2;
  std::vector<Range> panels = panels_along({follows_blocks ? a.col_axis() : Axis{a.cols()}}, a.cols(), widest);
  if (panels.empty()) panels.push_back({0, 0});  // C is still scaled.

  as_team(grid.everyone(), [&](Team& team) {
    Mover<T> mover(team);
    const Index depth = std::min(widest, a.cols());
    Feed<T> left(team, mover, grid, c.local().rows() * depth),
        top(team, mover, grid.transposed(), c.local().cols() * depth);
    const auto start = [&](Range panel) {
      left.start(a.col_range(panel.first, panel.count), c.row_axis());
      top.start(b.row_range(panel.first, panel.count).transposed(), c.col_axis());
    };
    one_ahead(
        panels, start,
        [&] {
          return std::array{left.take(), top.take()};
        },
        [&](Range panel, const auto& factors) {
          team.overlap([&] {
            unchecked::gemm<T>(grid.context(), factors[0].conjugated(a.local().is_conjugated()),
                               factors[1].transposed().conjugated(b.local().is_conjugated()), c.local(),
                               {coefficients.alpha, panel.first == 0 ? coefficients.beta : T{1}});
          });
        });
  });
}

TILEWORK_INSTANTIATE(gemm)

}  // namespace tilework::dist
