// Work on rows and on channels, sorts through a decomposer, and initial values in memory.
#include <numeric>

#include <tilework/array/array.hpp>

#include "parallel/items.hpp"

namespace tilework::test {
namespace {

TEST(Batched, SelectsFromEachRowAsAStableSortWould) {
  for_each_seed(30, [](Dice& dice) {
    const Context& context = default_context();
    const Index rows = dice.pick({0, 1, 3, 40}), length = 1 + random_size(dice, 100000 / (rows + 1)),
                k = dice.between(1, length);
    const auto items = random_keys<float>(dice, rows * length);
    std::vector<float> top(rows * k), partitioned = items;
    std::vector<int> places(rows * k), least(rows);
    batched_top_k(context, items, rows, top, places);
    batched_nth_element(context, partitioned, rows, k - 1, true);
    batched_argmin(context, items, least);
    for (Index row = 0; row < rows; ++row) {
      const float* const x = &items[row * length];
      std::vector<int> order(length);
      std::iota(order.begin(), order.end(), 0);
      std::ranges::stable_sort(order, [&](int i, int j) { return Descending()(x[i], x[j]); });
      for (Index i = 0; i < k; ++i)
        ASSERT_TRUE(places[row * k + i] == order[i] && Same()(top[row * k + i], x[order[i]]));
      EXPECT_TRUE(Same()(partitioned[row * length + k - 1], x[order[k - 1]]));
      const float* const nan = std::find_if(x, x + length, [](float item) { return std::isnan(item); });
      EXPECT_EQ(least[row], (nan < x + length ? nan : std::min_element(x, x + length)) - x);
    }
  });
  std::vector<int> seven(7), two(2);
  EXPECT_THROW(batched_argmax(default_context(), seven, two), Error);
}

template <class T>
void expect_channels_counted(Dice& dice) {
  const Index pixels = random_size(dice, 40000), bins = dice.pick({1, 7, 256});
  const auto items = random_integers<T>(dice, 4 * pixels, std::is_signed_v<T> ? -100 : 0, 120);
  const auto samples = row_major(items.data(), pixels, 3, 4);
  const std::array<std::pair<double, double>, 3> ranges{{{0, 128}, {-64, 64}, {8, 8 + 7 * 16}}};
  Matrix<double> edges(bins + 1, 3);
  Matrix<int> expected(bins, 3), even(bins, 3), between_edges(bins, 3);
  for (Index c = 0; c < 3; ++c) {
    const auto [low, high] = ranges[c];
    for (Index k = 0; k <= bins; ++k) edges(k, c) = k < bins ? low + k * ((high - low) / bins) : high;
    for (Index i = 0; i < pixels; ++i) {
      const double x = samples(i, c);
      if (low <= x && x <= high) ++expected(std::upper_bound(&edges(0, c), &edges(bins, c), x) - &edges(1, c), c);
    }
  }
  multi_histogram_even(default_context(), samples, ranges, even);
  multi_histogram(default_context(), samples, edges, between_edges);
  EXPECT_TRUE(std::ranges::equal(even.elements(), expected.elements()));
  edges(0, 2) = 1000;
  EXPECT_THROW(multi_histogram(default_context(), samples.row_range(0, 0), edges, between_edges), Error);
  EXPECT_TRUE(std::ranges::equal(between_edges.elements(), expected.elements()));
}

TEST(MultiHistogram, CountsEachChannelInItsOwnBins) {
  for_each_seed(8, expect_channels_counted<std::uint8_t>);
  for_each_seed(8, expect_channels_counted<std::int8_t>);
  for_each_seed(8, expect_channels_counted<float>);
}

struct Record {
  std::int8_t kind;
  bool is_marked;
  float weight;
  double time;
  int number;
};

TEST(RadixSort, OrdersKeysAsTheirTuples) {
  for_each_seed(24, [](Dice& dice) {
    const Index size = random_size(dice, 20000);
    const auto weights = random_keys<float>(dice, size);
    const auto times = random_keys<double>(dice, size);
    std::vector<Record> records(size);
    for (int i = 0; i < size; ++i)
      records[i] = {static_cast<std::int8_t>(dice.between(-2, 1)), dice.one_in(2), weights[i], times[i], i};
    const bool descending = dice.one_in(2);
    const auto check = [&](auto decomposer) {
      auto expected = records, keys = records, paired = records;
      std::ranges::stable_sort(expected, [&](const Record& a, const Record& b) {
        return descending ? Descending()(decomposer(a), decomposer(b)) : Ascending()(decomposer(a), decomposer(b));
      });
      std::vector<int> values(size);
      std::iota(values.begin(), values.end(), 0);
      radix_sort(default_context(), keys, decomposer, descending);
      radix_sort_pairs(default_context(), paired, values, decomposer, descending);
      for (Index i = 0; i < size; ++i) {
        ASSERT_TRUE(keys[i].number == expected[i].number && paired[i].number == values[i] &&
                    values[i] == keys[i].number);
      }
    };
    check([](const Record& x) { return std::tie(x.kind, x.weight); });
    check([](const Record& x) { return std::tuple(x.is_marked, x.time, x.kind, x.weight); });
  });
}

TEST(FutureValue, IsReadWhenThePrimitiveRuns) {
  std::vector<int> items{1, 2, 3}, total{10};
  reduce(default_context(), items, future_value(total), Sum(), total);
  EXPECT_EQ(reduce(default_context(), items, future_value(total), Product()), 96);
  exclusive_scan(default_context(), items, items, future_value(total));
  EXPECT_EQ(items, (std::vector{16, 17, 19}));
  EXPECT_THROW(reduce(default_context(), total, future_value(items)), Error);
}

}  // namespace
}  // namespace tilework::test
