#include <tilework/runtime/parallel.hpp>

#include "linalg/common/checks.hpp"
#include "linalg/common/columns.hpp"
#include "linalg/common/placement.hpp"
#include "linalg/panels/steps.hpp"
#include "linalg/qr/kernels.hpp"
#include "linalg/qr/panel.hpp"

namespace tilework {

using namespace linalg;

namespace {

template <Scalar T>
constexpr PanelSteps<T, T> qr_steps{
    .factor =
        [](const Context& context, const Panel<T, T>& panel) {
          factor_qr_panel(context, panel.matrix, panel.results, {0, panel.matrix.cols()}, Blocks<T>(panel.t_factor),
                          !panel.is_last);
        },
    .update =
        [](const Context& context, const Panel<T, T>& panel, const Trailing<T>& right) {
          const BlockReflector<T> q = Blocks<T>(panel.t_factor).reflector(panel.matrix, {0, panel.matrix.cols()});
          q.apply(context, true, right.matrix, right.cuts);
        },
    .restore_t_factor =
        [](const Context& context, const Panel<T, T>& panel) {
          Blocks<T>(panel.t_factor).prepare(context, {panel.matrix, panel.results}, {0, panel.matrix.cols()});
        },
    .t_blocks = 2,
    .work = 2.0 / 3,
    .widest_on_cpu = 96,  // T's share of the work grows with the width, and outweighs what wider products would gain.
    .width_on_gpu = &runtime::gpu_tuning::PanelWidths::qr,
    .shares_rows = true};

/// Blocks would cost more to set up than they save (LAPACK: geqr2).
template <Scalar T>
void factor_by_columns(const Context& context, const MatrixView<T>& a, const VectorView<T>& scales) {
  const Columns<T> columns(context);
  const Scratch<T> products(context, a.cols());
  for (Index j = 0; j < scales.size(); ++j) {
    T* const v = a.pointer(j, j);
    const MatrixView<T> later = a.block(j, j + 1, a.rows() - j, a.cols() - j - 1);
    scales(j) = make_reflector(context, later.rows(), v);
    if (later.empty() || scales(j) == T{}) continue;
    const T beta = std::exchange(*v, 1);
    columns.project(later, v, products.data());
    columns.add_outer(-conjugate(scales(j)), v, products.data(), later);
    *v = beta;
  }
}

template <Scalar T>
void conjugate_all(const Context& /*context*/, const VectorView<T>& x) {
  for (Index j = 0; j < x.size(); ++j) x(j) = conjugate(x(j));
}

void check_qr_factor(const char* operation, const Context& context, const detail::AnyView& a,
                     const detail::AnyView& scales, const FactorOptions& options = {},
                     const VectorView<Index>* order = nullptr) {
  const array::CallChecker call(operation, context);
  call.require(scales.rows() == std::min(a.rows(), a.cols()), {"a", a}, {"scales", scales},
               "there must be one scale for each element of a's diagonal");
  call.writes({"a", a});
  call.writes({"scales", scales}, {{"a", a}});
  check_factor_options(call, context, a, options);
  if (order == nullptr) return;
  call.require(order->size() == a.cols(), {"a", a}, {"order", *order}, "there must be one place for each column");
  call.writes({"order", *order}, {{"a", a}, {"scales", scales}});
}

}  // namespace

template <Scalar T>
void unchecked::qr_factor(const Context& context, const MatrixView<T>& a, const VectorView<T>& scales,
                          const FactorOptions& options) {
  const bool is_small = std::max(a.rows(), a.cols()) <= runtime::kernels<QrKernels<T>>(context).small_side;
  if (is_small && !a.empty() && a.row_stride() == 1 && !options.progress) return factor_by_columns(context, a, scales);
  run_panel_steps(context, qr_steps<T>, a, scales, options).require_ok();
}

template <Scalar T>
void unchecked::lq_factor(const Context& context, const MatrixView<T>& a, const VectorView<T>& scales) {
  unchecked::qr_factor(context, a.transposed(), scales);  // The conjugates of the factors of Aᴴ.
  if (ComplexScalar<T>) run_on_host(context, conjugate_all<T>, scales);
}

template <Scalar T>
Matrix<T> detail::upper_part(const Context& context, const MatrixView<const T>& a, Index rows) {
  auto r = Matrix<T>::zeros({rows, a.cols()}, context.device());
  copy_band(context, a.row_range(0, rows), r.view(), Band::of(Triangle::upper));
  return r;
}

// TSQR (Demmel, Grigori, Hoemmen and Langou, 2012): the triangle of a stack is that of its parts' triangles.
template <Scalar T>
Matrix<T> detail::qr_triangle(const Context& context, const MatrixView<const T>& a) {
  array::CallChecker("qr_triangle", context).reads({{"a", a}});
  const auto [m, n] = a.extents();
  const Index part = std::max(16 * n, Index{1024});
  if (m < 2 * part || n == 0 || !runtime::kernels<QrKernels<T>>(context).splits_problems) {
    const Work<T> factors(context, a), scales(context, std::min(m, n));
    unchecked::qr_factor<T>(context, factors, scales.col(0));
    return upper_part<T>(context, factors, scales.rows());
  }
  const Index parts = m / part;
  const Work<T> stack(context, parts * n, n);
  parallel_for(detail::usable_threads(context), parts, [&](Index p) {
    const MatrixView<const T> rows = p + 1 < parts ? a.row_range(p * part, part) : a.rows_from(p * part);
    unchecked::copy(context, detail::qr_triangle(context, rows).view(), stack.row_range(p * n, n));
  });
  return detail::qr_triangle<T>(context, stack);
}

template <Scalar T>
void detail::qr_factor(const Context& context, const MatrixView<T>& a, const VectorView<T>& scales,
                       const FactorOptions& options) {
  check_qr_factor("qr_factor", context, a, scales, options);
  unchecked::qr_factor<T>(context, a, scales, options);
}

template <Scalar T>
void detail::lq_factor(const Context& context, const MatrixView<T>& a, const VectorView<T>& scales) {
  check_qr_factor("lq_factor", context, a, scales);
  unchecked::lq_factor<T>(context, a, scales);
}

template <Scalar T>
void detail::pivoted_qr_factor(const Context& context, const MatrixView<T>& a, const VectorView<T>& scales,
                               const VectorView<Index>& order) {
  check_qr_factor("pivoted_qr_factor", context, a, scales, {}, &order);
  unchecked::pivoted_qr_factor<T>(context, a, scales, order);
}

TILEWORK_INSTANTIATE(detail::pivoted_qr_factor)
TILEWORK_INSTANTIATE(detail::lq_factor)
TILEWORK_INSTANTIATE(detail::qr_factor)
TILEWORK_INSTANTIATE(unchecked::qr_factor)
TILEWORK_INSTANTIATE(unchecked::lq_factor)
TILEWORK_INSTANTIATE(detail::upper_part)
TILEWORK_INSTANTIATE(detail::qr_triangle)

}  // namespace tilework
