// What every CPU kernel starts from. The build compiles a kernel file once for each instruction set, and the file puts
// its code between HWY_BEFORE_NAMESPACE() and HWY_AFTER_NAMESPACE(), in namespace tilework::HWY_NAMESPACE. Only that
// region uses the wider instructions, so inline functions shared with other files stay safe on every processor.
#pragma once

#include <hwy/highway.h>

#include <tilework/base/detail/arithmetic.hpp>

#include "runtime/dispatch.hpp"

/// Publishes this compilation's `value`, a constant of the type `Table`. Used at global scope.
#define TILEWORK_PROVIDE_KERNELS(Table, value) \
  template <>                                  \
  constinit const tilework::Table              \
      tilework::runtime::Compiled<tilework::Table, tilework::Isa::TILEWORK_KERNEL_ISA>::table = value

#if !TILEWORK_ADDRESS_SANITIZER
/// Unrolls a loop of constant length completely, so that the arrays it indexes can live in registers.
#define TILEWORK_UNROLL_FULLY _Pragma("GCC unroll 32")
/// For a lambda that is part of an inner loop.
#define TILEWORK_INLINED __attribute__((always_inline))
#else
// Under the sanitizer nothing lives in registers, and multiplying its checks takes the compiler minutes a file.
#define TILEWORK_UNROLL_FULLY
#define TILEWORK_INLINED
#undef HWY_INLINE
#define HWY_INLINE inline
#endif

HWY_BEFORE_NAMESPACE();
namespace tilework::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

inline constexpr int vector_registers = HWY_TARGET == HWY_AVX3 || HWY_ARCH_ARM ? 32 : 16;

/// A vector of T holds complex numbers as they lie in memory: real and imaginary parts in alternate lanes.
template <Scalar T>
using Tag = hn::ScalableTag<Real<T>>;
template <Scalar T>
using Vec = hn::Vec<Tag<T>>;

/// Lanes in one T, and Ts in one vector.
template <Scalar T>
inline constexpr int parts = ComplexScalar<T> ? 2 : 1;
template <Scalar T>
inline constexpr Index lanes = static_cast<Index>(hn::MaxLanes(Tag<T>())) / parts<T>;

template <Scalar T>
HWY_INLINE const Real<T>* as_real(const T* p) {
  return reinterpret_cast<const Real<T>*>(p);
}
template <Scalar T>
HWY_INLINE Real<T>* as_real(T* p) {
  return reinterpret_cast<Real<T>*>(p);
}

template <Scalar T>
HWY_INLINE Vec<T> zero() {
  return hn::Zero(Tag<T>());
}
template <RealScalar R>
HWY_INLINE Vec<R> broadcast(R x) {
  return hn::Set(Tag<R>(), x);
}
template <Scalar T>
HWY_INLINE Vec<T> load(const T* p) {
  return hn::LoadU(Tag<T>(), as_real(p));
}
template <Scalar T>
HWY_INLINE void store(Vec<T> v, T* p) {
  hn::StoreU(v, Tag<T>(), as_real(p));
}

/// Selects the first `count` Ts of a vector.
template <Scalar T>
HWY_INLINE auto first(Index count) {
  return hn::FirstN(Tag<T>(), static_cast<std::size_t>(count * parts<T>));
}

// Only AVX-512's masked accesses are both quick and sure not to fault beyond the mask. Elsewhere a partial vector is
// moved in halves, quarters and so on. The count is cast to one byte: otherwise Highway's FirstN tests for a larger
// one, and the compiler makes two versions of each loop.

template <class D>
HWY_INLINE hn::Vec<D> load_lanes(D d, const hn::TFromD<D>* p, Index count) {
  constexpr Index half = hn::MaxLanes(D()) / 2;
  if constexpr (!HWY_MEM_OPS_MIGHT_FAULT) {
    return hn::MaskedLoad(hn::FirstN(d, static_cast<std::uint8_t>(count)), d, p);
  } else if constexpr (half == 0) {
    return hn::Zero(d);
  } else {
    const hn::Half<D> h;
    if (count < half) return hn::ZeroExtendVector(d, load_lanes(h, p, count));
    return hn::Combine(d, load_lanes(h, p + half, count - half), hn::LoadU(h, p));
  }
}

