// Random layouts, and their functions worked out by the definition alone.
#pragma once

#include <set>
#include <span>

#include <tilework/layout/static.hpp>

#include "support/checks.hpp"

namespace tilework::layout {
inline std::ostream& operator<<(std::ostream& out, const Layout& a) { return out << to_string(a); }
}  // namespace tilework::layout

namespace tilework::test {

using namespace layout;
using Offsets = std::vector<Index>;

/// The offsets at indices 0 to count − 1, from an odometer whose last wheel has no end.
inline Offsets offsets_of(const Layout& a, Index count) {
  std::vector<Mode> wheels;
  a.tree.for_each([&](Mode mode) { wheels.push_back(mode); });
  std::vector<Index> digits(wheels.size());
  Offsets offsets(count);
  for (Index& offset : offsets) {
    for (std::size_t k = 0; k < wheels.size(); ++k) offset += digits[k] * wheels[k].stride;
    for (std::size_t k = 0; k < wheels.size() && ++digits[k] == wheels[k].extent && k + 1 < wheels.size(); ++k)
      digits[k] = 0;
  }
  return offsets;
}

inline Offsets offsets_of(const Layout& a) { return offsets_of(a, a.size()); }

inline std::set<Index> image_of(const Layout& a) {
  const Offsets offsets = offsets_of(a);
  return {offsets.begin(), offsets.end()};
}

/// Groups the modes at random, in their order.
inline Layout nested(std::span<const Mode> modes, Dice& dice) {
  if (modes.size() == 1 && !dice.one_in(6)) return Layout(Tree<Mode>(modes[0]));
  Tree<Mode> tuple;
  for (std::size_t taken = 0; !modes.empty(); modes = modes.subspan(taken)) {
    taken = modes.size() > 2 && dice.one_in(3) ? 2 : 1;
    tuple.append(nested(modes.first(taken), dice).tree);
  }
  return Layout(tuple);
}

inline Layout any_layout(Dice& dice, Index most_modes = 4, Index least_stride = 0) {
  std::vector<Mode> modes(dice.between(1, most_modes));
  for (Mode& mode : modes) {
    mode = {dice.pick({1, 2, 2, 3, 4, 4, 6}),
            dice.one_in(2) ? dice.pick({1, 2, 4, 8, 12}) : dice.between(least_stride, 13)};
  }
  return nested(modes, dice);
}

/// One-to-one, with each stride a multiple of the span below it: a shuffled array, from which axes may be missing.
inline Layout regular_layout(Dice& dice, Index most_modes = 4) {
  std::vector<Mode> modes;
  Index span = 1;
  for (Index k = dice.between(1, most_modes); k > 0; --k) {
    const Mode mode{dice.between(1, 4), span * dice.pick({1, 1, 1, 2, 3})};
    modes.insert(modes.begin() + dice.between(0, std::ssize(modes)), mode);
    span = mode.extent * mode.stride;
  }
  return nested(modes, dice);
}

template <class Operation>
std::optional<Layout> unless_refused(const Operation& operation) {
  try {
    return operation();
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace tilework::test
