// The element types that arithmetic works on, and the few operations that treat real and complex alike.
#pragma once

#include <complex>
#include <concepts>
#include <cstdint>
#include <limits>
#include <string_view>

namespace tilework {

/// Every size, stride and offset.
using Index = std::int64_t;

template <class T>
concept RealScalar = std::same_as<T, float> || std::same_as<T, double>;

template <class T>
concept ComplexScalar = std::same_as<T, std::complex<float>> || std::same_as<T, std::complex<double>>;

template <class T>
concept Scalar = RealScalar<T> || ComplexScalar<T>;

namespace detail {
/// A struct, because g++ and Clang would mangle a bare `decltype` differently in function signatures.
template <class T>
struct RealOf {
  using Type = decltype(std::real(T{}));
};
}  // namespace detail

/// The type of a scalar's real part.
template <Scalar T>
using Real = typename detail::RealOf<T>::Type;

/// The largest relative error of one rounding: 2⁻⁵³ in double precision.
template <Scalar T>
inline constexpr Real<T> unit_roundoff = std::numeric_limits<Real<T>>::epsilon() / 2;

template <Scalar T>
inline constexpr std::string_view scalar_name =
    RealScalar<T> ? (sizeof(T) == 4 ? "f32" : "f64") : (sizeof(T) == 8 ? "c64" : "c128");

/// Unlike std::conj, leaves a real number real.
template <class T>
constexpr T conjugate(const T& x) {
  if constexpr (ComplexScalar<T>) {
    return {x.real(), -x.imag()};
  } else {
    return x;
  }
}

template <Scalar T>
bool is_finite(const T& x) {
  return std::isfinite(std::real(x)) && std::isfinite(std::imag(x));
}

}  // namespace tilework
