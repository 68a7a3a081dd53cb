// What the files in this folder provide. All of it is queued, on operands that lie on the context's GPU.
#pragma once

#include <optional>

#include <tilework/linalg/lu.hpp>

#include "linalg/common/gpu/launches.hpp"

namespace tilework::linalg::gpu {

/// B = α·A⁻¹·B for a triangle of A. With pivots that is α·A⁻¹·P·B, or α·Pᵀ·A⁻¹·B if they go backward.
template <Scalar T>
struct Substitution {
  Members<T> a, b;
  Triangle triangle;
  Diagonal diagonal;
  std::optional<Members<Index>> pivots = std::nullopt;
  Direction direction = Direction::forward;
  Real<T> alpha[2] = {1, 0};
  /// If set, these get the first zeros on the diagonals.
  FailureSlot failures = FailureSlot(nullptr);
};

template <Scalar T>
void substitute(const Context& context, const Selection& chosen, const Substitution<T>& problem);

template <Scalar T>
void solve_tridiagonal(const Context& context, const Selection& chosen, const Members<T>& below,
                       const Members<T>& diagonal, const Members<T>& above, const Members<T>& b, FailureSlot failures);

}  // namespace tilework::linalg::gpu
