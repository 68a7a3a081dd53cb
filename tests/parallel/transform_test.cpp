// Maps, copies, and the sequences that fuse them.
#include <numeric>

#include <tilework/array/array.hpp>

#include "parallel/items.hpp"

namespace tilework::test {
namespace {

using testing::ElementsAre;

TEST(Iterators, FuseWithoutAnArray) {
  const Context context({.threads = 3});
  constexpr Index n = 100000;
  const auto products = transformed(zipped(counting(n), reversed(counting(n, Index{1}))), std::multiplies());
  EXPECT_EQ(reduce(context, products, Index{0}), (n * n * n - n) / 6);

  std::vector<int> first(3);
  std::vector<double> second(3);
  transform(context, zipped(counting(3, 10, 5), constant(3, 'x'), constant(3, 0.5)),
            zipped(reversed(first), discarded(3), second));
  EXPECT_THAT(first, ElementsAre(20, 15, 10));
  EXPECT_THAT(second, ElementsAre(0.5, 0.5, 0.5));
}

TEST(Iterators, IncludeAnyViewOfOneAxis) {
  using Complex = std::complex<double>;
  auto a = Matrix<double>::from_rows({{3, 1, 2}, {1, 1, 1}});
  sort(default_context(), a.view().row(0));
  inclusive_scan(default_context(), a.view().row(0), a.view().row(1).reversed(0));
  EXPECT_THAT(std::vector(a.data(), a.data() + 6), ElementsAre(1, 6, 2, 3, 3, 1));
  const auto z = Vector<Complex>::from_values({{1, 2}, {3, 4}});
  EXPECT_EQ(reduce(default_context(), z.conjugated(), Complex()), Complex(4, -6));
}

TEST(Transform, WorksInPlaceAndUndoesAScan) {
  for_each_trial(10, [](const Context& context, Dice& dice) {
    const auto items = random_keys<std::uint32_t>(dice, random_size(dice));
    auto [found, expected] = std::pair(items, items);
    std::adjacent_difference(items.begin(), items.end(), expected.begin());
    adjacent_difference(context, found, found);
    EXPECT_EQ(found, expected);
    inclusive_scan(context, found, found);
    transform(context, zipped(found, items), found, [](auto x, auto y) { return x - y + 1; });
    EXPECT_EQ(std::ranges::count(found, 1), std::ssize(items));
  });
}

TEST(Transform, TakesDifferencesInTheTypeOfTheOutput) {
  std::vector<Index> wide(2);
  adjacent_difference(default_context(), std::vector{5U, 3U}, wide);
  EXPECT_THAT(wide, ElementsAre(5, -2));
  std::vector<int> wrapped{INT32_MAX, INT32_MIN};
  adjacent_difference(default_context(), wrapped, wrapped);
  EXPECT_THAT(wrapped, ElementsAre(INT32_MAX, 1));
}

TEST(Iterators, StoreTuplesAsPairsAndDiscardTheirParts) {
  std::vector<std::pair<int, int>> pairs(2);
  transform(default_context(), zipped(counting(2, 3), counting(2, 7)), pairs);
  EXPECT_THAT(pairs, ElementsAre(std::pair(3, 7), std::pair(4, 8)));
  std::vector<int> leaders(3);
  inclusive_scan(default_context(), zipped(std::vector{2, 9, 4}, counting(3, 0)), zipped(discarded(3), leaders), Max());
  EXPECT_THAT(leaders, ElementsAre(0, 1, 1));
}

TEST(BatchedCopy, MovesBuffersOfAnySize) {
  for_each_trial(6, [](const Context& context, Dice& dice) {
    const auto source = random_keys<std::uint8_t>(dice, 1500000);
    std::vector<std::uint8_t> found(source.size());
    std::vector<std::uint8_t> expected(source.size());
    const std::vector<Index> offsets = random_offsets(dice, std::ssize(source) / dice.pick({1, 50}));
    std::vector<BufferCopy> copies;
    for (std::size_t k = offsets.size() - 1; k > 0; --k) {
      const Index bytes = (offsets[k] - offsets[k - 1]) / dice.pick({1, 2});
      const std::uint8_t* const from = source.data() + dice.between(0, std::ssize(source) - bytes);
      copies.push_back({from, found.data() + offsets[k - 1], bytes});
      std::copy_n(from, bytes, expected.begin() + offsets[k - 1]);
    }
    batched_copy(context, copies);
    EXPECT_EQ(found, expected);
  });
}

}  // namespace
}  // namespace tilework::test
