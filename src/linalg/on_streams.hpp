// The driver of every right-looking factorization on GPUs. It schedules the steps that look_ahead.hpp gives to threads.
#pragma once

#include <tilework/base/function_ref.hpp>
#include <tilework/linalg/refine.hpp>

#include "linalg/failure.hpp"
#include "linalg/work.hpp"
#include "runtime/gpu_tuning.hpp"

namespace tilework {

/// Some columns from their diagonal down, and what was found in factoring them. All of it lies on one device.
template <Scalar T, class Result>
struct Panel {
  Index first;
  MatrixView<T> matrix;
  /// A pivot or a scale for each column.
  VectorView<Result> results;
  /// Whatever else the updates need.
  MatrixView<T> notes;
  FailureSlot failure;
};

template <Scalar T, class Result>
struct PanelSteps {
  FunctionRef<void(const Context&, const Panel<T, Result>&)> factor;
  /// Applies a panel to columns that have its rows, and start `distance` places to the right of its first.
  FunctionRef<void(const Context&, const Panel<T, Result>&, const MatrixView<T>& right, Index distance)> update;
  Index gpu_tuning::PanelWidths::*usual_width;
  /// Applies a panel to the finished columns on its left, but only if the matrix `stays_in_place`.
  void (*update_left)(const Context&, const Panel<T, Result>&, const MatrixView<T>& left) = nullptr;
  /// Makes the notes again from the matrix and the results. They have `note_blocks` rows for each column.
  void (*restore_notes)(const Context&, const Panel<T, Result>&) = nullptr;
  Index note_blocks = 0;
  /// Whether the upper triangle is left alone.
  bool is_lower = false;
};

/// Wide panels make the updates efficient, and narrow ones start them sooner.
inline Index gpu_panel_width(Indices<2> extents, const FactorOptions& options, Index gpu_tuning::PanelWidths::*usual) {
  const gpu_tuning::PanelWidths& widths = gpu_tuning::panel_widths_for(std::min(extents[0], extents[1]));
  return std::min(options.panel_width > 0 ? options.panel_width : widths.*usual, extents[1]);
}

/// Whether one GPU holds the whole matrix, where the caller has it.
template <Scalar T>
bool stays_in_place(const MatrixView<T>& a, const FactorOptions& options) {
  return options.gpus == 1 && a.device().is_gpu();
}

/// Factors `a`, which lies on the host or on the context's GPU. The results, if it has any, may lie on either too, and
/// the slot is on that GPU. Nothing waits unless something is on the host, or the options ask for the CPU or for
/// progress.
template <Scalar T, class Result>
void factor_on_streams(const Context& context, const PanelSteps<T, Result>& steps, const MatrixView<T>& a,
                       const VectorView<Result>& results, FailureSlot failure, const FactorOptions& options);

void multiply_narrowly(const Context& context, const Product<float>& product, Updates updates);

template <Scalar T>
void multiply(const Context& context, const Product<T>& product, [[maybe_unused]] Updates updates) {
  if constexpr (TILEWORK_HAS_GPU && std::same_as<T, float>) {
    if (updates != Updates::exact) return multiply_narrowly(context, product, updates);
  }
  multiply(context, product);
}

// With a GPU context, these are the factorizations without their outcomes.

template <Scalar T>
void queue_lu(const Context& context, const MatrixView<T>& a, const VectorView<Index>& pivots, FailureSlot failure,
              const FactorOptions& options = {}, Updates updates = Updates::exact);
template <Scalar T>
void queue_cholesky(const Context& context, const MatrixView<T>& lower, FailureSlot failure,
                    const FactorOptions& options = {}, Updates updates = Updates::exact);

/// The outcome of `queue(slot)`, which is read when it is first looked at.
template <class Queue>
Outcome deferred_outcome(const Context& context, Status if_failed, const Queue& queue) {
  const auto failures = std::make_shared<const detail::Failures>(context, 1);
  queue(failures->slot());
  failures->drop_if_recorded();
  return {if_failed, failures};
}

}  // namespace tilework
