// What the files in this folder provide. All of it is queued, on operands that lie on the context's GPU.
#pragma once

#include "linalg/common/gpu/launches.hpp"

namespace tilework::linalg::gpu {

/// A panel's update of the rest of the matrix is one product, of twice this depth.
inline constexpr Index reduction_width = 64;

/// One panel of the reduction to tridiagonal form, from the lower triangle of contiguous columns. It leaves V and W in
/// alternate columns of `p`, and the two diagonals in their places in `a`.
template <Scalar T>
void reduce_panel(const Context& context, const MatrixView<T>& a, const MatrixView<T>& p, const VectorView<T>& scales);

}  // namespace tilework::linalg::gpu
