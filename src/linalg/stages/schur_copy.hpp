// Copies of a Schur form as LAPACK's callers give it: with anything below its blocks, and of any size.
#pragma once

#include "linalg/spectral/schur/schur.hpp"

namespace tilework::stages {

/// T with double precision.
template <Scalar T>
using Wide = std::conditional_t<ComplexScalar<T>, std::complex<double>, double>;

/// A copy, with its zeros, of a Schur form or of its adjoint with both axes reversed, which is a Schur form too. With
/// `has_pairs` false it is a copy of the upper triangle.
template <Scalar To>
class SchurCopy : public linalg::Work<To> {
 public:
  template <Scalar T>
  SchurCopy(const Context& context, const MatrixView<const T>& t, bool is_flipped = false,
            bool has_pairs = RealScalar<T>)
      : linalg::Work<To>(context, t.rows(), t.rows()) {
    const Index n = t.rows();
    for (Index j = 0; j < n; ++j) {
      To* const column = this->pointer(0, j);
      const Index stored = std::min(j + (has_pairs ? 2 : 1), n);
      for (Index i = 0; i < stored; ++i)
        column[i] = To(is_flipped ? conjugate(*t.pointer(n - 1 - j, n - 1 - i)) : *t.pointer(i, j));
      std::fill(column + stored, column + n, To{});
    }
  }
};

/// The power of two of a finite matrix's largest element, given that element.
inline int exponent_of(double largest) { return largest == 0 ? 0 : std::ilogb(largest); }

}  // namespace tilework::stages
