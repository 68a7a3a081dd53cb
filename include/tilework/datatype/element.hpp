// What a datatype is made of.
#pragma once

#include <bit>
#include <cstddef>
#include <string_view>

#include <tilework/base/api.hpp>
#include <tilework/base/operation.hpp>
#include <tilework/base/scalar.hpp>

namespace tilework {

/// The numbers are part of the flattened format. The last six are MPI's pairs: a C struct of a value and an int.
enum class Element {
  byte = 0,
  boolean = 1,
  i8 = 2,
  i16 = 3,
  i32 = 4,
  i64 = 5,
  u8 = 6,
  u16 = 7,
  u32 = 8,
  u64 = 9,
  f32 = 10,
  f64 = 11,
  long_double = 12,
  c64 = 13,
  c128 = 14,
  complex_long_double = 15,
  i16_int = 16,
  i32_int = 17,
  i64_int = 18,
  f32_int = 19,
  f64_int = 20,
  long_double_int = 21,
};

TILEWORK_API std::string_view to_string(Element element);

namespace detail {
template <class T>
inline constexpr bool is_complex = ComplexScalar<T> || std::same_as<T, std::complex<long double>>;
}

template <class T>
concept ElementType = (std::is_arithmetic_v<T> && (sizeof(T) <= 8 || std::same_as<T, long double>)) ||
                      detail::is_complex<T> || std::same_as<T, std::byte>;

template <ElementType T>
inline constexpr Element element_of = [] {
  const auto by_size = [](Element smallest, std::size_t bytes) {
    return static_cast<Element>(static_cast<int>(smallest) + std::countr_zero(sizeof(T) / bytes));
  };
  if (std::same_as<T, std::byte>) return Element::byte;
  if (std::same_as<T, bool>) return Element::boolean;
  if (std::integral<T>) return by_size(std::is_signed_v<T> ? Element::i8 : Element::u8, 1);
  return detail::is_complex<T> ? by_size(Element::c64, 8) : by_size(Element::f32, 4);
}();

}  // namespace tilework
