// The driver of every right-looking factorization.
#pragma once

#include <vector>

#include <tilework/base/function_ref.hpp>
#include <tilework/linalg/outcome.hpp>
#include <tilework/runtime/context.hpp>

#include "blas/product.hpp"
#include "linalg/failure.hpp"

namespace tilework {

struct PanelFactorization {
  Index columns;
  /// Factors columns that have had all their updates.
  FunctionRef<void(Range panel)> factor_panel;
  /// Applies a factored panel to some columns on its right. Their bits must not depend on how they are grouped.
  FunctionRef<void(Range panel, Range columns)> update;
  /// Real multiply-adds in the whole factorization, to judge how many threads it can use.
  double work;
  /// If set, a failure recorded there makes further panels pointless.
  const FailureSlot* stop_on = nullptr;
  Index widest = uncut_depth;
};

/// How the columns are cut into panels: by their number alone, and none wider than `widest`.
std::vector<Range> panels_of(Index columns, Index widest = uncut_depth);
bool is_single_panel(Index columns);

/// Factors the panels in order, and gives each column its updates in order. Within that, threads take whatever is
/// ready and most urgent, so that the next panel is factored while the last is still being applied.
void factor_with_look_ahead(const Context& context, const PanelFactorization& steps, const FactorOptions& options);

/// Where recursion inside a panel splits n columns: near the middle, at a multiple of the leaf's size.
constexpr Index balanced_split(Index n, Index leaf) { return round_up(n / 2, leaf); }

}  // namespace tilework
