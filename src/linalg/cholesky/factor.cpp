#include <tilework/linalg/cholesky.hpp>

#include "linalg/cholesky/kernels.hpp"
#include "linalg/cholesky/steps.hpp"
#include "linalg/common/checks.hpp"

namespace tilework {

using namespace linalg;

namespace {

/// A −= L·Lᴴ on and below the diagonal of A, which has L's rows and any number of the first columns.
template <Scalar T>
void update(const Context& context, const MatrixView<T>& l, const MatrixView<T>& a,
            Updates precision = Updates::exact) {
  multiply_in<T>(context, precision, {-1, l, l.row_range(0, a.cols()).adjoint(), 1, a, Band::of(Triangle::lower)});
}

/// Overwrites a tall block [A11; A21] with [L11; L21], where A11 = L11·L11ᴴ (LAPACK: potrf2).
template <Scalar T>
void factor_panel(const Context& context, const MatrixView<T>& a, FailureSlot failure) {
  const auto& kernel = runtime::kernels<CholeskyKernels<T>>(context);
  const Index n = a.cols();
  const MatrixView<T> a11 = a.row_range(0, n);
  if (n <= kernel.leaf_size) {
    kernel.factor_leaf(context, a11, failure);
  } else {
    const Index k = balanced_split(n, kernel.leaf_size / 2);
    const auto [b11, b12, b21, b22] = a11.split(k);
    factor_panel(context, a11.col_range(0, k), failure);
    update(context, b21, b22);
    factor_panel(context, b22, failure.shifted_by(k));
  }
  if (a.rows() == n) return;
  unchecked::solve_triangular(context, lower(a11).adjoint(), a.rows_from(n), {.side = Side::right});  // L21 = A21·L11⁻ᴴ
}

void check_cholesky_factor(const Context& context, const detail::AnyView& a, Diagonal diagonal,
                           const FactorOptions& options) {
  const array::CallChecker call("cholesky_factor", context);
  call.require_hermitian({"a", a}, diagonal);
  call.writes({"a", a});
  check_factor_options(call, context, a, options);
}

}  // namespace

template <Scalar T>
const PanelSteps<T, Index>& linalg::cholesky_steps() {
  static constexpr PanelSteps<T, Index> steps{
      .factor = [](const Context& context,
                   const Panel<T, Index>& panel) { factor_panel(context, panel.matrix, panel.failure); },
      .update =
          [](const Context& context, const Panel<T, Index>& panel, const Trailing<T>& right) {
            update(context, panel.matrix.rows_from(right.distance), right.matrix.rows_from(right.distance),
                   right.precision);
          },
      .if_failed = Status::not_positive_definite,
      .stops_at_failure = true,
      .is_lower = true,
      .work = 1.0 / 6,
      .width_on_gpu = &runtime::gpu_tuning::PanelWidths::cholesky};
  return steps;
}

template <Scalar T>
Outcome unchecked::cholesky_factor(const Context& context, const Triangular<T>& a, const FactorOptions& options) {
  // If A = Uᴴ·U then Aᵀ = Uᵀ·(Uᵀ)ᴴ: the upper case is the lower case on a transposed view.
  const MatrixView<T> l = a.as_lower().matrix;
  const auto& kernel = runtime::kernels<CholeskyKernels<T>>(context);
  if (l.empty() || l.rows() > kernel.small_rows || options.progress)
    return run_panel_steps(context, cholesky_steps<T>(), l, {}, options);

  Index first_failure = FailureSlot::none;
  const FailureSlot failure(&first_failure);
  kernel.factor_leaf(context, l, failure);
  return failure.outcome(Status::not_positive_definite);
}

template <Scalar T>
Outcome detail::cholesky_factor(const Context& context, const Triangular<T>& a, const FactorOptions& options) {
  check_cholesky_factor(context, a.matrix, a.diagonal, options);
  return unchecked::cholesky_factor<T>(context, a, options);
}

TILEWORK_INSTANTIATE(detail::cholesky_factor)
TILEWORK_INSTANTIATE(linalg::cholesky_steps)
TILEWORK_INSTANTIATE(unchecked::cholesky_factor)

}  // namespace tilework
