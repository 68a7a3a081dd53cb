// Hermitian eigenproblems and SVDs of small members. All of it is queued, on operands that lie on the context's GPU.
#pragma once

#include "linalg/common/gpu/launches.hpp"

namespace tilework::linalg::gpu {

inline constexpr Index most_rows_to_rotate = 32;

/// An output without columns is declined.
template <Scalar T>
struct SmallDecomposition {
  Members<T> a;
  Members<Real<T>> values;
  Members<T> left, right;
  /// Set for each member that is graded, not finite, near the ends of the range or slow to converge, and cleared for
  /// the others. Nothing else is written for such a member.
  std::uint8_t* doubts;
};

/// From the lower triangles. The vectors go to `right`.
template <Scalar T>
void rotate_to_diagonal(const Context& context, Index count, const SmallDecomposition<T>& problem);
/// A = left·Σ·right
template <Scalar T>
void rotate_to_orthogonal(const Context& context, Index count, const SmallDecomposition<T>& problem);

}  // namespace tilework::linalg::gpu
