// A decoder walks along a panel of coded weights, and yields four terms at a time as vectors of floats.
// Those are still to be multiplied by its `unit`, a power of two, and then by their group's scales if it `has_scales`.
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

using Bytes = hn::Repartition<std::int8_t, WideIntegers>;

/// Byte k of each word as the word's highest, with zeros below. That takes one instruction, and the sign comes with it.
HWY_INLINE Vec<float> byte_times_2_to_24(hn::Vec<WideIntegers> words, int k) {
  const WideIntegers d;
  if (k == 0) return hn::ConvertTo(Tag<float>(), hn::ShiftLeft<24>(words));
  if (k == 3) return hn::ConvertTo(Tag<float>(), hn::And(words, hn::Set(d, -0x1000000)));
  const auto choice = [&](int word) { return 0x808080 | (4 * word + k) << 24; };
  alignas(16) const std::int32_t choices[]{choice(0), choice(1), choice(2), choice(3)};
  return hn::ConvertTo(Tag<float>(), hn::TableLookupBytesOr0(words, hn::LoadDup128(d, choices)));
}

template <Coding C, bool HasZeroPoints = false>
class ScaledDecoder {
 public:
  static constexpr bool has_scales = true;
  static constexpr float unit = C == Coding::i8     ? 0x1p-24F
                                : C == Coding::i4   ? 0x1p-28F
                                : C == Coding::e2m1 ? 0x1p-25F
                                : C == Coding::e4m3 ? 256
                                                    : 1;

  HWY_INLINE ScaledDecoder(const CodedPanel& panel, Index term)
      : codes_(static_cast<const std::int8_t*>(panel.elements) + term / terms_per_element(C) * panel_height),
        group_size_(panel.quantization.group_size.value()) {
    scales_ = panel.quantization.scales + panel.quantization.group_size.divide(term) * group_stride;
    left_in_group_ = group_size_ - term;
  }

  /// Takes up to this many terms of the current group, and returns how many.
  HWY_INLINE Index start_run(Index most) {
    if (left_in_group_ == 0) {
      left_in_group_ = group_size_;
      scales_ += group_stride;
    }
    TILEWORK_UNROLL_FULLY
    for (int v = 0; v < tile_vectors * HasZeroPoints; ++v) {
      zero_points_[v] = hn::Mul(load(scales_ + panel_height + v * lanes<float>), broadcast(1 / unit));
    }
    const Index count = std::min(most, left_in_group_);
    left_in_group_ -= count;
    return count;
  }

  HWY_INLINE Vec<float> scales(int v) const { return load(scales_ + v * lanes<float>); }

  /// Vector v of one half of this step.
  HWY_INLINE void read(int half, int v, FourTerms& terms) const {
    TILEWORK_UNROLL_FULLY
    for (int t = 0; t < 4; ++t) {
      terms[t] = value_of(4 * half + t, v);
      if constexpr (HasZeroPoints) terms[t] = hn::Sub(terms[t], zero_points_[v]);
    }
  }

  HWY_INLINE void advance() {
    fetch_ahead<step_bytes>(codes_);
    codes_ += step_bytes;
  }

 private:
  static constexpr Index step_bytes = decoding_step / terms_per_element(C) * panel_height;
  static constexpr Index group_stride = (HasZeroPoints ? 2 : 1) * panel_height;

  HWY_INLINE Vec<float> value_of(int term, int v) const {
    const WideIntegers d;
    if constexpr (bytes_side_by_side(C) == 1) {
      return fp8_values(codes_ + term * panel_height + v * lanes<float>);
    } else {
      const int byte = term / terms_per_element(C);
      auto words = hn::BitCast(d, hn::LoadU(Bytes(), codes_ + 4 * (byte / 4 * panel_height + v * lanes<float>)));
      if constexpr (C == Coding::i4) {
        words = hn::And(term % 2 == 0 ? hn::ShiftLeft<4>(words) : words, hn::BitCast(d, hn::Set(Bytes(), -16)));
      } else if constexpr (C == Coding::e2m1) {
        alignas(16) static constexpr std::int8_t doubled[16]{0, 1, 2, 3, 4, 6, 8, 12, 0, -1, -2, -3, -4, -6, -8, -12};
        const auto codes =
            hn::And(hn::BitCast(Bytes(), term % 2 == 0 ? words : hn::ShiftRight<4>(words)), hn::Set(Bytes(), 15));
        words = hn::BitCast(d, hn::TableLookupBytes(hn::LoadDup128(Bytes(), doubled), codes));
      }
      return byte_times_2_to_24(words, byte % 4);
    }
  }

  /// The fields of either type fit into those of a half, whose exponent has e5m2's bias. The codes are finite.
  static HWY_INLINE Vec<float> fp8_values(const std::int8_t* codes) {
    if constexpr (converts_halves) {
      const hn::Rebind<std::int16_t, Tag<float>> d;
      const auto bits = hn::PromoteTo(d, hn::LoadU(hn::Rebind<std::int8_t, Tag<float>>(), codes));
      const auto fields =
          C == Coding::e5m2 ? hn::ShiftLeft<8>(bits) : hn::AndNot(hn::Set(d, 0x4000), hn::ShiftLeft<7>(bits));
      return hn::PromoteTo(Tag<float>(), load_as<hn::Vec<hn::Rebind<hwy::float16_t, Tag<float>>>>(&fields));
    } else {
      HWY_ALIGN float values[lanes<float>];
      using Float8 = std::conditional_t<C == Coding::e5m2, Float8E5M2, Float8E4M3>;
      convert_run(reinterpret_cast<const Float8*>(codes), lanes<float>, values);
      return hn::Mul(load(values), broadcast(1 / unit));
    }
  }

  const std::int8_t* codes_;
  const float* scales_;
  Index group_size_, left_in_group_;
  Vec<float> zero_points_[tile_vectors];
};

template <class T>
class TwoOfFourDecoder {
 public:
  static constexpr bool has_scales = false;

  HWY_INLINE TwoOfFourDecoder(const CodedPanel& panel, Index term)
      : elements_(static_cast<const T*>(panel.elements) + term / 2 * panel_height),
        positions_(panel.quantization.positions + term / decoding_step * panel_height) {}

  static HWY_INLINE Index start_run(Index most) { return most; }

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
