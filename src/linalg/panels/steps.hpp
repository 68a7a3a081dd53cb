// LU, Cholesky and QR each describe their steps once, and a scheduler runs those on any device.
#pragma once

#include <vector>

#include <tilework/linalg/refine.hpp>
#include <tilework/runtime/parallel.hpp>

#include "linalg/common/failure.hpp"
#include "linalg/common/work.hpp"
#include "runtime/dispatch.hpp"
#include "runtime/gpu_tuning.hpp"

namespace tilework::linalg {

/// Some columns from their diagonal down, and what was found in factoring them. All of it lies on one device.
template <Scalar T, class Result>
struct Panel {
  /// Its first column in the whole matrix.
  Index first;
  MatrixView<T> matrix;
  /// A pivot or a scale for each column.
  VectorView<Result> results;
  /// For QR: the top of V, above the triangular factor T.
  MatrixView<T> t_factor;
  FailureSlot failure;
  /// Whether no column lies to its right.
  bool is_last = false;
};

/// Columns to the right of a panel, in the panel's rows.
template <Scalar T>
struct Trailing {
  MatrixView<T> matrix;
  /// The number of columns from the panel's first column to the first of `matrix`.
  Index distance;
  Updates precision = Updates::exact;
  blas::Cuts cuts = blas::Cuts::by_shape;
};

/// A right-looking factorization.
template <Scalar T, class Result>
struct PanelSteps {
  /// Factors columns that have had all their updates.
  void (*factor)(const Context& context, const Panel<T, Result>& panel);
  /// Applies a factored panel to columns on its right. With fixed cuts, their bits must not depend on their grouping.
  void (*update)(const Context& context, const Panel<T, Result>& panel, const Trailing<T>& right);
  /// Applies the results of the columns from `first` on to finished columns on their left, from row `first` down.
  void (*update_left)(const Context& context, const VectorView<const Result>& results, Index first,
                      const MatrixView<T>& left) = nullptr;
  /// Makes `t_factor` again from the matrix and the results. It has `t_blocks` rows for each column.
  void (*restore_t_factor)(const Context& context, const Panel<T, Result>& panel) = nullptr;
  Index t_blocks = 0;

  /// What a recorded failure means, and whether it makes further panels pointless.
  Status if_failed = Status::ok;
  bool stops_at_failure = false;
  /// Whether the upper triangle is left alone.
  bool is_lower = false;

  /// The factorization's multiply-adds on an m×n matrix, divided by m·n².
  double work;
  Index widest_on_cpu = uncut_depth;
  decltype(&runtime::gpu_tuning::PanelWidths::lu) width_on_gpu;
  /// Whether threads can share the rows of a panel and of its update.
  bool shares_rows = false;
  /// The CPU cuts the columns into so many stages, and updates later ones only when it has nothing else to do. It then
  /// reaches each pivot sooner, and so wastes less work if it has to stop.
  int stages = 1;
};

/// Factors the panels in order, and gives each column its updates in order. Within that, the next panel is factored
/// while the last is still being applied: by threads, or on a GPU's streams.
template <Scalar T, class Result>
struct Scheduler {
  /// With a GPU context, the matrix and the results may each lie on that GPU or on the host.
  Outcome (*run)(const Context& context, const PanelSteps<T, Result>& steps, const MatrixView<T>& a,
                 const VectorView<Result>& results, const FactorOptions& options, Updates precision);

  static const Scheduler on_cpu, on_gpu;
};

template <Scalar T, class Result>
Outcome run_panel_steps(const Context& context, const PanelSteps<T, Result>& steps, const MatrixView<T>& a,
                        const VectorView<Result>& results, const FactorOptions& options,
                        Updates precision = Updates::exact) {
  return runtime::kernels<Scheduler<T, Result>>(context).run(context, steps, a, results, options, precision);
}

/// No update reads a panel's rows in their final order. So each panel can get `update_left` for all the later ones at
/// the end, in one pass.
template <Scalar T, class Result>
void update_all_left(const Context& context, const PanelSteps<T, Result>& steps, const MatrixView<T>& a,
                     const VectorView<const Result>& results, const std::vector<Range>& panels) {
  constexpr double exchanges_per_thread = 8000;
  const double exchanges = static_cast<double>(results.size() * results.size()) / 2;
  parallel_for(threads_for(context, exchanges, exchanges_per_thread), std::ssize(panels) - 1, [&](Index i) {
    const Range panel = panels[i];
    steps.update_left(context, results.rows_from(panel.end()), panel.end(),
                      a.col_range(panel.first, panel.count).rows_from(panel.end()));
  });
}

struct NarrowProducts {
  /// Rounds A and B to fewer bits first. Null where that would gain nothing.
  void (*multiply)(const Context& context, const blas::Product<float>& product, Updates precision);

  static const NarrowProducts on_cpu, on_gpu;
};

/// Computes the product of a trailing update, with inputs rounded as `precision` says.
template <Scalar T>
void multiply_in(const Context& context, [[maybe_unused]] Updates precision, const blas::Product<T>& product) {
  if constexpr (std::same_as<T, float>) {
    if (precision != Updates::exact)
      return runtime::kernels<NarrowProducts>(context).multiply(context, product, precision);
  }
  blas::multiply(context, product);
}

/// Where recursion inside a panel splits n columns: near the middle, at a multiple of the leaf's size.
constexpr Index balanced_split(Index n, Index leaf) { return round_up(n / 2, leaf); }

}  // namespace tilework::linalg
