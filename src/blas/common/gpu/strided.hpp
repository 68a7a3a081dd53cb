// Scalars and matrix views as kernels see them.
#pragma once

#include <tilework/blas/gpu/elements.hpp>

#include "blas/gemm/product.hpp"

namespace tilework::blas::gpu {

using detail::gpu::is_pair;
using simt::experimental::multiply_add;
template <RealScalar R>
using Pair = simt::experimental::Complex<R>;

template <class T>
using Number = typename detail::gpu::InKernel<std::remove_const_t<T>>::Type;

template <RealScalar R>
constexpr R real(R x) {
  return x;
}
template <RealScalar R>
constexpr R real(Pair<R> x) {
  return x.real;
}
template <RealScalar R>
constexpr R imag(R /*x*/) {
  return 0;
}
template <RealScalar R>
constexpr R imag(Pair<R> x) {
  return x.imag;
}

template <class K>
using RealOf = decltype(gpu::real(K()));

/// A real K has no imaginary part to take.
template <class K>
constexpr K number(RealOf<K> real_part, [[maybe_unused]] RealOf<K> imaginary_part = 0) {
  if constexpr (is_pair<K>) {
    return {real_part, imaginary_part};
  } else {
    return real_part;
  }
}

template <class K>
constexpr K conj(K x) {
  return number<K>(real(x), -imag(x));
}
template <class K>
constexpr K negated(K x) {
  return number<K>(-real(x), -imag(x));
}
template <class K>
constexpr K scaled(K x, RealOf<K> factor) {
  return number<K>(real(x) * factor, imag(x) * factor);
}
template <class K>
constexpr K divided(K x, RealOf<K> divisor) {
  return number<K>(real(x) / divisor, imag(x) / divisor);
}
template <class K>
constexpr bool is_zero(K x) {
  return real(x) == 0 && imag(x) == 0;
}
template <class K>
constexpr RealOf<K> square(K x) {
  return is_pair<K> ? real(x) * real(x) + imag(x) * imag(x) : real(x) * real(x);
}

/// |re| + |im|, and the larger of the two.
template <class K>
TILEWORK_DEVICE RealOf<K> magnitude(K x) {
  return is_pair<K> ? std::abs(real(x)) + std::abs(imag(x)) : std::abs(real(x));
}
template <class K>
TILEWORK_DEVICE RealOf<K> larger_part(K x) {
  return std::abs(real(x)) < std::abs(imag(x)) || imag(x) != imag(x) ? std::abs(imag(x)) : std::abs(real(x));
}

/// sum − x·y
template <class K>
TILEWORK_DEVICE K subtract_times(K x, K y, K sum) {
  return multiply_add(negated(x), y, sum);
}

/// x/y. For complex numbers that is Smith's formula, which does not overflow early.
template <class K>
TILEWORK_DEVICE K quotient(K x, K y) {
  if constexpr (is_pair<K>) {
    if (std::abs(y.real) < std::abs(y.imag)) {
      x = {x.imag, -x.real};
      y = {y.imag, -y.real};
    }
    const RealOf<K> ratio = y.imag / y.real;
    return divided(K{x.real + x.imag * ratio, x.imag - x.real * ratio}, y.real + y.imag * ratio);
  } else {
    return x / y;
  }
}

struct Add {
  template <class K>
  constexpr K operator()(K x, K y) const {
    return x + y;
  }
};

/// The maximum of two numbers, which is NaN if either is.
struct Larger {
  template <class R>
  constexpr R operator()(R x, R y) const {
    return y > x || y != y ? y : x;
  }
};

template <class K>
struct Strided {
  K* data;
  Index rows, cols, row_stride, col_stride;
  bool is_conjugated = false;

  /// An element as it is stored, and as it is meant.
  constexpr K& at(Index i, Index j = 0) const { return data[i * row_stride + j * col_stride]; }
  constexpr K operator()(Index i, Index j = 0) const { return is_conjugated ? conj(at(i, j)) : at(i, j); }

  constexpr Strided block(Index i, Index j, Index row_count, Index col_count) const {
    return {data + i * row_stride + j * col_stride, row_count, col_count, row_stride, col_stride, is_conjugated};
  }
  constexpr Strided col(Index j) const { return block(0, j, rows, 1); }
  constexpr Strided cols_from(Index j) const { return block(0, j, rows, cols - j); }
  constexpr Strided transposed() const { return {data, cols, rows, col_stride, row_stride, is_conjugated}; }
  /// With the last row first.
  constexpr Strided upside_down() const {
    return {data + (rows - 1) * row_stride, rows, cols, -row_stride, col_stride, is_conjugated};
  }
};

template <class T, int Rank>
TILEWORK_HOST_DEVICE Strided<Number<T>> strided(const View<T, Rank>& a) {
  return {reinterpret_cast<Number<T>*>(const_cast<std::remove_const_t<T>*>(a.data())),
          a.rows(),
          a.cols(),
          a.row_stride(),
          a.col_stride(),
          a.is_conjugated()};
}

}  // namespace tilework::blas::gpu
