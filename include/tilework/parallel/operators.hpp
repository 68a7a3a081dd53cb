// Operators and orders that the primitives recognise, and run as SIMD kernels when the items are numbers.
#pragma once

#include <functional>
#include <optional>
#include <utility>

#include <tilework/base/operation.hpp>
#include <tilework/parallel/detail/is_nan.hpp>
#include <tilework/parallel/number.hpp>
#include <tilework/parallel/sequence.hpp>

namespace tilework {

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

namespace detail {
/// Compares tuples part by part, so that an order's rule for NaNs holds inside them too.
template <std::size_t K = 0, class Less, class A, class B>
constexpr bool parts_precede(const Less& less, const A& a, const B& b) {
  if constexpr (K == std::tuple_size_v<A>) {
    return false;
  } else {
    if (less(std::get<K>(a), std::get<K>(b))) return true;
    return !less(std::get<K>(b), std::get<K>(a)) && parts_precede<K + 1>(less, a, b);
  }
}

template <bool IsDescending>
struct NansLast {
  template <class A, class B>
  constexpr bool operator()(const A& a, const B& b) const {
    if constexpr (TupleLike<A>) {
      return parts_precede(*this, a, b);
    } else if constexpr (FloatingNumber<A> && FloatingNumber<B>) {
      const bool is_number = !is_nan(a);
      const bool may_precede = !(IsDescending ? a <= b : a >= b);
      return is_number & may_precede;
    } else if constexpr (Number<A> && Number<B> && std::integral<A> && std::integral<B> && !std::same_as<A, B>) {
      return IsDescending ? std::cmp_less(+b, +a) : std::cmp_less(+a, +b);
    } else {
      return static_cast<bool>(IsDescending ? b < a : a < b) || (is_nan(b) && !is_nan(a));
    }
  }
};
}  // namespace detail

/// In both orders −0 equals +0, and all NaNs are equal and come last. Tuples are compared part by part.
using Ascending = detail::NansLast<false>;
using Descending = detail::NansLast<true>;

/// Equality under `Ascending` and `Descending`: −0 equals +0, and NaN equals NaN.
struct Same {
  template <class T>
  constexpr bool operator()(const T& a, const T& b) const {
    if constexpr (detail::TupleLike<T>) {
      return same_parts(a, b, std::make_index_sequence<std::tuple_size_v<T>>());
    } else {
      const bool are_equal = a == b;
      const bool nans[]{detail::is_nan(a), detail::is_nan(b)};
      return are_equal | (nans[0] & nans[1]);
    }
  }

 private:
  template <class T, std::size_t... K>
  constexpr bool same_parts(const T& a, const T& b, std::index_sequence<K...> /*parts*/) const {
    return ((*this)(std::get<K>(a), std::get<K>(b)) && ...);
  }
};

namespace detail {

/// What a binary search gives: a query's lower or upper bound, or whether it is met at the lower.
enum class Bound { lower, upper, is_met };

/// Whether an item lies before a query's lower or upper bound.
template <bool IsUpper, class Less, class T, class Query>
constexpr bool comes_before(const Less& less, const T& item, const Query& query) {
  if constexpr (IsUpper) {
    return !less(query, item);
  } else {
    return less(item, query);
  }
}

/// An operation on numbers that have it.
template <class T>
constexpr T combine(Operation operation, T a, T b) {
  if (operation == Operation::min) return Min()(a, b);
  if (operation == Operation::max) return Max()(a, b);
  if constexpr (std::integral<T>) {
    using Wrapping = std::make_unsigned_t<decltype(a + b)>;
    if (operation == Operation::sum) return static_cast<T>(static_cast<Wrapping>(a) + static_cast<Wrapping>(b));
    if (operation == Operation::product) return static_cast<T>(static_cast<Wrapping>(a) * static_cast<Wrapping>(b));
    return static_cast<T>(operation == Operation::bitwise_and  ? a & b
                          : operation == Operation::bitwise_or ? a | b
                                                               : a ^ b);
  } else {
    return operation == Operation::sum ? a + b : a * b;
  }
}

/// Subtracts numbers in the type of the result, where integers wrap around, so that a scan undoes it.
template <class Result, class T, class Difference>
constexpr Result difference_of(const T& a, const T& b, const Difference& difference) {
  if constexpr (!std::same_as<Difference, std::minus<>> || !Number<T> || !Number<Result>) {
    return item_cast<Result>(difference(a, b));
  } else if constexpr (std::integral<T> && std::integral<Result>) {
    using Unsigned = std::make_unsigned_t<Result>;
    return static_cast<Result>(static_cast<Unsigned>(a) - static_cast<Unsigned>(b));
  } else {
    using Wide = std::common_type_t<Accumulator<T>, Accumulator<Result>>;
    return static_cast<Result>(static_cast<Wide>(a) - static_cast<Wide>(b));
  }
}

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
