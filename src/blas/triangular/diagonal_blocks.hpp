// The blocks on the diagonal, at which the recursions over triangular and symmetric matrices end.
#pragma once

#include <tilework/runtime/scratch.hpp>

#include "blas/gemm/product.hpp"

namespace tilework::blas {

/// What a triangle implies of the other one.
enum class Mirror { zeros, transpose, adjoint };

/// The matrix that a triangle stands for, written out on the context's device.
template <Scalar T>
class FullMatrix {
 public:
  FullMatrix(const Context& context, const Triangular<const T>& a, Mirror mirror);

  MatrixView<const T> view() const { return view_; }

 private:
  Scratch<T> storage_;
  MatrixView<T> view_;
};

template <Scalar T>
struct StripKernels {
  /// Rows of X that are solved together.
  Index strip_rows;
  /// Overwrites B with X, where X·U = B and U is upper triangular. `reciprocals` stands for U's diagonal, and is null
  /// for a unit one. `strip` has room for strip_rows rows of X.
  void (*solve_strips)(const MatrixView<const T>& u, const T* reciprocals, const MatrixView<T>& b, T* strip);
  /// Copies the part of U above its diagonal, as it is stored.
  void (*pack_triangle)(const MatrixView<const T>& u, const MatrixView<T>& packed);
  /// Solves the same system one row at a time, with true divisions.
  void (*substitute)(const Triangular<const T>& u, const MatrixView<T>& b);
};

/// How a triangular system is solved: each right-hand side alone, or many at once.
enum class Method { substitution, strips };

template <Scalar T>
struct DiagonalBlockKernels {
  /// Fills `full`, which is column-major without gaps.
  void (*expand)(const Context& context, const Triangular<const T>& a, Mirror mirror, const MatrixView<T>& full);
  /// The largest triangle that each method solves with.
  Index substitution_size, strips_size;
  /// Overwrites B with X, where X·U = B and U is upper triangular.
  void (*solve)(const Context& context, const Triangular<const T>& u, const MatrixView<T>& b, Method method);
  /// The largest Hermitian block that is written out for a product with so many columns.
  Index (*hermitian_size)(Index cols);
  /// A product with a triangle takes so many of its rows at once, and so many columns of B.
  Index (*strip_rows)(Index rows);
  Index (*strip_cols)(Index cols, Index column_bytes);

  static const DiagonalBlockKernels on_cpu, on_gpu;
};

// What the files under gpu/ provide.

/// For a column-major `full` without gaps.
template <Scalar T>
void expand_on_gpu(const Context& context, const Triangular<const T>& a, Mirror mirror, T* full);

/// The largest U for `substitute_on_gpu`, by the size of an element. A team holds rows of X in its registers.
template <std::size_t Bytes>
inline constexpr Index gpu_triangle_size = Bytes <= 8 ? 256 : 128;
/// The largest U if X has so few rows that each gets a block of its own.
inline constexpr Index gpu_triangle_size_for_few = 128;

/// Overwrites B with X, where X·U = B and U is upper triangular.
template <Scalar T>
void substitute_on_gpu(const Context& context, const Triangular<const T>& u, const MatrixView<T>& b, bool are_few);
/// As `substitute_on_gpu`. Returns false, and does nothing, unless the GPU is NVIDIA's and has FP64 tensor cores.
bool substitute_on_tensor_cores(const Context& context, const Triangular<const double>& u, const MatrixView<double>& b);

}  // namespace tilework::blas
