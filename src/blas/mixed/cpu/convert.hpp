// `convert` on runs of numbers. The plain loop becomes SIMD code; the processor has better for a few pairs of types.
#pragma once

#include <tilework/base/number_format.hpp>

#include "runtime/cpu/lanes.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilework::HWY_NAMESPACE {

inline constexpr bool converts_halves = HWY_TARGET != HWY_SSSE3;

/// Converts whole vectors, if there is an instruction for it, and returns how many numbers that was.
template <class To, class From>
HWY_INLINE Index convert_vectors(const From* from, Index count, To* to) {
  const Tag<float> d;
  [[maybe_unused]] const hn::Rebind<hwy::float16_t, Tag<float>> halves;
  Index i = 0;
  if constexpr (converts_halves && std::same_as<From, Half> && std::same_as<To, float>) {
    for (; i + lanes<float> <= count; i += lanes<float>) {
      store(hn::PromoteTo(d, load_as<hn::Vec<decltype(halves)>>(from + i)), to + i);
    }
  } else if constexpr (converts_halves && std::same_as<From, float> && std::same_as<To, Half>) {
    for (; i + lanes<float> <= count; i += lanes<float>) store_to(to + i, hn::DemoteTo(halves, load(from + i)));
  } else if constexpr (std::same_as<From, float> && std::same_as<To, std::int8_t>) {
    const hn::Rebind<To, Tag<float>> bytes;
    for (; i + lanes<float> <= count; i += lanes<float>) {
      const Vec<float> x = load(from + i);
      hn::StoreU(hn::DemoteTo(bytes, hn::NearestInt(hn::IfThenZeroElse(hn::IsNaN(x), x))), bytes, to + i);
    }
  }
  return i;
}

template <class To, class From>
HWY_INLINE void convert_run(const From* __restrict from, Index count, To* __restrict to) {
  for (Index i = convert_vectors(from, count, to); i < count; ++i) to[i] = convert<To>(from[i]);
}

}  // namespace tilework::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
