#pragma once

#include <tilework/linalg/lu.hpp>

#include "linalg/common/failure.hpp"

namespace tilework::linalg {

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

template <Scalar T>
struct LuKernels {
  Index leaf_cols;
  /// Factors at most leaf_cols contiguous columns, with at least as many rows.
  void (*factor_leaf)(const Context& context, const MatrixView<T>& a, const Exchanges<Index>& exchanges,
                      FailureSlot failure);
  /// On one thread.
  void (*swap_rows)(const Context& context, const MatrixView<T>& a, const Exchanges<const Index>& exchanges,
                    Direction direction);
  /// If not null, a faster way than the recursion. It may decline a panel, and then returns false.
  bool (*try_panel)(const Context& context, const MatrixView<T>& a, const Exchanges<Index>& exchanges,
                    FailureSlot failure) = nullptr;
  /// A matrix with no more rows goes to SmallLuKernels.
  Index small_rows = 0;

  static const LuKernels on_gpu;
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

}  // namespace tilework::linalg
