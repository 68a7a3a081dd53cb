// The order in which threads factor and apply panels. It does not depend on the scalar type.
#pragma once

#include <vector>

#include <tilework/base/function_ref.hpp>

#include "blas/gemm/product.hpp"
#include "linalg/common/failure.hpp"

namespace tilework::linalg {

/// The steps of a factorization, on ranges of its columns.
struct ColumnTasks {
  Index columns, widest;
  FunctionRef<void(Range panel)> factor_panel;
  FunctionRef<void(Range panel, Range columns)> update;
  /// Real multiply-adds in the whole factorization, to judge how many threads it can use.
  double work;
  /// If set, a failure recorded there makes further panels pointless.
  const FailureSlot* stop_on;
  /// As in `PanelSteps`.
  int stages;
};

/// How the columns are cut into panels: by their number alone, and none wider than `widest`.
std::vector<Range> panels_of(Index columns, Index widest);
bool is_single_panel(Index columns);

/// Threads take whichever task is ready and most urgent.
void factor_with_look_ahead(const Context& context, const ColumnTasks& steps, const FactorOptions& options);

}  // namespace tilework::linalg
