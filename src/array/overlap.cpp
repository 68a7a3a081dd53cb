// `overlap` and `overlaps_itself` both ask whether Σ stepᵢ·xᵢ can land in an interval, for integers 0 ≤ xᵢ ≤ lastᵢ.
// That is a knapsack problem, but for the strides of real arrays a search from the largest step down has at most a few
// choices per axis.
#include <cstdint>

#include <tilework/array/detail/overlap.hpp>
#include <tilework/base/detail/arithmetic.hpp>

namespace tilework::array {
namespace {

using detail::AnyView;

class BoundedSum {
 public:
  /// Adds the term step·x, for first ≤ x ≤ last.
  void add(Index step, Index first, Index last) {
    least_ += std::min(step * first, step * last);
    if (step == 0 || first == last) return;
    step = std::abs(step);
    Term* const place = std::find_if(terms_.data(), terms_.data() + count_, [&](Term t) { return t.step <= step; });
    if (place == terms_.data() + count_ || place->step != step) {
      std::move_backward(place, terms_.data() + count_, terms_.data() + count_ + 1);
      *place = {step, 0};
      ++count_;
    }
    place->last += last - first;
    span_ += step * (last - first);
  }

  bool can_reach(Index low, Index high) {
    budget_ = 1 << 20;
    return search(0, span_, low - least_, high - least_);
  }

 private:
  struct Term {
    Index step, last;
  };

  /// `span` is the largest sum of the terms from `i` on.
  bool search(std::size_t i, Index span, Index low, Index high) {
    if (high < 0 || low > span) return false;
    if (i == count_ || --budget_ < 0) return true;
    const auto [step, last] = terms_[i];
    const Index rest = span - step * last;
    for (Index x = divide_up(std::max<Index>(low - rest, 0), step); x <= std::min(last, high / step); ++x) {
      if (search(i + 1, rest, low - x * step, high - x * step)) return true;
    }
    return false;
  }

  std::array<Term, 2 * std::size_t{max_rank}> terms_;  // By decreasing step; terms of one step are merged.
  std::size_t count_ = 0;
  Index least_ = 0;
  Index span_ = 0;
  Index budget_ = 0;
};

// The searches are kept apart from the common cases, which are on the path of every call, however small.

[[gnu::noinline]] bool search_for_overlap(const AnyView& a, const AnyView& b) {
  BoundedSum distance;  // From an element of b to an element of a, less that between their first elements.
  for (std::size_t i = 0; i < a.extents.size(); ++i) distance.add(a.strides[i] * a.element_size, 0, a.extents[i] - 1);
  for (std::size_t i = 0; i < b.extents.size(); ++i) distance.add(-b.strides[i] * b.element_size, 0, b.extents[i] - 1);
  const Index offset = b.data - a.data;
  return distance.can_reach(offset - a.element_size + 1, offset + b.element_size - 1);
}

[[gnu::noinline]] bool search_for_repeat(std::span<const Index> extents, std::span<const Index> strides) {
  if (std::ranges::count(extents, 0) > 0) return false;

  // Two distinct positions differ first on some axis, and by symmetry we may take that difference to be positive.
  for (std::size_t axis = 0; axis < extents.size(); ++axis) {
    if (extents[axis] == 1) continue;
    BoundedSum distance;
    distance.add(strides[axis], 1, extents[axis] - 1);
    for (std::size_t i = axis + 1; i < extents.size(); ++i) distance.add(strides[i], 1 - extents[i], extents[i] - 1);
    if (distance.can_reach(0, 0)) return true;
  }
  return false;
}

}  // namespace

Bounds bounds_of(const AnyView& a) {
  const auto address = reinterpret_cast<std::intptr_t>(a.data);
  Bounds bounds{address, address + a.element_size};
  for (std::size_t axis = 0; axis < a.extents.size(); ++axis) {
    if (a.extents[axis] == 0) return {0, 0};
    const Index reach = (a.extents[axis] - 1) * a.strides[axis] * a.element_size;
    bounds.begin += std::min<Index>(reach, 0);
    bounds.end += std::max<Index>(reach, 0);
  }
  return bounds;
}

bool overlap(const AnyView& a, const AnyView& b) {
  const Bounds in_a = bounds_of(a);
  const Bounds in_b = bounds_of(b);
  return in_a.end > in_b.begin && in_b.end > in_a.begin && a.device == b.device && search_for_overlap(a, b);
}

bool overlaps_itself(const AnyView& a) {
  const auto extents = a.extents;
  const auto strides = a.strides;
  if (extents.size() == 1) return strides[0] == 0 && extents[0] > 1;
  if (extents.size() == 2 && strides[0] == 1 && strides[1] >= extents[0]) return false;
  if (extents.size() == 2 && strides[1] == 1 && strides[0] >= extents[1]) return false;
  return search_for_repeat(extents, strides);
}

}  // namespace tilework::array
