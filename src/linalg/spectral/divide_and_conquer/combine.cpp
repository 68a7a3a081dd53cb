// The product of the halves' vectors with those of a secular equation, which is most of the work of divide and conquer.
//
// Over a short run of roots, z/(p − λ) is a smooth function of λ for every distant pole. So it is interpolated, to the
// last digits of each element, from a few values of λ, and only the nearby poles are multiplied root by root. This is
// one level of the fast multipole method (Gu and Eisenstat, 1995).
#include <numbers>

#include <tilework/runtime/parallel.hpp>

#include "linalg/common/work.hpp"
#include "linalg/spectral/divide_and_conquer/merge.hpp"
#include "runtime/dispatch.hpp"

namespace tilework::linalg {
namespace {

/// A pole is distant if it is half a run's length beyond either end. Each Chebyshev node then gains a factor of 2 + √3.
template <RealScalar R>
constexpr Index nodes = std::same_as<R, float> ? 17 : 29;
/// One more term is for `minus_one_row`.
template <RealScalar R>
constexpr Index terms = nodes<R> + 1;

constexpr Index least_for_interpolation = 512;

/// A run of roots, as offsets from one pole.
template <RealScalar R>
class Run {
 public:
  /// `groups` are the places of each `Support`, within which the poles ascend.
  Run(const Poles& poles, std::span<const Root> roots, const std::array<Range, 3>& groups)
      : poles_(poles), origin_(roots[roots.size() / 2].origin) {
    const double low = offset_of(roots.front()), high = offset_of(roots.back()), radius = (high - low) / 2;
    for (Index q = 0; q < nodes<R>; ++q)
      nodes_[q] = low + radius * (1 - std::cos(std::numbers::pi * static_cast<double>(q) / (nodes<R> - 1)));
    for (std::size_t g = 0; g < groups.size(); ++g) {
      const std::span<const double> d = poles.d.subspan(groups[g].first, groups[g].count);
      const auto count_below = [&](double bound) {
        return std::ranges::partition_point(d, [&](double x) { return poles.gap(x, origin_) < bound; }) - d.begin();
      };
      near[g] = {groups[g].first + count_below(low - radius), count_below(high + radius) - count_below(low - radius)};
    }
  }

  Root node(Index q) const { return {origin_, nodes_[q]}; }

  /// Writes `scale` times the Lagrange polynomials at a root, by the barycentric formula.
  void interpolate(Root root, double scale, R* weights) const {
    std::array<double, nodes<R>> fractions{};
    const double offset = offset_of(root);
    const auto hit = std::ranges::find(nodes_, offset);
    double sum = 0;
    for (Index q = 0; q < nodes<R>; ++q) {
      const double weight = (q % 2 == 0 ? 1 : -1) * (q == 0 || q == nodes<R> - 1 ? 0.5 : 1);
      fractions[q] = hit == nodes_.end() ? weight / (offset - nodes_[q]) : q == hit - nodes_.begin() ? 1 : 0;
      sum += fractions[q];
    }
    for (Index q = 0; q < nodes<R>; ++q) weights[q] = static_cast<R>(fractions[q] / sum * scale);
  }

  std::array<Range, 3> near;

 private:
  double offset_of(Root root) const { return poles_.gap(root.origin, origin_) + root.offset; }

  Poles poles_;
  double origin_;
  std::array<double, nodes<R>> nodes_;
};

template <RealScalar R>
class Combination {
 public:
  /// Moves the kept columns out of the basis, without their zero halves.
  Combination(const Context& context, const MatrixView<R>& basis, Index top, const SecularSolution& solution,
              bool squared, Index minus_one_row)
      : context_(context),
        basis_(basis),
        solution_(solution),
        poles_{solution.d, squared},
        minus_one_row_(minus_one_row),
        k_(std::ssize(solution.kept)),
        threads_(threads_for(context, static_cast<double>(k_ * k_), divisions_per_thread)),
        top_only_(std::ranges::count(solution.kept, Support::top, &Column::support)),
        upper_(context, top, k_ - std::ranges::count(solution.kept, Support::bottom, &Column::support)),
        lower_(context, basis.rows() - top, k_ - top_only_) {
    parallel_for_blocks(threads_, k_, 32, [&](Index first, Index count) {
      for (Index j = first; j < first + count; ++j) {
        const R* const column = basis.pointer(0, solution.kept[j].place);
        if (j < upper_.cols()) std::copy_n(column, top, upper_.pointer(0, j));
        if (j >= top_only_) std::copy_n(column + top, lower_.rows(), lower_.pointer(0, j - top_only_));
      }
    });
    move_deflated(solution.kept, basis.cols(),
                  [&](Index from, Index to) { std::copy_n(&basis(0, from), basis.rows(), &basis(0, to)); });
  }

  void multiply_plainly() const {
    const Index widest = basis_.rows() > 2 ? 512 : 32;  // Enough columns to repay packing the copies again.
    const Work<R> storage(context_, k_, even_block(k_, widest, 8));
    for_each_block({0, k_}, storage.cols(), [&](Range cols) {
      const MatrixView<R> w = storage.col_range(0, cols.count);
      for_each_column(cols, [&](Index j, const double* column, double scale) {
        narrow({0, k_}, column, scale, &w(0, j));
      });
      multiply({0, k_}, w, 0, basis_.col_range(cols.first, cols.count));
    });
  }

