#include <numeric>

#include <tilework/layout/tensor.hpp>

#include "layout/layouts.hpp"

namespace tilework::test {
namespace {

constexpr auto interleaved = "(4,(2,4)):(2,(1,8))"_layout;
static_assert(std::is_empty_v<decltype(interleaved)> && interleaved(3, 5) == 23);
static_assert(sizeof(make_tensor(static_cast<float*>(nullptr), interleaved)) == 2 * sizeof(Index));

template <Layout Value>
void expect_same(Static<Value> fixed, const Layout& dynamic) {
  EXPECT_EQ(Value, dynamic);
  const Offsets expected = offsets_of(dynamic, dynamic.size() + 3);
  for (int i = 0; i < std::ssize(expected); ++i) ASSERT_EQ(fixed(i), expected[i]) << dynamic << " at " << i;
}

TEST(Static, GivesWhatTheDynamicAlgebraGives) {
  const Layout a = interleaved;
  const auto b = "(2,4):(4,1)"_layout;
  expect_same(coalesce(interleaved), coalesce(a));
  expect_same(composition(interleaved, b), composition(a, b));
  expect_same(complement<64>(b), complement(b, 64));
  expect_same(right_inverse(interleaved), right_inverse(a));
  expect_same(logical_product(interleaved, b), logical_product(a, b));
  expect_same(zipped_divide(interleaved, StaticTiler<Tiler{2, 4}>()), zipped_divide(a, {2, 4}));
  expect_same(slice<Tuple{1, _}>(interleaved), slice(a, {1, _}));
}

TEST(Tensor, TilesAndPartitionsReachTheElementsOfTheWhole) {
  std::array<int, 64> memory{};
  std::iota(memory.begin(), memory.end(), 0);
  const auto check = [](const auto& whole, const auto& tiler) {
    for (int n = 0; n < 64; ++n) {
      const int i = n % 8;
      const int j = n / 8;
      const int expected = 8 * i + (j ^ i);
      ASSERT_EQ(whole(i, j), expected);
      ASSERT_EQ(whole(_, j)(i), expected);
      ASSERT_EQ(whole(i, _)(j), expected);
      ASSERT_EQ(whole.tile(tiler, i / 4, j / 2)(i % 4, j % 2), expected);
      ASSERT_EQ(whole.partition(tiler, i % 4, j % 2)(i / 4, j / 2), expected);
    }
  };
  check(make_tensor(memory.data(), Layout::row_major({8, 8}), Swizzle(3, 0, 3)), Tiler{4, 2});
  check(make_tensor(memory.data(), "(8,8):(8,1)"_layout, StaticSwizzle<Swizzle(3, 0, 3)>()),
        StaticTiler<Tiler{4, 2}>());
}

}  // namespace
}  // namespace tilework::test
