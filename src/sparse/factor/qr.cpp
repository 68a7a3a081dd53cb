#include "sparse/factor/qr.hpp"

#include <numeric>

#include <tilework/blas/triangular.hpp>
#include <tilework/linalg/qr.hpp>

#include "linalg/common/work.hpp"
#include "runtime/context_state.hpp"

namespace tilework::sparse {
namespace {

template <Scalar T>
class FrontalQr {
 public:
  FrontalQr(const Context& context, const Columns<T>& a, const MatrixView<const T>& b, Factorization<T>& factors)
      : context_(context),
        factors_(factors),
        analysis_(*factors.analysis),
        by_rows_(borrow_columns(a.view.transposed())),
        b_(b),
        ranks_(inverse_of(analysis_.col_order)),
        rows_of_fronts_(group_rows()),
        places_(analysis_.size()),
        contributions_(analysis_.fronts.size()),
        y_(analysis_.size(), b.cols()) {}

  Outcome factor(Id f) {
    const Front& front = analysis_.fronts[f];
    const Index p = front.pivots;
    const Index width = p + front.border;
    Matrix<T> work = assemble(f);
    const MatrixView<T> left = work.view().col_range(0, width);
    const MatrixView<T> sides = work.view().cols_from(width);
    const Index count = std::min(work.rows(), width);
    Vector<T> scales(count);
    unchecked::qr_factor<T>(context_, left, scales.view(), {});
    unchecked::apply_q<T>(context_, {left.col_range(0, count), scales.view()}, sides,
                          {.transpose = Transpose::adjoint});

    Id* const unknowns = factors_.col_unknowns.data() + front.first;
    std::iota(unknowns, unknowns + p, front.first);
    factors_.fronts[f] = {reinterpret_cast<T*>(factors_.storage.get()) + front.storage, unknowns, unknowns,
                          front.pivots, front.pivots};
    for (Index k = 0; k < p; ++k) {
      if (left(k, k) == T{}) return {Status::singular, analysis_.col_order[front.first + k], Culprit::column};
    }
    unchecked::copy(context_, left.row_range(0, p).adjoint(), factors_.dense(f).panel);
    unchecked::copy(context_, sides.row_range(0, p), y_.view().row_range(front.first, p));
    contributions_[f] = to_array(context_, work.view().block(p, p, count - p, work.cols() - p));
    return {};
  }

  /// X = R⁻¹·Qᴴ·B
  void substitute(const MatrixView<T>& x) {
    for (Id f = static_cast<Id>(analysis_.fronts.size()) - 1; f >= 0 && !x.empty(); --f) {
      const Front& front = analysis_.fronts[f];
      const MatrixView<T> panel = factors_.dense(f).panel;
      const MatrixView<T> own = y_.view().row_range(front.first, front.pivots);
      const linalg::Work<T> known(context_, front.border, x.cols());
      for (Index j = 0; j < x.cols(); ++j) {
        for (Index i = 0; i < front.border; ++i) known(i, j) = y_(analysis_.border_of(front)[i], j);
      }
      blas::multiply<T>(context_, {-1, panel.rows_from(front.pivots).adjoint(), known, 1, own});
      unchecked::solve_triangular<T>(context_, lower(panel.row_range(0, front.pivots)).adjoint(), own);
    }
    for (Index j = 0; j < x.cols(); ++j) {
      for (Index i = 0; i < x.rows(); ++i) x(i, j) = y_(ranks_[i], j);
    }
  }

 private:
  /// A row joins the front of its first unknown. Empty rows form a last group.
  Groups group_rows() const {
    const auto count = static_cast<Id>(analysis_.fronts.size());
    std::vector<Id> front_of(analysis_.size());
    for (Id f = 0; f < count; ++f)
      std::fill_n(front_of.begin() + analysis_.fronts[f].first, analysis_.fronts[f].pivots, f);
    std::vector<Id> labels(by_rows_.cols(), count);
    by_rows_.for_each_entry(
        [&](Index col, Index row, T /*value*/) { labels[row] = std::min(labels[row], front_of[ranks_[col]]); });
    return {std::move(labels), count + 1};
  }

