// The parts of the nonsymmetric eigenproblem. All matrices have contiguous columns.
#pragma once

#include <span>

#include <tilework/linalg/eigen.hpp>

#include "linalg/common/work.hpp"

namespace tilework::linalg {

/// The rows of the block on the diagonal of a Schur form that starts at i, or ends before it.
template <class T>
Index block_size_from(const MatrixView<T>& t, Index i) {
  return RealScalar<std::remove_const_t<T>> && i + 1 < t.rows() && t(i + 1, i) != T{} ? 2 : 1;
}
template <class T>
Index block_size_before(const MatrixView<T>& t, Index i) {
  return i > 1 ? block_size_from(t, i - 2) : 1;
}

/// A matrix of vectors that is not wanted has no rows.
template <Scalar T>
MatrixView<T> with_columns(const MatrixView<T>& z, Index n) {
  return z.empty() ? column_major<T>(nullptr, 0, n) : z;
}

/// A = A·Q, and A = Qᴴ·A
template <Scalar T>
void multiply_on_right(const Context& context, const MatrixView<T>& a, const MatrixView<T>& q) {
  if (!a.empty()) blas::multiply<T>(context, {1, Work<T>(context, a), q, 0, a});
}
template <Scalar T>
void multiply_on_left(const Context& context, const MatrixView<T>& a, const MatrixView<T>& q) {
  if (!a.empty()) blas::multiply<T>(context, {1, q.adjoint(), Work<T>(context, a), 0, a});
}

/// A Hessenberg matrix on its way to Schur form, by unitary similarities that also multiply Z, which may have no rows.
template <Scalar T>
struct Similarity {
  const Context& context;
  MatrixView<T> h, z;
  /// Whether the whole Schur form is wanted. If not, only the blocks on H's diagonal are kept up to date.
  bool wants_form = true;

  /// The rows above a window of an unreduced block, and the columns to its right, that its transformations must update.
  Range above(Range block, Range window) const {
    const Index first = wants_form ? 0 : block.first;
    return {first, window.first - first};
  }
  Range beside(Range block, Range window) const {
    return {window.end(), (wants_form ? h.cols() : block.end()) - window.end()};
  }

  Index size_from(Index i) const { return block_size_from(h, i); }
  Index size_before(Index i) const { return block_size_before(h, i); }
};

/// Brings the rows `block`, below and left of which H is zero, to Schur form, and tells whether that converged
/// (LAPACK: hseqr).
template <Scalar T>
bool iterate_to_schur(const Similarity<T>& s, Range block);

/// The eigenvalues of [a b; c d] are d + size·(p ± √discriminant). No part of that leaves the range.
template <Scalar T>
struct Quadratic {
  Quadratic(T a, T b, T c, T d) {
    const Real<T> coupling = std::sqrt(magnitude(b)) * std::sqrt(magnitude(c));
    size = magnitude(a - d) / 2 + coupling;
    if (size > 0) p = (a - d) / size / Real<T>{2};
    if (coupling > 0) bc = times(b / magnitude(b), c / magnitude(c)) * (coupling / size) * (coupling / size);
    discriminant = times(p, p) + bc;
  }

  bool has_pair() const { return RealScalar<T> && std::real(discriminant) < 0; }

  /// Unless `has_pair()`, the two eigenvalues minus d: first the one further from d, then the nearer.
  std::array<T, 2> offsets() const {
    const T root = std::sqrt(discriminant);
    const T far = std::real(times(conjugate(p), root)) < 0 ? p - root : p + root;
    return {far * size, far == T{} ? T{} : -bc / far * size};
  }

