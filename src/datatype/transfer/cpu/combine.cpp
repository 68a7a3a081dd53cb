// Element-wise operations, as plain loops that the compiler vectorises for each instruction set.
#include <cstring>

#include "datatype/transfer/kernels.hpp"
#include "runtime/cpu/simd.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilework::HWY_NAMESPACE {
namespace {

using datatype::Combine;

template <Operation Op, class T>
HWY_INLINE T apply(T a, T b) {
  if constexpr (Op == Operation::sum) return static_cast<T>(a + b);
  if constexpr (Op == Operation::product && detail::is_complex<T>) {
    return {a.real() * b.real() - a.imag() * b.imag(), a.real() * b.imag() + a.imag() * b.real()};
  } else if constexpr (Op == Operation::product) {
    return static_cast<T>(1U * a * b);  // Keeps 16-bit factors from being promoted to a signed int.
  }
  if constexpr (Op == Operation::min) return b < a || b != b ? b : a;
  if constexpr (Op == Operation::max) return b > a || b != b ? b : a;
  if constexpr (Op == Operation::logical_and) return (a != 0) & (b != 0);
  if constexpr (Op == Operation::logical_or) return (a | b) != 0;
  if constexpr (Op == Operation::logical_xor) return (a != 0) != (b != 0);
  if constexpr (Op == Operation::bitwise_and) return a & b;
  if constexpr (Op == Operation::bitwise_or) return a | b;
  if constexpr (Op == Operation::bitwise_xor) return a ^ b;
}

template <Operation Op, class T>
void combine(std::byte* HWY_RESTRICT into, const std::byte* HWY_RESTRICT from, Index bytes) {
  for (Index i = 0; i < bytes / size_of<T>; ++i) {
    T a;
    T b;
    std::memcpy(&a, into + i * size_of<T>, sizeof a);
    std::memcpy(&b, from + i * size_of<T>, sizeof b);
    a = apply<Op>(a, b);
    std::memcpy(into + i * size_of<T>, &a, sizeof a);
  }
}

template <class T, Operation... Ops>
Combine among(Operation operation) {
  Combine found = nullptr;
  ((found = operation == Ops ? combine<Ops, T> : found), ...);
  return found;
}

template <class T>
Combine find_for(Operation operation) {
  using enum Operation;
  if constexpr (detail::is_complex<T>) {
    return among<T, sum, product>(operation);
  } else if constexpr (std::floating_point<T>) {
    return among<T, sum, product, min, max>(operation);
  } else {
    // Only the order depends on the sign. The rest is unsigned, and so wraps around.
    if (const Combine ordering = among<T, min, max>(operation)) return ordering;
    return among<std::make_unsigned_t<T>, sum, product, logical_and, logical_or, logical_xor, bitwise_and, bitwise_or,
                 bitwise_xor>(operation);
  }
}

template <class... T>
Combine find_among(Element element, Operation operation) {
  if (element == Element::byte || element == Element::boolean) element = Element::u8;
  Combine found = nullptr;
  ((found = element == element_of<T> ? find_for<T>(operation) : found), ...);
  return found;
}

constexpr auto find_combine = find_among<std::int8_t, std::int16_t, std::int32_t, std::int64_t, std::uint8_t,
                                         std::uint16_t, std::uint32_t, std::uint64_t, float, double, long double,
                                         std::complex<float>, std::complex<double>, std::complex<long double>>;

}  // namespace
}  // namespace tilework::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

TILEWORK_PROVIDE_KERNELS(datatype::CombineKernels, {.find = HWY_NAMESPACE::find_combine});
