// Distributed LU with tournament pivoting. Where a panel is spread over several ranks, a search for each pivot would
// take a round of messages. Instead each rank nominates the rows that it would choose on its own, and one LU of the
// nominees picks all the pivots (Grigori, Demmel and Xiang, 2011).
#include <map>
#include <numeric>

#include <tilework/dist/blas.hpp>
#include <tilework/dist/linalg.hpp>

#include "dist/factor/exchanges.hpp"
#include "dist/factor/look_ahead.hpp"
#include "dist/factor/row_message.hpp"

namespace tilework::dist {
namespace {

/// A permutation of rows and its inverse, which stores only the rows that have moved.
class SparsePermutation {
 public:
  Index at(Index place) const { return find(rows_, place); }
  Index place_of(Index row) const { return find(places_, row); }
  const std::map<Index, Index>& rows() const { return rows_; }

  void exchange(Index i, Index j) {
    const Index first = at(i), second = at(j);
    rows_[i] = second;
    places_[second] = i;
    rows_[j] = first;
    places_[first] = j;
  }

 private:
  static Index find(const std::map<Index, Index>& changed, Index key) {
    return changed.contains(key) ? changed.at(key) : key;
  }

  std::map<Index, Index> rows_, places_;
};

/// Where a panel's row swaps send each row. The pivot rows make up U, which every rank needs. The rows that they
/// displace from the diagonal block move to where the pivot rows were. Local rows count from the panel's top.
struct Routes {
  template <Scalar T>
  Routes(const LocalPanel<T>& panel, const Axis& whole, int rank) : places_in_u(whole.ranks), displaced(whole.ranks) {
    const auto [first, width] = panel.cols;
    const Axis rows = whole.part(first, whole.extent - first);
    SparsePermutation shuffle;
    for (Index i = 0; i < width; ++i) shuffle.exchange(i, panel.pivots()[i] - first);
    for (const auto& [place, row] : shuffle.rows()) {
      const Index lower = place < width ? row : place;
      const int owner = rows.owner(lower);
      if (place < width) {
        places_in_u[owner].add(place);
      } else {
        displaced[owner].add(row);
      }
      if (owner == rank) (place < width ? given : vacated).add(rows.count_before(rank, lower));
    }
  }

  /// For each rank: which rows of U it supplies, and which rows of the diagonal block move to it.
  std::vector<Runs> places_in_u, displaced;
  /// This rank's local rows that go into U, and its local rows that receive displaced ones.
  Runs given, vacated;
};

template <Scalar T>
class Lu : public Factorization<T> {
  using Base = Factorization<T>;
  using Base::a_, Base::context_, Base::grid_, Base::stretch_, Base::team_, Base::width_;

 public:
  Lu(Team& team, const View<T>& a, const VectorView<Index>& pivots, const FactorOptions& options)
      : Base(team, a, options), pivots_(pivots) {}

  /// No update needs the rows of L in their final order, so each panel gets the later panels' row swaps at the end.
  void finish_exchanges() {
    RowSwapper<T> swapper(team_, a_);
    for (const Range panel : this->panels_)
      swapper.swap(a_.col_range(panel.first, panel.count).rows_from(panel.end()), pivots_.rows_from(panel.end()),
                   Direction::forward, panel.end());
  }

 private:
  void factor(const LocalPanel<T>& panel, const MatrixView<T>& home) override {
    if (!this->has_one_grid_row()) return factor_by_tournament(panel, home);
    team_.overlap([&] {
      unchecked::copy(context_, home, panel.matrix);
      const VectorView<Index> pivots = vector_view(panel.pivots().data(), panel.cols.count);
      Vector<Index> found(pivots.size());
      record(panel, unchecked::lu_factor(context_, panel.matrix, found.view()));
      for (Index i = 0; i < pivots.size(); ++i) pivots(i) = panel.cols.first + found(i);
      unchecked::copy(context_, panel.matrix, home);
      unchecked::copy(context_, panel.matrix.row_range(0, pivots.size()), panel.square);
    });
  }

