// Numbers with one problem in each SIMD lane.
#pragma once

#include "runtime/cpu/simd.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilework::HWY_NAMESPACE {

template <Scalar T>
using Mask = hn::Mask<Tag<T>>;

/// One element of every problem.
template <Scalar T>
struct Many {
  using R = Real<T>;

  HWY_INLINE Many() {}  // An implicit one would not be compiled for this instruction set, which NEON's vectors need.

  HWY_INLINE static Many of(R real) {
    Many x;
    x.part[parts<T> - 1] = zero<R>();
    x.part[0] = broadcast(real);
    return x;
  }

  HWY_INLINE Vec<R> magnitude() const {
    return RealScalar<T> ? hn::Abs(part[0]) : hn::Add(hn::Abs(part[0]), hn::Abs(part[parts<T> - 1]));
  }

  HWY_INLINE Many conjugated() const {
    Many x = *this;
    if constexpr (ComplexScalar<T>) x.part[1] = hn::Neg(part[1]);
    return x;
  }

  HWY_INLINE void subtract_product(const Many& a, const Many& b) {
    part[0] = hn::NegMulAdd(a.part[0], b.part[0], part[0]);
    if constexpr (ComplexScalar<T>) {
      part[0] = hn::MulAdd(a.part[1], b.part[1], part[0]);
      part[1] = hn::NegMulAdd(a.part[1], b.part[0], hn::NegMulAdd(a.part[0], b.part[1], part[1]));
    }
  }

  HWY_INLINE Many over(Vec<R> divisor) const {
    Many x;
    for (int p = 0; p < parts<T>; ++p) x.part[p] = hn::Div(part[p], divisor);
    return x;
  }

  /// A true division, so that equal rows cancel exactly. A complex one is scaled so that nothing overflows.
  HWY_INLINE Many over(const Many& divisor) const {
    if constexpr (ComplexScalar<T>) {
      const Vec<R> size = hn::Max(hn::Abs(divisor.part[0]), hn::Abs(divisor.part[1]));
      const Many x = over(size), q = divisor.over(size);
      const auto inner = [&](Vec<R> a, Vec<R> b)
                             TILEWORK_INLINED { return hn::Add(hn::Mul(a, q.part[0]), hn::Mul(b, q.part[1])); };
      Many product;
      product.part[0] = inner(x.part[0], x.part[1]);
      product.part[1] = inner(x.part[1], hn::Neg(x.part[0]));
      return product.over(inner(q.part[0], q.part[1]));
    } else {
      return over(divisor.part[0]);
    }
  }

  HWY_INLINE Many unless(Mask<T> mask, const Many& other) const {
    Many x;
    for (int p = 0; p < parts<T>; ++p) x.part[p] = hn::IfThenElse(mask, other.part[p], part[p]);
    return x;
  }

  Vec<R> part[parts<T>];
};

template <Scalar T>
constexpr Index width = lanes<Real<T>>;

template <Scalar T>
HWY_INLINE Many<T> operator+(Many<T> x, const Many<T>& y) {
  for (int p = 0; p < parts<T>; ++p) x.part[p] = hn::Add(x.part[p], y.part[p]);
  return x;
}

template <Scalar T>
HWY_INLINE Many<T> operator-(Many<T> x, const Many<T>& y) {
  for (int p = 0; p < parts<T>; ++p) x.part[p] = hn::Sub(x.part[p], y.part[p]);
  return x;
}

template <Scalar T>
HWY_INLINE Many<T> operator-(Many<T> x) {
  for (int p = 0; p < parts<T>; ++p) x.part[p] = hn::Neg(x.part[p]);
  return x;
}

/// Y is complex only if X is.
template <Scalar X, Scalar Y>
HWY_INLINE Many<X> operator*(const Many<X>& x, const Many<Y>& y) {
  Many<X> product;
  for (int p = 0; p < parts<X>; ++p) product.part[p] = hn::Mul(x.part[p], y.part[0]);
  if constexpr (ComplexScalar<Y>) {
    product.part[0] = hn::NegMulAdd(x.part[1], y.part[1], product.part[0]);
    product.part[1] = hn::MulAdd(x.part[0], y.part[1], product.part[1]);
  }
  return product;
}

template <Scalar T>
HWY_INLINE Many<T> operator/(const Many<T>& x, const Many<Real<T>>& y) {
  return x.over(y.part[0]);
}

/// A real number as a T.
template <Scalar T>
HWY_INLINE Many<T> many(Vec<T> real) {
  Many<T> x = Many<T>::of(0);
  x.part[0] = real;
  return x;
}

/// |x|²
template <Scalar T>
HWY_INLINE Many<Real<T>> square_of(const Many<T>& x) {
  const Vec<T> real = hn::Mul(x.part[0], x.part[0]);
  return many<Real<T>>(RealScalar<T> ? real : hn::MulAdd(x.part[parts<T> - 1], x.part[parts<T> - 1], real));
}

/// The square root, with the sign of `like`.
template <RealScalar R>
HWY_INLINE Many<R> root_of(const Many<R>& x, const Many<R>& like = Many<R>::of(1)) {
  return many<R>(hn::CopySign(hn::Sqrt(x.part[0]), like.part[0]));
}

/// Whether the magnitude is at most `bound`.
template <Scalar T>
HWY_INLINE Mask<T> is_within(const Many<T>& x, Real<T> bound = 0) {
  return hn::Le(x.magnitude(), broadcast(bound));
}

}  // namespace tilework::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
