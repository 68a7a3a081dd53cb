// Reading and writing elements whose type is a run-time value, in a kernel.
#pragma once

#include <tilework/blas/detail/dispatch.hpp>
#include <tilework/simt/launch.hpp>
#include <tilework/simt/matrix_atoms.hpp>

namespace tilework::detail::gpu {

using namespace simt::experimental;
using simt::experimental::Complex;  // Not the alias of that name in linalg.

template <class T>
inline constexpr bool is_pair = false;
template <class R>
inline constexpr bool is_pair<Complex<R>> = true;

/// The type that a kernel uses for T.
template <class T>
struct InKernel {
  using Type = T;
};
template <class R>
struct InKernel<std::complex<R>> {
  using Type = Complex<R>;
};

template <NumberFormat Format>
using KernelType = typename InKernel<TypeOf<Format>>::Type;

template <class T>
inline constexpr NumberFormat kernel_format = format_of<T>;
template <class R>
inline constexpr NumberFormat kernel_format<Complex<R>> = format_of<std::complex<R>>;

/// Calls `visit(T())` for the type of `format`. Only the formats in `Possible` are compiled.
template <unsigned Possible, int Number = 0, class Visit>
TILEWORK_DEVICE void visit_format(NumberFormat format, const Visit& visit) {
  if constexpr ((Possible >> Number & 1) != 0) {
    constexpr auto candidate = static_cast<NumberFormat>(Number);
    if (Possible >> Number == 1 || format == candidate) return visit(KernelType<candidate>());
  }
  if constexpr (Possible >> Number > 1) visit_format<Possible, Number + 1>(format, visit);
}

/// A set for `visit_format`.
template <class Condition>
constexpr unsigned formats_where(const Condition& holds) {
  unsigned set = 0;
  for (unsigned k = 0; k < number_format_names.size(); ++k) set |= holds(static_cast<NumberFormat>(k)) ? 1U << k : 0;
  return set;
}

template <class To, class From>
TILEWORK_DEVICE To cast(From x, bool conjugates = false) {
  if constexpr (is_pair<From>) {
    using R = decltype(To::real);
    return {static_cast<R>(x.real), static_cast<R>(conjugates ? -x.imag : x.imag)};
  } else if constexpr (is_pair<To>) {
    return {cast<decltype(To::real)>(x), 0};
  } else if constexpr (std::integral<From> && std::integral<To> && sizeof(To) >= sizeof(From)) {
    return x;
  } else if constexpr (sizeof(From) < 4 && !std::same_as<From, To> && !std::same_as<To, float>) {
    return cast<To>(cast<float>(x));
  } else {
    return convert_quickly<To>(x);
  }
}

}  // namespace tilework::detail::gpu
