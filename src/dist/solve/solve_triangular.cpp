// The distributed triangular solve. A few right-hand sides are sent to the triangle (fan-in); with many, the triangle
// is sent to them (fan-out).
#include <tilework/dist/blas.hpp>

#include "dist/factor/panels.hpp"

namespace tilework::dist {
namespace {

template <Scalar T>
class Substitution {
 public:
  Substitution(Team& team, const View<const T>& a, Triangle triangle, Diagonal diagonal, const View<T>& b)
      : team_(team), mover_(team), a_(a), b_(b), triangle_(triangle), diagonal_(diagonal) {}

  /// Each rank keeps partial sums of B − A·X for its rows. A panel's sums are reduced to the owner of its diagonal
  /// block.
  void fan_in() {
    const Grid& grid = a_.grid();
    const Context& context = grid.context();
    const Axis &rows = a_.row_axis(), &cols = a_.col_axis();
    const Index sides = b_.cols(), widest = widest_panel(context);
    Vector<T> for_sums = team_.allocate<T>(a_.local().rows() * sides, context.device()),
              for_x = team_.allocate<T>(widest * sides, context.device());
    team_.agree();
    const MatrixView<T> sums = matrix_in(for_sums, sides, a_.local().rows()).transposed();
    const Placement first_column = Placement::in_column(grid, 0, rows, sides);
    team_.run_locally([&] { unchecked::fill(context, sums, 0); });
    mover_.move(Placement::of(b_), b_.local(), first_column, sums);

    for (const Range panel : in_order(panels_along({rows, cols}, a_.rows(), widest))) {
      const int root_row = rows.owner(panel.first), root_col = cols.owner(panel.first);
      const MatrixView<T> x = matrix_in(for_x, sides, panel.count).transposed();
      const MatrixView<const T> columns = a_.col_range(panel.first, panel.count).local();
      if (grid.row() == root_row) {
        const Index top = rows.count_before(root_row, panel.first);
        const MatrixView<T> terms = sums.row_range(top, panel.count);
        grid.along_row().reduce(flat(terms), flat(x), Operation::sum, root_col);
        team_.run_locally([&] {
          if (grid.col() != root_col) return unchecked::fill(context, terms, 0);
          unchecked::solve_triangular<T>(context, {columns.row_range(top, panel.count), triangle_, diagonal_}, x);
          unchecked::copy(context, x, terms);
        });
      }
      if (grid.col() != root_col) continue;
      grid.along_col().broadcast(flat(x), root_row);
      const Range rest = local_rest(rows, grid.row(), panel);
      team_.run_locally([&] {
        unchecked::gemm<T>(context, columns.row_range(rest.first, rest.count), x,
                           sums.row_range(rest.first, rest.count), {-1, 1});
      });
    }
    grid.along_row().reduce(flat(sums), flat(sums), Operation::sum, 0);
    mover_.move(first_column, sums, Placement::of(b_), b_.local());
  }

  /// The triangle's panels are redistributed to match B's rows, and each solved block of X is broadcast down the
  /// columns of ranks.
  void fan_out() {
    const Grid& grid = b_.grid();
    const Context& context = grid.context();
    const Axis& rows = b_.row_axis();
    const MatrixView<T>& local = b_.local();
    const Index widest = std::min(widest_panel(context), a_.rows());
    Vector<T> for_x = team_.allocate<T>(widest * local.cols(), context.device());
    PanelBroadcast<T> feed(team_, mover_, grid, local.rows() * widest);
    const auto reach = [&](Range panel) {
      return is_lower() ? Range{panel.first, a_.rows() - panel.first} : Range{0, panel.end()};
    };
    const auto start = [&](Range panel) {
      const auto [first, count] = reach(panel);
      feed.start(a_.col_range(panel.first, panel.count).row_range(first, count), rows.part(first, count));
    };
    one_ahead(
        in_order(panels_along({rows}, a_.rows(), widest)), start,
        [&] { return feed.take().conjugated(a_.local().is_conjugated()); },
        [&](Range panel, const MatrixView<const T>& columns) {
          const int root = rows.owner(panel.first);
          const Index skipped = rows.count_before(grid.row(), reach(panel).first),
                      top = rows.count_before(root, panel.first);
          const MatrixView<T> x = matrix_in(for_x, panel.count, local.cols());
          team_.overlap([&] {
            if (grid.row() != root) return;
            unchecked::solve_triangular<T>(context,
                                           {columns.row_range(top - skipped, panel.count), triangle_, diagonal_},
                                           local.row_range(top, panel.count));
            unchecked::copy(context, local.row_range(top, panel.count), x);
          });
          grid.along_col().broadcast(flat(x), root);
          const Range rest = local_rest(rows, grid.row(), panel);
          team_.overlap([&] {
            unchecked::gemm<T>(context, columns.row_range(rest.first - skipped, rest.count), x,
                               local.row_range(rest.first, rest.count), {-1, 1});
          });
        });
  }

 private:
  bool is_lower() const { return triangle_ == Triangle::lower; }

  std::vector<Range> in_order(std::vector<Range> panels) const {
    if (!is_lower()) std::ranges::reverse(panels);
    return panels;
  }

  /// A rank's rows that are solved after a panel.
  Range local_rest(const Axis& rows, int rank, Range panel) const {
    const Index edge = rows.count_before(rank, is_lower() ? panel.end() : panel.first);
    return is_lower() ? Range{edge, rows.count(rank) - edge} : Range{0, edge};
  }

  Team& team_;
  Mover<T> mover_;
  const View<const T>& a_;
  const View<T>& b_;
  Triangle triangle_;
  Diagonal diagonal_;
};

}  // namespace

template <Scalar T>
void solve_triangular(const TriangularInput<T>& half, const View<T>& b) {
  const View<const T>& a = half.matrix;
  require_system("solve_triangular", a, b);
  const bool is_few = b.cols() <= most_thin_columns;
  as_team((is_few ? a.grid() : b.grid()).everyone(), [&](Team& team) {
    team.run_locally([&] { require_apart("solve_triangular", a, b); });
    Substitution<T> substitution(team, a, half.triangle, half.diagonal, b);
    if (is_few) {
      substitution.fan_in();
    } else {
      substitution.fan_out();
    }
  });
}

TILEWORK_INSTANTIATE(solve_triangular)

}  // namespace tilework::dist
