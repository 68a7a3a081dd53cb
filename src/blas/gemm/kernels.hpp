#pragma once

#include <tilework/blas/gemm.hpp>

#include "blas/gemm/plan.hpp"

namespace tilework::blas {

/// How the kernel reads A. Packed, A is a sequence of panels, each one tile high, column-major and padded with zeros.
enum class Packing {
  none,    ///< Where it lies. Needs contiguous columns of a whole number of vectors.
  before,  ///< Packed first, from any strides.
  during,  ///< Packed by the pass over the first columns of C. Needs contiguous columns.
};

/// A product whose A fits in the second-level cache, and whose depth is one pass.
template <Scalar T>
struct BlockOptions {
  Packing packing = Packing::none;
  T* packed_a = nullptr;
  /// What the next block reads first, to be fetched while this one computes. Null if everything is in cache.
  const MatrixView<const T>* next_a = nullptr;
  const MatrixView<const T>* next_b = nullptr;
};

template <Scalar T>
struct GemmKernels {
  RegisterTile tile;
  void (*multiply_block)(const Product<T>& product, const BlockOptions<T>& options);
};

/// A product with no dimension above this is not worth cutting into blocks.
inline constexpr Index small_extent = 64;
/// So much of A stays in the first-level cache beside the other operands.
inline constexpr Index small_a_bytes = 16 * kib;

/// A product in which C has contiguous columns. So has A, unless it is within `small_extent` and `small_a_bytes`. It
/// refers to its caller's views.
template <Scalar T>
struct SmallProduct {
  const MatrixView<const T>& a;
  const MatrixView<const T>& b;
  const MatrixView<T>& c;
  Coefficients<T> scalars;
};

template <Scalar T>
struct SmallGemmKernels {
  void (*multiply)(const SmallProduct<T>& product);
  /// Multiplies the rows past C's last whole vector, if they are so few that it pays, and says how many it took. The
  /// product may have any size, but its depth is not cut.
  Index (*multiply_spare_rows)(const SmallProduct<T>& product);
};

}  // namespace tilework::blas