  /// [A B] on the front's own rows and its children's, the largest first, which keeps the digits of light equations.
  Matrix<T> assemble(Id f) {
    const Front& front = analysis_.fronts[f];
    const Index width = front.pivots + front.border;
    for (Id k = 0; k < front.pivots; ++k) places_[front.first + k] = k;
    for (Id place = front.pivots; const Id unknown : analysis_.border_of(front)) places_[unknown] = place++;
    // Calls `visit(row, col, value)`, and returns the number of rows.
    const auto for_each_element = [&](const auto& visit) {
      Index i = 0;
      for (const Id row : rows_of_fronts_[f]) {
        for (Index k = by_rows_.starts[row]; k < by_rows_.starts[row + 1]; ++k)
          visit(i, places_[ranks_[by_rows_.indices[k]]], by_rows_.values[k]);
        for (Index j = 0; j < b_.cols(); ++j) visit(i, width + j, b_(row, j));
        ++i;
      }
      analysis_.for_each_child(f, [&](Id child) {
        const Matrix<T>& block = contributions_[child];
        const std::span<const Id> border = analysis_.border_of(analysis_.fronts[child]);
        for (Index j = 0; j < block.cols(); ++j) {
          const Index place = j < std::ssize(border) ? places_[border[j]] : width + j - std::ssize(border);
          const Index height = j < std::ssize(border) ? std::min(j + 1, block.rows()) : block.rows();
          for (Index k = 0; k < height; ++k) visit(i + k, place, block(k, j));
        }
        i += block.rows();
      });
      return i;
    };
    const Index rows = for_each_element([](Index, Index, T) {});
    std::vector<Real<T>> sizes(rows);
    for_each_element(
        [&](Index i, Index j, T value) { sizes[i] = std::max(sizes[i], j < width ? magnitude(value) : 0); });
    std::vector<Id> order(rows);
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, std::greater(), [&](Id i) { return sizes[i]; });
    const std::vector<Id> new_rows = inverse_of(order);

    const Indices<2> extents{std::max<Index>(rows, front.pivots), width + b_.cols()};
    const double bytes = static_cast<double>(extents[0]) * static_cast<double>(extents[1]) * sizeof(T);
    if (bytes > 16 * mib) require_memory("a front of this sparse QR", bytes);
    auto work = Matrix<T>::zeros(extents);
    for_each_element([&](Index i, Index j, T value) { work(new_rows[i], j) = value; });
    analysis_.for_each_child(f, [&](Id child) { contributions_[child] = {}; });
    return work;
  }

  const Context& context_;
  Factorization<T>& factors_;
  const Analysis& analysis_;
  /// Aᵀ
  const Columns<T> by_rows_;
  const MatrixView<const T> b_;
  const std::vector<Id> ranks_;
  const Groups rows_of_fronts_;
  std::vector<Id> places_;
  /// Upper trapezoids on the borders, followed by the right-hand sides.
  std::vector<Matrix<T>> contributions_;
  /// Qᴴ·B and then X, by unknown.
  Matrix<T> y_;
};

}  // namespace

template <Scalar T>
Analysis analyse_normal_equations(const Context& context, const Columns<T>& a, Ordering ordering) {
  const Columns<T> by_rows = borrow_columns(a.view.transposed());
  double longest = 0;
  for (Index i = 0; i < a.rows(); ++i) longest = std::max(longest, static_cast<double>(by_rows.column(i).size()));
  constexpr double bytes_per_entry = 4 * sizeof(Id) + sizeof(T) / 2.0;
  require_memory("the QR of a sparse matrix with a dense row", longest * longest * bytes_per_entry);

  std::vector<Index> starts{0};
  std::vector<Id> indices;
  std::vector<Id> last_seen(a.cols(), none);
  for (Id j = 0; j < a.cols(); ++j) {
    runtime::poll(context);
    for (const Id row : a.column(j)) {
      for (const Id other : by_rows.column(row)) {
        if (std::exchange(last_seen[other], j) != j) indices.push_back(other);
      }
    }
    std::sort(indices.begin() + starts.back(), indices.end());
    starts.push_back(std::ssize(indices));
  }
  return analyse_symmetric(context, {{a.cols(), a.cols()}, starts, indices}, nullptr,
                           {ordering, sizeof(T), ComplexScalar<T>});
}

template <Scalar T>
void factor_qr(const Context& context, const Columns<T>& a, const MatrixView<const T>& b, const MatrixView<T>& x,
               const std::function<void(double)>& progress, Factorization<T>& factors) {
  factors.method = SparseMethod::cholesky;
  FrontalQr<T> qr(context, a, b, factors);
  const std::vector<Front>& fronts = factors.analysis->fronts;
  for (Id f = 0; f < std::ssize(fronts) && factors.outcome.ok(); ++f) {
    runtime::poll(context);
    if (progress) progress(static_cast<double>(fronts[f].storage) / static_cast<double>(factors.analysis->storage));
    factors.outcome = qr.factor(f);
  }
  if (factors.outcome.ok()) qr.substitute(x);
}

TILEWORK_INSTANTIATE(analyse_normal_equations)
TILEWORK_INSTANTIATE(factor_qr)

}  // namespace tilework::sparse
