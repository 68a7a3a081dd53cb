// Distributed Cholesky. A rank's part of the lower triangle is a staircase. Its trailing update needs two sets of the
// panel's rows: those with the indices of its own rows, and those with the indices of its own columns.
#include <tilework/blas/symmetric.hpp>
#include <tilework/dist/blas.hpp>
#include <tilework/dist/linalg.hpp>
#include <tilework/linalg/cholesky.hpp>
#include <tilework/linalg/triangular.hpp>

#include "dist/factor/look_ahead.hpp"
#include "dist/factor/row_message.hpp"

namespace tilework::dist {
namespace {

template <Scalar T>
class Cholesky : public Factorization<T> {
  using Base = Factorization<T>;
  using Base::a_, Base::context_, Base::grid_, Base::stretch_, Base::team_, Base::width_;

 public:
  Cholesky(Team& team, const View<T>& a, const FactorOptions& options) : Base(team, a, options) {}

 private:
  /// One step of the staircase: local columns whose diagonal block belongs to one row of ranks, `owner`.
  struct Step {
    Range cols;
    int owner;
    /// This rank's first local row that is not above the diagonal there.
    Index top;
  };

  struct Slot {
    std::vector<Step> steps;
    /// For each row of ranks, where its rows of the panel go among these columns.
    std::vector<Runs> places;
    Runs given;
  };

  void factor(const LocalPanel<T>& panel, const MatrixView<T>& home) override {
    const Index top = panel.rows_on_diagonal;
    team_.run_locally([&] {
      if (top == 0) return;
      const Outcome outcome = unchecked::cholesky_factor(context_, lower(home.row_range(0, top)));
      if (!outcome.ok()) panel.failure() = panel.cols.first + outcome.index();
      copy_triangle(context_, lower(home.row_range(0, top)), panel.square);
    });
    grid_.along_col().broadcast(panel.header.first(1), panel.root_row);
    grid_.along_col().broadcast(flat(panel.square), panel.root_row);
    team_.overlap([&] {
      if (panel.failure() >= 0) return;
      unchecked::solve_triangular<T>(context_, lower(panel.square).adjoint(), home.rows_from(top),
                                     {.side = Side::right});  // L21 = A21·L11⁻ᴴ
      unchecked::copy(context_, home.rows_from(top), panel.below());
    });
  }

  void start_update(const LocalPanel<T>& panel, Range cols, int slot) override {
    const Axis& rows = a_.row_axis();
    Slot& plan = slots_[slot] = {{}, std::vector<Runs>(grid_.rows()), {}};
    for (const Run& run : own_cols_) {
      const Index end = std::min(run.local + run.count, cols.end());
      for (Index j = std::max(run.local, cols.first); j < end; j = plan.steps.back().cols.end()) {
        const Index i = run.first + j - run.local;
        const Step step = plan.steps.emplace_back(
            Step{{j, std::min(end - j, rows.run_end(i) - i)}, rows.owner(i), rows.count_before(grid_.row(), i)});
        plan.places[step.owner].add(j - cols.first, step.cols.count);
        if (step.owner == grid_.row()) plan.given.add(step.top - panel.top, step.cols.count);
      }
    }
    if (!this->has_one_grid_row()) messages_[slot].start_gathering(panel.matrix, plan.given, plan.places);
  }

  void finish_update(const LocalPanel<T>& panel, Range cols, int slot) override {
    const Slot& plan = slots_[slot];
    const MatrixView<T> matching = matrix_in(matching_, cols.count, panel.cols.count);
    if (!this->has_one_grid_row()) messages_[slot].deliver(matching, plan.places);
    team_.overlap([&] {
      for (const Step& step : std::span(plan.steps).first(this->has_one_grid_row() ? plan.steps.size() : 0))
        unchecked::copy(context_, panel.matrix.row_range(step.top - panel.top, step.cols.count),
                        matching.row_range(step.cols.first - cols.first, step.cols.count));
      subtract(panel, matching, plan.steps, a_.local().rows());
    });
  }

  /// A −= L·Lᴴ on the columns of `steps`, in the local rows before `end`. Recursive halving leaves most of the work in
  /// a few wide products.
  void subtract(const LocalPanel<T>& panel, const MatrixView<T>& matching, std::span<const Step> steps,
                Index end) const {
    const auto rows_of_l = [&](Index top, Index count) { return panel.matrix.row_range(top - panel.top, count); };
    const std::size_t half = std::max<std::size_t>(steps.size() / 2, 1);
    const Index first = steps[0].cols.first, count = steps[half - 1].cols.end() - first;
    Index top = steps[0].top;
    if (steps.size() > 1) {
      top = steps[half].top;
      subtract(panel, matching, steps.first(half), top);
      subtract(panel, matching.rows_from(count), steps.subspan(half), end);
    } else if (steps[0].owner == grid_.row()) {
      unchecked::rank_k_update<T>(context_, rows_of_l(top, count), lower(a_.local().block(top, first, count, count)),
                                  {.alpha = -1});
      top += count;
    }
    unchecked::gemm<T>(context_, rows_of_l(top, end - top), matching.row_range(0, count).adjoint(),
                       a_.local().block(top, first, end - top, count), {-1, 1});
  }

  const std::vector<Run> own_cols_ = a_.col_axis().runs(grid_.col());
  Slot slots_[2];
  Vector<T> matching_ = team_.template allocate<T>(width_ * stretch_, context_.device());
  RowMessage<T> messages_[2]{{team_, grid_, width_* stretch_}, {team_, grid_, width_* stretch_}};
};

}  // namespace

template <Scalar T>
Outcome cholesky_factor(const Triangular<T>& half, const FactorOptions& options) {
  const View<T>& a = half.matrix;
  require_stored_diagonal("cholesky_factor", half.diagonal);
  if (a.rows() != a.cols())
    throw Error(fmt::format("dist::cholesky_factor: a is {}×{}, but must be square", a.rows(), a.cols()));
  check_options("cholesky_factor", options);
  const View<T> l = half.triangle == Triangle::lower ? a : a.transposed();
  Index failure = -1;
  as_team(a.grid().everyone(), [&](Team& team) { failure = Cholesky<T>(team, l, options).run(); });
  return failure < 0 ? Outcome() : Outcome(Status::not_positive_definite, failure);
}

template <Scalar T>
void cholesky_solve(const TriangularInput<T>& factor, const View<T>& b) {
  require_system("cholesky_solve", factor.matrix, b);
  require_stored_diagonal("cholesky_solve", factor.diagonal);
  const Triangular<const T> l = factor.triangle == Triangle::lower ? factor : factor.adjoint();
  solve_triangular(l, b);
  solve_triangular(l.adjoint(), b);
}

TILEWORK_INSTANTIATE(cholesky_factor)
TILEWORK_INSTANTIATE(cholesky_solve)

}  // namespace tilework::dist
