#pragma once

#include <tilework/blas/banded.hpp>
#include <tilework/blas/vector.hpp>

#include "blas/gemm/product.hpp"

namespace tilework::blas {

/// What a pass over a stored matrix adds to a product: A·x, Aᵀ·x, or both A·x and Aᴴ·x.
enum class Pass { plain, transposed, hermitian };

/// On contiguous runs of `n` elements.
template <Scalar T>
struct VectorKernels {
  struct Largest {
    Real<T> magnitude;
    Index place;
  };

  void (*scale)(Index n, T alpha, T* y);
  void (*add_scaled)(Index n, T alpha, const T* x, T* y);
  void (*swap)(Index n, T* x, T* y);
  void (*rotate)(Index n, const PlaneMap<Real<T>>& map, T* x, T* y);
  T (*dot)(Index n, const T* x, bool conjugates_x, const T* y);
  /// Σ |scale·xᵢ|²
  Real<T> (*sum_of_squares)(Index n, Real<T> scale, const T* x);
  Real<T> (*magnitude_sum)(Index n, const T* x);
  /// The first of the largest that are not NaN. Without any, the magnitude is −1.
  Largest (*largest_magnitude)(Index n, const T* x);
  /// y += α·a, and returns aᴴ·x: what one stored column of a Hermitian matrix adds to a product.
  T (*add_scaled_and_dot)(Index n, T alpha, const T* a, const T* x, T* y);
  /// y += sign·A·x, and y += Aᵀ·x or Aᴴ·x, for the stored elements of contiguous columns.
  void (*add_columns)(const MatrixView<const T>& a, Real<T> sign, const T* x, T* y);
  void (*dot_columns)(const MatrixView<const T>& a, bool conjugates_a, const T* x, T* y);
  /// A += α·x·yᴴ, for contiguous columns.
  void (*add_outer)(T alpha, const T* x, const T* y, const MatrixView<T>& a);
  /// For each `Pass`, adds to y what these columns of A give, without the diagonal unless `with_diagonal`.
  void (*add_banded[3])(const unchecked::Banded<const T>& a, Range cols, bool with_diagonal, const T* x, T* y);
};

}  // namespace tilework::blas
