// The running softmax (Milakov and Gimelshein, 2018): weights are relative to the largest score so far, and what has
// been summed is scaled down when a larger one comes.
#pragma once

#include "runtime/cpu/simd.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilework::HWY_NAMESPACE {

inline constexpr float minus_infinity = -std::numeric_limits<float>::infinity();
/// Stands for the largest of no scores. It is finite, so that its difference from a hidden score is not NaN.
inline constexpr float no_score = std::numeric_limits<float>::lowest();

/// eˣ for x ≤ 0 or NaN. It is 0 below 2⁻¹⁰⁰, so that the products that follow are not subnormal, which is slow.
HWY_INLINE Vec<float> exp_of_negative(Vec<float> x) {
  constexpr float rounder = 0x1.8p23F;  // Adding it leaves the nearest integer in the lowest bits.
  const Vec<float> shifted = hn::MulAdd(x, broadcast(1.44269504F), broadcast(rounder));
  const Vec<float> n = hn::Sub(shifted, broadcast(rounder));
  const Vec<float> r = hn::NegMulAdd(n, broadcast(-2.12194440e-4F), hn::NegMulAdd(n, broadcast(0.693359375F), x));
  // A least-squares fit at Chebyshev points for |r| ≤ ln(2)/2, whose error is below float's rounding.
  Vec<float> series = broadcast(0.00137511501F);
  TILEWORK_UNROLL_FULLY
  for (const float coefficient : {0.00836898759F, 0.0416695438F, 0.166665182F, 0.499999881F, 1.0F, 1.0F}) {
    series = hn::MulAdd(series, r, broadcast(coefficient));
  }
  const hn::RebindToSigned<Tag<float>> integers;
  const auto power = hn::ShiftLeft<23>(hn::Add(hn::BitCast(integers, shifted), hn::Set(integers, 127)));
  return hn::IfThenZeroElse(hn::Lt(x, broadcast(-69.3F)), hn::Mul(series, hn::BitCast(Tag<float>(), power)));
}

}  // namespace tilework::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
