// The one problem that the GEMM engine solves. Every level-3 routine is phrased in it.
#pragma once

#include <tilework/array/copy.hpp>
#include <tilework/base/detail/arithmetic.hpp>
#include <tilework/blas/detail/band.hpp>
#include <tilework/blas/gemm.hpp>
#include <tilework/runtime/context.hpp>

namespace tilework {

// These serve this layer and all above it.
using detail::Band;
using detail::for_each_block;
using detail::Range;

}  // namespace tilework

namespace tilework::blas {

/// C = α·A·B + β·C, on the part of C within `band`.
template <Scalar T>
struct Product {
  T alpha;
  MatrixView<const T> a;
  MatrixView<const T> b;
  T beta;
  MatrixView<T> c;
  Band band = {};

  Index rows() const { return c.rows(); }
  Index cols() const { return c.cols(); }
  Index depth() const { return a.cols(); }

  /// Cᵀ = α·Bᵀ·Aᵀ + β·Cᵀ
  Product transposed() const {
    return {alpha, b.transposed(), a.transposed(), beta, c.transposed(), band.transposed()};
  }

  Product block(Range i, Range j) const {
    return {alpha,
            a.row_range(i.first, i.count),
            b.col_range(j.first, j.count),
            beta,
            c.block(i.first, j.first, i.count, j.count),
            band.from(i.first, j.first)};
  }

  /// Some terms of the sum. All but the first add to what is already in C.
  Product terms(Range p) const {
    return {alpha, a.col_range(p.first, p.count), b.row_range(p.first, p.count), p.first == 0 ? beta : T{1}, c, band};
  }
};

/// How long sums are cut.
enum class Cuts {
  /// As suits the whole product, which may then share a sum among threads.
  by_shape,
  /// The same for any columns, so that the bits of a column do not depend on which others are in the call.
  fixed,
};

/// Computes the product on the context's device.
template <Scalar T>
void multiply(const Context& context, const Product<T>& product);

/// C = β·C within the band. If β is 0, C is not read.
template <Scalar T>
void scale_matrix(const Context& context, T beta, const MatrixView<T>& c, Band band = {}) {
  if (beta != T{1}) multiply<T>(context, {0, c.col_range(0, 0), c.row_range(0, 0), beta, c, band});
}

/// Zeros the imaginary parts that rounding has left on the diagonal of a Hermitian result.
template <Scalar T>
void make_diagonal_real(const Context& context, const MatrixView<T>& c) {
  if (RealScalar<T> || c.empty()) return;
  const VectorView<T> diagonal = c.diagonal();
  Real<T>* const imaginary_parts = reinterpret_cast<Real<T>*>(diagonal.data()) + 1;
  unchecked::fill(context, vector_view(imaginary_parts, diagonal.size(), 2 * diagonal.stride(0), c.device()), 0);
}

}  // namespace tilework::blas
