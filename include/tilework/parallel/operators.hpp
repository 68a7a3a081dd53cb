// Operators and orders that the primitives recognise, and run as SIMD kernels when the items are numbers.
#pragma once

#include <functional>
#include <optional>

#include <tilework/base/operation.hpp>
#include <tilework/parallel/number.hpp>

namespace tilework {

namespace detail {
template <class T>
constexpr bool is_nan(const T& x) {
  if constexpr (FloatingNumber<T> || std::floating_point<T>) {
    return __builtin_isnan(static_cast<Accumulator<T>>(x));
  } else {
    return false;
  }
}
}  // namespace detail

/// Sums and products of integers wrap around.
using Sum = std::plus<>;
using Product = std::multiplies<>;

/// These two give a NaN if they meet one.
struct Min {
  template <class T>
  constexpr T operator()(const T& a, const T& b) const {
    return b < a || detail::is_nan(b) ? b : a;
  }
};
struct Max {
  template <class T>
  constexpr T operator()(const T& a, const T& b) const {
    return a < b || detail::is_nan(b) ? b : a;
  }
};

/// In both orders −0 equals +0, and all NaNs are equal and come last.
struct Ascending {
  template <class A, class B>
  constexpr bool operator()(const A& a, const B& b) const {
    if constexpr (FloatingNumber<A> && FloatingNumber<B>) return !(a >= b) & !detail::is_nan(a);
    return static_cast<bool>(a < b) || (detail::is_nan(b) && !detail::is_nan(a));
  }
};
struct Descending {
  template <class A, class B>
  constexpr bool operator()(const A& a, const B& b) const {
    if constexpr (FloatingNumber<A> && FloatingNumber<B>) return !(a <= b) & !detail::is_nan(a);
    return static_cast<bool>(b < a) || (detail::is_nan(b) && !detail::is_nan(a));
  }
};

/// Equal in those orders.
struct Same {
  template <class T>
  constexpr bool operator()(const T& a, const T& b) const {
    return static_cast<bool>(a == b) | (detail::is_nan(a) & detail::is_nan(b));
  }
};

namespace detail {

template <class Operator, template <class> class Standard, class T>
inline constexpr bool is_standard = std::same_as<Operator, Standard<void>> || std::same_as<Operator, Standard<T>>;

/// The operation that an operator performs on Ts, if it is one that we know.
template <class Operator, class T>
inline constexpr std::optional<Operation> known_operation = []() -> std::optional<Operation> {
  if (is_standard<Operator, std::plus, T>) return Operation::sum;
  if (is_standard<Operator, std::multiplies, T>) return Operation::product;
  if (std::same_as<Operator, Min>) return Operation::min;
  if (std::same_as<Operator, Max>) return Operation::max;
  if (is_standard<Operator, std::bit_and, T>) return Operation::bitwise_and;
  if (is_standard<Operator, std::bit_or, T>) return Operation::bitwise_or;
  if (is_standard<Operator, std::bit_xor, T>) return Operation::bitwise_xor;
  return std::nullopt;
}();

template <class Less, class T>
inline constexpr bool is_descending = std::same_as<Less, Descending> || is_standard<Less, std::greater, T>;

/// Whether the precompiled sorts can stand in for a comparator.
template <class Less, class T>
inline constexpr bool is_known_order =
    Number<T> && (std::same_as<Less, Ascending> || is_standard<Less, std::less, T> || is_descending<Less, T>);

}  // namespace detail
}  // namespace tilework
