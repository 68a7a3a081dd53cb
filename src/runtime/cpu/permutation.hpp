// Permutations of one vector that are chosen at run time.
#pragma once

#include <array>

#include "runtime/cpu/simd.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilework::HWY_NAMESPACE {

/// A permutation of the lanes of D, which must be either 16 one-byte lanes or lanes of 4 bytes.
template <class D>
class Permutation {
 public:
  /// For each lane of the result, the lane that it comes from.
  HWY_INLINE explicit Permutation(const std::uint8_t* sources) {
    const auto narrow = hn::LoadU(hn::Rebind<std::uint8_t, D>(), sources);
    if constexpr (moves_bytes) {
      sources_ = narrow;
    } else {
      sources_ = hn::PromoteTo(D(), narrow);
    }
  }

  template <class V>
  HWY_INLINE hn::Vec<D> operator()(V v) const {
    if constexpr (moves_bytes) {
      return hn::TableLookupBytes(hn::BitCast(D(), v), sources_);
    } else {
      return hn::TableLookupLanes(hn::BitCast(D(), v), hn::IndicesFromVec(D(), sources_));
    }
  }

 private:
  static constexpr bool moves_bytes = sizeof(hn::TFromD<D>) == 1;
  hn::Vec<D> sources_;
};

template <class D>
HWY_INLINE std::uint64_t bits_of(D d, hn::Mask<D> mask) {
  std::uint64_t bits = 0;
  hn::StoreMaskBits(d, mask, reinterpret_cast<std::uint8_t*>(&bits));
  return bits;
}

/// A population count. SSSE3 has no such instruction, so up to four bits are looked up in a constant of 16 nibbles.
template <Index Bits>
HWY_INLINE Index count_chosen(std::uint64_t choice) {
  return Bits <= 4 ? 0x4332322132212110 >> 4 * choice & 15 : __builtin_popcountll(choice);
}

/// For each choice of items, the permutation of their parts that puts the chosen ones first and the others last.
template <int Items, int Parts>
inline constexpr auto partitions = [] {
  std::array<std::array<std::uint8_t, Items * Parts>, 1 << Items> table{};
  for (int choice = 0; choice < 1 << Items; ++choice) {
    int next = 0;
    for (const int wanted : {1, 0}) {
      for (int part = 0; part < Items * Parts; ++part) {
        if ((choice >> part / Parts & 1) == wanted) table[choice][next++] = static_cast<std::uint8_t>(part);
      }
    }
  }
  return table;
}();

/// More lanes would need too large a table.
template <class D>
inline constexpr bool has_partitions = hn::MaxLanes(D()) <= 8;

/// Moves the chosen lanes, of 4 or 8 bytes, to the front. Highway 1.0.3's own tables for this are local variables,
/// which g++ copies at every call.
template <class T, class D = hn::ScalableTag<T>>
HWY_INLINE hn::Vec<D> chosen_first(hn::Vec<D> v, std::uint64_t choice) {
  if constexpr (has_partitions<D>) {
    constexpr int items = hn::MaxLanes(D());
    using Part = std::conditional_t<items * sizeof(T) == 16, std::uint8_t, std::uint32_t>;
    const auto& sources = partitions<items, sizeof(T) / sizeof(Part)>[choice];
    return hn::BitCast(D(), Permutation<hn::ScalableTag<Part>>(sources.data())(v));
  } else {
    return hn::Compress(v, hn::LoadMaskBits(D(), reinterpret_cast<const std::uint8_t*>(&choice)));
  }
}

/// Like `chosen_first`, and the other lanes follow the chosen ones in some order.
template <class D>
HWY_INLINE hn::Vec<D> partitioned(D d, hn::Vec<D> v, hn::Mask<D> chosen) {
#if HWY_TARGET == HWY_AVX3
  if constexpr (!has_partitions<D>) {  // Highway has no compression that keeps the lanes beyond.
    const __m512i others = _mm512_mask_compress_epi32(v.raw, hn::Not(chosen).raw, v.raw);
    return {_mm512_mask_compress_epi32(hn::Reverse(d, hn::Vec<D>{others}).raw, chosen.raw, v.raw)};
  }
#endif
  return chosen_first<hn::TFromD<D>>(v, bits_of(d, chosen));
}

}  // namespace tilework::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
