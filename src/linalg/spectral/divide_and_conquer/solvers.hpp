// The eigenvalues of a tridiagonal matrix, and the singular values of a bidiagonal one. Both solvers leave the values
// in `main`, and return whether they converged. They also fill the matrices of vectors, which must have contiguous
// columns, unless those are empty.
#pragma once

#include "linalg/spectral/reduction/reductions.hpp"

namespace tilework::linalg {

/// `absolute`: errors are relative to the largest value (divide and conquer). `relative`: as far as possible, each
/// error is relative to its own value (QR iteration, on the host). Singular values alone are always `relative`.
enum class Accuracy { absolute, relative };

/// T = Z·Λ·Zᵀ, in ascending order (LAPACK: stedc). With a GPU context, Z lies on that GPU and is not empty.
template <RealScalar R>
bool decompose_tridiagonal(const Context& context, TwoDiagonals& t, const MatrixView<R>& z,
                           Accuracy accuracy = Accuracy::absolute);

/// B = U·Σ·Vᵀ, in descending order (LAPACK: bdsdc). Divide and conquer needs both U and V.
template <RealScalar R>
bool decompose_bidiagonal(const Context& context, TwoDiagonals& b, const MatrixView<R>& u, const MatrixView<R>& v,
                          Accuracy accuracy);

/// Room for an n×n real matrix that is to be embedded in `destination`: that itself, if it will do.
template <Scalar T>
class RealBasis : private std::optional<Work<Real<T>>>, public MatrixView<Real<T>> {
 public:
  RealBasis(const Context& context, Index n, const MatrixView<T>& destination) {
    if constexpr (RealScalar<T>) {
      if (destination.row_stride() == 1 && destination.cols() >= n) {
        MatrixView<T>::operator=(destination.block(0, 0, n, n));
        return;
      }
    }
    MatrixView<Real<T>>::operator=(this->emplace(context, n, n));
  }
};

}  // namespace tilework::linalg
