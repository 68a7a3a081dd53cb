// P·A = L·U
#include <tilework/linalg/lu.hpp>

#include "blas/triangular/solve.hpp"
#include "linalg/common/checks.hpp"
#include "linalg/lu/kernels.hpp"
#include "linalg/lu/steps.hpp"

namespace tilework {

using namespace linalg;

namespace {

/// Applies the factored columns [L11; L21] to the columns [A12; A22] on their right.
template <Scalar T>
void update(const Context& context, const MatrixView<T>& panel, const Exchanges<Index>& exchanges,
            const MatrixView<T>& right, Updates precision = Updates::exact) {
  const Index k = panel.cols();
  const MatrixView<T> a12 = right.row_range(0, k);
  runtime::kernels<LuKernels<T>>(context).swap_rows(context, right, exchanges, Direction::forward);
  blas::solve_triangular_block(context, lower(panel.row_range(0, k), Diagonal::unit), a12);  // U12 = L11⁻¹·A12
  multiply_in<T>(context, precision, {-1, panel.rows_from(k), a12, 1, right.rows_from(k)});  // A22 −= L21·U12
}

/// Factors a tall block by recursion on its columns (Toledo, 1997; LAPACK: getrf2).
template <Scalar T>
void factor_panel(const Context& context, const MatrixView<T>& a, const Exchanges<Index>& exchanges,
                  FailureSlot failure) {
  const auto& kernel = runtime::kernels<LuKernels<T>>(context);
  if (kernel.try_panel != nullptr && kernel.try_panel(context, a, exchanges, failure)) return;

  // The search for a pivot runs down columns. If they are not contiguous, the widest block that fits is factored in
  // a copy where they are.
  constexpr Index most_staged_bytes = 8 * mib;
  const Index n = a.cols();
  if (a.row_stride() != 1 && (n == 1 || a.size() * size_of<T> <= most_staged_bytes)) {
    const Work<T> staged(context, a);
    factor_panel(context, staged.view(), exchanges, failure);
    return unchecked::copy(context, staged.view(), a);
  }
  if (n <= kernel.leaf_cols && a.row_stride() == 1) return kernel.factor_leaf(context, a, exchanges, failure);

  const Index k = n > kernel.leaf_cols ? balanced_split(n, kernel.leaf_cols) : n / 2;
  const auto [a11, a12, a21, a22] = a.split(k);
  factor_panel(context, a.col_range(0, k), exchanges.head(k), failure);
  update(context, a.col_range(0, k), exchanges.head(k), a.cols_from(k));
  factor_panel(context, a22, exchanges.from(k), failure.shifted_by(k));
  kernel.swap_rows(context, a21, exchanges.from(k), Direction::forward);
}

/// A matrix of a few dozen rows is not worth cutting into panels.
template <Scalar T>
Outcome factor_small(const Context& context, const MatrixView<T>& a, const Exchanges<Index>& exchanges,
                     const FactorOptions& options) {
  Index first_failure = FailureSlot::none;
  const FailureSlot failure(&first_failure);
  const MatrixView<T> tall = a.col_range(0, exchanges.size());
  runtime::kernels<SmallLuKernels<T>>(context).factor(tall, exchanges, failure);
  if (tall.cols() < a.cols()) update(context, tall, exchanges, a.cols_from(tall.cols()));
  if (options.progress) options.progress(1);
  return failure.outcome(Status::singular);
}

void check_lu_factor(const Context& context, const detail::AnyView& a, const detail::AnyView& pivots,
                     const FactorOptions& options) {
  const array::CallChecker call("lu_factor", context);
  call.require(pivots.rows() == std::min(a.rows(), a.cols()), {"a", a}, {"pivots", pivots},
               "there must be one pivot for each element of a's diagonal");
  call.writes({"a", a});
  call.writes({"pivots", pivots}, {{"a", a}});
  check_factor_options(call, context, a, options);
}

}  // namespace

template <Scalar T>
const PanelSteps<T, Index>& linalg::lu_steps() {
  static constexpr PanelSteps<T, Index> steps{
      .factor =
          [](const Context& context, const Panel<T, Index>& panel) {
            factor_panel(context, panel.matrix, {panel.results, panel.first}, panel.failure);
          },
      .update =
          [](const Context& context, const Panel<T, Index>& panel, const Trailing<T>& right) {
            update(context, panel.matrix, {panel.results, panel.first}, right.matrix, right.precision);
          },
      .update_left =
          [](const Context& context, const VectorView<const Index>& pivots, Index first, const MatrixView<T>& left) {
            runtime::kernels<LuKernels<T>>(context).swap_rows(context, left, {pivots, first}, Direction::forward);
          },
      .if_failed = Status::singular,
      .work = 1.0 / 3,
      .width_on_gpu = &runtime::gpu_tuning::PanelWidths::lu};
  return steps;
}

template <Scalar T>
Outcome unchecked::lu_factor(const Context& context, const MatrixView<T>& a, const VectorView<Index>& pivots,
                             const FactorOptions& options) {
  if (!a.empty() && a.rows() <= runtime::kernels<LuKernels<T>>(context).small_rows)
    return factor_small(context, a, {pivots}, options);
  return run_panel_steps(context, lu_steps<T>(), a, pivots, options);
}

template <Scalar T>
Outcome detail::lu_factor(const Context& context, const MatrixView<T>& a, const VectorView<Index>& pivots,
                          const FactorOptions& options) {
  check_lu_factor(context, a, pivots, options);
  return unchecked::lu_factor<T>(context, a, pivots, options);
}

TILEWORK_INSTANTIATE(detail::lu_factor)
TILEWORK_INSTANTIATE(linalg::lu_steps)
TILEWORK_INSTANTIATE(unchecked::lu_factor)

}  // namespace tilework