  static void record(const LocalPanel<T>& panel, const Outcome& outcome) {
    if (!outcome.ok()) panel.failure() = panel.cols.first + outcome.index();
  }

  /// Factors `a`, whose rows have the indices in `numbers`, and cuts `numbers` down to the pivot rows, in order.
  Outcome choose(const MatrixView<T>& a, std::vector<Index>& numbers) {
    Vector<Index> pivots(std::min(a.rows(), a.cols()));
    Outcome outcome;
    team_.overlap([&] {
      const Index zero = unchecked::lu_factor(context_, a, pivots.view()).index();
      for (Index i = 0; i < pivots.size(); ++i) std::swap(numbers[i], numbers[pivots(i)]);
      if (zero >= 0) outcome = {Status::singular, zero};
    });
    numbers.resize(pivots.size());
    return outcome;
  }

  void factor_by_tournament(const LocalPanel<T>& panel, const MatrixView<T>& home) {
    const Index first = panel.cols.first, width = panel.cols.count;
    const Axis rows = a_.row_axis().part(first, a_.rows() - first);
    const mpi::Communicator& column = grid_.along_col();

    std::vector<Index> nominees;
    for (const Run& run : rows.runs(grid_.row())) {
      for (Index i = 0; i < run.count; ++i) nominees.push_back(run.first + i);
    }
    team_.run_locally([&] { unchecked::copy(context_, home, panel.matrix); });
    (void)choose(panel.matrix, nominees);
    Runs local;
    for (const Index row : nominees) local.add(rows.count_before(grid_.row(), row));
    const MatrixView<T> own = matrix_in(nominated_, width, local.total);  // Transposed, so that the rows stack.
    team_.run_locally([&] {
      if (!own.empty())
        pack(context_, {home.data(), 1, datatype_of(home.transposed(), Runs(width), local)}, bytes_of(flat(own)));
    });

    mpi::Counts counts, elements;
    for (int rank = 0; rank < grid_.rows(); ++rank) {
      counts.push_back(std::min(rows.count(rank), width));
      elements.push_back(counts.back() * width);
    }
    std::vector<Index> winners(std::reduce(counts.begin(), counts.end()));
    const MatrixView<T> stack = matrix_in(stack_, width, std::ssize(winners)).transposed();
    column.gather(nominees, winners, panel.root_row, counts);
    column.gather(flat(own), flat(stack), panel.root_row, elements);
    if (grid_.row() == panel.root_row) {
      record(panel, choose(stack, winners));
      team_.run_locally([&] { unchecked::copy(context_, stack.row_range(0, width), panel.square); });
      SparsePermutation shuffle;
      for (Index i = 0; i < width; ++i) {
        panel.pivots()[i] = first + shuffle.place_of(winners[i]);
        shuffle.exchange(i, panel.pivots()[i] - first);
      }
    }
    column.broadcast(panel.header, panel.root_row);
    column.broadcast(flat(panel.square), panel.root_row);
    if (panel.failure() >= 0) return;

    const Routes routes(panel, a_.row_axis(), grid_.row());
    downward_[0].start_scattering(home, routes.displaced, panel.root_row);
    downward_[0].deliver(home, {&routes.vacated, 1});
    team_.overlap([&] {
      const Index top = panel.rows_on_diagonal;
      unchecked::copy(context_, panel.square.row_range(0, top), home.row_range(0, top));
      unchecked::solve_triangular<T>(context_, upper(panel.square), home.rows_from(top),
                                     {.side = Side::right});  // L21 = A21·U11⁻¹
      unchecked::copy(context_, home, panel.matrix);
    });
  }

  void receive(const LocalPanel<T>& panel) override {
    for (Index i = 0; i < panel.cols.count; ++i) pivots_(panel.cols.first + i) = panel.pivots()[i];
    if (!this->has_one_grid_row()) routes_.emplace(panel, a_.row_axis(), grid_.row());
  }

  void start_update(const LocalPanel<T>& panel, Range cols, int slot) override {
    if (this->has_one_grid_row()) return;
    upward_[slot].start_gathering(this->right_of(panel, cols), routes_->given, routes_->places_in_u);
    downward_[slot].start_scattering(this->right_of(panel, cols), routes_->displaced, panel.root_row);
  }