  Real<T> size;
  T p = 0, bc = 0, discriminant;
};

/// For a real matrix, both are real or they are conjugates.
template <Scalar T>
using ShiftPair = std::array<Complex<T>, 2>;

/// One QR step on an unreduced block of at least three rows, with all the shifts.
template <Scalar T>
void sweep(const Similarity<T>& s, Range block, std::span<const ShiftPair<T>> shifts);

/// Makes the 2×2 block at i triangular, or if it is real and its eigenvalues are not, makes its diagonal equal
/// (LAPACK: lanv2).
template <Scalar T>
void standardize(const Similarity<T>& s, Index i);

/// Moves a block of a Schur form up to row `to`. Stops, and returns false, where that would not be stable
/// (LAPACK: trexc).
template <Scalar T>
bool move_up(const Similarity<T>& s, Range block, Index to);

template <Scalar T>
void read_eigenvalues(const MatrixView<T>& t, const VectorView<Complex<T>>& values);

/// The eigenvector, not normalised, of the block of a Schur form that ends with X's last row. For a pair X has two
/// columns.
template <Scalar T>
void find_eigenvector(const Context& context, const MatrixView<T>& t, const MatrixView<T>& x);

/// Multiplies Z by the eigenvectors of a Schur form, as `general_eigen` packs them but not normalised (LAPACK: trevc3).
/// With a B, they are those of the generalized Schur form (T, B), whose elements are at most near 1 (LAPACK: tgevc).
template <Scalar T>
void multiply_by_eigenvectors(const Context& context, const MatrixView<T>& t, const MatrixView<T>& z,
                              const MatrixView<T>& b = {});

/// The same for left eigenvectors, with the product in `left`.
template <Scalar T>
void multiply_by_left_eigenvectors(const Context& context, const MatrixView<T>& t, const MatrixView<T>& z,
                                   const MatrixView<T>& left, const MatrixView<T>& b = {});

/// Gives each packed vector length 1, and makes its largest element real.
template <Scalar T>
void normalize_eigenvectors(const Context& context, const VectorView<Complex<T>>& values, const MatrixView<T>& x);

/// Makes the largest |re| + |im| of one vector 1. For a pair of a real matrix, X has two columns.
template <Scalar T>
void normalize_by_largest(const MatrixView<T>& x);

/// |yᴴ·x|/(‖x‖·‖y‖) for each eigenvalue of a Schur form, from packed vectors in any orthonormal basis (LAPACK: trsna).
template <Scalar T>
void find_value_conditions(const Context& context, const MatrixView<const T>& t, const MatrixView<const T>& right,
                           const MatrixView<const T>& left, Real<T>* conditions);

/// An estimate of each eigenvalue's separation from the rest of a Schur form (LAPACK: trsna).
template <Scalar T>
void find_vector_conditions(const Context& context, const MatrixView<const T>& t, Real<T>* conditions);

/// Whether β·A·x = α·B·x holds for the packed vectors, and the like for left ones, as well as a stable method leaves
/// it. Without B and β, they are the identity and ones. Either set of vectors may be empty.
template <Scalar T>
bool has_small_residuals(const Context& context, const MatrixView<const T>& a, const MatrixView<const T>& b,
                         const VectorView<const Complex<T>>& alpha, const VectorView<const Real<T>>& beta,
                         const MatrixView<const T>& right, const MatrixView<const T>& left);

/// A reflector of three rows. As a factor on the right of a row x, it subtracts (x₀ + x₁·v₁ + x₂·v₂)·t.
template <Scalar T>
struct Step {
  T v1, v2, t0, t1, t2;
};

/// The steps of several bulges, one after another. Each run gives the first columns on which its steps act.
template <Scalar T>
struct Chain {
  std::span<const Range> runs;
  const Step<T>* steps;
};

template <Scalar T>
struct SchurKernels {
  Index strip_rows;
  /// Moves a bulge through `run`, within `window` and the row below, and records the steps. If there is a `start`, it
  /// is the first column of the shift polynomial and makes the bulge. The unreduced block ends before row `end`.
  void (*chase)(const MatrixView<T>& h, Range window, Index end, Range run, const T* start, Step<T>* steps);
  /// The same for a pencil, whose steps on the left and on the right differ.
  void (*chase_pencil)(const MatrixView<T>& a, const MatrixView<T>& b, Range window, Index end, Range run,
                       const T* start, Step<T>* left_steps, Step<T>* right_steps);
  /// Multiplies A, which has any strides, on the right by the steps or their conjugates. `strip` has room for
  /// `strip_rows` rows and two more columns.
  void (*replay)(const Chain<T>& chain, bool conjugated, const MatrixView<T>& a, T* strip);
  /// A = A·Q, where Q has two to four rows.
  void (*multiply)(const MatrixView<T>& a, const MatrixView<const T>& q);
};

}  // namespace tilework::linalg
