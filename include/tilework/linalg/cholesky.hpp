// Cholesky factorization of a Hermitian positive definite matrix: A = L·Lᴴ from its lower triangle, or A = Uᴴ·U from
// its upper one. The class Cholesky is the easy way; the functions work in place on your own memory.
#pragma once

#include <tilework/blas/norm.hpp>
#include <tilework/blas/triangular.hpp>
#include <tilework/linalg/detail/entries.hpp>
#include <tilework/linalg/outcome.hpp>

namespace tilework {

/// Overwrites a triangle of A with its factor (LAPACK: potrf). Imaginary parts on the diagonal are ignored. After a
/// failure at index i, only the leading i×i block holds a factor.
template <Scalar T>
Outcome cholesky_factor(const Context& context, const Triangular<T>& a, const FactorOptions& options = {}) {
  return detail::cholesky_factor(context, a, options);
}

/// Overwrites B with A⁻¹·B (LAPACK: potrs). The factorization must have succeeded.
template <WritableMatrix B>
void cholesky_solve(const Context& context, const detail::TriangularInput<ValueOf<B>>& factor, B&& b) {
  detail::cholesky_solve<ValueOf<B>>(context, factor, as_matrix(b));
}

/// A⁻¹ as a new matrix on the context's device, with both triangles.
template <class T>
auto cholesky_inverse(const Context& context, const Triangular<T>& factor) {
  return detail::cholesky_inverse<std::remove_const_t<T>>(context, factor);
}

template <class T>
auto cholesky_log_determinant(const Context& context, const Triangular<T>& factor) {
  return detail::cholesky_log_determinant<std::remove_const_t<T>>(context, factor);
}

/// Estimates ‖A‖₁·‖A⁻¹‖₁ from below, given the hermitian_norm of A before it was factored (LAPACK: pocon, inverted).
template <class T>
auto cholesky_condition(const Context& context, const Triangular<T>& factor, Real<std::remove_const_t<T>> norm) {
  return detail::cholesky_condition<std::remove_const_t<T>>(context, factor, norm);
}

template <Scalar T>
class Cholesky {
 public:
  /// Factors the lower triangle of `a` in its own memory, and leaves the upper one as it is.
  Cholesky(const Context& context, Matrix<T> a, const FactorOptions& options = {})
      : context_(context),
        matrix_(std::move(a)),
        norm_(hermitian_norm(context, lower(matrix_))),
        outcome_(cholesky_factor(context, lower(matrix_), options)) {}

  const Outcome& outcome() const { return outcome_; }

  // All the rest throw NumericalError if the matrix is not positive definite.

  /// L
  Triangular<const T> factor() const {
    outcome_.require_ok();
    return lower(matrix_);
  }

  template <MatrixOf<T> B>
  ArrayFor<B> solve(const B& b) const {
    auto x = to_array(context_, b);
    solve_in_place(x);
    return x;
  }

  template <WritableMatrix B>
  void solve_in_place(B&& b) const {
    cholesky_solve(context_, factor(), b);
  }

  Matrix<T> inverse() const { return cholesky_inverse(context_, factor()); }
  LogDeterminant<T> log_determinant() const { return cholesky_log_determinant(context_, factor()); }

  /// An estimate of the condition number in the 1-norm.
  Real<T> condition() const { return cholesky_condition(context_, factor(), norm_); }

 private:
  Context context_;
  Matrix<T> matrix_;
  Real<T> norm_;
  Outcome outcome_;
};

/// Factors a copy of the Hermitian matrix that has the lower triangle of `a`. L has zeros above its diagonal.
template <MatrixLike A>
Cholesky<ValueOf<A>> cholesky(const Context& context, const A& a, const FactorOptions& options = {}) {
  return {context, detail::copy_lower<ValueOf<A>>(context, as_matrix(a)), options};
}

template <MatrixLike A>
Cholesky<ValueOf<A>> cholesky(const A& a, const FactorOptions& options = {}) {
  return cholesky(default_context(), a, options);
}

/// Versions that do not check their arguments.
namespace unchecked {
template <Scalar T>
TILEWORK_API Outcome cholesky_factor(const Context& context, const Triangular<T>& a, const FactorOptions& options = {});
template <Scalar T>
TILEWORK_API void cholesky_solve(const Context& context, const detail::TriangularInput<T>& factor,
                                 const MatrixView<T>& b);
}  // namespace unchecked

}  // namespace tilework
