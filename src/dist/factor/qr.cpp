// Distributed Householder QR, and least squares. A unitary transformation of the rows below a panel's diagonal block
// transforms the Householder vectors in the same way, and changes nothing else. So, as in TSQR, each rank first reduces
// its own rows to a triangle, one rank factors the stacked triangles, and each rank applies its local Q to its part of
// the vectors. That takes three rounds of messages for a panel.
#include <numeric>

#include <tilework/dist/blas.hpp>
#include <tilework/dist/linalg.hpp>
#include <tilework/linalg/triangular.hpp>

#include "dist/factor/diagonal.hpp"
#include "dist/factor/look_ahead.hpp"

namespace tilework::dist {
namespace {

/// Writes out the zeros and ones at the top of V.
template <Scalar T>
void store_unit_triangle(const Context& context, const MatrixView<T>& top) {
  const Work<T> identity(context, top.rows(), top.cols());
  unchecked::fill(context, identity.view(), 0);
  unchecked::fill(context, identity.diagonal(), 1);
  copy_triangle(context, upper(identity.view()), top);
}

/// C −= V·T·W, where W is Vᴴ·C summed over the ranks.
template <Scalar T>
void reflect(const Context& context, const MatrixView<const T>& v, const MatrixView<const T>& t,
             const MatrixView<const T>& w, const MatrixView<T>& c) {
  const Work<T> weights(context, w.rows(), w.cols());
  unchecked::gemm<T>(context, t, w, weights);
  unchecked::gemm<T>(context, v, weights, c, {-1, 1});
}

/// The panel that is broadcast holds V, with its zeros and ones stored, and the T factor.
template <Scalar T>
class Qr : public Factorization<T> {
  using Base = Factorization<T>;
  using Base::a_, Base::context_, Base::grid_, Base::stretch_, Base::team_, Base::width_;

 public:
  Qr(Team& team, const View<T>& a, const VectorView<T>& scales, const FactorOptions& options)
      : Base(team, a, options, true), scales_(scales) {}

 private:
  /// Leaves R and the top of V in `home`'s first rows, and V in `a`.
  void factor_whole(const LocalPanel<T>& panel, const MatrixView<T>& a, const MatrixView<T>& home) const {
    const Index width = a.cols();
    const Work<T> scales(context_, width);
    unchecked::qr_factor(context_, a, scales.col(0));
    unchecked::copy(context_, a.row_range(0, width), home.row_range(0, width));
    store_unit_triangle(context_, a.row_range(0, width));
    form_t_factor<T>(context_, {a, scales.col(0)}, panel.square);
  }

  void factor(const LocalPanel<T>& panel, const MatrixView<T>& home) override {
    if (this->has_one_grid_row()) {
      team_.overlap([&] {
        unchecked::copy(context_, home, panel.matrix);
        factor_whole(panel, panel.matrix, home);
      });
    } else {
      factor_in_parts(panel, home);
    }
    team_.run_locally([&] { unchecked::copy(context_, panel.below(), home.rows_from(panel.rows_on_diagonal)); });
  }

  void factor_in_parts(const LocalPanel<T>& panel, const MatrixView<T>& home) {
    const Index width = panel.cols.count;
    const Axis rows = a_.row_axis().part(panel.cols.end(), a_.rows() - panel.cols.end());
    mpi::Counts counts;
    for (int rank = 0; rank < grid_.rows(); ++rank) counts.push_back(std::min(rows.count(rank), width) * width);

    // The triangles are row-major, so that gathering stacks them.
    const Index k = counts[grid_.row()] / width;
    const MatrixView<T> own = matrix_in(triangle_, width, k).transposed(),
                        below = home.rows_from(panel.rows_on_diagonal);
    const MatrixView<T> stack =
        matrix_in(stack_, width, width + std::reduce(counts.begin(), counts.end()) / width).transposed();
    const VectorView<T> scales = own_scales_.view().row_range(0, k);
    team_.overlap([&] {
      if (k == 0) return;
      unchecked::qr_factor(context_, below, scales);
      unchecked::fill(context_, own, 0);
      copy_triangle(context_, upper(below.row_range(0, k)), own);
    });
    grid_.along_col().gather(flat(own), flat(stack.rows_from(width)), panel.root_row, counts);
    team_.overlap([&] {
      if (grid_.row() != panel.root_row) return;
      unchecked::copy(context_, home.row_range(0, width), stack.row_range(0, width));
      factor_whole(panel, stack, home);
      unchecked::copy(context_, stack.row_range(0, width), panel.matrix.row_range(0, width));
    });
    grid_.along_col().scatter(flat(stack.rows_from(width)), flat(own), panel.root_row, counts);
    grid_.along_col().broadcast(flat(panel.square), panel.root_row);
    team_.overlap([&] {
      if (k == 0) return;
      unchecked::fill(context_, panel.below(), 0);
      unchecked::copy(context_, own, panel.below().row_range(0, k));
      unchecked::apply_q<T>(context_, {below.col_range(0, k), scales}, panel.below());
    });
  }

  void receive(const LocalPanel<T>& panel) override {
    team_.run_locally([&] {
      unchecked::copy(context_, panel.square.diagonal(), scales_.row_range(panel.cols.first, panel.cols.count));
    });
  }

  void start_update(const LocalPanel<T>& panel, Range cols, int slot) override {
    const MatrixView<T> w = matrix_in(products_[slot], panel.cols.count, cols.count);
    team_.overlap([&] { unchecked::gemm<T>(context_, panel.matrix.adjoint(), this->right_of(panel, cols), w); });
    if (!this->has_one_grid_row()) sums_[slot] = team_.track(grid_.along_col().start().all_reduce(flat(w), flat(w)));
  }

