#include <vector>

#include <tilework/linalg/lu.hpp>
#include <tilework/runtime/parallel.hpp>
#include <tilework/runtime/scratch.hpp>

#include "blas/sharing.hpp"
#include "blas/solve_triangular.hpp"
#include "linalg/gpu_kernels.hpp"
#include "linalg/look_ahead.hpp"
#include "linalg/on_streams.hpp"
#include "linalg/relocation.hpp"
#include "linalg/system.hpp"
#include "runtime/dispatch.hpp"

namespace tilework {
namespace {

/// Applies the factored columns [L11; L21] to the columns [A12; A22] on their right.
template <Scalar T>
void update(const Context& context, const MatrixView<T>& panel, const Exchanges<Index>& exchanges,
            const MatrixView<T>& right, Updates updates = Updates::exact) {
  const Index k = panel.cols();
  const MatrixView<T> a12 = right.row_range(0, k);
  swap_rows(context, right, exchanges);
  solve_triangular_block(context, lower(panel.row_range(0, k), Diagonal::unit), a12);   // U12 = L11⁻¹·A12
  multiply<T>(context, {-1, panel.rows_from(k), a12, 1, right.rows_from(k)}, updates);  // A22 −= L21·U12
}

/// Factors a tall block by recursion on its columns (Toledo, 1997; LAPACK: getrf2).
template <Scalar T>
void factor_panel(const Context& context, const MatrixView<T>& a, const Exchanges<Index>& exchanges,
                  FailureSlot failure) {
  const auto& kernel = kernels<LuKernels<T>>(context);
  const Index leaf_cols = TILEWORK_ON_GPU(context) ? gpu::leaf_cols : kernel.leaf_cols;
  const Index m = a.rows();
  const Index n = a.cols();
  if (TILEWORK_ON_GPU(context) && gpu::factor_lu_panel(context, a, exchanges, failure)) return;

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
  if (n <= leaf_cols && a.row_stride() == 1) {
    return TILEWORK_ON_GPU(context) ? gpu::factor_lu_leaf(context, a, exchanges, failure)
                                    : kernel.factor_leaf(a, exchanges, failure);
  }

  const Index k = n > leaf_cols ? balanced_split(n, leaf_cols) : n / 2;
  const auto [a11, a12, a21, a22] = a.split(k);
  factor_panel(context, a.col_range(0, k), exchanges.head(k), failure);
  update(context, a.col_range(0, k), exchanges.head(k), a.cols_from(k));
  factor_panel(context, a22, exchanges.from(k), failure.shifted_by(k));
  swap_rows(context, a21, exchanges.from(k));
}

/// No update reads a panel's rows in their final order, so each panel gets all the later exchanges at the end, in one
/// pass.
template <Scalar T>
void finish_exchanges(const Context& context, const MatrixView<T>& a, const VectorView<const Index>& pivots,
                      const std::vector<Range>& panels) {
  constexpr double exchanges_per_thread = 8000;
  const double exchanges = static_cast<double>(pivots.size() * pivots.size()) / 2;
  parallel_for(threads_for(context, exchanges, exchanges_per_thread), std::ssize(panels) - 1, [&](Index i) {
    const Range panel = panels[i];
    swap_rows(context, a.col_range(panel.first, panel.count).rows_from(panel.end()),
              Exchanges<const Index>{pivots}.from(panel.end()));
  });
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
  if (!is_single_panel(n)) finish_exchanges<T>(context, a, exchanges.pivots, panels_of(n));
}

}  // namespace

void detail::check_lu_factor(const Context& context, const AnyView& a, const AnyView& pivots,
                             const FactorOptions& options) {
  const Call call("lu_factor", context);
  call.require(pivots.rows() == std::min(a.rows(), a.cols()), {"a", a}, {"pivots", pivots},
               "there must be one pivot for each element of a's diagonal");
  call.writes({"a", a});
  call.writes({"pivots", pivots}, {{"a", a}});
  check_factor_options(call, context, a, options);
}

template <Scalar T>
void swap_rows(const Context& context, const MatrixView<T>& a, const Exchanges<const Index>& exchanges,
               Direction direction) {
  if (TILEWORK_ON_GPU(context)) {
    gpu::swap_rows(context, a, exchanges, direction);
  } else {
    kernels<LuKernels<T>>(context).swap_rows(a, exchanges, direction);
  }
}

template <Scalar T>
void queue_lu(const Context& context, const MatrixView<T>& a, const VectorView<Index>& pivots, FailureSlot failure,
              const FactorOptions& options, Updates updates) {
  if (!TILEWORK_HAS_GPU || a.empty()) return;
  using Step = Panel<T, Index>;
  const auto factor = [](const Context& worker, const Step& panel) {
    factor_panel(worker, panel.matrix, {panel.results, panel.first}, panel.failure);
  };
  const auto update_right = [&](const Context& worker, const Step& panel, const MatrixView<T>& right,
                                Index /*distance*/) {
    update(worker, panel.matrix, {panel.results, panel.first}, right, updates);
  };
  const auto update_left = [](const Context& worker, const Step& panel, const MatrixView<T>& left) {
    swap_rows<T>(worker, left, Exchanges<Index>{panel.results, panel.first});
  };
  constexpr auto usual_width = &gpu_tuning::PanelWidths::lu;
  factor_on_streams<T, Index>(context, {factor, update_right, usual_width, update_left}, a, pivots, failure, options);
  if (stays_in_place(a, options)) return;

  std::vector<Range> panels;
  for_each_block({0, pivots.size()}, gpu_panel_width(a.extents(), options, usual_width),
                 [&](Range panel) { panels.push_back(panel); });
  run_on(a.device(), context, finish_exchanges<T>, a, VectorView<const Index>(pivots), panels);
}

template <Scalar T>
Outcome unchecked::lu_factor(const Context& context, const MatrixView<T>& a, const VectorView<Index>& pivots,
                             const FactorOptions& options) {
  if (TILEWORK_ON_GPU(context)) {
    return deferred_outcome(context, Status::singular,
                            [&](FailureSlot slot) { queue_lu(context, a, pivots, slot, options); });
  }
  Index first_failure = FailureSlot::none;
  const FailureSlot failure(&first_failure);
  const Exchanges<Index> exchanges{pivots};
  const MatrixView<T> tall = a.col_range(0, pivots.size());
  if (tall.rows() <= small_lu_size<T> && !tall.empty()) {
    kernels<SmallLuKernels<T>>(context).factor(tall, exchanges, failure);
    if (options.progress) options.progress(1);
  } else {
    factor_tall(context, tall, exchanges, failure, options);
  }
  if (tall.cols() < a.cols()) update(context, tall, exchanges, a.cols_from(tall.cols()));
  return failure.outcome(Status::singular);
}

TILEWORK_INSTANTIATE(unchecked::lu_factor)
TILEWORK_INSTANTIATE(queue_lu)
TILEWORK_INSTANTIATE(swap_rows)

}  // namespace tilework
