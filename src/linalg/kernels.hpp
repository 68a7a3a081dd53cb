#pragma once

#include <tilework/array/view.hpp>

#include "linalg/failure.hpp"

namespace tilework {

/// The row exchanges of a block. They are stored as rows of the whole matrix, in which the block starts at `first_row`.
template <class I>
struct Exchanges {
  VectorView<I> pivots;
  Index first_row = 0;

  constexpr Index size() const { return pivots.size(); }
  /// The row of the block that its row `i` is exchanged with.
  Index partner(Index i) const { return pivots(i) - first_row; }

  Exchanges head(Index count) const { return {pivots.row_range(0, count), first_row}; }
  /// Those of the block that starts `count` rows further down.
  Exchanges from(Index count) const { return {pivots.rows_from(count), first_row + count}; }

  template <std::same_as<const I> U>
  operator Exchanges<U>() const {  // NOLINT(google-explicit-constructor)
    return {pivots, first_row};
  }
};

enum class Direction { forward, backward };

template <Scalar T>
struct LuKernels {
  Index leaf_cols;
  /// Factors at most leaf_cols contiguous columns, with at least as many rows.
  void (*factor_leaf)(const MatrixView<T>& a, const Exchanges<Index>& exchanges, FailureSlot failure);
  void (*swap_rows)(const MatrixView<T>& a, const Exchanges<const Index>& exchanges, Direction direction);
};

/// Not far beyond this, the recursion is as quick.
template <Scalar T>
inline constexpr Index small_lu_size = std::same_as<Real<T>, float> ? 56
                                       : RealScalar<T>              ? 40
                                                                    : 48;

template <Scalar T>
struct SmallLuKernels {
  /// Factors at most small_lu_size rows with any strides, and at least one column but no more than rows.
  void (*factor)(const MatrixView<T>& a, const Exchanges<Index>& exchanges, FailureSlot failure);
};

/// On any device, and on one thread.
template <Scalar T>
TILEWORK_API void swap_rows(const Context& context, const MatrixView<T>& a, const Exchanges<const Index>& exchanges,
                            Direction direction = Direction::forward);

template <Scalar T>
struct CholeskyKernels {
  Index leaf_size;
  /// Factors a lower triangle of at most leaf_size rows. Does nothing once a failure has been recorded.
  void (*factor_leaf)(const MatrixView<T>& a, FailureSlot failure);
};

}  // namespace tilework
