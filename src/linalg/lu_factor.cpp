#include <vector>

#include <tilework/linalg/lu.hpp>
#include <tilework/runtime/parallel.hpp>
#include <tilework/runtime/scratch.hpp>

#include "array/checks.hpp"
#include "blas/solve_triangular.hpp"
#include "linalg/kernels.hpp"
#include "linalg/look_ahead.hpp"
#include "runtime/dispatch.hpp"

namespace tilework {
namespace {

/// Applies the factored columns [L11; L21] to the columns [A12; A22] on their right.
template <Scalar T>
void update(const Context& context, const MatrixView<T>& panel, const Exchanges<Index>& exchanges,
            const MatrixView<T>& right) {
  const Index k = panel.cols();
  const MatrixView<T> a12 = right.row_range(0, k);
  kernels<LuKernels<T>>(context).swap_rows(right, exchanges, Direction::forward);
  solve_triangular_block(context, lower(panel.row_range(0, k), Diagonal::unit), a12);  // U12 = L11⁻¹·A12
  multiply<T>(context, {-1, panel.rows_from(k), a12, 1, right.rows_from(k)});          // A22 −= L21·U12
}

/// Factors a tall block by recursion on its columns (Toledo, 1997; LAPACK: getrf2).
template <Scalar T>
void factor_panel(const Context& context, const MatrixView<T>& a, const Exchanges<Index>& exchanges,
                  FailureSlot failure) {
  const auto& kernel = kernels<LuKernels<T>>(context);
  const Index m = a.rows();
  const Index n = a.cols();

  // The search for a pivot runs down columns. If they are not contiguous, the widest block that fits is factored in
  // a copy where they are.
  constexpr Index most_staged_bytes = 8 * mib;
  if (a.row_stride() != 1 && (n == 1 || a.size() * size_of<T> <= most_staged_bytes)) {
    const Index stride = padded_stride<T>(m);
    const Scratch<T> storage(context, stride * n);
    const MatrixView<T> staged = column_major(storage.data(), m, n, stride, a.device());
    unchecked::copy(context, a, staged);
    factor_panel(context, staged, exchanges, failure);
    unchecked::copy(context, staged, a);
    return;
  }
  if (n <= kernel.leaf_cols && a.row_stride() == 1) return kernel.factor_leaf(a, exchanges, failure);

  const Index k = n > kernel.leaf_cols ? balanced_split(n, kernel.leaf_cols) : n / 2;
  const auto [a11, a12, a21, a22] = a.split(k);
  factor_panel(context, a.col_range(0, k), exchanges.head(k), failure);
  update(context, a.col_range(0, k), exchanges.head(k), a.cols_from(k));
  factor_panel(context, a22, exchanges.from(k), failure.shifted_by(k));
  kernel.swap_rows(a21, exchanges.from(k), Direction::forward);
}

/// Factors a matrix with at least as many rows as columns.
template <Scalar T>
void factor_tall(const Context& context, const MatrixView<T>& a, const Exchanges<Index>& exchanges, FailureSlot failure,
                 const FactorOptions& options) {
  const Index n = a.cols();
  const auto below = [&](Range panel, Range cols) {
    return a.col_range(cols.first, cols.count).rows_from(panel.first);
  };
  const auto exchanges_of = [&](Range panel) { return exchanges.from(panel.first).head(panel.count); };
  const double work = static_cast<double>(a.size()) * static_cast<double>(n * real_operations<T>) / 3;
  factor_with_look_ahead(
      context,
      {.columns = n,
       .factor_panel =
           [&](Range panel) {
             factor_panel(context, below(panel, panel), exchanges_of(panel), failure.shifted_by(panel.first));
           },
       .update = [&](Range panel,
                     Range cols) { update(context, below(panel, panel), exchanges_of(panel), below(panel, cols)); },
       .work = work},
      options);
  if (is_single_panel(n)) return;

  // No update reads a panel's rows in their final order, so each panel gets all the later exchanges now, in one pass.
  const std::vector<Range> panels = panels_of(n);
  constexpr double exchanges_per_thread = 8000;
  parallel_for(threads_for(context, static_cast<double>(n * n) / 2, exchanges_per_thread), std::ssize(panels) - 1,
               [&](Index i) {
                 const Range panel = panels[i];
                 kernels<LuKernels<T>>(context).swap_rows(below(panel, panel).rows_from(panel.count),
                                                          exchanges.from(panel.end()), Direction::forward);
               });
}

}  // namespace

void detail::check_lu_factor(const Context& context, const AnyView& a, const AnyView& pivots) {
  const Call call("lu_factor", context);
  call.require(pivots.rows() == std::min(a.rows(), a.cols()), {"a", a}, {"pivots", pivots},
               "there must be one pivot for each element of a's diagonal");
  call.writes({"a", a});
  call.writes({"pivots", pivots}, {{"a", a}});
}

template <Scalar T>
Outcome unchecked::lu_factor(const Context& context, const MatrixView<T>& a, const VectorView<Index>& pivots,
                             const FactorOptions& options) {
  Index first_failure = FailureSlot::none;
  const FailureSlot failure(&first_failure);
  const Exchanges<Index> exchanges{pivots};
  const MatrixView<T> tall = a.col_range(0, pivots.size());
  factor_tall(context, tall, exchanges, failure, options);
  if (tall.cols() < a.cols()) update(context, tall, exchanges, a.cols_from(tall.cols()));
  return failure.outcome(Status::singular);
}

#define INSTANTIATE(T)                                                                                  \
  template Outcome unchecked::lu_factor(const Context&, const MatrixView<T>&, const VectorView<Index>&, \
                                        const FactorOptions&);
TILEWORK_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace tilework
