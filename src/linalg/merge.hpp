// The step that joins two solved halves, for eigenvalues and singular values alike.
#pragma once

#include <span>
#include <vector>

#include <tilework/array/view.hpp>
#include <tilework/runtime/context.hpp>

namespace tilework {

/// V·(diag(d) + z·zᵀ)·Vᵀ; or, if there is a U, U·M·Vᵀ, where M is diag(d) with z for its row `top` − 1. The first
/// `top` rows and columns of U and V belong to the first half, and they are zero outside the halves' blocks, but for
/// the column of V that belongs to that row.
template <RealScalar R>
struct Halves {
  std::span<double> d;
  std::vector<double> z;
  Index top;
  MatrixView<R> v, u = {};
};

/// Columns x and y become c·x + s·y and c·y − s·x.
struct ColumnRotation {
  Index x, y;
  double c, s;
};

struct ColumnMove {
  Index from, to;
};

/// Overwrites d with the values of the whole, in no order, and U and V with their vectors. With a GPU context there is
/// no U, and V lies on that GPU.
template <RealScalar R>
void merge(const Context& context, Halves<R> halves);

}  // namespace tilework
