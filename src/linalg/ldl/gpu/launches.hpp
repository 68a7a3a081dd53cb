// What the files in this folder provide. All of it is queued, on operands that lie on the context's GPU.
#pragma once

#include <tilework/linalg/ldl.hpp>

#include "linalg/common/gpu/launches.hpp"
#include "linalg/ldl/pivots.hpp"

namespace tilework::linalg::gpu {

struct LdlPanel {
  /// The columns that were factored, and the first whose pivot is zero or NaN, or −1.
  Index count, failed;
  Index pivots[ldl_panel_width + 1];
};

/// Leaves L in the first columns of a lower triangle, each with all the panel's exchanges, and W = L·D.
template <Scalar T>
void factor_ldl_panel(const Context& context, const MatrixView<T>& a, const MatrixView<T>& w, Symmetry symmetry,
                      LdlPanel* panel);
/// In LAPACK's format, an exchange leaves earlier columns alone.
template <Scalar T>
void undo_later_exchanges(const Context& context, const MatrixView<T>& a, const LdlPanel* panel);

template <Scalar T>
void solve_with_ldl(const Context& context, const MatrixView<const T>& a, const PivotBlock* blocks, Index count,
                    Symmetry symmetry, const MatrixView<T>& b);

}  // namespace tilework::linalg::gpu
