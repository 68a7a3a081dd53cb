// What LAPACK's interface needs for linear systems and least squares, beyond the public calls. These run on the CPU,
// and do not check their arguments.
#pragma once

#include <tilework/array/detail/scratch_matrix.hpp>
#include <tilework/blas/detail/band.hpp>
#include <tilework/linalg/condition.hpp>
#include <tilework/linalg/ldl.hpp>

namespace tilework::stages {

using detail::Range;
using detail::Work;

enum class Norm { one, infinity, largest, frobenius };

/// NaN if any element is (LAPACK: lange).
template <Scalar T>
TILEWORK_API Real<T> matrix_norm(const Context& context, const MatrixView<const T>& a, Norm norm);

/// ‖A‖₁ (LAPACK: lantr).
template <Scalar T>
TILEWORK_API Real<T> triangle_norm(const Context& context, const Triangular<const T>& a);

/// A·P = P·L·Lᴴ for a semidefinite matrix, whose column order(j) comes j-th. It stops at a pivot that is no larger than
/// `tolerance`, for which a negative number means n·u·max aᵢᵢ. Returns the rank (LAPACK: pstrf).
template <Scalar T>
TILEWORK_API Index pivoted_cholesky_factor(const Context& context, const Triangular<T>& a, Index* order,
                                           Real<T> tolerance);

/// Overwrites nonsingular factors with their triangle of A⁻¹ (LAPACK: sytri, hetri).
template <Scalar T>
TILEWORK_API void invert_ldl(const Context& context, const Triangular<T>& a, const VectorView<const Index>& pivots,
                             Symmetry symmetry);

/// The diagonals of a tridiagonal matrix or of its LU factors, where U has a second one above. Step k exchanges row k
/// with row pivots[k] − 1, which is itself or the next.
template <class T, class Pivot>
struct TridiagonalLu {
  Index n;
  T *below, *diagonal, *above, *second;
  Pivot* pivots;
};

/// A zero pivot is reported, and the factorization is completed all the same (LAPACK: gttrf).
template <Scalar T, class Pivot>
TILEWORK_API Outcome tridiagonal_lu_factor(const TridiagonalLu<T, Pivot>& a);

/// Overwrites B with the solution (LAPACK: gttrs).
template <Scalar T, class Pivot>
TILEWORK_API void tridiagonal_lu_solve(const TridiagonalLu<const T, const Pivot>& factors, const MatrixView<T>& b,
                                       Transpose transpose);

/// Overwrites a positive definite tridiagonal matrix with D and L of L·D·Lᴴ, and B with the solution (LAPACK: ptsv).
template <Scalar T>
TILEWORK_API Outcome solve_definite_tridiagonal(Real<T>* diagonal, T* below, const MatrixView<T>& b);

/// Which sides of a matrix have been scaled.
struct ScaledSides {
  bool rows = false, cols = false;
};

/// Finds the scales that make the largest element of each row 1, and then of each column. It applies those that differ
/// enough to matter, and none if a row or a column is zero (LAPACK: geequ, laqge).
template <Scalar T>
TILEWORK_API ScaledSides equilibrate_by_largest(const MatrixView<T>& a, Real<T>* rows, Real<T>* cols);

/// The same with the scales that make a positive diagonal 1, on both sides (LAPACK: poequ, laqsy).
template <Scalar T>
TILEWORK_API bool equilibrate_by_diagonal(const Triangular<T>& a, Real<T>* scales);

/// Refines each column of X. Gives a bound on its relative error, and its componentwise backward error. `solve(r, t)`
/// overwrites r with A⁻¹·r or A⁻ᴴ·r (LAPACK: gerfs, porfs).
template <Scalar T>
TILEWORK_API void refine_with_bounds(const Context& context, const MatrixView<const T>& a, const MatrixView<const T>& b,
                                     const MatrixView<T>& x, FunctionRef<void(const MatrixView<T>&, Transpose)> solve,
                                     Real<T>* forward, Real<T>* backward);

/// The shortest least-squares solution, from a pivoted QR. The rank, which it returns, is the order of R's largest
/// leading block whose estimated condition is below 1/`cutoff`. That block becomes the triangle of a complete
/// orthogonal factorization. B is as in `solve_full_rank` (LAPACK: gelsy).
template <Scalar T>
TILEWORK_API Index solve_by_pivoted_qr(const Context& context, const MatrixView<T>& factors,
                                       const VectorView<const T>& scales, const VectorView<const Index>& order,
                                       const MatrixView<T>& b, Real<T> cutoff);

/// The same from the SVD, whose values and Vᴴ it leaves in `values` and A's first rows (LAPACK: gelss).
template <Scalar T>
TILEWORK_API CountedOutcome solve_by_svd(const Context& context, const MatrixView<T>& a, const MatrixView<T>& b,
                                         const VectorView<Real<T>>& values, Real<T> cutoff);

/// Uᴴ·A·Q = D₁·[0 R] and Vᴴ·B·Q = D₂·[0 R], in the arrays and the format of LAPACK's ggsvd3. U, V and Q may be empty.
template <Scalar T>
struct GeneralizedSvd {
  MatrixView<T> a, b, u, v, q;
  Real<T>*alpha, *beta;
  /// The rank of B is l, and that of A above B is k + l.
  Index k = 0, l = 0;
};

template <Scalar T>
TILEWORK_API Outcome generalized_svd(const Context& context, GeneralizedSvd<T>& problem);

}  // namespace tilework::stages
