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

/// The largest U for `substitute_on_gpu`, by the size of an element. A team holds rows of X in its registers.
template <std::size_t Bytes>
inline constexpr Index gpu_triangle_size = Bytes <= 8 ? 256 : 128;
/// The same if X has so few rows that each gets a block of its own.
inline constexpr Index gpu_triangle_size_for_few = 128;

/// Overwrites B with X, where X·U = B and U is upper triangular.
template <Scalar T>
void substitute_on_gpu(const Context& context, const Triangular<const T>& u, const MatrixView<T>& b, bool are_few);
/// The same. Returns false, and does nothing, unless the GPU is NVIDIA's and has tensor cores for doubles.
bool substitute_on_tensor_cores(const Context& context, const Triangular<const double>& u, const MatrixView<double>& b);

}  // namespace tilework
