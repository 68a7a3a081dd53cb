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

/// For a column-major `full` without gaps.
template <Scalar T>
void spell_out_on_gpu(const Context& context, const Triangular<const T>& a, Mirror mirror, T* full);

/// The largest U for `substitute_on_gpu`, which keeps U and 64 rows of X in 48 KiB of shared memory.
inline constexpr Index gpu_triangle_size = 32;
/// The same if X has so few rows that each gets a block of its own.
inline constexpr Index gpu_triangle_size_for_few = 128;

/// Overwrites B with X, where X·U = B and U is upper triangular.
template <Scalar T>
void substitute_on_gpu(const Context& context, const Triangular<const T>& u, const MatrixView<T>& b, bool are_few);

}  // namespace tilework
