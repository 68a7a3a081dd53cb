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

template <Scalar T>
struct ProductKernels {
  /// For compressed rows.
  void (*gather_rows)(const Accumulation<T>& product, detail::Range rows);
  /// For compressed columns. Entries outside `rows` are skipped.
  void (*scatter_columns)(const Accumulation<T>& product, detail::Range cols, detail::Range rows);
};

}  // namespace tilework::sparse
