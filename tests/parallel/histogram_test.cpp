#include <cmath>

#include "parallel/items.hpp"

namespace tilework::test {
namespace {

template <class T>
std::vector<Index> count_plainly(const std::vector<T>& samples, const std::vector<double>& edges) {
  std::vector<Index> counts(edges.size() - 1);
  for (const T sample : samples) {
    const auto x = static_cast<double>(sample);
    if (edges.front() <= x && x <= edges.back())
      ++counts[std::upper_bound(edges.begin(), edges.end() - 1, x) - edges.begin() - 1];
  }
  return counts;
}

TEST(Histogram, IsExactBesideEveryEdge) {
  for_each_trial(40, [](const Context& context, Dice& dice) {
    const Index bins = dice.pick<Index>({1, 2, 10, 255, 9000});
    const double low = dice.pick({0.0, -0.3, 1e15});
    const double high = low + dice.pick({1.0, 0.7, 1e6});
    std::vector<double> edges(bins + 1, high);
    for (Index k = 0; k < bins; ++k)
      edges[k] = static_cast<double>(k) * ((high - low) / static_cast<double>(bins)) + low;
    std::vector<double> samples = random_keys<double>(dice, random_size(dice, 60000));
    for (double& x : samples) {
      const double edge = edges[dice.between(0, bins)];
      if (!dice.one_in(4)) x = std::nextafter(edge, dice.pick<double>({-INFINITY, edge, INFINITY}));
    }
    std::vector<Index> counts(bins, -1);
    histogram_even(context, samples, low, high, counts);
    EXPECT_EQ(counts, count_plainly(samples, edges));

    for (double& edge : edges) edge = dice.one_in(2) ? edge : dice.pick<double>({low, 0.25, -INFINITY, INFINITY});
    std::ranges::sort(edges);
    histogram(context, samples, edges, counts);
    EXPECT_EQ(counts, count_plainly(samples, edges));
  });
}

template <class T>
class Histograms : public testing::Test {};
TYPED_TEST_SUITE(Histograms, NumberTypes);

TYPED_TEST(Histograms, TakeEveryNumberType) {
  for_each_trial(6, [](const Context& context, Dice& dice) {
    const auto samples = random_keys<TypeParam>(dice, 5000);
    const std::vector<double> edges{-1e30, -1e5, -50, -1e-6, 0, 1e-6, 50, 200, 40000, 3e9, 1e19, 1e30};
    std::vector<Index> counts(edges.size() - 1);
    histogram(context, samples, edges, counts);
    EXPECT_EQ(counts, count_plainly(samples, edges));
  });
}

}  // namespace
}  // namespace tilework::test
