// A decoder walks along a panel of coded weights, and yields four terms at a time as vectors of floats.
#pragma once

#include "blas/gemm/cpu/tile.hpp"
#include "blas/mixed/cpu/convert.hpp"
#include "blas/weights/decoding.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilework::HWY_NAMESPACE {

using namespace blas;

inline constexpr Index panel_height = tile_rows<float>;
using FourTerms = Vec<float>[4];

using WideIntegers = hn::RebindToSigned<Tag<float>>;

/// A vector's worth of narrow integers, one in each lane.
template <class Integer>
HWY_INLINE hn::Vec<WideIntegers> load_widened(const void* from) {
  return hn::PromoteTo(WideIntegers(), hn::LoadU(hn::Rebind<Integer, Tag<float>>(), static_cast<const Integer*>(from)));
}

/// Weights are read once and in order, but the hardware's prefetcher stops at the end of each page.
template <Index Bytes>
HWY_INLINE void fetch_ahead(const void* place) {
  constexpr Index distance = 2 * kib;
  TILEWORK_UNROLL_FULLY
  for (Index offset = 0; offset < Bytes; offset += cache_line) prefetch_far(place, distance + offset);
}

template <Coding C, bool HasZeroPoints = false>
class ScaledDecoder {
 public:
  HWY_INLINE ScaledDecoder(const CodedPanel& panel, Index term)
      : codes_(static_cast<const std::int8_t*>(panel.elements) + term / terms_per_element(C) * panel_height),
        group_size_(panel.quantization.group_size.value()) {
    scales_ = panel.quantization.scales + panel.quantization.group_size.divide(term) * group_stride;
    left_in_group_ = group_size_ - term;
  }

  /// Vector v of one half of this step.
  HWY_INLINE void read(int half, int v, FourTerms& terms) const {
    const std::int8_t* const codes = codes_ + half * step_bytes / 2 + v * lanes<float>;
    TILEWORK_UNROLL_FULLY
    for (int t = 0; t < 4; ++t) {
      Vec<float> x = value_of(codes + t / terms_per_element(C) * panel_height, t % 2 == 1);
      if constexpr (HasZeroPoints) x = hn::Sub(x, load(scales_ + panel_height + v * lanes<float>));
      terms[t] = hn::Mul(x, load(scales_ + v * lanes<float>));
    }
  }

  HWY_INLINE void advance() {
    fetch_ahead<step_bytes>(codes_);
    codes_ += step_bytes;
    left_in_group_ -= decoding_step;
    if (left_in_group_ > 0) return;
    left_in_group_ = group_size_;
    scales_ += group_stride;
  }

 private:
  static constexpr Index step_bytes = decoding_step / terms_per_element(C) * panel_height;
  static constexpr Index group_stride = (HasZeroPoints ? 2 : 1) * panel_height;

  static HWY_INLINE Vec<float> value_of(const std::int8_t* codes, [[maybe_unused]] bool is_upper) {
    const Tag<float> d;
    [[maybe_unused]] const auto wide = load_widened<std::int8_t>(codes);
    if constexpr (C == Coding::i8) {
      return hn::ConvertTo(d, wide);
    } else if constexpr (C == Coding::i4) {
      return hn::ConvertTo(d, is_upper ? hn::ShiftRight<4>(wide) : hn::ShiftRight<28>(hn::ShiftLeft<28>(wide)));
    } else if constexpr (C == Coding::e2m1) {
      return e2m1_values(is_upper ? hn::ShiftRight<4>(wide) : wide);
    } else {
      return fp8_values(codes);
    }
  }

  /// Of the lowest four bits.
  static HWY_INLINE Vec<float> e2m1_values(hn::Vec<WideIntegers> codes) {
    const WideIntegers d;
#if HWY_TARGET == HWY_AVX2 || HWY_TARGET == HWY_AVX3
    HWY_ALIGN static constexpr float values[16]{0, 0.5, 1, 1.5, 2, 3, 4, 6, -0.0, -0.5, -1, -1.5, -2, -3, -4, -6};
    const auto looked_up = hn::TableLookupLanes(load(values), hn::IndicesFromVec(Tag<float>(), codes));  // By the low bits.
    if constexpr (lanes<float> == 16) return looked_up;
    return hn::Or(looked_up, hn::BitCast(Tag<float>(), hn::And(hn::ShiftLeft<28>(codes), hn::SignBit(d))));
#else
    alignas(16) static constexpr std::int8_t doubled[16]{0, 1, 2, 3, 4, 6, 8, 12, 0, -1, -2, -3, -4, -6, -8, -12};
    const auto table = hn::BitCast(d, hn::LoadDup128(hn::Repartition<std::int8_t, WideIntegers>(), doubled));
    const auto in_top_byte = hn::TableLookupBytes(table, hn::ShiftLeft<24>(hn::And(codes, hn::Set(d, 15))));
    return hn::Mul(hn::ConvertTo(Tag<float>(), in_top_byte), broadcast(0x1p-25F));
#endif
  }

