#include <tilework/runtime/parallel.hpp>

#include "blas/sharing.hpp"
#include "linalg/look_ahead.hpp"
#include "linalg/on_streams.hpp"
#include "linalg/qr_panel.hpp"
#include "linalg/relocation.hpp"
#include "linalg/system.hpp"

namespace tilework {
namespace {

/// T's share of the work grows with a panel's width, and outweighs what wider products would gain.
constexpr Index widest_panel = 96;

/// Most of the work on such a matrix is inside its panels, so its threads share rows instead of columns.
template <class T>
bool is_tall_and_skinny(const MatrixView<T>& a) {
  return a.rows() >= 16 * a.cols();
}

template <Scalar T>
void queue_qr(const Context& context, const MatrixView<T>& a, const VectorView<T>& scales,
              const FactorOptions& options) {
  using Step = Panel<T, T>;
  const auto factor = [&](const Context& worker, const Step& panel) {
    const Index k = panel.matrix.cols();
    factor_qr_panel(worker, panel.matrix, panel.results, {0, k}, Blocks<T>(panel.notes), panel.first + k < a.cols());
  };
  const auto update = [](const Context& worker, const Step& panel, const MatrixView<T>& right, Index /*distance*/) {
    Blocks<T>(panel.notes).reflector(panel.matrix, {0, panel.matrix.cols()}).apply(worker, true, right);
  };
  const auto restore = [](const Context& worker, const Step& panel) {
    Blocks<T>(panel.notes).prepare(worker, {panel.matrix, panel.results}, {0, panel.matrix.cols()});
  };
  if (TILEWORK_HAS_GPU)
    factor_on_streams<T, T>(context, {factor, update, &gpu_tuning::PanelWidths::qr, nullptr, restore, 2}, a, scales,
                            FailureSlot(nullptr), options);
}

template <Scalar T>
void conjugate_all(const Context& /*context*/, const VectorView<T>& x) {
  for (Index j = 0; j < x.size(); ++j) x(j) = conjugate(x(j));
}

}  // namespace

void detail::check_qr_factor(const char* operation, const Context& context, const AnyView& a, const AnyView& scales,
                             const FactorOptions& options, const VectorView<Index>* order) {
  const Call call(operation, context);
  call.require(scales.rows() == std::min(a.rows(), a.cols()), {"a", a}, {"scales", scales},
               "there must be one scale for each element of a's diagonal");
  call.writes({"a", a});
  call.writes({"scales", scales}, {{"a", a}});
  check_factor_options(call, context, a, options);
  if (order == nullptr) return;
  call.require(order->size() == a.cols(), {"a", a}, {"order", *order}, "there must be one place for each column");
  call.writes({"order", *order}, {{"a", a}, {"scales", scales}});
}

template <Scalar T>
void unchecked::qr_factor(const Context& context, const MatrixView<T>& a, const VectorView<T>& scales,
                          const FactorOptions& options) {
  if (TILEWORK_ON_GPU(context)) return queue_qr(context, a, scales, options);
  const Index k = scales.size();
  const Work<T> storage(context, 2 * std::min(k, widest_panel), k);
  const Blocks<T> blocks(storage);
  const auto factor = [&](Range panel) { factor_qr_panel(context, a, scales, panel, blocks, panel.end() < a.cols()); };
  const auto update = [&](Range panel, Range cols, Cuts cuts) {
    blocks.reflector(a, panel).apply(context, true, a.col_range(cols.first, cols.count).rows_from(panel.first), cuts);
  };

  if (is_tall_and_skinny(a)) {
    return for_each_block({0, k}, even_block(k, widest_panel, 8), [&](Range panel) {
      factor(panel);
      update(panel, {panel.end(), k - panel.end()}, Cuts::by_shape);
      if (options.progress) options.progress(static_cast<double>(panel.end()) / static_cast<double>(k));
    });
  }
  factor_with_look_ahead(
      context,
      {.columns = k,
       .factor_panel = factor,
       .update = [&](Range panel, Range cols) { update(panel, cols, Cuts::fixed); },
       .work = static_cast<double>(a.rows() * k) * static_cast<double>(k * real_operations<T>) * 2 / 3,
       .widest = widest_panel},
      options);
  if (k == a.cols()) return;
  for (const Range panel : panels_of(k, widest_panel)) update(panel, {k, a.cols() - k}, Cuts::by_shape);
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
  Call("qr_triangle", context).reads({{"a", a}});
  const auto [m, n] = a.extents();
  const Index part = std::max(16 * n, Index{1024});
  if (m < 2 * part || n == 0 || TILEWORK_ON_GPU(context)) {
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

TILEWORK_INSTANTIATE(unchecked::qr_factor)
TILEWORK_INSTANTIATE(unchecked::lq_factor)
TILEWORK_INSTANTIATE(detail::upper_part)
TILEWORK_INSTANTIATE(detail::qr_triangle)

}  // namespace tilework
