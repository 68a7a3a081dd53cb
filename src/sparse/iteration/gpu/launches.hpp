// What the files in this folder provide. All of it is queued, on arrays that lie on the context's GPU.
#pragma once

#include "sparse/iteration/kernels.hpp"

namespace tilework::sparse::gpu {

/// A sum over a vector is left as at most this many partial sums, for the host to add.
inline constexpr Index most_partial_sums = 1024;
Index partial_sums_for(Index n);

/// If `squares` is not null, it gets the partial sums of ‖y‖².
template <Scalar T>
void combine(const Context& context, Index n, const Combination<T>& terms, T* y, double* squares);
template <Scalar T>
void dot(const Context& context, Index n, const T* x, const T* y, Wide<T>* sums);
template <Scalar T>
void multiply_elements(const Context& context, Index n, const T* d, const T* x, T* y);

template <Scalar T>
struct RowArrays {
  const Index* starts;
  const Id* indices;
  const T* values;
};

/// The work of one block in a product: some whole rows, or a piece of one long row.
struct RowTile {
  static constexpr int most_rows = 256, most_entries = 2048;

  Index first_entry;
  Id first_row, rows, entries;
  /// For a piece, the place of its partial sum.
  Id slot = none;
};

/// A row that was cut into pieces, whose partial sums follow each other.
struct LongRow {
  Id row, first_slot, slots;
};

template <Scalar T>
void update_rows(const Context& context, const RowArrays<T>& a, const VectorView<const RowTile>& tiles,
                 const VectorView<const LongRow>& long_rows, T* partial_sums, const RowUpdate<T>& update);

/// A triangular matrix whose rows are grouped in levels. A row depends only on those of earlier levels.
template <Scalar T>
struct Levels {
  RowArrays<T> off_diagonal;
  const T* reciprocals;
  const Id* rows;
  /// Where each level starts in `rows`.
  const Id* starts;
};

/// A level with more rows than this has a launch of its own.
inline constexpr Index most_rows_in_narrow_level = 512;

/// Solves for the rows at these places, which are one level.
template <Scalar T>
void solve_wide_level(const Context& context, const Levels<T>& t, detail::Range places, const T* b, T* x);
/// One block solves for these levels in turn.
template <Scalar T>
void solve_narrow_levels(const Context& context, const Levels<T>& t, detail::Range levels, const T* b, T* x);

}  // namespace tilework::sparse::gpu
