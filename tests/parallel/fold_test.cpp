// Reductions and scans.
#include <cmath>
#include <numeric>

#include "parallel/items.hpp"

namespace tilework::test {
namespace {

template <class T>
class Folds : public testing::Test {};
using FoldTypes = testing::Types<std::int8_t, std::int16_t, std::int32_t, std::int64_t, std::uint8_t, std::uint16_t,
                                 std::uint32_t, std::uint64_t, float, double>;
TYPED_TEST_SUITE(Folds, FoldTypes);

template <class T>
T apply(Operation operation, T a, T b) {
  using Wide = std::conditional_t<std::integral<T>, std::uint64_t, T>;
  if (operation == Operation::sum) return static_cast<T>(Wide(a) + Wide(b));
  if (operation == Operation::product) return static_cast<T>(Wide(a) * Wide(b));
  if constexpr (std::integral<T>) {
    if (operation == Operation::bitwise_and) return a & b;
    if (operation == Operation::bitwise_or) return a | b;
    if (operation == Operation::bitwise_xor) return a ^ b;
  }
  return operation == Operation::min ? std::min(a, b) : std::max(a, b);
}

TYPED_TEST(Folds, AgreeWithALoopWhereNothingRounds) {
  using T = TypeParam;
  using enum Operation;
  constexpr std::array operations{sum, product, min, max, bitwise_and, bitwise_or, bitwise_xor};
  for_each_trial(40, [&](const Context& context, Dice& dice) {
    const Operation operation = operations[dice.between(0, std::integral<T> ? 6 : 3)];
    const Index size = random_size(dice, 80000);
    std::vector<T> items = std::integral<T> ? random_keys<T>(dice, size) : random_integers<T>(dice, size, -99, 99);
    for (T& item : items) {
      if (operation == product)
        item = std::integral<T> ? apply(bitwise_or, item, T(1)) : static_cast<T>(item < 0 ? -1 : 1);
    }
    std::vector<T> expected{3};
    for (const T item : items) expected.push_back(apply(operation, expected.back(), item));
    EXPECT_EQ(reduce(context, items, T(3), operation), expected.back());
    expected.pop_back();
    exclusive_scan(context, items, items, 3, operation);
    EXPECT_EQ(items, expected);
  });
}

TYPED_TEST(Folds, FindTheFirstExtremeOrNan) {
  for_each_trial(20, [](const Context& context, Dice& dice) {
    const auto items = random_keys<TypeParam>(dice, 1 + random_size(dice, 80000));
    const auto nan = std::ranges::find_if(items, [](auto x) { return std::isnan(x); });
    EXPECT_EQ(argmin(context, items), (nan != items.end() ? nan : std::ranges::min_element(items)) - items.begin());
    EXPECT_EQ(argmax(context, items), (nan != items.end() ? nan : std::ranges::max_element(items)) - items.begin());
  });
}

TEST(Reduce, FindsExtremesByAComparator) {
  for_each_trial(10, [](const Context& context, Dice& dice) {
    const auto items = random_matrices(dice, 1 + random_size(dice));
    const auto less = [](const Matrix2& x, const Matrix2& y) { return x.b % 9000 < y.b % 9000; };
    EXPECT_EQ(argmin(context, items, less), std::ranges::min_element(items, less) - items.begin());
    EXPECT_EQ(argmax(context, items, less), std::ranges::max_element(items, less) - items.begin());
  });
}

TEST(Scan, KeepsTheOrderOfAnOperatorThatDoesNotCommute) {
  for_each_trial(12, [](const Context& context, Dice& dice) {
    const auto items = random_matrices(dice, random_size(dice, 50000));
    const Matrix2 initial{2, 1, 1, 1};
    std::vector<Matrix2> found(items.size());
    std::vector<Matrix2> expected(items.size());
    std::partial_sum(items.begin(), items.end(), expected.begin(), Product());
    inclusive_scan(context, items, found, Product());
    EXPECT_TRUE(same_bits(found, expected));
    EXPECT_EQ(reduce(context, items, initial, Product()),
              std::accumulate(items.begin(), items.end(), initial, Product()));
  });
}

TEST(Scan, StartsAgainAtEachSegmentOrKey) {
  for_each_trial(25, [](const Context& context, Dice& dice) {
    const Index size = random_size(dice);
    const auto items = random_matrices(dice, size);
    const std::vector<Index> offsets = random_offsets(dice, size);
    const std::vector<int> keys = keys_of_segments(offsets);
    const Matrix2 initial{2, 1, 1, 1};
    std::vector<Matrix2> inclusive(size);
    std::vector<Matrix2> exclusive(size);
    std::vector<Matrix2> totals;
    for (std::size_t k = 1; k < offsets.size(); ++k) {
      totals.push_back(initial);
      for (Index i = offsets[k - 1]; i < offsets[k]; ++i) {
        inclusive[i] = i == offsets[k - 1] ? items[i] : inclusive[i - 1] * items[i];
        exclusive[i] = std::exchange(totals.back(), totals.back() * items[i]);
      }
    }
    const auto in_place = [&](const auto& scan) {
      std::vector<Matrix2> x = items;
      scan(x);
      return x;
    };
    const Product op;
    EXPECT_TRUE(same_bits(in_place([&](auto& x) { segmented_inclusive_scan(context, x, offsets, x, op); }), inclusive));
    EXPECT_TRUE(same_bits(in_place([&](auto& x) { segmented_exclusive_scan(context, x, offsets, x, initial, op); }),
                          exclusive));
    EXPECT_TRUE(same_bits(in_place([&](auto& x) { inclusive_scan_by_key(context, keys, x, x, op); }), inclusive));
    EXPECT_TRUE(
        same_bits(in_place([&](auto& x) { exclusive_scan_by_key(context, keys, x, x, initial, op); }), exclusive));
    const auto reduced = in_place([&](auto& x) {
      x.resize(std::max(x.size(), totals.size()));
      segmented_reduce(context, x, offsets, std::span(x).first(totals.size()), initial, op);
      x.resize(totals.size());
    });
    EXPECT_TRUE(same_bits(reduced, totals));
  });
}

TEST(Scan, AddsInTheTypeOfItsOutput) {
  const std::vector<std::uint8_t> ones(260, 1);
  std::vector<std::uint64_t> totals(260);
  inclusive_scan(default_context(), ones, totals);
  EXPECT_EQ(totals.back(), 260);
  EXPECT_EQ(reduce(default_context(), std::vector<std::int8_t>(300, -1), Index{0}), -300);
}

TEST(Scan, GivesTheSameBitsForAnyThreadsStridesOrFusion) {
  Dice dice(1);
  for (const Isa isa : available_isas()) {
    std::vector<float> items(250000, 0.1F);
    for (float& item : items) item *= static_cast<float>(dice.between(0, 3));
    const std::vector<float> backwards(items.rbegin(), items.rend());
    const std::vector<Index> offsets{0, 5, 40000, 250000};
    const auto run = [&](int threads, const auto& sequence) {
      const Context context({.threads = threads, .isa = isa});
      std::vector<float> found(500004);
      inclusive_scan(context, sequence, std::span(found).first(250000));
      inclusive_scan_by_key(context, keys_of_segments(offsets), sequence, std::span(found).subspan(250000, 250000));
      segmented_reduce(context, sequence, offsets, std::span(found).subspan(500000, 3), 0);
      found.back() = reduce(context, sequence, 0.0F);
      return found;
    };
    const std::vector<float> expected = run(1, items);
    for (const int threads : {2, 3, 7}) EXPECT_TRUE(same_bits(run(threads, items), expected));
    EXPECT_TRUE(same_bits(run(2, reversed(backwards)), expected));
    EXPECT_TRUE(std::ranges::is_sorted(std::span(expected).first(250000)));
    EXPECT_EQ(expected[500002], reduce(Context({.isa = isa}), std::span(items).subspan(40000), 0.0F));
    const double exact = std::accumulate(items.begin(), items.end(), 0.0);
    EXPECT_NEAR(expected.back(), exact, 1e-5 * exact);
  }
}

TEST(Scan, KeepsNegativeZeroAndNan) {
  for_each_trial(6, [](const Context& context, Dice& dice) {
    std::vector<double> items(1 + random_size(dice), -0.0);
    std::vector<double> found(items.size());
    inclusive_scan(context, items, found);
    EXPECT_TRUE(same_bits(found, items));
    EXPECT_TRUE(std::signbit(reduce(context, items, -0.0)));

    const Index place = dice.between(0, std::ssize(items) - 1);
    items[place] = NAN;
    inclusive_scan(context, items, found, Max());
    EXPECT_EQ(std::ranges::count_if(found, [](double x) { return std::isnan(x); }), std::ssize(items) - place);
    EXPECT_TRUE(std::isnan(reduce(context, items, -1.0, Min())));
  });
}

TEST(Scan, PassesOnAnOperatorsExceptionWithoutHanging) {
  Dice dice(1);
  auto items = random_matrices(dice, 100000);
  items[30000] = {};
  for (const int threads : {1, 2, 7}) {
    EXPECT_THROW(inclusive_scan(Context({.threads = threads}), items, discarded(100000), Product()), std::logic_error);
  }
}

}  // namespace
}  // namespace tilework::test