  void finish_update(const LocalPanel<T>& panel, Range cols, int slot) override {
    const MatrixView<T> right = this->right_of(panel, cols), top = right.row_range(0, panel.rows_on_diagonal);
    const MatrixView<T> u = this->has_one_grid_row() ? top : matrix_in(u_, panel.cols.count, cols.count);
    if (!this->has_one_grid_row()) {
      upward_[slot].deliver(u, routes_->places_in_u);
      downward_[slot].deliver(right, {&routes_->vacated, 1});
    }
    team_.overlap([&] {
      if (this->has_one_grid_row())
        swap_rows(context_, right, pivots_.row_range(panel.cols.first, u.rows()), Direction::forward, panel.cols.first);
      unchecked::solve_triangular<T>(context_, lower(panel.square, Diagonal::unit), u);  // U12 = L11⁻¹·A12
      if (!this->has_one_grid_row()) unchecked::copy(context_, u.row_range(0, top.rows()), top);
      unchecked::gemm<T>(context_, panel.below(), u, right.rows_from(top.rows()), {-1, 1});  // A22 −= L21·U12
    });
  }

  VectorView<Index> pivots_;
  std::optional<Routes> routes_;
  Vector<T> nominated_ = this->room(width_ * width_), stack_ = this->room(grid_.rows() * width_ * width_),
            u_ = this->room(width_ * stretch_);
  RowMessage<T> upward_[2]{{team_, grid_, width_* stretch_}, {team_, grid_, width_* stretch_}};
  RowMessage<T> downward_[2]{{team_, grid_, width_* stretch_}, {team_, grid_, width_* stretch_}};
};

}  // namespace

template <Scalar T>
Outcome lu_factor(const View<T>& a, const VectorArgument<Index>& pivots, const FactorOptions& options) {
  require_shapes(pivots.size() == std::min(a.rows(), a.cols()) && pivots.device().is_cpu(), "lu_factor", "a", a,
                 "pivots", pivots, "there must be one on the host for each element of a's diagonal");
  check_options("lu_factor", options);
  Index zero = -1;
  as_team(a.grid().everyone(), [&](Team& team) {
    for (Index i = 0; i < pivots.size(); ++i) pivots(i) = i;
    Lu<T> lu(team, a, pivots, options);
    zero = lu.run();
    if (zero < 0) lu.finish_exchanges();
  });
  return zero < 0 ? Outcome() : Outcome(Status::singular, zero);
}

template <Scalar T>
void lu_solve(const Input<T>& factors, const VectorArgument<const Index>& pivots, const View<T>& b,
              Transpose transpose) {
  require_system("lu_solve", factors, b);
  require_shapes(pivots.size() == b.rows() && pivots.device().is_cpu(), "lu_solve", "the matrix", factors, "pivots",
                 pivots, "there must be one on the host for each row");
  for (Index i = 0; i < pivots.size(); ++i) {
    if (pivots(i) < 0 || pivots(i) >= b.rows())
      throw Error(
          fmt::format("dist::lu_solve: pivots({}) is {}, but must be a row from 0 to {}", i, pivots(i), b.rows() - 1));
  }
  const auto permute = [&](Direction direction) {
    as_team(b.grid().everyone(), [&](Team& team) { RowSwapper<T>(team, b).swap(b, pivots, direction, 0); });
  };
  if (transpose == Transpose::none) {  // X = U⁻¹·L⁻¹·P·B
    permute(Direction::forward);
    solve_triangular(lower(factors, Diagonal::unit), b);
    solve_triangular(upper(factors), b);
  } else {  // X = Pᵀ·L⁻ᵀ·U⁻ᵀ·B
    const View<const T> turned = factors.transposed().conjugated(transpose == Transpose::adjoint);
    solve_triangular(lower(turned), b);
    solve_triangular(upper(turned, Diagonal::unit), b);
    permute(Direction::backward);
  }
}

TILEWORK_INSTANTIATE(lu_factor)
TILEWORK_INSTANTIATE(lu_solve)

}  // namespace tilework::dist
