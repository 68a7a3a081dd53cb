// The instructions that add several narrow products into each 32-bit lane. Lanes travel as floats whatever they hold.
//
// Processors of one instruction set differ in which they have. So they are written in assembly, which lets them be
// compiled beside the others, and asked for at run time.
#pragma once

#if defined(__x86_64__)
#include <cpuid.h>
#else
#include <sys/auxv.h>
#endif

#include "blas/gemm/cpu/tile.hpp"
#include "blas/mixed/kernels.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilework::HWY_NAMESPACE {

using namespace blas;

using Words = Vec<float>;
using Integers = hn::ScalableTag<std::int32_t>;

#if defined(__x86_64__)
/// Tests a feature bit of CPUID's leaf 7. Asking takes microseconds in a virtual machine.
template <unsigned Subleaf, int Register, int Bit>
bool has_feature() {
  static const bool answer = [] {
    unsigned found[4]{};
    return __get_cpuid_count(7, Subleaf, found, found + 1, found + 2, found + 3) != 0 &&
           (found[Register] >> Bit & 1) != 0;
  }();
  return answer;
}
#endif

struct Bf16Dots {
  static constexpr Encoding a = Encoding::bf16_pairs, b = a;
  static constexpr bool is_compiled = HWY_TARGET == HWY_AVX3 || HWY_ARCH_ARM;

#if defined(__x86_64__)
  static bool is_available() { return has_feature<1, 0, 5>(); }
  template <class V>
  static HWY_INLINE V add_products(V x, V y, V sum) {
    asm("vdpbf16ps %2, %1, %0" : "+v"(sum.raw) : "v"(x.raw), "v"(y.raw));
    return sum;
  }
#else
  static bool is_available() { return (getauxval(AT_HWCAP2) & HWCAP2_BF16) != 0; }
  static HWY_INLINE Words add_products(Words x, Words y, Words sum) {
    asm(".arch armv8.2-a+dotprod+bf16\n bfdot %0.4s, %1.8h, %2.8h" : "+w"(sum.raw) : "w"(x.raw), "w"(y.raw));
    return sum;
  }
#endif
};

struct I8Dots {
  /// x86 multiplies only unsigned bytes by signed ones.
  static constexpr Encoding a = HWY_ARCH_X86 ? Encoding::offset_i8_quads : Encoding::i8_quads, b = Encoding::i8_quads;
  static constexpr bool is_compiled = HWY_TARGET != HWY_SSSE3;

#if defined(__x86_64__)
  static bool is_available() { return HWY_TARGET == HWY_AVX3 ? has_feature<0, 2, 11>() : has_feature<1, 0, 4>(); }
  template <class V>
  static HWY_INLINE V add_products(V x, V y, V sum) {
    if constexpr (sizeof(V) == 64) {  // NOLINT(bugprone-branch-clone): the encodings differ.
      asm("vpdpbusd %2, %1, %0" : "+v"(sum.raw) : "v"(x.raw), "v"(y.raw));
    } else {
      asm("%{vex%} vpdpbusd %2, %1, %0" : "+x"(sum.raw) : "x"(x.raw), "x"(y.raw));
    }
    return sum;
  }
#else
  static bool is_available() { return (getauxval(AT_HWCAP) & HWCAP_ASIMDDP) != 0; }
  static HWY_INLINE Words add_products(Words x, Words y, Words sum) {
    asm(".arch armv8.2-a+dotprod+bf16\n sdot %0.4s, %1.16b, %2.16b" : "+w"(sum.raw) : "w"(x.raw), "w"(y.raw));
    return sum;
  }
#endif
};

/// Every processor has these.
struct I16Dots {
  static constexpr Encoding a = Encoding::i16_pairs, b = a;
  static constexpr bool is_compiled = true;

  static bool is_available() { return true; }
  static HWY_INLINE Words add_products(Words x, Words y, Words sum) {
    const Integers d;
    const hn::Repartition<std::int16_t, Integers> narrow;
    auto second = hn::Zero(d);
    const auto first =
        hn::ReorderWidenMulAccumulate(d, hn::BitCast(narrow, x), hn::BitCast(narrow, y), hn::Zero(d), second);
    auto total = hn::BitCast(Tag<float>(), hn::Add(hn::BitCast(d, sum), hn::RearrangeToOddPlusEven(first, second)));
#if defined(__x86_64__)
    asm("" : "+v"(total.raw));  // Keeps the compiler from reordering the sums, which would spill them.
#endif
    return total;
  }
};

}  // namespace tilework::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
