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

TEST(Merge, ReadsOnlyItemsWhenTheComparatorIsNoOrder) {
  for_each_seed(10, [](Dice& dice) {
    auto items = random_matrices(dice, random_size(dice, 50000));
    merge_sort(default_context(), items, [](const Matrix2& x, const Matrix2& y) { return (x * y).b % 2 == 0; });
    EXPECT_TRUE(std::ranges::all_of(items, &Matrix2::is_real));
  });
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
