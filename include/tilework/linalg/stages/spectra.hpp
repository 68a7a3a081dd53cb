// The stages of the eigensolvers as LAPACK's interface needs them. These run on the CPU, and do not check their
// arguments. A matrix that is not wanted is empty.
#pragma once

#include <vector>

#include <tilework/linalg/condensed.hpp>
#include <tilework/linalg/pencil.hpp>
#include <tilework/linalg/stages/systems.hpp>

namespace tilework::stages {

// Tridiagonal and bidiagonal matrices.

/// Overwrites a square matrix, which has Q's vectors below its subdiagonal, with Q (LAPACK: orgtr, orghr).
template <Scalar T>
TILEWORK_API void form_q_of_reduction(const Context& context, const MatrixView<T>& a,
                                      const VectorView<const T>& scales);

/// The diagonal, of n elements, and the off-diagonal, of n − 1.
template <class R>
struct Diagonals {
  Index n;
  R* main;
  const std::remove_const_t<R>* off;
};

/// As `tridiagonal_eigen`, but a graded matrix keeps its small values. If `multiplies`, Z is multiplied by the vectors
/// (LAPACK: sterf, stev, stedc).
template <Scalar T>
TILEWORK_API Outcome decompose_tridiagonal(const Context& context, const Diagonals<Real<T>>& t, const MatrixView<T>& z,
                                           bool multiplies);

/// Whether the matrix is scaled diagonally dominant, so that its elements determine even its least eigenvalues
/// (Barlow and Demmel, 1990; LAPACK: larrr).
template <RealScalar R>
TILEWORK_API bool determines_small_values(const Diagonals<const R>& t);

/// How many eigenvalues the subset has; 0 if the matrix is not finite.
template <RealScalar R>
TILEWORK_API Index count_eigenvalues(const Diagonals<const R>& t, const Subset& subset);

/// Fills and counts those, in ascending order. Z has a column for each, or none. If `is_relative`, the values come from
/// bisection (LAPACK: stemr).
template <Scalar T>
TILEWORK_API CountedOutcome find_tridiagonal_subset(const Context& context, const Diagonals<const Real<T>>& t,
                                                    const Subset& subset, bool is_relative, Real<T>* values,
                                                    const MatrixView<T>& z);

/// Eigenvalues, each with the unreduced block that has it. Blocks count from 0, and block k ends before row ends[k].
template <RealScalar R>
struct BlockEigenvalues {
  std::vector<R> values;
  std::vector<Index> blocks, ends;
};

/// By bisection, to the last bit. They ascend within each block, or throughout (LAPACK: stebz).
template <RealScalar R>
TILEWORK_API Outcome bisect_tridiagonal(const Context& context, const Diagonals<const R>& t, const Subset& subset,
                                        bool by_block, BlockEigenvalues<R>& found);

/// Fills a column of Z for each of these values, which are in order by block. Its largest element is positive
/// (LAPACK: stein).
template <Scalar T>
TILEWORK_API Outcome find_tridiagonal_vectors(const Context& context, const Diagonals<const Real<T>>& t,
                                              const BlockEigenvalues<Real<T>>& given, const MatrixView<T>& z);

/// B = Q·Σ·Pᵀ, with each value accurate relative to itself. Then U = U·Q, Vᴴ = Pᵀ·Vᴴ and C = Qᵀ·C (LAPACK: bdsqr).
template <Scalar T>
TILEWORK_API Outcome decompose_bidiagonal(const Context& context, const Diagonals<Real<T>>& b, Triangle triangle,
                                          const MatrixView<T>& u, const MatrixView<T>& vh, const MatrixView<T>& c);

// General matrices.

/// What to do to a matrix before its eigenvalues are sought, and the record of that. Outside `block`, row and column i
/// were exchanged with number record[i] − 1. Inside it, the row was divided by record[i] and the column multiplied.
template <RealScalar R>
struct Balancing {
  bool permutes, scales;
  R* record;
  Range block = {};
};

/// (LAPACK: gebal)
template <Scalar T>
TILEWORK_API void balance(const Context& context, const MatrixView<T>& a, Balancing<Real<T>>& balancing);

/// Turns right or left vectors of the balanced matrix into the original's (LAPACK: gebak).
template <Scalar T>
TILEWORK_API void undo_balancing(const Balancing<Real<T>>& balancing, const MatrixView<T>& vectors, Side side);

/// As `hessenberg_schur`, for an H that is triangular outside `block`. Unless `wants_form`, H is then unspecified
/// (LAPACK: hseqr).
template <Scalar T>
TILEWORK_API Outcome iterate_on_hessenberg(const Context& context, const MatrixView<T>& h, Range block, bool wants_form,
                                           const VectorView<Complex<T>>& values, const MatrixView<T>& z);

/// Fills X with the right or left eigenvectors of a Schur form's selected blocks. If `selected` is empty it takes all,
/// and if it also `multiplies`, X is multiplied by them. The largest |re| + |im| in each is 1 (LAPACK: trevc).
template <Scalar T>
TILEWORK_API void find_schur_vectors(const Context& context, const MatrixView<const T>& t, Side side,
                                     const std::vector<Range>& selected, const MatrixView<T>& x, bool multiplies);

template <RealScalar R>
struct ScaledSolution {
  /// C has been multiplied by this, so that X does not overflow.
  R scale = 1;
  /// Whether A and −sign·B have eigenvalues so close that others were used.
  bool is_perturbed = false;
};

/// Overwrites C with X, where op(A)·X + sign·X·op(B) = scale·C, and A and B are Schur forms (LAPACK: trsyl).
template <Scalar T>
TILEWORK_API ScaledSolution<Real<T>> solve_schur_sylvester(const Context& context, const MatrixView<const T>& a,
                                                           bool adjoint_a, const MatrixView<const T>& b, bool adjoint_b,
                                                           int sign, const MatrixView<T>& c);

/// The reciprocal conditions of the mean of a Schur form's first `count` eigenvalues, and of their invariant subspace.
/// Either place may be null (LAPACK: trsen).
template <Scalar T>
TILEWORK_API void find_cluster_conditions(const Context& context, const MatrixView<const T>& t, Index count,
                                          Real<T>* of_values, Real<T>* of_subspace);

template <RealScalar R>
struct EigenDetails {
  Balancing<R> balancing;
  /// The 1-norm of the balanced matrix.
  R* norm;
  /// The reciprocal conditions of each value, which need both sets of vectors, and of each right vector. Or null.
  R *of_values, *of_vectors;
};

/// As `general_eigen`. If anything beyond the values is asked for, A gets the Schur form of the balanced matrix
/// (LAPACK: geevx).
template <Scalar T>
TILEWORK_API Outcome eigen_with_details(const Context& context, const MatrixView<T>& a,
                                        const VectorView<Complex<T>>& values, const MatrixView<T>& right,
                                        const MatrixView<T>& left, EigenDetails<Real<T>>& details);

// Pencils. A singular one gets eigenvalues like any other, some of them near 0/0.

/// As `qz_factor` (LAPACK: gges).
template <Scalar T>
TILEWORK_API Outcome factor_any_pencil(const Context& context, const MatrixView<T>& a, const MatrixView<T>& b,
                                       const VectorView<Complex<T>>& alpha, const VectorView<Real<T>>& beta,
                                       const MatrixView<T>& q, const MatrixView<T>& z);

/// As `pencil_eigen`, without scaling. The largest |re| + |im| in each vector is 1 (LAPACK: ggev).
template <Scalar T>
TILEWORK_API Outcome eigen_of_any_pencil(const Context& context, const MatrixView<const T>& a,
                                         const MatrixView<const T>& b, const VectorView<Complex<T>>& alpha,
                                         const VectorView<Real<T>>& beta, const MatrixView<T>& right,
                                         const MatrixView<T>& left);

/// For the first `count` eigenvalues of a generalized Schur form: the reciprocal norms of the projections onto their
/// left and right subspaces, and upper bounds on the two separations. Either pair may be null (LAPACK: tgsen).
template <Scalar T>
TILEWORK_API void find_pencil_conditions(const Context& context, const MatrixView<const T>& a,
                                         const MatrixView<const T>& b, Index count, Real<T>* projections,
                                         Real<T>* separations);

}  // namespace tilework::stages