  /// The fields of either type fit into those of a half, whose exponent has e5m2's bias. The codes are finite.
  static HWY_INLINE Vec<float> fp8_values(const std::int8_t* codes) {
    if constexpr (converts_halves) {
      const hn::Rebind<std::int16_t, Tag<float>> d;
      const auto bits = hn::PromoteTo(d, hn::LoadU(hn::Rebind<std::int8_t, Tag<float>>(), codes));
      const auto fields = C == Coding::e5m2 ? hn::ShiftLeft<8>(bits) : hn::AndNot(hn::Set(d, 0x4000), hn::ShiftLeft<7>(bits));
      const Vec<float> x = hn::PromoteTo(Tag<float>(), load_as<hn::Vec<hn::Rebind<hwy::float16_t, Tag<float>>>>(&fields));
      return C == Coding::e5m2 ? x : hn::Mul(x, broadcast(256.0F));
    } else {
      HWY_ALIGN float values[lanes<float>];
      using Float8 = std::conditional_t<C == Coding::e5m2, Float8E5M2, Float8E4M3>;
      convert_run(reinterpret_cast<const Float8*>(codes), lanes<float>, values);
      return load(values);
    }
  }

  const std::int8_t* codes_;
  const float* scales_;
  Index group_size_, left_in_group_;
};

template <class T>
class TwoOfFourDecoder {
 public:
  HWY_INLINE TwoOfFourDecoder(const CodedPanel& panel, Index term)
      : elements_(static_cast<const T*>(panel.elements) + term / 2 * panel_height),
        positions_(panel.quantization.positions + term / decoding_step * panel_height) {}

  HWY_INLINE void read(int half, int v, FourTerms& terms) const {
    const Vec<float> first = load_floats(elements_ + 2 * half * panel_height + v * lanes<float>);
    const Vec<float> second = load_floats(elements_ + (2 * half + 1) * panel_height + v * lanes<float>);
    const auto positions = load_widened<std::uint8_t>(positions_ + v * lanes<float>);
    const auto if_at = [&](int element, int position, Vec<float> x) TILEWORK_INLINED {
      const int shift = 4 * half + 2 * element;
      const WideIntegers d;
      const auto is_there = hn::Eq(hn::And(positions, hn::Set(d, 3 << shift)), hn::Set(d, position << shift));
      return hn::IfThenElseZero(hn::RebindMask(Tag<float>(), is_there), x);
    };
    terms[0] = if_at(0, 0, first);
    terms[1] = hn::Or(if_at(0, 1, first), if_at(1, 1, second));
    terms[2] = hn::Or(if_at(0, 2, first), if_at(1, 2, second));
    terms[3] = if_at(1, 3, second);
  }

  HWY_INLINE void advance() {
    fetch_ahead<decoding_step / 2 * panel_height * size_of<T>>(elements_);
    elements_ += decoding_step / 2 * panel_height;
    positions_ += panel_height;
  }

 private:
  static HWY_INLINE Vec<float> load_floats(const T* from) {
    if constexpr (std::same_as<T, float>) {
      return load(from);
    } else if constexpr (std::same_as<T, BFloat16>) {
      return hn::BitCast(Tag<float>(), hn::ShiftLeft<16>(load_widened<std::uint16_t>(from)));
    } else {
      HWY_ALIGN float values[lanes<float>];
      convert_run(from, lanes<float>, values);
      return load(values);
    }
  }

  const T* elements_;
  const std::uint8_t* positions_;
};

/// Calls `visit(std::type_identity<Decoder>())`.
template <class Visit>
HWY_INLINE void with_decoder(const CodedPanel& panel, const Visit& visit) {
  using enum Coding;
  const bool is_shifted = panel.quantization.has_zero_points;
  switch (panel.quantization.coding) {
    case i8:
      if (is_shifted) return visit(std::type_identity<ScaledDecoder<i8, true>>());
      return visit(std::type_identity<ScaledDecoder<i8>>());
    case i4:
      if (is_shifted) return visit(std::type_identity<ScaledDecoder<i4, true>>());
      return visit(std::type_identity<ScaledDecoder<i4>>());
    case e2m1:
      return visit(std::type_identity<ScaledDecoder<e2m1>>());
    case e4m3:
      return visit(std::type_identity<ScaledDecoder<e4m3>>());
    case e5m2:
      return visit(std::type_identity<ScaledDecoder<e5m2>>());
    default:
      if (panel.format == NumberFormat::f16) return visit(std::type_identity<TwoOfFourDecoder<Half>>());
      if (panel.format == NumberFormat::bf16) return visit(std::type_identity<TwoOfFourDecoder<BFloat16>>());
      return visit(std::type_identity<TwoOfFourDecoder<float>>());
  }
}

}  // namespace tilework::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
