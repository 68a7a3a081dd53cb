// The calls of the primitives' benchmark that have functors of their own, and so need the GPU's compiler.
#pragma once

#include <tilework/array/array.hpp>

namespace tilework::bench {

/// SplitMix64's finaliser: integers over their whole range, or floats in [−1, 1).
template <class T>
struct Random {
  constexpr T operator()(Index i) const {
    std::uint64_t z = (static_cast<std::uint64_t>(i) + 1) * 0x9e3779b97f4a7c15;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
    const auto bits = static_cast<std::int32_t>((z ^ z >> 27) * 0x94d049bb133111eb >> 32);
    return std::integral<T> ? static_cast<T>(bits) : static_cast<T>(static_cast<float>(bits) * 0x1p-31F);
  }
};

struct IsPositive {
  template <class T>
  constexpr bool operator()(T x) const {
    return x > 0;
  }
};

/// Item i becomes `Random<T>()(i)`.
template <class T>
void fill_randomly(const Context& context, const VectorView<T>& items);

template <class T>
void select_positive(const Context& context, const VectorView<T>& items, const VectorView<T>& kept,
                     const VectorView<Index>& count);

}  // namespace tilework::bench
