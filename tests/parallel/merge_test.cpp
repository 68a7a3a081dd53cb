// Merging and searching.
#include "parallel/items.hpp"

namespace tilework::test {
namespace {

TEST(Merge, IsStable) {
  for_each_seed(60, [](Dice& dice) {
    const Context context({.threads = static_cast<int>(dice.between(1, 3))});
    const auto less = [range = dice.pick({1, 5, 1 << 30})](const Matrix2& x, const Matrix2& y) {
      return x.b % range < y.b % range;
    };
    auto a = random_matrices(dice, random_size(dice, 50000));
    auto b = random_matrices(dice, random_size(dice, 50000));
    auto expected = a;
    std::ranges::stable_sort(expected, less);
    merge_sort(context, a, less);
    EXPECT_TRUE(same_bits(a, expected));

    std::ranges::sort(b, less);
    expected.resize(a.size() + b.size());
    std::ranges::merge(a, b, expected.begin(), less);
    a.resize(expected.size());
    merge(context, std::span(a).first(a.size() - b.size()), b, a, less);
    EXPECT_TRUE(same_bits(a, expected));
  });
}

TEST(Merge, SortsZippedColumns) {
  std::vector<int> rows{2, 1, 2, 1};
  std::vector<double> values{0.5, 4, -1, 3};
  merge_sort(default_context(), zipped(rows, values));
  EXPECT_THAT(rows, testing::ElementsAre(1, 1, 2, 2));
  EXPECT_THAT(values, testing::ElementsAre(3, 4, -1, 0.5));
}

TEST(Merge, PutsNansLastInsideTuples) {
  std::vector<float> keys{NAN, 2, NAN, 1};
  std::vector<int> values{9, 8, 7, 6};
  merge_sort(default_context(), zipped(keys, values));
  EXPECT_THAT(values, testing::ElementsAre(6, 8, 7, 9));
  EXPECT_EQ(unique(default_context(), zipped(keys, constant(4, 0)), discarded(4)), 3);
}

TEST(Merge, LosesNoItemWhenTheComparatorIsNoOrder) {
  for_each_seed(10, [](Dice& dice) {
    auto items = random_matrices(dice, random_size(dice, 50000));
    const auto before = items;
    merge_sort(default_context(), items, [](const Matrix2& x, const Matrix2& y) { return (x * y).b % 2 == 0; });
    const auto sorted = [](std::vector<Matrix2> all) {
      std::ranges::sort(all, {}, [](const Matrix2& x) { return std::pair(x.b, x.c); });
      return all;
    };
    EXPECT_TRUE(same_bits(sorted(items), sorted(before)));
  });
}

TEST(Search, ComparesIntegersOfEitherSignByValue) {
  std::vector<int> places(2);
  lower_bound(default_context(), std::vector{1U, 5U}, std::vector{-1, 3}, places);
  EXPECT_THAT(places, testing::ElementsAre(0, 1));
}

TEST(Search, FindsTheBoundsOfTheStandardLibrary) {
  for_each_trial(15, [](const Context& context, Dice& dice) {
    auto sorted = random_keys<float>(dice, random_size(dice, 20000));
    auto queries = random_keys<float>(dice, random_size(dice, 20000));
    std::copy_n(sorted.begin(), std::min(sorted.size(), queries.size() / 2), queries.begin());
    const auto less = [](float a, float b) { return std::isnan(b) ? !std::isnan(a) : a < b; };
    std::ranges::sort(sorted, less);
    std::vector<int> lower(queries.size());
    std::vector<Index> upper(queries.size());
    lower_bound(context, sorted, queries, lower);
    upper_bound(context, sorted, queries, upper);
    for (std::size_t i = 0; i < queries.size(); ++i) {
      ASSERT_EQ(lower[i], std::ranges::lower_bound(sorted, queries[i], less) - sorted.begin());
      ASSERT_EQ(upper[i], std::ranges::upper_bound(sorted, queries[i], less) - sorted.begin());
    }
  });
}

}  // namespace
}  // namespace tilework::test
