// How the layout algebra fails: at compile time with an error, on the host with an exception, in a kernel with a trap.
#pragma once

#include <string>
#include <type_traits>

#include <tilework/base/error.hpp>
#include <tilework/base/scalar.hpp>

namespace tilework::layout::detail {

template <class Part>
std::string spell(const Part& part) {
  if constexpr (std::is_integral_v<Part>) {
    return std::to_string(part);
  } else if constexpr (std::is_constructible_v<std::string, Part>) {
    return std::string(part);
  } else {
    return to_string(part);
  }
}

template <class... Parts>
[[noreturn]] TILEWORK_HOST_DEVICE void refuse([[maybe_unused]] const Parts&... message) {
#if !TILEWORK_IN_GPU_KERNEL
  throw Error((spell(message) + ...));
#elif defined(__clang__) && !defined(__NVCC__)
  __builtin_trap();
#else
  __trap();
#endif
}

template <class... Parts>
constexpr void require(bool holds, const Parts&... message) {
  if (!holds) refuse(message...);
}

/// a·b + c. On the host, refuses a result whose magnitude does not fit an Index.
constexpr Index multiply_add(Index a, Index b, Index c = 0) {
#if TILEWORK_IN_GPU_KERNEL
  return a * b + c;
#else
  // nvcc cannot evaluate __builtin_mul_overflow in a constant expression.
  __extension__ const auto result = __int128{a} * b + c;
  require(-INT64_MAX <= result && result <= INT64_MAX, "layout: a size or an offset overflows 64 bits");
  return static_cast<Index>(result);
#endif
}

}  // namespace tilework::layout::detail
