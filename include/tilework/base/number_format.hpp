// The element types of products, as run-time values, and the conversions between them.
#pragma once

#include <array>
#include <cmath>
#include <tuple>

#include <tilework/base/api.hpp>
#include <tilework/base/scalar.hpp>
#include <tilework/base/small_float.hpp>

namespace tilework {

enum class NumberFormat : std::uint8_t { f64, f32, c128, c64, f16, bf16, e4m3, e5m2, i8, i32 };

namespace detail {
inline constexpr std::array number_format_names{"f64",  "f32",  "c128", "c64", "f16",
                                                "bf16", "e4m3", "e5m2", "i8",  "i32"};
}  // namespace detail

constexpr std::string_view to_string(NumberFormat format) {
  return detail::number_format_names[static_cast<int>(format)];
}

template <NumberFormat Format>
using TypeOf = std::tuple_element_t<static_cast<int>(Format),
                                    std::tuple<double, float, std::complex<double>, std::complex<float>, Half, BFloat16,
                                               Float8E4M3, Float8E5M2, std::int8_t, std::int32_t>>;

namespace detail {
/// The index of T's format in NumberFormat, or negative if it has none.
template <class T, int Number = number_format_names.size() - 1>
inline constexpr int format_number =
    std::same_as<T, TypeOf<static_cast<NumberFormat>(Number)>> ? Number : format_number<T, Number - 1>;
template <class T>
inline constexpr int format_number<T, -1> = -1;
}  // namespace detail

template <class T>
concept HasFormat = detail::format_number<T> >= 0;

template <HasFormat T>
inline constexpr auto format_of = static_cast<NumberFormat>(detail::format_number<T>);

/// Returns `visit(T())` for the type T that `format` names.
template <class Visit>
decltype(auto) with_format(NumberFormat format, const Visit& visit) {
  using enum NumberFormat;
  // clang-format off
  switch (format) {  // NOLINTBEGIN(bugprone-branch-clone)
    case f64: return visit(TypeOf<f64>());
    case f32: return visit(TypeOf<f32>());
    case c128: return visit(TypeOf<c128>());
    case c64: return visit(TypeOf<c64>());
    case f16: return visit(TypeOf<f16>());
    case bf16: return visit(TypeOf<bf16>());
    case e4m3: return visit(TypeOf<e4m3>());
    case e5m2: return visit(TypeOf<e5m2>());
    case i8: return visit(TypeOf<i8>());
    default: return visit(TypeOf<i32>());
  }  // NOLINTEND(bugprone-branch-clone)
  // clang-format on
}

/// In bytes.
constexpr Index element_size(NumberFormat format) {
  using enum NumberFormat;
  if (format == c128) return 16;
  return format == f64 || format == c64    ? 8
         : format == f32 || format == i32  ? 4
         : format == f16 || format == bf16 ? 2
                                           : 1;
}
constexpr bool is_complex_format(NumberFormat format) {
  return format == NumberFormat::c64 || format == NumberFormat::c128;
}
constexpr bool is_float8(NumberFormat format) { return format == NumberFormat::e4m3 || format == NumberFormat::e5m2; }

namespace detail {
/// Every conversion is possible but that which would drop an imaginary part.
template <class From, class To>
concept ConvertsTo = ComplexScalar<To> || !ComplexScalar<From>;
}  // namespace detail

/// The nearest To, with ties to even. Integers and 8-bit floats saturate, and NaN becomes the integer 0.
template <HasFormat To, detail::ConvertsTo<To> From>
TILEWORK_HOST_DEVICE inline To convert(From x) {
  if constexpr (std::same_as<To, From>) {
    return x;
  } else if constexpr (!Scalar<From>) {
    return convert<To>(
        static_cast<std::conditional_t<sizeof(From) == 4 && !std::same_as<To, float>, double, float>>(x));
  } else if constexpr (ComplexScalar<To>) {
    return To(static_cast<Real<To>>(std::real(x)), static_cast<Real<To>>(std::imag(x)));
  } else if constexpr (std::integral<To> || sizeof(To) == 1) {
    using Wide = std::conditional_t<sizeof(To) == 4, double, From>;
    const Wide least = std::numeric_limits<To>::lowest();  // NOLINT(bugprone-signed-char-misuse)
    const Wide most = std::numeric_limits<To>::max();      // NOLINT(bugprone-signed-char-misuse)
    const Wide limited = std::min(std::max<Wide>(x, least), most);
    if constexpr (std::integral<To>) return static_cast<To>(std::rint(x == x ? limited : 0));
    return To(limited);
  } else {
    return To(x);
  }
}

}  // namespace tilework
