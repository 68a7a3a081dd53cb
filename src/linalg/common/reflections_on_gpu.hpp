// Reflectors that are found one at a time, with nothing but launches: the host never learns a τ. A product with τ·v
// takes the place of each multiplication by it.
#pragma once

#include "linalg/common/gpu/reflect.hpp"
#include "linalg/common/work.hpp"

namespace tilework::linalg::gpu {

template <Scalar T>
class Reflections {
 public:
  using Input = MatrixView<const T>;

  /// For vectors of at most `length` elements, and panels of at most `width` columns.
  Reflections(const Context& context, Index length, Index width)
      : context_(context), room_(context, length), weights_(context, width) {}

  /// Overwrites x with β and the rest of v, and also writes all of v. With `conjugates`, x is conjugated first.
  void reflect(const VectorView<T>& x, const VectorView<T>& v, const VectorView<T>& tau, bool conjugates = false) {
    scaled_ = room_.row_range(0, x.size());
    gpu::reflect<T>(context_, x, conjugates, v, scaled_.col(0), tau);
  }

  /// y = (A − L·Rᴴ)·τ·v, for the last reflector. Returns Rᴴ·τ·v.
  Input multiply(const Input& a, const Input& l, const Input& r, const MatrixView<T>& y) const {
    const MatrixView<T> weights = weights_.row_range(0, r.cols());
    assign(a, scaled_, y);
    assign(r.adjoint(), scaled_, weights);
    subtract(l, weights, y);
    return weights;
  }

  /// C = A·B, and C −= A·B.
  void assign(const Input& a, const Input& b, const MatrixView<T>& c) const {
    if (!c.empty()) blas::multiply<T>(context_, {1, a, b, 0, c});
  }
  void subtract(const Input& a, const Input& b, const MatrixView<T>& c) const {
    if (!c.empty() && !a.empty()) blas::multiply<T>(context_, {-1, a, b, 1, c});
  }

 private:
  const Context& context_;
  Work<T> room_, weights_;
  MatrixView<T> scaled_;
};

}  // namespace tilework::linalg::gpu
