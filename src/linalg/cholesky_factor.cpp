#include <tilework/linalg/cholesky.hpp>

#include "linalg/gpu_kernels.hpp"
#include "linalg/look_ahead.hpp"
#include "linalg/on_streams.hpp"
#include "linalg/system.hpp"
#include "runtime/dispatch.hpp"

namespace tilework {
namespace {

/// A −= L·Lᴴ on and below the diagonal of A, which has L's rows and any number of the first columns.
template <Scalar T>
void update(const Context& context, const MatrixView<T>& l, const MatrixView<T>& a, Updates updates = Updates::exact) {
  multiply<T>(context, {-1, l, l.row_range(0, a.cols()).adjoint(), 1, a, Band::of(Triangle::lower)}, updates);
}

/// Overwrites a tall block [A11; A21] with [L11; L21], where A11 = L11·L11ᴴ (LAPACK: potrf2).
template <Scalar T>
void factor_panel(const Context& context, const MatrixView<T>& a, FailureSlot failure) {
  const auto& kernel = kernels<CholeskyKernels<T>>(context);
  const Index n = a.cols();
  const MatrixView<T> a11 = a.row_range(0, n);
  const Index leaf_size = TILEWORK_ON_GPU(context) ? gpu::cholesky_leaf_size<T> : kernel.leaf_size;
  if (n <= leaf_size) {
    if (TILEWORK_ON_GPU(context)) {
      gpu::factor_cholesky_leaf(context, a11, failure);
    } else {
      kernel.factor_leaf(a11, failure);
    }
  } else {
    const Index k = balanced_split(n, leaf_size / 2);
    const auto [b11, b12, b21, b22] = a11.split(k);
    factor_panel(context, a11.col_range(0, k), failure);
    update(context, b21, b22);
    factor_panel(context, b22, failure.shifted_by(k));
  }
  if (a.rows() == n) return;
  unchecked::solve_triangular(context, lower(a11).adjoint(), a.rows_from(n), {.side = Side::right});  // L21 = A21·L11⁻ᴴ
}

}  // namespace

void detail::check_cholesky_factor(const Context& context, const AnyView& a, Diagonal diagonal,
                                   const FactorOptions& options) {
  const Call call("cholesky_factor", context);
  call.require_hermitian({"a", a}, diagonal);
  call.writes({"a", a});
  check_factor_options(call, context, a, options);
}

template <Scalar T>
void queue_cholesky(const Context& context, const MatrixView<T>& lower, FailureSlot failure,
                    const FactorOptions& options, Updates updates) {
  if (!TILEWORK_HAS_GPU || lower.empty()) return;
  using Step = Panel<T, Index>;
  factor_on_streams<T, Index>(
      context,
      {.factor = [](const Context& worker, const Step& panel) { factor_panel(worker, panel.matrix, panel.failure); },
       .update =
           [&](const Context& worker, const Step& panel, const MatrixView<T>& right, Index distance) {
             update(worker, panel.matrix.rows_from(distance), right.rows_from(distance), updates);
           },
       .usual_width = &gpu_tuning::PanelWidths::cholesky,
       .is_lower = true},
      lower, {}, failure, options);
}

template <Scalar T>
Outcome unchecked::cholesky_factor(const Context& context, const Triangular<T>& triangle,
                                   const FactorOptions& options) {
  // If A = Uᴴ·U then Aᵀ = Uᵀ·(Uᵀ)ᴴ: the upper case is the lower case on a transposed view.
  const MatrixView<T> a = triangle.as_lower().matrix;
  if (TILEWORK_ON_GPU(context)) {
    return deferred_outcome(context, Status::not_positive_definite,
                            [&](FailureSlot slot) { queue_cholesky(context, a, slot, options); });
  }
  const Index n = a.cols();
  Index first_failure = FailureSlot::none;
  const FailureSlot failure(&first_failure);
  if (const auto& kernel = kernels<CholeskyKernels<T>>(context); 0 < n && n <= kernel.leaf_size && !options.progress) {
    kernel.factor_leaf(a, failure);
    return failure.outcome(Status::not_positive_definite);
  }
  const auto below = [&](Index row, Range cols) { return a.col_range(cols.first, cols.count).rows_from(row); };
  factor_with_look_ahead(
      context,
      {.columns = n,
       .factor_panel =
           [&](Range panel) { factor_panel(context, below(panel.first, panel), failure.shifted_by(panel.first)); },
       .update = [&](Range panel, Range cols) { update(context, below(cols.first, panel), below(cols.first, cols)); },
       .work = static_cast<double>(a.size()) * static_cast<double>(n * real_operations<T>) / 6,
       .stop_on = &failure},
      options);
  return failure.outcome(Status::not_positive_definite);
}

TILEWORK_INSTANTIATE(unchecked::cholesky_factor)
TILEWORK_INSTANTIATE(queue_cholesky)

}  // namespace tilework
