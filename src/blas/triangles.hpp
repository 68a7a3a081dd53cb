// The blocks on the diagonal, at which the recursions over triangular and symmetric matrices end.
#pragma once

#include <tilework/runtime/scratch.hpp>

#include "blas/product.hpp"

namespace tilework {

/// What a triangle implies of the other one.
enum class Mirror { zeros, transpose, adjoint };

/// The matrix that a triangle stands for, written out on the context's device.
template <Scalar T>
class SpelledOut {
 public:
  SpelledOut(const Context& context, const Triangular<const T>& a, Mirror mirror);

  MatrixView<const T> view() const { return view_; }

 private:
  Scratch<T> storage_;
  MatrixView<T> view_;
};

/// One part, real or imaginary, of an element of that matrix. `stored(i, j)` gives that part as it is stored.
template <class Stored>
constexpr auto part_of_full_matrix(Triangle triangle, Diagonal diagonal, Mirror mirror, Index i, Index j,
                                   bool is_imaginary, const Stored& stored) -> decltype(stored(i, j)) {
  const bool is_negated = is_imaginary && mirror == Mirror::adjoint;
  if (i == j && diagonal == Diagonal::unit) return is_imaginary ? 0 : 1;
  if (i == j) return is_negated ? 0 : stored(i, j);
  if ((i > j) == (triangle == Triangle::lower)) return stored(i, j);
  return mirror == Mirror::zeros ? 0 : is_negated ? -stored(j, i) : stored(j, i);
}

/// For a column-major `full` without gaps.
template <Scalar T>
void spell_out_on_gpu(const Context& context, const Triangular<const T>& a, Mirror mirror, T* full);

/// The largest U for `substitute_on_gpu`, which keeps U and 64 rows of X in 48 KiB of shared memory.
inline constexpr Index gpu_triangle_size = 32;

/// Overwrites B with X, where X·U = B and U is upper triangular.
template <Scalar T>
void substitute_on_gpu(const Context& context, const Triangular<const T>& u, const MatrixView<T>& b);

}  // namespace tilework