template <class D>
HWY_INLINE void store_lanes(hn::Vec<D> v, D d, hn::TFromD<D>* p, Index count) {
  constexpr Index half = hn::MaxLanes(D()) / 2;
  if constexpr (!HWY_MEM_OPS_MIGHT_FAULT) {
    hn::BlendedStore(v, hn::FirstN(d, static_cast<std::uint8_t>(count)), d, p);
  } else if constexpr (half > 0) {
    const hn::Half<D> h;
    if (count < half) return store_lanes(hn::LowerHalf(h, v), h, p, count);
    hn::StoreU(hn::LowerHalf(h, v), h, p);
    store_lanes(hn::UpperHalf(h, v), h, p + half, count - half);
  }
}

/// Loads min(count, lanes) elements and zeros the rest, touching no memory beyond them.
template <Scalar T>
HWY_INLINE Vec<T> load_up_to(const T* p, Index count) {
  return count >= lanes<T> ? load(p) : load_lanes(Tag<T>(), as_real(p), count * parts<T>);
}

/// `load_up_to` for an inner loop, where `count` is at most a vector: no branch if a masked load will do.
template <Scalar T>
HWY_INLINE Vec<T> load_first(const T* p, Index count) {
  return HWY_MEM_OPS_MIGHT_FAULT ? load_up_to(p, count) : load_lanes(Tag<T>(), as_real(p), count * parts<T>);
}

/// Stores min(count, lanes) elements, touching no memory beyond them.
template <Scalar T>
HWY_INLINE void store_up_to(Vec<T> v, T* p, Index count) {
  if (count >= lanes<T>) return store(v, p);
  store_lanes(v, Tag<T>(), as_real(p), count * parts<T>);
}

/// Exchanges the real and imaginary part of each complex number.
template <class V>
HWY_INLINE V swap_parts(V v) {
  return hn::Reverse2(hn::DFromV<V>(), v);
}

/// `real` in the lanes of real parts, `imaginary` in the others.
template <RealScalar R>
HWY_INLINE Vec<R> alternate(R real, R imaginary) {
  return hn::OddEven(broadcast(imaginary), broadcast(real));
}

/// A scalar spread over registers, ready to multiply vectors of T.
template <Scalar T>
class Factor {
 public:
  Factor() = default;
  HWY_INLINE explicit Factor(T x) : real_(broadcast(std::real(x))) {
    if constexpr (ComplexScalar<T>) imaginary_ = alternate(-x.imag(), x.imag());
  }

  /// x·v
  HWY_INLINE Vec<T> times(Vec<T> v) const {
    if constexpr (ComplexScalar<T>) return hn::MulAdd(imaginary_, swap_parts(v), hn::Mul(real_, v));
    return hn::Mul(real_, v);
  }

  /// from − x·v
  HWY_INLINE Vec<T> subtract_times(Vec<T> v, Vec<T> from) const {
    from = hn::NegMulAdd(real_, v, from);
    if constexpr (ComplexScalar<T>) return hn::NegMulAdd(imaginary_, swap_parts(v), from);
    return from;
  }

 private:
  Vec<T> real_;
  Vec<T> imaginary_;
};

/// from − x·v for one element, rounded exactly as Factor::subtract_times rounds it.
template <Scalar T>
HWY_INLINE T subtract_times(T x, T v, T from) {
  if constexpr (ComplexScalar<T>) {
    return {subtract_times(-x.imag(), v.imag(), subtract_times(x.real(), v.real(), from.real())),
            subtract_times(x.imag(), v.real(), subtract_times(x.real(), v.imag(), from.imag()))};
  } else if constexpr (HWY_NATIVE_FMA) {
    return std::fma(-x, v, from);
  } else {
    return from - x * v;
  }
}

}  // namespace tilework::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
