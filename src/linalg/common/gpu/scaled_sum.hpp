// Sums of products with a vector that may be too large or too small to square, and whose parts different threads hold.
#pragma once

#include <bit>

#include "linalg/common/gpu/numbers.hpp"

namespace tilework::linalg::gpu {

template <RealScalar R>
struct FloatBits {
  using Bits = std::conditional_t<sizeof(R) == 4, std::uint32_t, std::uint64_t>;
  static constexpr int fraction = std::numeric_limits<R>::digits - 1, bias = std::numeric_limits<R>::max_exponent - 1;
};

/// 2ⁿ, or 0 if that is below the normal range.
template <RealScalar R>
TILEWORK_DEVICE R power_of_two(int n) {
  using Format = FloatBits<R>;
  return std::bit_cast<R>(static_cast<typename Format::Bits>(std::max(n + Format::bias, 0)) << Format::fraction);
}

/// The exponent of the largest part of any lane's x, within the range in which both 2ⁿ and 2⁻ⁿ are normal.
template <class K>
TILEWORK_DEVICE int largest_exponent(const simt::Warp& warp, K x) {
  using Format = FloatBits<RealOf<K>>;
  const auto own = static_cast<std::uint32_t>(std::bit_cast<typename Format::Bits>(larger_part(x)) >> Format::fraction);
  const int biased = static_cast<int>(warp.maximum(own & (2 * Format::bias + 1)));
  return std::min(std::max(biased, 1), 2 * Format::bias - 1) - Format::bias;
}

/// value·2^exponent. It has no padding, so that it is a short message.
template <class K>
struct ScaledSum {
  using Words = std::array<std::uint32_t, sizeof(K) / 4>;

  TILEWORK_DEVICE static ScaledSum of(K x, int exponent) { return {std::bit_cast<Words>(x), exponent}; }
  TILEWORK_DEVICE static ScaledSum zero() { return of(K(), -4 * FloatBits<RealOf<K>>::bias); }

  TILEWORK_DEVICE K value() const { return std::bit_cast<K>(words); }

  TILEWORK_DEVICE friend ScaledSum operator+(const ScaledSum& x, const ScaledSum& y) {
    const int larger = x.exponent < y.exponent ? y.exponent : x.exponent;
    return of(scaled(x.value(), power_of_two<RealOf<K>>(x.exponent - larger)) +
                  scaled(y.value(), power_of_two<RealOf<K>>(y.exponent - larger)),
              larger);
  }

  Words words;
  int exponent;
};

/// Each of 32 neighbouring lanes brings `Count` terms, and lane c gets the total of everyone's term c % Count. At each
/// step a lane hands half of its terms to a partner, so that all the sums take about as many shuffles as there are.
template <int Count, class Term>
TILEWORK_DEVICE auto transposed_sums(const simt::Warp& warp, const Term& term) {
  using K = decltype(term(0));
  const auto trade = [&](K lower, K upper, int distance) {
    const bool keeps_upper = (warp.lane() & distance) != 0;
    return (keeps_upper ? upper : lower) + warp.shuffle(keeps_upper ? lower : upper, warp.lane() ^ distance);
  };
  const auto every_other = [&](int first) {  // One half after the other, to take fewer registers.
    K sums[Count / 4];
    TILEWORK_UNROLL
    for (int c = 0; c < Count / 4; ++c)
      sums[c] = trade(term(2 * c + first), term(2 * c + first + Count / 2), Count / 2);
    TILEWORK_UNROLL
    for (int count = Count / 8; count > 0; count /= 2) {
      TILEWORK_UNROLL
      for (int c = 0; c < Count / 8; ++c) {
        if (c < count) sums[c] = trade(sums[c], sums[c + count], 2 * count);
      }
    }
    return sums[0];
  };
  const K even = every_other(0);
  K sum = trade(even, every_other(1), 1);
  TILEWORK_UNROLL
  for (int distance = Count; distance < 32; distance *= 2) sum = sum + warp.shuffle(sum, warp.lane() ^ distance);
  return sum;
}

}  // namespace tilework::linalg::gpu
