// Composition of two layouts: R(c) = A(B(c)), with B's coordinates.
//
// A reads its argument as digits in the mixed radix of its extents, and is linear as long as no digit carries. So each
// mode of B is cut into steps that carry nowhere, and if the steps cannot carry when added up either, A maps each one
// on its own. Carries nearly always leave a function that is no layout. They can cancel, though, so a small
// composition is settled by trying every index.
#pragma once

#include <tilework/layout/layout.hpp>

namespace tilework::layout {

/// The largest size of B for which a composition with carries is tried index by index. Past it, that is refused.
inline constexpr Index max_searched_size = Index{1} << 16;

namespace detail {

/// The fewest modes that agree with `layout` at every index, also past its size.
constexpr Modes radix_of(const Layout& layout) {
  const Modes all = layout.modes();
  Modes radix;
  for (int k = 0; k + 1 < all.size(); ++k) radix.coalesce(all[k]);
  radix.merge(all.empty() ? Mode{1, 0} : all[all.size() - 1]);
  return radix;
}

/// Adds up multiples of strides in A's radix, and notices when the sum can carry.
class CarryWatch {
  /// Visits the digits that are not zero, but for the last, which has no limit.
  template <class Visit>
  constexpr void for_each_digit(Index number, Visit visit) const {
    for (int k = 0; k + 1 < radix_.size(); number /= radix_[k++].extent) {
      if (const Index digit = number % radix_[k].extent; digit != 0) visit(k, digit);
    }
  }

 public:
  constexpr explicit CarryWatch(const Modes& radix) : radix_(radix) {}

  constexpr bool has_carried() const { return has_carried_; }

  /// Takes as many of the mode's steps as carry nowhere by themselves, and returns their number.
  constexpr Index take(Mode mode) {
    Index steps = mode.extent;
    for_each_digit(mode.stride, [&](int k, Index digit) {
      if (const Index most = (radix_[k].extent - 1) / digit + 1; most < steps) steps = most;
    });
    for_each_digit(mode.stride, [&](int k, Index digit) {
      const bool fits = (steps - 1) * digit < radix_[k].extent - sums_[k];
      sums_[k] += fits ? (steps - 1) * digit : 0;
      has_carried_ |= !fits;
    });
    has_carried_ |= mode.extent % steps != 0;
    return steps;
  }

 private:
  const Modes& radix_;
  Index sums_[max_nodes]{};
  bool has_carried_ = false;
};

/// Cuts each mode of B into pieces of `steps(rest)` steps, and maps each piece's stride through A.
template <class Steps>
constexpr Tree<Mode> map_in_pieces(const Modes& a, const Layout& b, Steps steps) {
  return b.tree.map<Mode>([&](Mode rest) {
    if (rest.extent == 1) return Tree<Mode>(Mode{1, a.size() == 1 || rest.stride > 0 ? a(rest.stride) : 0});
    Modes pieces;
    while (rest.extent > 1) {
      const Index count = steps(rest);
      pieces.coalesce({count, a(rest.stride)});
      rest.extent /= count;
      if (rest.extent > 1) rest.stride *= count;
    }
    return pieces.tree();
  });
}

constexpr Layout compose(const Layout& left, const Layout& b) {
  const Modes a = radix_of(left);
  b.tree.for_each([&](Mode mode) {
    require(a.size() == 1 || mode.extent == 1 || mode.stride >= 0, "composition: ", b, " reaches negative indices of ",
            left);
  });

  CarryWatch watch(a);
  const Tree<Mode> linear = map_in_pieces(a, b, [&](Mode rest) { return watch.take(rest); });
  if (!watch.has_carried()) return Layout(linear);

  require(b.size() <= max_searched_size, "composition: the modes of ", b, " do not line up with those of ", left);
  // If any layout fits, it is the one whose modes are as long as they can be.
  const Layout candidate(map_in_pieces(a, b, [&](Mode rest) {
    Index steps = 2;
    while (steps < rest.extent && a(steps * rest.stride) == multiply_add(steps, a(rest.stride))) ++steps;
    return steps;
  }));
  bool fits = candidate.size() == b.size();
  for (Index i = 0; fits && i < b.size(); ++i) fits = candidate(i) == a(b(i));
  require(fits, "composition: no layout with the modes of ", b, " equals ", left, " composed with it");
  return candidate;
}

}  // namespace detail
}  // namespace tilework::layout