  void finish_update(const LocalPanel<T>& panel, Range cols, int slot) override {
    team_.wait(sums_[slot]);
    team_.overlap([&] {
      reflect<T>(context_, panel.matrix, panel.square.adjoint(),
                 matrix_in(products_[slot], panel.cols.count, cols.count), this->right_of(panel, cols));
    });
  }

  VectorView<T> scales_;
  Vector<T> triangle_ = this->room(width_ * width_), own_scales_ = this->room(width_),
            stack_ = this->room((grid_.rows() + 1) * width_ * width_);
  Vector<T> products_[2]{team_.template allocate<T>(width_ * stretch_, context_.device()),
                         this->room(width_* stretch_)};
  SharedRequest sums_[2];
};

template <class A, class S>
void check_scales(const char* operation, const View<A>& a, const VectorView<S>& scales) {
  require_shapes(scales.size() == std::min(a.rows(), a.cols()) && scales.device().is_cpu(), operation, "the matrix", a,
                 "scales", scales, "there must be one on the host for each element of its diagonal");
}

}  // namespace

template <Scalar T>
void qr_factor(const View<T>& a, const VectorArgument<T>& scales, const FactorOptions& options) {
  check_scales<T, T>("qr_factor", a, scales);
  check_options("qr_factor", options);
  as_team(a.grid().everyone(), [&](Team& team) { Qr<T>(team, a, scales, options).run(); });
}

// Each panel of V is redistributed to match C's rows. One sum over a column of ranks gives both Vᴴ·C and Vᴴ·V, from
// which the T factor is formed.
template <Scalar T>
void apply_q(const Input<T>& factors, const VectorArgument<const T>& scales, const View<T>& c, Transpose transpose) {
  check_scales<const T, const T>("apply_q", factors, scales);
  require_shapes(factors.rows() == c.rows(), "apply_q", "the matrix", factors, "c", c, "their rows must be equal");
  require_same_ranks("apply_q", factors.grid(), c.grid());
  const Grid& grid = c.grid();
  const Context& context = grid.context();
  const Index widest = std::min(widest_panel(context) / 2, scales.size());
  const bool conjugates = transpose == Transpose::transpose;  // Qᵀ is the adjoint of Q̄.
  std::vector<Range> panels = panels_along({c.row_axis()}, scales.size(), widest);
  if (transpose == Transpose::none) std::ranges::reverse(panels);

  as_team(grid.everyone(), [&](Team& team) {
    Vector<T> memory = team.allocate<T>(widest * (widest + c.local().cols()), context.device());
    Mover<T> mover(team);
    PanelBroadcast<T> feed(team, mover, grid, c.local().rows() * widest);
    const auto start = [&](Range panel) {
      feed.start(factors.col_range(panel.first, panel.count).rows_from(panel.first),
                 c.rows_from(panel.first).row_axis());
    };
    one_ahead(
        panels, start, [&] { return feed.take(); },
        [&](Range panel, const MatrixView<T>& stored) {
          const MatrixView<const T> v = stored.conjugated(factors.local().is_conjugated() != conjugates);
          const MatrixView<T> rest = c.rows_from(panel.first).local(),
                              sums = matrix_in(memory, panel.count, panel.count + rest.cols());
          const MatrixView<T> gram = sums.col_range(0, panel.count), w = sums.cols_from(panel.count);
          if (rest.cols() == 0) return;
          team.overlap([&] {
            if (grid.row() == c.row_axis().owner(panel.first))
              store_unit_triangle(context, stored.row_range(0, panel.count));
            unchecked::gemm<T>(context, v.adjoint(), v, gram);
            unchecked::gemm<T>(context, v.adjoint(), rest, w);
          });
          grid.along_col().all_reduce(flat(sums), flat(sums));
          team.overlap([&] {
            const Work<T> t(context, panel.count, panel.count);
            form_t_factor(context, gram, scales.row_range(panel.first, panel.count).conjugated(conjugates), t.view());
            reflect<T>(context, v, transpose == Transpose::none ? t.view() : t.adjoint(), w, rest);
          });
        });
  });
}

template <Scalar T>
Outcome solve_full_rank(const View<T>& a, const View<T>& b, const FactorOptions& options) {
  require_shapes(b.rows() == std::max(a.rows(), a.cols()), "solve_full_rank", "a", a, "b", b,
                 "b's rows must equal a's longer side");
  require_same_ranks("solve_full_rank", a.grid(), b.grid());
  const bool is_wide = a.rows() < a.cols();
  const View<T> tall = is_wide ? a.transposed() : a, r = tall.row_range(0, tall.cols()),
                top = b.row_range(0, tall.cols());
  Vector<T> scales(tall.cols());
  qr_factor(tall, scales, options);
  Outcome outcome = find_zero(r);
  if (!outcome.ok()) return outcome;
  if (is_wide) {  // X = Q̄·R⁻ᵀ·B
    solve_triangular(lower(r.transposed()), top);
    together(b.grid().everyone(), [&] { unchecked::fill(b.grid().context(), b.rows_from(top.rows()).local(), 0); });
    apply_q<T>(tall.conjugated(), scales.conjugated(), b);
  } else {  // X = R⁻¹·Qᴴ·B
    apply_q<T>(tall, scales, b, Transpose::adjoint);
    solve_triangular(upper(r), top);
  }
  return outcome;
}

TILEWORK_INSTANTIATE(qr_factor)
TILEWORK_INSTANTIATE(apply_q)
TILEWORK_INSTANTIATE(solve_full_rank)

}  // namespace tilework::dist
