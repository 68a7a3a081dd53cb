// What the files in this folder provide. All of it is queued, on operands that lie on the context's GPU.
#pragma once

#include "linalg/common/gpu/launches.hpp"
#include "linalg/spectral/divide_and_conquer/merge.hpp"

namespace tilework::linalg::gpu {

// These take their lists from the host, and wait until they have been copied.

/// Applies the rotations in order.
template <RealScalar R>
void rotate_columns(const Context& context, const MatrixView<R>& a, std::span<const DeflationRotation> rotations);
/// Column `moves[k].to` of `to` becomes column `moves[k].from` of `from`. No column is both read and written.
template <RealScalar R>
void move_columns(const Context& context, const MatrixView<R>& from, const MatrixView<R>& to,
                  std::span<const ColumnMove> moves);
/// Column j of `w` becomes the eigenvector of diag(d) + z·zᵀ for root j.
template <RealScalar R>
void find_secular_vectors(const Context& context, std::span<const double> d, std::span<const double> z,
                          std::span<const Root> roots, const MatrixView<R>& w);

}  // namespace tilework::linalg::gpu
