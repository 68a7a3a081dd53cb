// What the files in this folder provide. All of it is queued, on operands that lie on the context's GPU.
#pragma once

#include "linalg/common/gpu/launches.hpp"

namespace tilework::linalg::gpu {

/// The largest leaf.
template <Scalar T>
inline constexpr Index cholesky_leaf_size = sizeof(T) <= 8 ? 128 : 64;

/// Factors the lower triangle of each chosen member.
template <Scalar T>
void factor_cholesky(const Context& context, const Selection& chosen, const Members<T>& a, FailureSlot failures);
template <Scalar T>
void factor_cholesky_leaf(const Context& context, const MatrixView<T>& a, FailureSlot failure);
/// As `factor_cholesky_leaf`. Returns false, and does nothing, unless the GPU is NVIDIA's and has FP64 tensor cores.
bool factor_cholesky_on_tensor_cores(const Context& context, const MatrixView<double>& a, FailureSlot failure);

}  // namespace tilework::linalg::gpu
