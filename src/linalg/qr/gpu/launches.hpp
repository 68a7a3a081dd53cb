// What the files in this folder provide. All of it is queued, on operands that lie on the context's GPU.
#pragma once

#include "linalg/common/gpu/launches.hpp"

namespace tilework::linalg::gpu {

template <Scalar T>
void factor_qr(const Context& context, const Selection& chosen, const Members<T>& a, const Members<T>& scales);
template <Scalar T>
void factor_qr_leaf(const Context& context, const MatrixView<T>& a, const VectorView<T>& scales);
/// A whole panel, with one launch for each leaf. Like `factor_lu_panel`, it may do nothing and return false.
template <Scalar T>
bool factor_qr_panel(const Context& context, const MatrixView<T>& a, const VectorView<T>& scales);

}  // namespace tilework::linalg::gpu
