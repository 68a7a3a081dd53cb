#include <cmath>
#include <numeric>

#include "parallel/items.hpp"
#include "support/guarded.hpp"

namespace tilework::test {
namespace {

template <class T>
class Sorts : public testing::Test {};
TYPED_TEST_SUITE(Sorts, NumberTypes);

/// A key as NumPy orders it: NaNs after all else. A long double holds any of the types exactly.
using Rank = std::pair<bool, long double>;

template <class T>
std::vector<Rank> ranks_of(const std::vector<T>& keys, const SortOptions& options) {
  std::vector<Rank> ranks;
  for (const T key : keys) {
    auto value = static_cast<long double>(key);
    if constexpr (std::integral<T>) {
      const std::uint64_t above_least = std::uint64_t(key) - std::uint64_t(std::numeric_limits<T>::min());
      if (options.end_bit > 0)
        value = above_least << (64 - options.end_bit) >> (64 - options.end_bit) >> options.first_bit;
    }
    ranks.emplace_back(std::isnan(value), std::isnan(value) ? 0 : options.descending ? -value : value);
  }
  return ranks;
}

std::vector<Index> stable_order(const std::vector<Rank>& ranks, const std::vector<Index>& offsets) {
  std::vector<Index> order(ranks.size());
  std::iota(order.begin(), order.end(), 0);
  for (std::size_t k = 1; k < offsets.size(); ++k) {
    std::stable_sort(order.begin() + offsets[k - 1], order.begin() + offsets[k],
                     [&](Index i, Index j) { return ranks[i] < ranks[j]; });
  }
  return order;
}

template <class T>
std::vector<T> in_order(const std::vector<T>& items, std::span<const Index> order) {
  std::vector<T> result;
  for (const Index i : order) result.push_back(items[i]);
  return result;
}

template <class T>
SortOptions random_options(Dice& dice) {
  if (!std::integral<T> || !dice.one_in(4)) return {dice.one_in(2)};
  const Index end = dice.between(1, 8 * sizeof(T));
  return {dice.one_in(2), static_cast<int>(dice.between(0, end - 1)), static_cast<int>(end)};
}

/// One problem and one oracle for every instruction set, since the oracle takes longest.
template <class Check>
void on_each_isa(Dice& dice, const Check& check) {
  for (const Isa isa : available_isas()) {
    SCOPED_TRACE(to_string(isa));
    check(Context({.threads = static_cast<int>(dice.between(1, 3)), .isa = isa}));
  }
}

TYPED_TEST(Sorts, AreStableAndKeepEveryBit) {
  using T = TypeParam;
  for_each_seed(40, [](Dice& dice) {
    const Index size = random_size(dice, 120000);
    const std::vector<T> keys = random_keys<T>(dice, size);
    const SortOptions options = random_options<T>(dice);
    const std::vector<Index> order = stable_order(ranks_of(keys, options), {0, size});
    const std::vector<T> sorted = in_order(keys, order);
    on_each_isa(dice, [&](const Context& context) {
      std::vector<Index> places(size);
      argsort(context, keys, places, options);
      EXPECT_TRUE(same_bits(places, order));

      std::vector<T> found = keys;
      sort(context, found, options);
      EXPECT_TRUE(same_bits(found, sorted));

      std::iota(places.begin(), places.end(), 0);
      sort_pairs(context, found = keys, places, options);
      EXPECT_TRUE(same_bits(found, sorted));
      EXPECT_TRUE(same_bits(places, order));
    });
  });
}

template <class T, class Less>
void expect_ranks_found(Dice& dice, bool descending, Less less) {
  const Index size = 1 + random_size(dice, dice.one_in(5) ? 300000 : 20000);
  const std::vector<T> keys = random_keys<T>(dice, size);
  const std::vector<Rank> ranks = ranks_of(keys, {descending});
  const std::vector<Index> order = stable_order(ranks, {0, size});
  const std::vector<Rank> sorted = in_order(ranks, order);
  const Index k = dice.extent(size - 1);
  const auto checksum = [](const std::vector<T>& items) {
    std::uint64_t sum = 0;
    for (const T& x : items) sum += std::hash<std::string_view>()({reinterpret_cast<const char*>(&x), sizeof(T)});
    return sum;
  };
  on_each_isa(dice, [&](const Context& context) {
    std::vector<T> found = keys;
    nth_element(context, found, k, less);
    const std::vector<Rank> split = ranks_of(found, {descending});
    EXPECT_TRUE(*std::max_element(split.begin(), split.begin() + k + 1) == sorted[k]);
    EXPECT_TRUE(split[k] == sorted[k] && *std::min_element(split.begin() + k, split.end()) == sorted[k]);
    std::vector<T> alone = keys;
    nth_element(Context({.threads = 1, .isa = context.isa()}), alone, k, less);
    EXPECT_TRUE(same_bits(found, alone));

    partial_sort(context, found, k / 2, less);
    EXPECT_TRUE(std::equal(sorted.begin(), sorted.begin() + k / 2, ranks_of(found, {descending}).begin()));
    EXPECT_EQ(checksum(found), checksum(keys));

    std::vector<T> best(k);
    std::vector<Index> places(k);
    top_k(context, keys, best, places, less);
    EXPECT_TRUE(same_bits(places, {order.begin(), order.begin() + k}));
    EXPECT_TRUE(same_bits(best, in_order(keys, places)));
  });
}

TEST(Ranks, AreFoundAmongNumbers) {
  for_each_seed(25, [](Dice& dice) {
    expect_ranks_found<float>(dice, true, Descending());
    expect_ranks_found<std::uint64_t>(dice, false, Ascending());
    expect_ranks_found<Half>(dice, false, Ascending());
  });
}

TEST(Ranks, AreFoundByAComparator) {
  for_each_seed(60, [](Dice& dice) { expect_ranks_found<int>(dice, true, [](int a, int b) { return a > b; }); });
}

TEST(TopK, SurvivesASampleThatMissesTheBestItems) {
  constexpr Index size = 40000;
  std::vector<int> items(size);
  std::iota(items.begin(), items.end(), 0);
  for (Index k = 0; k < 400; ++k) items[detail::sample_place(k, 100)] = -1;
  std::vector<int> best(4);
  top_k(default_context(), items, best, discarded(4));
  std::ranges::sort(items, std::greater());
  EXPECT_EQ(best, std::vector(items.begin(), items.begin() + 4));
}

TEST(Sort, KeepsSegmentsApartAndCarriesAnyValues) {
  for_each_seed(30, [](Dice& dice) {
    const Index size = random_size(dice, 300000);
    const auto keys = random_keys<float>(dice, size);
    const auto matrices = random_matrices(dice, size);
    const auto shorts = random_keys<std::int16_t>(dice, size);
    const std::vector<Index> offsets = random_offsets(dice, size);
    const std::vector<Index> order = stable_order(ranks_of(keys, {}), offsets);
    on_each_isa(dice, [&](const Context& context) {
      auto [found, first, second] = std::tuple(keys, matrices, shorts);
      segmented_sort_pairs(context, found, zipped(first, second), offsets);
      EXPECT_TRUE(same_bits(first, in_order(matrices, order)));
      EXPECT_TRUE(same_bits(second, in_order(shorts, order)));
      segmented_sort(context, found = keys, offsets);
      EXPECT_TRUE(same_bits(found, in_order(keys, order)));
    });
  });
}

TEST(Sort, LeavesZerosAndNansInTheirOrder) {
  const std::vector<float> keys{-NAN, 0.0F, NAN, -0.0F, 1, -NAN, 0.0F, -INFINITY};
  std::vector<float> found = keys;
  sort(default_context(), found);
  EXPECT_TRUE(same_bits(found, {-INFINITY, 0.0F, -0.0F, 0.0F, 1, -NAN, NAN, -NAN}));
  sort(default_context(), found = keys, {.descending = true});
  EXPECT_TRUE(same_bits(found, {1, 0.0F, -0.0F, 0.0F, -INFINITY, -NAN, NAN, -NAN}));
}

TEST(Sort, LosesNoKeyOnBits8To64) {
  Dice dice(0);
  std::vector<std::uint64_t> keys(1000000);
  for (std::uint64_t& key : keys) key = random_word(dice) >> dice.between(0, 60);
  std::vector<std::uint64_t> expected = keys;
  std::ranges::stable_sort(expected, {}, [](std::uint64_t key) { return key >> 8; });
  sort(Context({.threads = 3}), keys, {.first_bit = 8, .end_bit = 64});
  EXPECT_TRUE(same_bits(keys, expected));
}

TEST(Sort, SharesALargePartitionAmongThreads) {
  for_each_seed(7, [](Dice& dice) {
    std::vector<int> keys = random_keys<int>(dice, dice.between(600000, 700000));
    std::vector<int> expected = keys;
    std::ranges::sort(expected);
    sort(Context({.threads = 7}), keys);
    EXPECT_TRUE(same_bits(keys, expected));
  });
}

template <class T>
void expect_every_size_sorted(const Context& context, Dice& dice) {
  for (Index size = 0; size < 1100; ++size) {
    std::vector<T> keys = random_keys<T>(dice, size);
    const Guarded memory(size * sizeof(T), size % 2 == 0);
    const std::span found(reinterpret_cast<T*>(memory.data()), size);
    std::ranges::copy(keys, found.begin());
    sort(context, found);
    std::ranges::sort(keys);
    ASSERT_TRUE(std::ranges::equal(found, keys)) << size;
  }
}

TEST(Sort, StaysWithinItsKeysAtEverySize) {
  for_each_trial(1, [](const Context& context, Dice& dice) {
    expect_every_size_sorted<std::int32_t>(context, dice);
    expect_every_size_sorted<std::int64_t>(context, dice);
  });
}

TEST(TopK, PutsNansLastWithTheStandardComparators) {
  std::vector<int> places(3);
  top_k(default_context(), std::vector{NAN, 1.0F, NAN, 3.0F}, discarded(3), places, std::greater());
  EXPECT_THAT(places, testing::ElementsAre(3, 1, 0));
}

}  // namespace
}  // namespace tilework::test
