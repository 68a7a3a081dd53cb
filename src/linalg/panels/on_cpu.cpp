// The CPU's scheduler, which runs the panels and updates of LU, Cholesky or QR on threads.
#include "linalg/panels/look_ahead.hpp"
#include "linalg/panels/steps.hpp"

namespace tilework::linalg {
namespace {

template <Scalar T, class Result>
Outcome factor_on_threads(const Context& context, const PanelSteps<T, Result>& steps, const MatrixView<T>& a,
                          const VectorView<Result>& results, const FactorOptions& options, Updates /*precision*/) {
  const Index k = std::min(a.rows(), a.cols());
  Index first_failure = FailureSlot::none;
  const FailureSlot failure(&first_failure);
  const Work<T> t_factors(context, steps.t_blocks * std::min(k, steps.widest_on_cpu), k);
  const auto panel_at = [&](Range cols) {
    return Panel<T, Result>{.first = cols.first,
                            .matrix = a.col_range(cols.first, cols.count).rows_from(cols.first),
                            .results = results.empty() ? results : results.row_range(cols.first, cols.count),
                            .t_factor = t_factors.block(0, cols.first, steps.t_blocks * cols.count, cols.count),
                            .failure = failure.shifted_by(cols.first),
                            .is_last = cols.end() == a.cols()};
  };
  const auto factor = [&](Range panel) { steps.factor(context, panel_at(panel)); };
  const auto update = [&](Range panel, Range cols, blas::Cuts cuts) {
    const MatrixView<T> right = a.col_range(cols.first, cols.count).rows_from(panel.first);
    steps.update(context, panel_at(panel), {.matrix = right, .distance = cols.first - panel.first, .cuts = cuts});
  };

  // Most of the work on a very tall matrix is inside its panels, so its threads share rows instead of columns.
  if (steps.shares_rows && a.rows() >= 16 * a.cols()) {
    for_each_block({0, k}, even_block(k, steps.widest_on_cpu, 8), [&](Range panel) {
      factor(panel);
      update(panel, {panel.end(), k - panel.end()}, blas::Cuts::by_shape);
      if (options.progress) options.progress(static_cast<double>(panel.end()) / static_cast<double>(k));
    });
    return failure.outcome(steps.if_failed);
  }

  factor_with_look_ahead(
      context,
      {.columns = k,
       .widest = steps.widest_on_cpu,
       .factor_panel = factor,
       .update = [&](Range panel, Range cols) { update(panel, cols, blas::Cuts::fixed); },
       .work = steps.work * static_cast<double>(a.rows() * k) * static_cast<double>(k * real_operations<T>),
       .stop_on = steps.stops_at_failure ? &failure : nullptr,
       .stages = steps.stages},
      options);
  if (steps.update_left != nullptr && !is_single_panel(k))
    update_all_left<T, Result>(context, steps, a, results, panels_of(k, steps.widest_on_cpu));

  // The rest of a wide matrix. Without T factors, the finished panels act as one.
  const Range rest{k, a.cols() - k};
  if (rest.count > 0 && steps.t_blocks == 0) {
    update({0, k}, rest, blas::Cuts::by_shape);
  } else if (rest.count > 0) {
    for (const Range panel : panels_of(k, steps.widest_on_cpu)) update(panel, rest, blas::Cuts::by_shape);
  }
  return failure.outcome(steps.if_failed);
}

}  // namespace

template <Scalar T, class Result>
constinit const Scheduler<T, Result> Scheduler<T, Result>::on_cpu{factor_on_threads<T, Result>};

constinit const NarrowProducts NarrowProducts::on_cpu{nullptr};

#define INSTANTIATE(T)                                    \
  template const Scheduler<T, T> Scheduler<T, T>::on_cpu; \
  template const Scheduler<T, Index> Scheduler<T, Index>::on_cpu;
TILEWORK_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace tilework::linalg
