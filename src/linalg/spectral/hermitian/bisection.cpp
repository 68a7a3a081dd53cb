#include <bit>

#include <tilework/runtime/parallel.hpp>

#include "linalg/spectral/hermitian/subset.hpp"
#include "runtime/context_state.hpp"

namespace tilework::linalg {
namespace {

/// Numbers in their order, as consecutive integers. So 64 halvings find any value, however small.
std::uint64_t place_of(double x) {
  constexpr std::uint64_t zero = std::uint64_t{1} << 63;
  const auto steps = std::bit_cast<std::uint64_t>(std::abs(x));
  return x < 0 ? zero - steps : zero + steps;
}
double number_at(std::uint64_t place) {
  const std::uint64_t zero = place_of(0);
  return place < zero ? -std::bit_cast<double>(zero - place) : std::bit_cast<double>(place - zero);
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

// If there are fewer values than points, each value's interval is cut at several.
std::vector<double> Bisection::values(const Context& context, Range places, int digits) const {
  constexpr Index width = std::tuple_size_v<Points>;
  const std::uint64_t close = std::uint64_t{1} << (std::numeric_limits<double>::digits - digits);
  std::vector<double> values(places.count);
  const int threads = threads_for(context, static_cast<double>(places.count * std::ssize(main_)), 1000);
  parallel_for_blocks(threads, places.count, width, [&](Index first, Index count) {
    runtime::poll(context);
    const Index cuts = width / count;
    std::array<std::uint64_t, width> low, high, tried;
    low.fill(place_of(-2 * norm_));
    high.fill(place_of(2 * norm_));
    Points points{};
    for (bool is_open = true; is_open;) {
      for (Index k = 0; k < count; ++k) {
        const std::uint64_t step = std::max<std::uint64_t>((high[k] - low[k]) / (cuts + 1), 1);
        for (Index cut = 0; cut < cuts; ++cut) tried[k * cuts + cut] = std::min(low[k] + (cut + 1) * step, high[k]);
      }
      std::transform(tried.begin(), tried.begin() + count * cuts, points.begin(), number_at);
      const Points found = counts(points);
      is_open = false;
      for (Index k = 0; k < count; ++k) {
        const auto place = static_cast<double>(places.first + first + k);
        for (Index i = k * cuts; i < (k + 1) * cuts && tried[i] < high[k]; ++i)
          (found[i] > place ? high : low)[k] = tried[i];
        is_open = is_open || high[k] - low[k] > close;
      }
    }
    for (Index k = 0; k < count; ++k) values[first + k] = number_at(high[k]);
  });
  return values;
}

}  // namespace tilework::linalg
