#include <cmath>

#include <tilework/base/number_format.hpp>

#include "parallel/items.hpp"

namespace tilework::test {
namespace {

template <class T>
class Halves : public testing::Test {};
using HalfTypes = testing::Types<Half, BFloat16>;
TYPED_TEST_SUITE(Halves, HalfTypes);

/// By IEEE 754's definition, but with the exponent of infinity read as that of a number.
template <class T>
double magnitude_of(int bits) {
  const int exponent = bits >> T::fraction_bits;
  const int fraction = bits % (1 << T::fraction_bits);
  return std::ldexp(fraction + (exponent > 0 ? 1 << T::fraction_bits : 0),
                    std::max(exponent, 1) - T::bias - T::fraction_bits);
}

template <class T>
void expect_exact_conversions() {
  for (int bits = 0; bits < T::overflow_bits; ++bits) {
    const double x = magnitude_of<T>(bits);
    ASSERT_EQ(from_bits<T>(bits), x);
    ASSERT_EQ(T(-x).bits, bits | T::sign_bit);
    const auto expect_rounding = [&](auto middle) {
      ASSERT_EQ(T(std::nextafter(middle, decltype(middle){0})).bits, bits);
      ASSERT_EQ(T(middle).bits, bits + bits % 2);
      ASSERT_EQ(T(std::nextafter(middle, decltype(middle){INFINITY})).bits, bits + 1);
    };
    expect_rounding((x + magnitude_of<T>(bits + 1)) / 2);
    expect_rounding(static_cast<float>((x + magnitude_of<T>(bits + 1)) / 2));
  }
}

TEST(Float8s, WidenExactlyRoundToNearestEvenAndSaturateOnlyInProducts) {
  expect_exact_conversions<Float8E4M3>();
  expect_exact_conversions<Float8E5M2>();
  EXPECT_EQ(std::numeric_limits<Float8E4M3>::max(), 448);
  EXPECT_EQ(std::numeric_limits<Float8E5M2>::max(), 57344);
  EXPECT_TRUE(std::isnan(Float8E4M3(500)) && std::isnan(Float8E4M3(NAN)) && std::isnan(Float8E5M2(NAN)));
  EXPECT_EQ(Float8E5M2(1e6), INFINITY);
  EXPECT_EQ(convert<Float8E4M3>(-INFINITY), -448);
  EXPECT_TRUE(std::isnan(convert<Float8E4M3>(NAN)));
}

TYPED_TEST(Halves, WidenExactlyAndRoundToNearestEven) {
  using T = TypeParam;
  expect_exact_conversions<T>();
  EXPECT_EQ(T(1e300), INFINITY);
  EXPECT_EQ(T(-INFINITY), -INFINITY);
  EXPECT_EQ(T(1e-300).bits, 0);
  EXPECT_TRUE(std::isnan(T(from_bits<float>(0x7f800001))));
  EXPECT_TRUE(std::isnan(from_bits<T>(T::overflow_bits + 1)));
}

TYPED_TEST(Halves, AreSummedInFloat) {
  using T = TypeParam;
  for_each_trial(3, [](const Context& context, Dice& dice) {
    const std::vector<T> items = random_integers<T>(dice, 70000, 0, 1);
    std::vector<T> found(items.size());
    std::vector<T> expected;
    expected.reserve(items.size());
    for (int total = 0; const T item : items) expected.emplace_back(total += static_cast<int>(item));
    inclusive_scan(context, items, found);
    EXPECT_TRUE(same_bits(found, expected));
    EXPECT_EQ(reduce(context, items, T(0)), expected.back());
  });
}

TYPED_TEST(Halves, TakeAnOperatorOnTheirOwnType) {
  using T = TypeParam;
  std::vector<T> items{T(1), T(2), T(3)};
  exclusive_scan(default_context(), items, items, 4, [](T a, T b) { return T(a + b); });
  EXPECT_THAT(items, testing::ElementsAre(4, 5, 7));
}

TYPED_TEST(Halves, KnowTheirLimits) {
  using T = TypeParam;
  using Limits = std::numeric_limits<T>;
  EXPECT_EQ(Limits::epsilon(), from_bits<T>(T(1).bits + 1) - 1);
  EXPECT_EQ(Limits::max(), std::ldexp(1 - Limits::epsilon() / 2, Limits::max_exponent - 1) * 2.0);
  EXPECT_EQ(Limits::lowest(), -Limits::max());
  EXPECT_EQ(Limits::min(), std::ldexp(1.0, Limits::min_exponent - 1));
  EXPECT_EQ(Limits::max_exponent10, std::floor(std::log10(Limits::max())));
  EXPECT_EQ(Limits::min_exponent10, std::ceil(std::log10(Limits::min())));
  EXPECT_TRUE(std::isinf(Limits::infinity()) && std::isnan(Limits::quiet_NaN()));
}

}  // namespace
}  // namespace tilework::test
