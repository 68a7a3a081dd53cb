// A = L·D·Lᴴ for a Hermitian matrix that need not be definite, and A = L·D·Lᵀ for a complex symmetric one, with the
// pivoting of Bunch and Kaufman. D has blocks of one or two rows. The class Ldl is the easy way.
#pragma once

#include <tilework/linalg/arguments.hpp>
#include <tilework/linalg/cholesky.hpp>
#include <tilework/linalg/detail/entries.hpp>

namespace tilework {

/// In LAPACK's format, with rows counted from 0. A block of one row, k, exchanged it with row pivots(k). Both pivots of
/// a block of two are ~r, and its second row was exchanged with row r. An upper triangle is factored from the end.
template <Scalar T>
struct LdlFactors {
  Triangular<const T> triangle;
  VectorView<const Index> pivots;
  Symmetry symmetry = Symmetry::hermitian;
};

/// How many eigenvalues have each sign.
struct Inertia {
  Index negative = 0, zero = 0, positive = 0;

  bool operator==(const Inertia&) const = default;
};

/// Overwrites a triangle with its factors. A zero block of D is reported, and the factorization is completed all the
/// same (LAPACK: sytrf, hetrf).
template <Scalar T>
Outcome ldl_factor(const Context& context, const Triangular<T>& a, const VectorArgument<Index>& pivots,
                   Symmetry symmetry = Symmetry::hermitian, const FactorOptions& options = {}) {
  return detail::ldl_factor(context, a, pivots, symmetry, options);
}

/// Overwrites B with A⁻¹·B (LAPACK: sytrs, hetrs).
template <Scalar T>
void ldl_solve(const Context& context, const LdlFactors<T>& factors, const MatrixArgument<T>& b) {
  detail::ldl_solve(context, factors, b);
}

/// Writes out L and D, where A = L·D·Lᴴ or L·D·Lᵀ. The rows of L, taken in `order`, are a triangle with a unit
/// diagonal.
template <Scalar T>
TILEWORK_API void unpack_ldl(const Context& context, const LdlFactors<T>& factors, const MatrixArgument<T>& l,
                             const MatrixArgument<T>& d, const VectorArgument<Index>& order);

/// The inertia of a Hermitian matrix, by Sylvester's law. Rounding may give a zero eigenvalue either sign.
template <Scalar T>
TILEWORK_API Inertia ldl_inertia(const Context& context, const LdlFactors<T>& factors);

/// Estimates ‖A‖₁·‖A⁻¹‖₁ from below, given the norm of A before it was factored (LAPACK: sycon, inverted).
template <Scalar T>
TILEWORK_API Real<T> ldl_condition(const Context& context, const LdlFactors<T>& factors, Real<T> norm);

template <Scalar T>
class Ldl {
 public:
  /// Factors the lower triangle of `a` in its own memory.
  Ldl(const Context& context, Matrix<T> a, Symmetry symmetry = Symmetry::hermitian)
      : context_(context),
        matrix_(std::move(a)),
        pivots_(Vector<Index>::uninitialized({matrix_.rows()}, context.device())),
        symmetry_(symmetry),
        norm_(hermitian_norm(context, lower(matrix_))),
        outcome_(ldl_factor(context, lower(matrix_), pivots_, symmetry)) {}

  const Outcome& outcome() const { return outcome_; }
  LdlFactors<T> factors() const { return {lower(matrix_), pivots_.view(), symmetry_}; }
  Inertia inertia() const { return ldl_inertia(context_, factors()); }
  /// An estimate of the condition number in the 1-norm; infinity if the matrix is singular.
  Real<T> condition() const { return ldl_condition(context_, factors(), norm_); }

  // These throw NumericalError if the matrix is singular.

  template <MatrixOf<T> B>
  ArrayFor<B> solve(const B& b) const {
    auto x = to_array(context_, b);
    solve_in_place(x);
    return x;
  }

  void solve_in_place(const MatrixArgument<T>& b) const {
    outcome_.require_ok();
    ldl_solve(context_, factors(), b);
  }

 private:
  Context context_;
  Matrix<T> matrix_;
  Vector<Index> pivots_;
  Symmetry symmetry_;
  Real<T> norm_;
  Outcome outcome_;
};

/// Factors a copy of the matrix that has the lower triangle of `a`.
template <MatrixLike A>
Ldl<ValueOf<A>> ldl(const Context& context, const A& a, Symmetry symmetry = Symmetry::hermitian) {
  return {context, to_array(context, as_matrix(a)), symmetry};
}
template <MatrixLike A>
Ldl<ValueOf<A>> ldl(const A& a, Symmetry symmetry = Symmetry::hermitian) {
  return ldl(default_context(), a, symmetry);
}

}  // namespace tilework
