#pragma once

#include <tilework/blas/detail/band.hpp>
#include <tilework/sparse/matrix.hpp>

namespace tilework::sparse {

/// Sums += A·X, where both are stored by rows of `width` elements, and A's values are taken as they are stored.
template <Scalar T>
struct Accumulation {
  const SparseView<T>& a;
  const T* x;
  T* sums;
  Index width;
};

/// y = start + weights∘(α·A·x + β·side), on contiguous vectors, of which any but x and y may be null. One pass over A
/// thus gives a residual, or a step of Jacobi's method. y may be any of the others but x.
template <Scalar T>
struct RowUpdate {
  const T* x;
  T* y;
  T alpha = 1;
  const T* side = nullptr;
  T beta = 1;
  const T* weights = nullptr;
  const T* start = nullptr;
};

/// On the host's threads, for compressed rows whose values are taken as they are stored.
template <Scalar T>
void update_rows(const Context& context, const SparseView<T>& a, const RowUpdate<T>& update);

/// The rows of a slice fill a cache line of each diagonal.
template <Scalar T>
inline constexpr Index slice_rows = 64 / sizeof(T);

struct DiagonalSlice {
  std::int32_t first_row, diagonals;
};

/// Slices in the order of their rows. Each of their diagonals has its col − row, and `slice_rows` values.
template <Scalar T>
struct DiagonalSlices {
  std::span<const DiagonalSlice> slices;
  const std::int32_t* offsets;
  const T* values;
};

template <Scalar T>
struct ProductKernels {
  void (*update_rows)(const SparseView<T>& a, const RowUpdate<T>& update, detail::Range rows);
  /// The same, where some of those rows are in slices. Only for a real T.
  void (*update_slices)(const SparseView<T>& a, const DiagonalSlices<T>& sliced, const RowUpdate<T>& update,
                        detail::Range rows);
  /// For compressed rows.
  void (*gather_rows)(const Accumulation<T>& product, detail::Range rows);
  /// For compressed columns. Entries outside `rows` are skipped.
  void (*scatter_columns)(const Accumulation<T>& product, detail::Range cols, detail::Range rows);
};

}  // namespace tilework::sparse
