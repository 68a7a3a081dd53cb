// A test for NaN that takes any type.
#pragma once

#include <tilework/parallel/number.hpp>

namespace tilework::detail {

template <class T>
constexpr bool is_nan(const T& x) {
  if constexpr (FloatingNumber<T> || std::floating_point<T>) {
    return __builtin_isnan(static_cast<Accumulator<T>>(x));
  } else {
    return false;
  }
}

}  // namespace tilework::detail
