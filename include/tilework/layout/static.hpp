// Layouts known at compile time. Static<L> is an empty type that carries the ordinary value L. An operation on static
// arguments runs the ordinary algebra in the compiler, and an offset costs the few shifts and adds that one would write
// by hand. With any argument that is not static, the others convert to their values.
#pragma once

#include <utility>

#include <tilework/layout/algebra.hpp>
#include <tilework/layout/parse.hpp>

namespace tilework::layout {

template <Layout Value>
struct Static {
  static constexpr Layout value() { return Value; }
  // NOLINTBEGIN(google-explicit-constructor)
  constexpr operator Layout() const { return Value; }
  constexpr operator Tiler() const { return Value; }
  // NOLINTEND(google-explicit-constructor)

  static constexpr int rank() { return std::integral_constant<int, Value.rank()>(); }
  static constexpr Index size() { return std::integral_constant<Index, Value.size()>(); }
  static constexpr Index cosize() { return std::integral_constant<Index, Value.cosize()>(); }

  /// The offset of one index, or of one index for each mode. Nothing is checked at run time.
  template <std::integral... I>
    requires(sizeof...(I) == 1 || sizeof...(I) == Value.rank())
  constexpr Index operator()(I... index) const {
    if constexpr (sizeof...(I) == 1) {
      return from_mode<0>(static_cast<std::make_unsigned_t<decltype(+index)>>(index)...);
    } else {
      return by_mode(std::make_integer_sequence<int, sizeof...(I)>(), index...);
    }
  }

 private:
  template <int... K>
  static constexpr Index by_mode(std::integer_sequence<int, K...> /*modes*/, auto... index) {
    return (Static<Value[K]>()(index) + ...);
  }

  /// Works in the index's own width, which in a GPU kernel is usually 32 bits.
  template <int K, class Unsigned>
  static constexpr Index from_mode(Unsigned index) {
    constexpr Mode mode = detail::radix_of(Value)[K];
    constexpr bool is_last = K + 1 == detail::radix_of(Value).size();
    if constexpr (is_last || mode.extent > std::numeric_limits<std::make_signed_t<Unsigned>>::max() * 2ULL + 1) {
      return static_cast<Index>(index) * mode.stride;
    } else {
      constexpr auto extent = static_cast<Unsigned>(mode.extent);
      return static_cast<Index>(index % extent) * mode.stride + from_mode<K + 1>(index / extent);
    }
  }
};

/// A tiler known at compile time: `StaticTiler<Tiler{4, 8}>()`.
template <Tiler Value>
struct StaticTiler {
  static constexpr Tiler value() { return Value; }
  constexpr operator Tiler() const { return Value; }  // NOLINT(google-explicit-constructor)
};

template <Swizzle Value>
struct StaticSwizzle {
  constexpr Index operator()(Index offset) const {
    constexpr Swizzle swizzle = Value;
    return swizzle(offset);
  }
};

template <class T>
concept IsStatic = std::is_empty_v<T> && requires { Tiler(T::value()); };

/// Defines the overload of an operation for static arguments.
#define TILEWORK_STATIC_OVERLOAD(operation)                    \
  template <IsStatic... Arguments>                             \
  constexpr auto operation(const Arguments&... /*unused*/) {   \
    return Static<layout::operation(Arguments::value()...)>(); \
  }
TILEWORK_STATIC_OVERLOAD(make_layout)
TILEWORK_STATIC_OVERLOAD(coalesce)
TILEWORK_STATIC_OVERLOAD(filter)
TILEWORK_STATIC_OVERLOAD(composition)
TILEWORK_STATIC_OVERLOAD(right_inverse)
TILEWORK_STATIC_OVERLOAD(left_inverse)
TILEWORK_STATIC_OVERLOAD(logical_divide)
TILEWORK_STATIC_OVERLOAD(zipped_divide)
TILEWORK_STATIC_OVERLOAD(tiled_divide)
TILEWORK_STATIC_OVERLOAD(logical_product)
TILEWORK_STATIC_OVERLOAD(zipped_product)
TILEWORK_STATIC_OVERLOAD(tiled_product)
#undef TILEWORK_STATIC_OVERLOAD

// These take their second argument as a template argument, and keep a static layout static and a dynamic one dynamic.

template <Index Bound, Layout A>
constexpr auto complement(Static<A> /*a*/) {
  return Static<complement(A, Bound)>();
}

template <int K, Layout A>
constexpr auto mode(Static<A> /*a*/) {
  return Static<A[K]>();
}
template <int K>
constexpr Layout mode(const Layout& a) {
  return a[K];
}

template <Tuple Coordinate, Layout A>
constexpr auto slice(Static<A> /*a*/) {
  return Static<slice(A, Coordinate)>();
}
template <Tuple Coordinate>
constexpr Layout slice(const Layout& a) {
  return slice(a, Tuple(Coordinate));
}

namespace detail {
struct ParsedLiteral {
  consteval ParsedLiteral(const char* text) : layout(parse(text)) {}  // NOLINT(google-explicit-constructor)
  Layout layout;
};
}  // namespace detail

inline namespace literals {
/// "(4,8):(8,1)"_layout
template <detail::ParsedLiteral Text>
constexpr auto operator""_layout() {
  return Static<Text.layout>();
}
}  // namespace literals

}  // namespace tilework::layout
