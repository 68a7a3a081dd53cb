// What the files in this folder provide. All of it is queued, on operands that lie on the context's GPU.
#pragma once

#include "linalg/common/gpu/launches.hpp"
#include "linalg/lu/kernels.hpp"

namespace tilework::linalg::gpu {

/// Pivots are stored as rows of a larger matrix, in which each member starts at `first_row`.
template <Scalar T>
void factor_lu(const Context& context, const Selection& chosen, const Members<T>& a, const Members<Index>& pivots,
               FailureSlot failures, Index first_row = 0);
/// As `factor_lu`, with a thread for each row. Returns false, and does nothing, if the members' size does not suit.
template <Scalar T>
bool factor_lu_by_leaves(const Context& context, const Selection& chosen, const Members<T>& a,
                         const Members<Index>& pivots, FailureSlot failures);
template <Scalar T>
void factor_lu_leaf(const Context& context, const MatrixView<T>& a, const Exchanges<Index>& exchanges,
                    FailureSlot failure);

/// A whole panel, with one launch for each leaf. Returns false, and does nothing, if the GPU cannot hold all its rows
/// in blocks that run at once.
template <Scalar T>
bool factor_lu_panel(const Context& context, const MatrixView<T>& a, const Exchanges<Index>& exchanges,
                     FailureSlot failure);

/// A pivot that is out of range fills its own row with NaN.
template <Scalar T>
void swap_rows(const Context& context, const MatrixView<T>& a, const Exchanges<const Index>& exchanges,
               Direction direction);

}  // namespace tilework::linalg::gpu
