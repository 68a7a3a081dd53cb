// LU with partial pivoting: P·A = L·U. The class Lu is the easy way; the functions work in place on your own memory.
#pragma once

#include <tilework/blas/gemm.hpp>
#include <tilework/blas/norm.hpp>
#include <tilework/linalg/arguments.hpp>
#include <tilework/linalg/detail/entries.hpp>
#include <tilework/linalg/outcome.hpp>

namespace tilework {

/// Which system to solve with A's factors: A·X = B, Aᵀ·X = B or Aᴴ·X = B.
enum class Transpose { none, transpose, adjoint };

/// The order in which row exchanges are made. Backward undoes forward.
enum class Direction { forward, backward };

/// A factored matrix: U on and above the diagonal and L's multipliers below it. Step i exchanged row i with row
/// pivots(i), both counted from 0.
template <Scalar T>
struct LuFactors {
  MatrixView<const T> matrix;
  VectorView<const Index> pivots;
};

template <MatrixLike A, ArrayLike P>
LuFactors<ValueOf<A>> lu_factors(const A& matrix, const P& pivots) {
  return {as_matrix(matrix), pivots.view()};
}

/// Overwrites an m×n matrix with its factors, and fills min(m, n) pivots (LAPACK: getrf). A zero pivot is reported, and
/// the factorization is completed all the same.
template <WritableMatrix A, WritableArray P>
Outcome lu_factor(const Context& context, A&& a, P&& pivots, const FactorOptions& options = {}) {
  return detail::lu_factor(context, as_matrix(a), pivots.view(), options);
}

/// Overwrites B with the solution (LAPACK: getrs). A zero pivot gives infinities and NaNs. Pivots on a GPU are not
/// checked, which would mean waiting: one that is no row gives NaNs.
template <WritableMatrix B>
void lu_solve(const Context& context, const LuFactors<ValueOf<B>>& factors, B&& b,
              Transpose transpose = Transpose::none) {
  detail::lu_solve(context, factors, as_matrix(b), transpose);
}

/// Exchanges each row i of A in turn with row pivots(i) − `first_row`. With LU's pivots, that gives P·A (LAPACK:
/// laswp).
template <WritableMatrix A>
void swap_rows(const Context& context, A&& a, const VectorArgument<const Index>& pivots,
               Direction direction = Direction::forward, Index first_row = 0) {
  detail::swap_rows(context, as_matrix(a), pivots, direction, first_row);
}

/// A⁻¹ as a new matrix, on the context's device.
template <Scalar T>
TILEWORK_API Matrix<T> lu_inverse(const Context& context, const LuFactors<T>& factors);

template <Scalar T>
TILEWORK_API LogDeterminant<T> lu_log_determinant(const Context& context, const LuFactors<T>& factors);

/// Estimates ‖A‖₁·‖A⁻¹‖₁ from below, given the one_norm of A before it was factored; or the same for
/// its transpose (LAPACK: gecon, inverted).
template <Scalar T>
TILEWORK_API Real<T> lu_condition(const Context& context, const LuFactors<T>& factors, Real<T> norm,
                                  Transpose of = Transpose::none);

template <Scalar T>
class Lu {
 public:
  /// Factors `a` in its own memory.
  Lu(const Context& context, Matrix<T> a, const FactorOptions& options = {})
      : context_(context),
        matrix_(std::move(a)),
        pivots_(Vector<Index>::uninitialized({std::min(matrix_.rows(), matrix_.cols())}, context.device())),
        norm_(one_norm(context, matrix_)),
        outcome_(lu_factor(context, matrix_, pivots_, options)) {}

  const Outcome& outcome() const { return outcome_; }
  LuFactors<T> factors() const { return lu_factors(matrix_, pivots_); }

  // These three throw NumericalError if the matrix is singular.

  template <MatrixOf<T> B>
  ArrayFor<B> solve(const B& b, Transpose transpose = Transpose::none) const {
    auto x = to_array(context_, b);
    solve_in_place(x, transpose);
    return x;
  }

  template <WritableMatrix B>
  void solve_in_place(B&& b, Transpose transpose = Transpose::none) const {
    outcome_.require_ok();
    lu_solve(context_, factors(), b, transpose);
  }

  Matrix<T> inverse() const {
    outcome_.require_ok();
    return lu_inverse(context_, factors());
  }

  LogDeterminant<T> log_determinant() const { return lu_log_determinant(context_, factors()); }

  /// An estimate of the condition number in the 1-norm; infinity if the matrix is singular.
  Real<T> condition() const { return lu_condition(context_, factors(), norm_); }

 private:
  Context context_;
  Matrix<T> matrix_;
  Vector<Index> pivots_;
  Real<T> norm_;
  Outcome outcome_;
};

/// Factors a copy of `a`.
template <MatrixLike A>
Lu<ValueOf<A>> lu(const Context& context, const A& a, const FactorOptions& options = {}) {
  return {context, to_array(context, as_matrix(a)), options};
}

template <MatrixLike A>
Lu<ValueOf<A>> lu(const A& a, const FactorOptions& options = {}) {
  return lu(default_context(), a, options);
}

/// Versions that do not check their arguments.
namespace unchecked {
template <Scalar T>
TILEWORK_API Outcome lu_factor(const Context& context, const MatrixView<T>& a, const VectorView<Index>& pivots,
                               const FactorOptions& options = {});
template <Scalar T>
TILEWORK_API void lu_solve(const Context& context, const LuFactors<T>& factors, const MatrixView<T>& b,
                           Transpose transpose = Transpose::none);
}  // namespace unchecked

}  // namespace tilework