  void multiply_by_interpolation() const {
    constexpr Index runs_at_once = 8;
    // This balances the work on the nearby poles with that on the distant ones.
    const Index length = even_block(k_, std::lround(std::sqrt(terms<R> * k_ / 2)));
    const std::array<Range, 3> groups{
        {{0, top_only_}, {top_only_, upper_.cols() - top_only_}, {upper_.cols(), k_ - upper_.cols()}}};
    for_each_block({0, k_}, runs_at_once * length, [&](Range cols) {
      std::vector<Run<R>> runs;
      for_each_block(cols, length, [&](Range roots) {
        runs.emplace_back(poles_, std::span(solution_.roots).subspan(roots.first, roots.count), groups);
      });
      const Work<R> distant(context_, basis_.rows(), std::ssize(runs) * terms<R>);
      sum_distant(runs, distant);
      for (Index r = 0; r < std::ssize(runs); ++r) {
        const Index first = cols.first + r * length;
        finish_run(runs[r], {first, std::min(length, k_ - first)}, distant.col_range(r * terms<R>, terms<R>));
      }
    });
  }

 private:
  static void narrow(Range rows, const double* column, double scale, R* w) {
    for (Index i = rows.first; i < rows.end(); ++i) w[i] = static_cast<R>(column[i] * scale);
  }

  double divide(Root root, double* quotients) const {
    return runtime::kernels<SecularKernels>(context_).divide(poles_, solution_.z.data(), root, quotients);
  }

  /// Calls `visit(j, column, scale)` for the j-th of these columns of W, which is `scale` times `column`.
  template <class Visit>
  void for_each_column(Range cols, const Visit& visit) const {
    parallel_for_blocks(threads_, cols.count, 16, [&](Index first, Index count) {
      const Scratch<double> column(context_, k_);
      for (Index j = first; j < first + count; ++j) {
        const double squares = divide(solution_.roots[cols.first + j], column.data()) + (minus_one_row_ < 0 ? 0 : 1);
        if (minus_one_row_ >= 0) column.data()[minus_one_row_] = -1;
        visit(j, column.data(), 1 / std::sqrt(squares));
      }
    });
  }

  /// result = β·result + the product of some kept columns with those rows of W.
  void multiply(Range kept, const MatrixView<const R>& w, R beta, const MatrixView<R>& result) const {
    const auto multiply_half = [&](const MatrixView<R>& half, Index start, const MatrixView<R>& rows) {
      const Index first = std::clamp(kept.first, start, start + half.cols());
      const Index count = std::clamp(kept.end(), start, start + half.cols()) - first;
      blas::multiply<R>(context_, {1, half.col_range(first - start, count), w.row_range(first, count), beta, rows});
    };
    multiply_half(upper_, 0, result.row_range(0, upper_.rows()));
    multiply_half(lower_, top_only_, result.rows_from(upper_.rows()));
  }

  /// What the distant poles would add to the vector of a root at each node of each run.
  void sum_distant(const std::vector<Run<R>>& runs, const MatrixView<R>& distant) const {
    const Work<R> w(context_, k_, distant.cols());
    parallel_for(threads_, std::ssize(runs), [&](Index r) {
      const Scratch<double> column(context_, k_);
      for (Index q = 0; q < nodes<R>; ++q) {
        divide(runs[r].node(q), column.data());
        for (const Range near : runs[r].near) std::fill_n(column.data() + near.first, near.count, 0);
        narrow({0, k_}, column.data(), 1, &w(0, r * terms<R> + q));
      }
      R* const last = &w(0, r * terms<R> + nodes<R>);
      std::fill_n(last, k_, R{});
      const auto has_it = [&](Range near) { return near.first <= minus_one_row_ && minus_one_row_ < near.end(); };
      if (minus_one_row_ >= 0 && std::ranges::none_of(runs[r].near, has_it)) last[minus_one_row_] = -1;
    });
    multiply({0, k_}, w, 0, distant);
  }

  void finish_run(const Run<R>& run, Range cols, const MatrixView<R>& distant) const {
    const Work<R> w(context_, k_, cols.count), lagrange(context_, terms<R>, cols.count);
    for_each_column(cols, [&](Index j, const double* column, double scale) {
      for (const Range near : run.near) narrow(near, column, scale, &w(0, j));
      run.interpolate(solution_.roots[cols.first + j], scale, &lagrange(0, j));
      lagrange(nodes<R>, j) = static_cast<R>(scale);
    });
    const MatrixView<R> result = basis_.col_range(cols.first, cols.count);
    blas::multiply<R>(context_, {1, distant, lagrange, 0, result});
    for (const Range near : run.near) multiply(near, w, 1, result);
  }

  const Context& context_;
  MatrixView<R> basis_;
  const SecularSolution& solution_;
  Poles poles_;
  Index minus_one_row_, k_;
  int threads_;
  Index top_only_;
  Work<R> upper_, lower_;
};

}  // namespace

template <RealScalar R>
void combine_on_host(const Context& context, const MatrixView<R>& basis, Index top, const SecularSolution& solution,
                     bool squared, Index minus_one_row) {
  const Combination<R> combination(context, basis, top, solution, squared, minus_one_row);
  if (std::min(std::ssize(solution.kept), basis.rows()) < least_for_interpolation)
    return combination.multiply_plainly();
  combination.multiply_by_interpolation();
}

TILEWORK_INSTANTIATE_REAL(combine_on_host)

}  // namespace tilework::linalg
