// The parts of the generalized eigenproblem, A·x = λ·B·x (Moler and Stewart, 1973). All matrices have contiguous
// columns, and the largest elements of A and B are near 1.
#pragma once

#include "linalg/common/plane_rotation.hpp"
#include "linalg/spectral/schur/schur.hpp"

namespace tilework::linalg {

/// A pencil on its way to Schur form. What multiplies it on the left multiplies Q, and on the right Z. Either may have
/// no rows.
template <Scalar T>
struct Equivalence {
  const Context& context;
  MatrixView<T> a, b, q, z;
  /// An element of B that is no larger counts as zero.
  Real<T> negligible = 0;
  /// As in `Similarity`.
  bool wants_form = true;
  /// Whether a small block takes a real shift by rotations. Unlike reflectors they keep the digits of tiny elements,
  /// and LAPACK's callers scale their pencils with that in mind.
  bool prefers_rotations = false;

  Range above(Range block, Range window) const { return Similarity<T>{context, a, z, wants_form}.above(block, window); }
  Range beside(Range block, Range window) const {
    return Similarity<T>{context, a, z, wants_form}.beside(block, window);
  }
  Index size_from(Index i) const { return block_size_from(a, i); }

  /// Gives all that lies outside a window of an unreduced block the window's own Q and Z. What lies outside the block
  /// too has products of its own, so that the eigenvalues' bits do not depend on whether it is wanted.
  void transform_outside(Range block, Range window, const MatrixView<T>& left, const MatrixView<T>& right) const {
    for (const MatrixView<T>& matrix : {a, b}) {
      const MatrixView<T> cols = matrix.col_range(window.first, window.count),
                          rows = matrix.row_range(window.first, window.count);
      multiply_on_right(context, cols.row_range(block.first, window.first - block.first), right);
      if (!wants_form) continue;
      multiply_on_right(context, cols.row_range(0, block.first), right);
      multiply_on_left(context, rows.cols_from(window.end()), left);
    }
    multiply_on_right(context, q.col_range(window.first, window.count), left);
    multiply_on_right(context, z.col_range(window.first, window.count), right);
  }
};

/// The rotation on the right that takes the row [x y] to [0 r].
template <Scalar T>
Givens<T> clearing_first(T x, T y) {
  return {y, -x};
}

/// α/β, where β is not negative.
template <Scalar T>
struct Eigenvalue {
  Complex<T> alpha;
  Real<T> beta;
};

/// Of the block at i in a generalized Schur form. Of a pair, it is the one with the positive imaginary part.
template <Scalar T>
Eigenvalue<T> eigenvalue_of_block(const MatrixView<T>& a, const MatrixView<T>& b, Index i);

/// Whether A − λ·B is singular to working precision, however it is scaled, for each of several λ.
template <Scalar T>
bool is_singular_pencil(const Context& context, const MatrixView<const T>& a, const MatrixView<const T>& b);

/// Permutes the pencil so that it is triangular outside the block that is returned, and starts Q and Z (LAPACK: ggbal).
template <Scalar T>
Range isolate_eigenvalues(const Equivalence<T>& e);

/// Makes B triangular in a block, below and left of which both are zero. Infinite eigenvalues split off at the bottom,
/// and the rest of the block is returned.
template <Scalar T>
Range split_off_infinite(const Equivalence<T>& e, Range block);

/// Only makes B triangular there, and keeps the order of its columns.
template <Scalar T>
void make_b_triangular(const Equivalence<T>& e, Range block);

/// Makes A a Hessenberg matrix in such a block, and keeps B triangular (LAPACK: gghrd).
template <Scalar T>
void reduce_to_hessenberg_triangular(const Equivalence<T>& e, Range block);

/// Brings such a block on to Schur form, and tells whether that converged (LAPACK: hgeqz).
template <Scalar T>
bool iterate_to_schur(const Equivalence<T>& e, Range block);

/// Makes the 2×2 block at i triangular; or if it is real and its eigenvalues are not, makes B's part diagonal and
/// positive (LAPACK: lagv2).
template <Scalar T>
void standardize(const Equivalence<T>& e, Index i);

/// As for a Schur form (LAPACK: tgexc).
template <Scalar T>
bool move_up(const Equivalence<T>& e, Range block, Index to);

}  // namespace tilework::linalg
