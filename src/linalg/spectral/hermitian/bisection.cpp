#include <bit>

#include <tilework/runtime/parallel.hpp>

#include "linalg/spectral/hermitian/subset.hpp"
#include "runtime/context_state.hpp"

namespace tilework::linalg {
namespace {

/// The number that has as many others between it and either end. So 64 halvings find any value, however small.
double halfway(double low, double high) {
  if (low < 0 && high > 0) return 0;
  const auto bits = [](double x) { return std::bit_cast<std::uint64_t>(std::abs(x)); };
  const auto size = std::bit_cast<double>((bits(low) + bits(high)) / 2);
  return low < 0 ? -size : size;
}

}  // namespace

Bisection::Bisection(const TwoDiagonals& t) : main_(t.main), squares_(t.size()) {
  for (Index i = 0; i < t.size(); ++i) {
    const double left = i > 0 ? t.off[i - 1] : 0;
    squares_[i] = left * left;
    norm_ = std::max(norm_, std::abs(left) + std::abs(t.main[i]) + std::abs(t.off[i]));
  }
}

// By Sylvester's law, T − x has as many negative eigenvalues as negative pivots. A zero pivot counts as just negative,
// and the infinity that follows it is harmless (Demmel, Dhillon and Ren, 1995).
Bisection::Points Bisection::counts(const Points& bounds) const {
  Points counts{}, pivots;
  pivots.fill(1);
  for (std::size_t i = 0; i < main_.size(); ++i) {
    for (std::size_t k = 0; k < bounds.size(); ++k) {
      const double pivot = (main_[i] - bounds[k]) - squares_[i] / pivots[k];
      pivots[k] = pivot == 0 ? -std::numeric_limits<double>::min() : pivot;
      counts[k] += pivot <= 0 ? 1 : 0;
    }
  }
  return counts;
}

Index Bisection::count_up_to(double bound) const {
  if (std::isinf(bound)) return bound < 0 ? 0 : std::ssize(main_);
  return static_cast<Index>(counts({bound})[0]);
}

Range Bisection::places_of(const Subset& subset, int exponent, double margin) const {
  const auto count_near = [&](double bound, double side) {
    const double scaled = std::ldexp(bound, -exponent);
    return count_up_to(scaled * (1 + side * std::copysign(margin, scaled)));
  };
  const Index first = std::max(subset.first, count_near(subset.above, -1));
  return {first, std::max(std::min(subset.end, count_near(subset.up_to, 1)), first) - first};
}

std::vector<double> Bisection::values(const Context& context, Range places) const {
  constexpr int halvings = 64;
  std::vector<double> values(places.count);
  const int threads = threads_for(context, static_cast<double>(places.count * std::ssize(main_)), 1000);
  parallel_for_blocks(threads, places.count, std::tuple_size_v<Points>, [&](Index first, Index count) {
    runtime::poll(context);
    Points low, high, middle;
    low.fill(-2 * norm_);
    high.fill(2 * norm_);
    for (int step = 0; step < halvings; ++step) {
      std::ranges::transform(low, high, middle.begin(), halfway);
      const Points found = counts(middle);
      for (Index k = 0; k < count; ++k)
        (found[k] > static_cast<double>(places.first + first + k) ? high : low)[k] = middle[k];
    }
    for (Index k = 0; k < count; ++k) values[first + k] = high[k] + 0;  // Never −0.
  });
  return values;
}

}  // namespace tilework::linalg
