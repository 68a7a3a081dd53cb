// Eigenvalues and eigenvectors of a real symmetric or complex Hermitian matrix, which one triangle stands for.
#pragma once

#include <tilework/blas/triangular.hpp>
#include <tilework/linalg/arguments.hpp>
#include <tilework/linalg/detail/entries.hpp>
#include <tilework/linalg/outcome.hpp>

namespace tilework {

/// Which eigenvalues are wanted: those whose place in ascending order is from `first` to before `end`, and that lie in
/// the interval (`above`, `up_to`].
struct Subset {
  Index first = 0;
  Index end = std::numeric_limits<Index>::max();
  double above = -std::numeric_limits<double>::infinity();
  double up_to = std::numeric_limits<double>::infinity();

  /// How many there may be.
  constexpr Index most_of(Index n) const { return std::max<Index>(std::min(end, n) - std::max<Index>(first, 0), 0); }
};

/// A·x = λ·B·x, A·B·x = λ·x or B·A·x = λ·x, for a positive definite B. The vectors of the first two have Xᴴ·B·X = I,
/// and those of the third Xᴴ·B⁻¹·X = I.
enum class Pencil { ax_is_bx, abx_is_x, bax_is_x };

struct HermitianEigenOptions {
  bool vectors = true;
  Subset subset = {};
  Pencil pencil = Pencil::ax_is_bx;
};

/// Fills the first places of `values`, in ascending order, and of `vectors` if it has columns, and counts them. Both
/// need room for `subset.most_of(n)`. The triangle is destroyed, and `vectors` may be its matrix (LAPACK: syevd,
/// syevr).
template <Scalar T>
CountedOutcome hermitian_eigen(const Context& context, const Triangular<T>& a, const VectorArgument<Real<T>>& values,
                               const MatrixArgument<T>& vectors = {}, const Subset& subset = {}) {
  return detail::hermitian_eigen<T>(context, a, nullptr, values, vectors, subset, {});
}

/// The same for the generalized problem. B is overwritten with its Cholesky factor (LAPACK: sygvd).
template <Scalar T>
CountedOutcome hermitian_eigen(const Context& context, const Triangular<T>& a, const Triangular<T>& b,
                               const VectorArgument<Real<T>>& values, const MatrixArgument<T>& vectors = {},
                               const Subset& subset = {}, Pencil pencil = Pencil::ax_is_bx) {
  return detail::hermitian_eigen<T>(context, a, &b, values, vectors, subset, pencil);
}

template <Scalar T>
struct HermitianEigen {
  Vector<Real<T>> values;
  /// One in each column.
  Matrix<T> vectors;
};

// The easy way, from the lower triangles. These throw NumericalError if a matrix is not finite, or B not definite.

template <MatrixLike A>
HermitianEigen<ValueOf<A>> eigh(const Context& context, const A& a, const HermitianEigenOptions& options = {}) {
  return detail::eigh<ValueOf<A>>(context, as_matrix(a), nullptr, options);
}
template <MatrixLike A>
HermitianEigen<ValueOf<A>> eigh(const A& a, const HermitianEigenOptions& options = {}) {
  return eigh(default_context(), a, options);
}

template <MatrixLike A, MatrixOf<ValueOf<A>> B>
HermitianEigen<ValueOf<A>> eigh(const Context& context, const A& a, const B& b,
                                const HermitianEigenOptions& options = {}) {
  const MatrixView<const ValueOf<A>> second = as_matrix(b);
  return detail::eigh<ValueOf<A>>(context, as_matrix(a), &second, options);
}
template <MatrixLike A, MatrixOf<ValueOf<A>> B>
HermitianEigen<ValueOf<A>> eigh(const A& a, const B& b, const HermitianEigenOptions& options = {}) {
  return eigh(default_context(), a, b, options);
}

}  // namespace tilework
