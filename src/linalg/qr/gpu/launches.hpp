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

/// QR with column pivoting, between two steps. The rows that are left stand as A − V·Fᴴ.
template <Scalar T>
struct Pivoting {
  MatrixView<T> a, v, f;
  /// What is left of each column: now, and when it was last measured.
  MatrixView<Real<T>> lengths;
  VectorView<Index> order;
};

/// Takes a finished row of R out of the lengths of the later columns. Row −1 starts the lengths and the order.
template <Scalar T>
void shorten_columns(const Context& context, const Pivoting<T>& state, Index row);
/// Exchanges column j with the first of the longest from there on.
template <Scalar T>
void bring_longest_forward(const Context& context, const Pivoting<T>& state, Index j);

}  // namespace tilework::linalg::gpu
