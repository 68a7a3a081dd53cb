// Every sort compares integers. A key's code is a signed integer of its width, in the order asked for, from which the
// key can be recovered. Its rank is unsigned, and the same for keys that count as equal.
#pragma once

#include <tilework/parallel/sort.hpp>

namespace tilework::parallel {

/// Returns `visit(Code())` for the signed integer of that many bytes.
template <class Visit>
decltype(auto) with_code_type(Index bytes, const Visit& visit) {
  // NOLINTBEGIN(bugprone-branch-clone)
  if (bytes <= 2) return bytes == 1 ? visit(std::int8_t()) : visit(std::int16_t());
  return bytes == 4 ? visit(std::int32_t()) : visit(std::int64_t());
  // NOLINTEND(bugprone-branch-clone)
}

struct KeyCode {
  explicit KeyCode(const detail::KeyOrder& order);

  constexpr bool is_floating() const { return magnitude != 0; }
  bool is_identity() const { return flip == 0 && !is_floating(); }

  /// Reversing the negative floats puts all in order, with NaNs at both ends. A rotation takes the lower ones around to
  /// the top.
  template <class Code>
  [[gnu::always_inline]] constexpr Code encode(Code bits) const {
    return static_cast<Code>(as_unsigned(mirrored<Code>(bits ^ static_cast<Code>(flip))) - as_unsigned<Code>(nans));
  }
  template <class Code>
  [[gnu::always_inline]] constexpr Code decode(Code code) const {
    return mirrored<Code>(as_unsigned(code) + as_unsigned<Code>(nans)) ^ static_cast<Code>(flip);
  }

  /// For floats, the lower of the codes of −0 and +0. The other zero has the next code.
  template <class Code>
  [[gnu::always_inline]] constexpr Code lower_zero() const {
    return static_cast<Code>(-1 - nans);
  }

  template <class Code>
  [[gnu::always_inline]] constexpr std::uint64_t rank(Code bits) const {
    const Code code = encode(bits);
    const bool may_tie = is_floating();
    const bool is_lower_zero = code == lower_zero<Code>();
    const Code tied = std::min<Code>(code + (may_tie & is_lower_zero), static_cast<Code>(first_nan));
    return as_unsigned<Code>(tied ^ std::numeric_limits<Code>::min()) >> first_bit & as_unsigned<Code>(rank_mask);
  }

  Index bytes;
  std::int64_t flip = 0;
  /// These two are 0 for integers: all bits but the sign, and the number of NaNs of one sign.
  std::int64_t magnitude = 0;
  std::int64_t nans = 0;
  /// The least code of a NaN, or else the greatest code.
  std::int64_t first_nan;
  int first_bit;
  std::int64_t rank_mask;

 private:
  template <class Code>
  [[gnu::always_inline]] static constexpr std::make_unsigned_t<Code> as_unsigned(Code code) {
    return code;
  }
  template <class Code>
  [[gnu::always_inline]] constexpr Code mirrored(Code bits) const {
    return bits ^ (bits >> (8 * sizeof(Code) - 1) & static_cast<Code>(magnitude));
  }
};

struct RankRange {
  std::uint64_t low;
  std::uint64_t high;

  int bits() const { return std::bit_width(high - low); }
};

/// Puts the leading bits of a rank above the number of its item, so that any sort of the words is a stable one.
struct Packing {
  std::uint64_t low;
  int dropped_bits;
  int index_bits;

  [[gnu::always_inline]] Index index_of(Index word) const { return word & ((Index{1} << index_bits) - 1); }
  [[gnu::always_inline]] Index pack(std::uint64_t rank, Index index) const {
    return static_cast<Index>((rank - low) >> dropped_bits << index_bits) | index_of(index);
  }
};

/// There must be at least one key.
RankRange range_of_ranks(const Context& context, const KeyCode& code, const std::byte* keys, Index size);

}  // namespace tilework::parallel
