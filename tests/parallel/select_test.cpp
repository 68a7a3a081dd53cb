// Selections, partitions and runs.
#include <numeric>

#include "parallel/items.hpp"

namespace tilework::test {
namespace {

template <class T>
class Selections : public testing::Test {};
using ItemTypes = testing::Types<std::uint8_t, std::int16_t, float, std::uint64_t, std::array<std::uint8_t, 3>>;
TYPED_TEST_SUITE(Selections, ItemTypes);

template <class T>
std::vector<T> those_with(const std::vector<T>& items, const std::vector<int>& kinds,
                          std::initializer_list<int> wanted) {
  std::vector<T> result;
  for (std::size_t i = 0; i < items.size(); ++i) {
    if (std::ranges::count(wanted, kinds[i]) > 0) result.push_back(items[i]);
  }
  return result;
}

TYPED_TEST(Selections, KeepTheOrderOfEachPart) {
  using T = TypeParam;
  for_each_trial(12, [](const Context& context, Dice& dice) {
    const Index size = random_size(dice, 90000);
    std::vector<T> items(size);
    for (T& item : items) item = from_bits<T>(random_word(dice));
    // Any byte but 0 is true, and so is a wider number whose lowest byte is 0.
    std::vector<int> kinds(size);
    const Index rarity = dice.pick({1, 2, 500});
    for (int& kind : kinds) kind = dice.one_in(rarity) ? dice.pick({1, 128}) : 0;
    const std::vector<std::uint8_t> flags(kinds.begin(), kinds.end());
    const auto chosen = those_with(items, kinds, {1, 128});
    const auto others = those_with(items, kinds, {0});

    std::vector<T> found = items;
    found.resize(select(context, found, flags, found));
    EXPECT_TRUE(same_bits(found, chosen));

    std::vector<T> rest(others.size());
    found.assign(chosen.size(), T());
    EXPECT_EQ(partition_two_way(context, items, flags, found, rest), std::ssize(chosen));
    EXPECT_TRUE(same_bits(found, chosen) && same_bits(rest, others));

    found = items;
    EXPECT_EQ(partition(context, found, flags, found), std::ssize(chosen));
    rest.insert(rest.begin(), chosen.begin(), chosen.end());
    EXPECT_TRUE(same_bits(found, rest));

    std::vector<T> second(size);
    found = items;
    const auto [first_count, second_count] =
        partition_three_way(context, found, transformed(kinds, [](int kind) { return kind / 2 * 256; }), kinds,
                            discarded(size), second, found);
    EXPECT_EQ(first_count, std::ranges::count(kinds, 128));
    second.resize(second_count);
    found.resize(others.size());
    EXPECT_TRUE(same_bits(second, those_with(items, kinds, {1})) && same_bits(found, others));
  });
}

TEST(Select, StreamsALargeOutputFromAnyAddress) {
  for_each_trial(1, [](const Context& context, Dice& /*dice*/) {
    constexpr int size = 4500000;
    std::vector<int> found(size + 1, -1);
    EXPECT_EQ(select(
                  context, counting<int>(size), [](int i) { return i % 3 == 0; }, std::span(found).subspan(1)),
              size / 3);
    for (int i = 0; i <= size / 3 + 99; ++i) ASSERT_EQ(found[i], 0 < i && i <= size / 3 ? 3 * (i - 1) : -1);
  });
}

TEST(Runs, AreFoundReducedAndExpandedAgain) {
  for_each_trial(25, [](const Context& context, Dice& dice) {
    const Index size = random_size(dice);
    const std::vector<int> keys = keys_of_segments(random_offsets(dice, size));
    const auto items = random_matrices(dice, size);
    std::vector<int> heads;
    std::vector<Index> lengths;
    std::vector<Matrix2> firsts;
    std::vector<Matrix2> totals;
    for (Index i = 0; i < size; ++i) {
      if (i == 0 || keys[i] != keys[i - 1]) {
        heads.push_back(keys[i]);
        lengths.push_back(0);
        firsts.push_back(items[i]);
        totals.push_back({1, 0, 0, 1});
      }
      ++lengths.back();
      totals.back() = totals.back() * items[i];
    }
    const Index runs = std::ssize(heads);

    auto [k, x] = std::pair(keys, items);
    k.resize(unique(context, k, k));
    EXPECT_EQ(k, heads);

    k = keys;
    x.resize(unique_by_key(context, k, x, k, x));
    EXPECT_TRUE(std::equal(heads.begin(), heads.end(), k.begin()) && same_bits(x, firsts));

    k = keys;
    x = items;
    x.resize(reduce_by_key(context, k, x, k, x, Product()));
    EXPECT_TRUE(std::equal(heads.begin(), heads.end(), k.begin()) && same_bits(x, totals));

    std::vector<Index> counts(runs);
    k = keys;
    EXPECT_EQ(run_length_encode(context, k, std::span(k).first(runs), counts), runs);
    EXPECT_EQ(counts, lengths);
    EXPECT_EQ(run_length_decode(context, std::span(k).first(runs), counts, k), size);
    EXPECT_EQ(k, keys);
  });
}

TEST(Runs, MayBeEmptyOrOfNans) {
  std::vector<int> lengths(5000);
  lengths[3] = lengths[4500] = 2;
  std::vector<Index> found(4);
  run_length_decode(default_context(), counting(5000), lengths, found);
  EXPECT_THAT(found, testing::ElementsAre(3, 3, 4500, 4500));

  std::vector<float> items{-0.0F, 0.0F, NAN, -NAN};
  items.resize(unique(default_context(), items, items));
  EXPECT_TRUE(same_bits(items, {-0.0F, NAN}));
}

}  // namespace
}  // namespace tilework::test
