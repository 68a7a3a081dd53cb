// The steps of an iteration, on contiguous vectors that lie on the context's device.
#pragma once

#include <tilework/array/triangular.hpp>

#include "runtime/dispatch.hpp"
#include "sparse/matrix/kernels.hpp"
#include "sparse/matrix/rows.hpp"

namespace tilework::sparse {

/// Inner products and the scalars of recurrences are in double precision.
template <Scalar T>
using Wide = std::conditional_t<ComplexScalar<T>, std::complex<double>, double>;

/// Σ coefficients[k]·vectors[k], over the first `count` terms.
template <Scalar T>
struct Combination {
  static constexpr int most_terms = 3;

  int count = 0;
  std::array<T, most_terms> coefficients{};
  std::array<const T*, most_terms> vectors{};
};

/// Carries out an update with a matrix that it holds.
template <Scalar T>
using RowProduct = std::function<void(const RowUpdate<T>&)>;

/// A triangular matrix, as the entries off its diagonal and the reciprocals of those on it.
template <Scalar T>
struct TriangularRows {
  Triangle triangle;
  Rows<T> off_diagonal;
  std::vector<T> reciprocals;
};

/// Solves with a triangular matrix that it holds. `x` may be `b`.
template <Scalar T>
using TriangularSolve = std::function<void(const T* b, T* x)>;

template <Scalar T>
struct IterationKernels {
  /// `y` may be one of the terms. It returns ‖y‖² if it `measures`.
  double (*combine)(const Context& context, Index n, const Combination<T>& terms, T* y, bool measures);
  /// xᴴ·y
  Wide<T> (*dot)(const Context& context, Index n, const T* x, const T* y);
  /// yᵢ = dᵢ·xᵢ, where `y` may be `x`.
  void (*multiply_elements)(const Context& context, Index n, const T* d, const T* x, T* y);
  RowProduct<T> (*prepare_product)(const Context& context, const Rows<T>& a);
  TriangularSolve<T> (*prepare_solve)(const Context& context, const TriangularRows<T>& t);

  static const IterationKernels on_cpu, on_gpu;
};

/// What one thread of the CPU does with a piece of the vectors.
template <Scalar T>
struct PieceKernels {
  void (*combine)(const Combination<T>& terms, T* y, detail::Range piece);
  Wide<T> (*dot)(const T* x, const T* y, detail::Range piece);
  void (*multiply_elements)(const T* d, const T* x, T* y, detail::Range piece);
};

}  // namespace tilework::sparse
