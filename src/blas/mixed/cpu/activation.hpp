// Activations of whole vectors. Each keeps NaN, and none makes a subnormal number on its way to a normal one.
#pragma once

#include "runtime/cpu/simd.hpp"
// After highway.h.
#include <hwy/contrib/math/math-inl.h>

HWY_BEFORE_NAMESPACE();
namespace tilework::HWY_NAMESPACE {

template <RealScalar R>
HWY_INLINE Vec<R> relu(Vec<R> x) {
  return hn::IfThenZeroElse(hn::Lt(x, zero<R>()), x);
}

/// The normal distribution's tail is Φ(−x) = exp(−x²/2)·t·P(2t − 1), with t = 4/(4 + x). These are the coefficients of
/// P, highest first: Chebyshev interpolants up to the `end` at which the tail underflows.
template <RealScalar R>
struct NormalTail;
template <>
struct NormalTail<float> {
  static constexpr float end = 13;
  static constexpr float coefficients[]{0.000116435002F, -0.000418196566F, -0.000912670289F,
                                        0.00190154607F,  0.0151059229F,    0.0466273878F,
                                        0.0967839923F,   0.151974291F,     0.188821286F};
};
template <>
struct NormalTail<double> {
  static constexpr double end = 37.5;
  static constexpr double coefficients[]{
      -5.7264642396060786e-10, 3.0040175667780653e-9, -1.7936222522454608e-9,  -1.9042912202608526e-8,
      3.5920508372101779e-8,   6.6566283549759191e-8, -2.5283675665545122e-7,  -1.5707035850650261e-7,
      1.4786866459342258e-6,   1.7920488940894772e-7, -8.7857238747446023e-6,  -4.7711569320150731e-7,
      5.777364185635691e-5,    3.3336092247525009e-5, -0.00040770460305976189, -0.00086992309368093611,
      0.0018850472409108415,   0.015099143722844783,  0.046630464489938505,    0.096784350185551162,
      0.1519741604929728,      0.18882128260393788};
};

/// x·Φ(x) = max(x, 0) − |x|·Φ(−|x|)
template <RealScalar R>
HWY_INLINE Vec<R> gelu(Vec<R> x) {
  const auto is_near = hn::Lt(hn::Abs(x), broadcast(NormalTail<R>::end));
  const Vec<R> size = hn::IfThenElseZero(is_near, hn::Abs(x));
  const Vec<R> t = hn::Div(broadcast<R>(4), hn::Add(size, broadcast<R>(4)));
  const Vec<R> u = hn::MulAdd(t, broadcast<R>(2), broadcast<R>(-1));
  Vec<R> polynomial = zero<R>();
  TILEWORK_UNROLL_FULLY
  for (const R coefficient : NormalTail<R>::coefficients)
    polynomial = hn::MulAdd(polynomial, u, broadcast(coefficient));
  const Vec<R> bell = hn::Exp(Tag<R>(), hn::Mul(hn::Mul(size, size), broadcast<R>(-0.5)));
  return hn::NegMulAdd(hn::Mul(hn::Mul(size, t), polynomial), bell, relu<R>(x));
}

/// x/(1 + e⁻ˣ) = max(x, 0) − |x|·e/(1 + e), with e = exp(−|x|)
template <RealScalar R>
HWY_INLINE Vec<R> silu(Vec<R> x) {
  constexpr R end = sizeof(R) == 4 ? 87 : 708;
  const Vec<R> size = hn::IfThenElseZero(hn::Lt(hn::Abs(x), broadcast(end)), hn::Abs(x));
  const Vec<R> e = hn::Exp(Tag<R>(), hn::Neg(size));
  return hn::NegMulAdd(size, hn::Div(e, hn::Add(e, broadcast<R>(1))), relu<R>(x));
}

}  // namespace tilework::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
