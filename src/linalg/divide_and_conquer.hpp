// All the values of two diagonals, which are left in `main`, and their vectors if the matrices for those, which have
// contiguous columns, are not empty. Both return whether they converged.
#pragma once

#include "linalg/reduce.hpp"

namespace tilework {

/// A merge of smaller parts than this takes the host less time than its trips to a GPU would.
inline constexpr Index largest_part_on_host = 128;

/// Whether each value is accurate to roundings of the largest, by divide and conquer, or as far as possible to its own,
/// by QR iteration on the host. Values without vectors are always the second.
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

}  // namespace tilework
