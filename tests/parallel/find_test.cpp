// Linear and binary searches, and long runs, against the standard library.
#include <tilework/array/array.hpp>

#include "parallel/items.hpp"

namespace tilework::test {
namespace {

template <class T>
void expect_finds_agree(Dice& dice) {
  const Index size = random_size(dice);
  // With few values, much nearly matches. With many, only what is planted does.
  const Index most = dice.pick<Index>({1, 3, 100, sizeof(T) > 1 ? 2000 : 120});
  auto items = random_integers<T>(dice, size, 0, most);
  if (dice.one_in(4)) std::ranges::fill(items, T(1));
  if (dice.one_in(4)) std::ranges::generate(items, [k = 0]() mutable { return static_cast<T>(++k % 97); });
  const auto pattern = random_integers<T>(dice, dice.pick({0, 1, 2, 5, 40}), 0, most + 1);
  const Index count = dice.pick<Index>({0, 1, 2, 3, 8, 9, 50, size, size + 1});
  for (Index planted = dice.between(0, 2); planted > 0 && size > 100; --planted) {
    std::ranges::copy(pattern, items.begin() + std::min(dice.between(0, size + size / 4), size - std::ssize(pattern)));
    const Index run = std::min<Index>(count, 50) - dice.between(0, 1);
    std::fill_n(items.begin() + std::min(dice.between(0, size + size / 4), size - 50), run, T(2));
  }

  const Context context({.threads = dice.pick({1, 3})});
  const auto check = [&](const auto& all) {
    const auto first = items.begin(), last = items.end();
    EXPECT_EQ(adjacent_find(context, all), std::adjacent_find(first, last) - first);
    EXPECT_EQ(adjacent_find(context, all, std::greater<>()), std::adjacent_find(first, last, std::greater<>()) - first);
    EXPECT_EQ(find_first_of(context, all, pattern),
              std::find_first_of(first, last, pattern.begin(), pattern.end()) - first);
    EXPECT_EQ(search(context, all, pattern), std::search(first, last, pattern.begin(), pattern.end()) - first);
    EXPECT_EQ(find_end(context, all, pattern), std::find_end(first, last, pattern.begin(), pattern.end()) - first);
    for (const T value : {T(1), T(2)})
      EXPECT_EQ(search_n(context, all, count, value), std::search_n(first, last, count, value) - first);
  };
  check(items);
  check(reversed(reversed(items)));
}

TEST(Find, AgreesWithTheStandardLibrary) {
  for_each_seed(120, expect_finds_agree<std::int8_t>);
  for_each_seed(120, expect_finds_agree<float>);
}

TEST(Find, TakesNansAndZerosAsSortsDo) {
  const std::vector<double> items{1, NAN, -0.0, 0.0, NAN};
  EXPECT_EQ(adjacent_find(default_context(), items), 2);
  EXPECT_EQ(find_end(default_context(), items, std::array{double{NAN}}), 4);
  EXPECT_EQ(search_n(default_context(), items, 2, 0), 2);
  EXPECT_THROW(search_n(default_context(), items, -1, 0), Error);
}

TEST(Find, ReadsEachItemAFewTimesWhereAPatternNearlyMatchesEverywhere) {
  std::vector<int> pattern(1000);
  pattern[500] = 1;
  std::atomic<Index> comparisons = 0;
  const auto equal = [&](int a, int b) { return ++comparisons > 0 && a == b; };
  EXPECT_EQ(search(default_context(), constant(100000, 0), pattern, equal), 100000);
  EXPECT_LT(comparisons, 300000);
}

TEST(BinarySearch, AgreesWithTheStandardLibrary) {
  for_each_seed(30, [](Dice& dice) {
    auto sorted = random_keys<float>(dice, random_size(dice, 9000));
    auto queries = random_keys<float>(dice, random_size(dice, 9000));
    queries.insert(queries.end(), sorted.begin(), sorted.begin() + std::ssize(sorted) / 2);
    std::ranges::sort(sorted, Descending());
    Vector<bool> found(queries.size());
    binary_search(default_context(), sorted, queries, found, Descending());
    for (Index i = 0; i < found.size(); ++i)
      ASSERT_EQ(found(i), std::ranges::binary_search(sorted, queries[i], Descending()));
  });
}

TEST(NonTrivialRuns, AreThoseOfTwoItemsOrMore) {
  for_each_seed(40, [](Dice& dice) {
    const auto items = random_integers<short>(dice, random_size(dice), 0, dice.pick({0, 1, 5, 900}));
    std::vector<int> starts;
    std::vector<Index> lengths;
    for (Index first = 0, end = 0; first < std::ssize(items); first = end) {
      while (end < std::ssize(items) && items[end] == items[first]) ++end;
      if (end - first < 2) continue;
      starts.push_back(static_cast<int>(first));
      lengths.push_back(end - first);
    }
    std::vector<int> found_starts(starts.size());
    std::vector<Index> found_lengths(starts.size());
    ASSERT_EQ(non_trivial_runs(default_context(), items, found_starts, found_lengths), std::ssize(starts));
    EXPECT_EQ(found_starts, starts);
    EXPECT_EQ(found_lengths, lengths);
    const auto too_short = discarded(std::ssize(starts) - 1);
    EXPECT_THROW(non_trivial_runs(default_context(), items, too_short, too_short), Error);
  });
}

}  // namespace
}  // namespace tilework::test
