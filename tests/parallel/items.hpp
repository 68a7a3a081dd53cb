// Inputs for the primitives' tests, and comparing results bit for bit.
#pragma once

#include <cstring>
#include <vector>

#include <tilework/parallel.hpp>

#include "support/checks.hpp"

namespace tilework::test {

/// Often tiny, often beside the end of a tile, and otherwise up to `most`.
inline Index random_size(Dice& dice, Index most = 150000) {
  if (dice.one_in(4)) return std::min(most, dice.between(1, 9) * 8192 + dice.between(-1, 1));
  return dice.extent(dice.pick<Index>({std::min<Index>(most, 70), std::min<Index>(most, 3000), most, most}));
}

template <class T>
T from_bits(std::uint64_t bits) {
  T x;
  std::memcpy(&x, &bits, sizeof(T));
  return x;
}

inline std::uint64_t random_word(Dice& dice) {
  return static_cast<std::uint64_t>(dice.between(0, UINT32_MAX)) << 32 | dice.between(0, UINT32_MAX);
}

/// Any bits, so NaNs and subnormals too; or few values, a ramp, small numbers, or a cluster with an outlier.
template <Number T>
std::vector<T> random_keys(Dice& dice, Index size) {
  const std::uint64_t sign = std::uint64_t{1} << (8 * sizeof(T) - 1);
  const std::array<std::uint64_t, 8> few{0,        sign, sign - 1,          UINT64_MAX,
                                         sign - 2, 1,    random_word(dice), random_word(dice)};
  const Index kind = dice.between(0, 6);
  const Index most_few = dice.between(0, 7);
  std::vector<T> keys(size);
  for (Index i = 0; i < size; ++i) {
    if (kind <= 1) keys[i] = from_bits<T>(kind == 1 && dice.one_in(9) ? few[i % 8] : random_word(dice));
    if (kind == 2) keys[i] = from_bits<T>(few[dice.between(0, most_few)]);
    if (kind == 3) keys[i] = static_cast<T>(most_few % 2 == 0 ? i : size - i);
    if (kind == 4) keys[i] = static_cast<T>(dice.between(-100, 100));
    if (kind >= 5)
      keys[i] = from_bits<T>(i % 50000 == 7 ? sign + 9 : (few[6] >> 2) + dice.between(0, kind == 5 ? 300 : size));
  }
  return keys;
}

template <class T>
std::vector<T> random_integers(Dice& dice, Index size, Index least, Index most) {
  std::vector<T> items(size);
  for (T& item : items) item = static_cast<T>(dice.between(least, most));
  return items;
}

/// From 0 to `size`, with empty, short and long segments.
inline std::vector<Index> random_offsets(Dice& dice, Index size) {
  const Index usual = dice.pick<Index>({3, 40, 5000, size + 1});
  std::vector<Index> offsets{0};
  while (offsets.back() < size) {
    offsets.push_back(std::min(size, offsets.back() + dice.between(0, dice.one_in(3000) ? size : usual)));
  }
  return offsets;
}

/// Keys whose runs are the segments that are not empty.
inline std::vector<int> keys_of_segments(const std::vector<Index>& offsets) {
  std::vector<int> keys;
  for (std::size_t k = 1; k < offsets.size(); ++k) keys.resize(offsets[k], keys.empty() ? 0 : (keys.back() + 1) % 3);
  return keys;
}

/// A 2×2 matrix whose product does not commute. All that are made from real items have determinant 1.
struct Matrix2 {
  std::uint32_t a, b, c, d;

  bool is_real() const { return a * d - b * c == 1; }
  friend Matrix2 operator*(const Matrix2& x, const Matrix2& y) {
    if (!x.is_real() || !y.is_real()) throw std::logic_error("the operator was given something that is no item");
    return {x.a * y.a + x.b * y.c, x.a * y.b + x.b * y.d, x.c * y.a + x.d * y.c, x.c * y.b + x.d * y.d};
  }
  bool operator==(const Matrix2&) const = default;
};

inline std::vector<Matrix2> random_matrices(Dice& dice, Index size) {
  std::vector<Matrix2> items(size);
  for (Matrix2& item : items) {
    const auto [b, c] = from_bits<std::array<std::uint32_t, 2>>(random_word(dice));
    item = {1, b, c, b * c + 1};
  }
  return items;
}

template <class T>
testing::AssertionResult same_bits(const std::vector<T>& found, const std::vector<T>& expected) {
  if (found.size() != expected.size())
    return testing::AssertionFailure() << found.size() << " items, not " << expected.size();
  for (std::size_t i = 0; i < found.size(); ++i) {
    if (std::ranges::equal(std::as_bytes(std::span(&found[i], 1)), std::as_bytes(std::span(&expected[i], 1)))) continue;
    return testing::AssertionFailure() << "item " << i << " of " << found.size() << " differs";
  }
  return testing::AssertionSuccess();
}

using NumberTypes = testing::Types<std::int8_t, std::int16_t, std::int32_t, std::int64_t, std::uint8_t, std::uint16_t,
                                   std::uint32_t, std::uint64_t, Half, BFloat16, float, double>;

}  // namespace tilework::test
