// The dense steps in one front: [A11 A12; A21 A22], of which only A11's rows and columns may be pivots.
#pragma once

#include <tilework/linalg/outcome.hpp>
#include <tilework/runtime/context.hpp>

#include "sparse/matrix/columns.hpp"

namespace tilework::sparse {

/// Elimination moves the pivots that it accepts to the front of A11. The others are delayed, and stay up to date.
template <Scalar T>
struct DenseFront {
  Index pivots() const { return panel.cols(); }
  Index border() const { return panel.rows() - panel.cols(); }

  /// [A11; A21], which becomes L. For LU the top also holds U11.
  MatrixView<T> panel;
  /// For LU: A12ᵀ, which becomes U12ᵀ.
  MatrixView<T> upper;
  /// The unknown that each row and each column of A11 stands for. A symmetric front has one list.
  Id *rows, *cols;
};

struct Elimination {
  Index count = 0;
  /// Its index is the unknown at fault.
  Outcome outcome = {};
};

/// One row of the block diagonal D.
template <Scalar T>
struct DiagonalRow {
  T diagonal = 0;
  /// In a 2×2 block, the other unknown and the element in its column.
  T cross = 0;
  Id partner = none;
};

struct Pivoting {
  /// No multiplier exceeds the inverse of this.
  double threshold = 0.01;
  /// Whether the mirror image of an element is its conjugate.
  bool is_hermitian = true;
};

template <Scalar T>
T image_of(T x, bool is_hermitian) {
  return is_hermitian ? conjugate(x) : x;
}

template <Scalar T>
Elimination eliminate_cholesky(const Context& context, const DenseFront<T>& front);

/// A zero column gives a zero in D and a singular outcome, and the elimination goes on. `d` is indexed by unknown.
template <Scalar T>
Elimination eliminate_ldl(const Context& context, const DenseFront<T>& front, const Pivoting& pivoting,
                          DiagonalRow<T>* d);

template <Scalar T>
Elimination eliminate_lu(const Context& context, const DenseFront<T>& front, double threshold);

/// Factors A11 by the dense LU, and only then looks at the multipliers. Returns false, with the front spoiled, if one
/// is too large.
template <Scalar T>
bool try_eliminating_all(const Context& context, const DenseFront<T>& front, double threshold);

}  // namespace tilework::sparse
