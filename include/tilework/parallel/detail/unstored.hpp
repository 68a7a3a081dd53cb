// What the sequences that compute their items share.
#pragma once

#include <functional>
#include <tuple>

#include <tilework/parallel/sequence.hpp>

namespace tilework::detail {

struct Unstored {
  Index count;

  constexpr Index size() const { return count; }
  static std::array<Footprint, 0> footprints() { return {}; }
};

/// A function of a tuple may take its parts instead.
template <class Function, class T>
constexpr auto apply_to(const Function& function, const T& item) {
  if constexpr (std::invocable<const Function&, const T&>) {
    return std::invoke(function, item);
  } else {
    static_assert(TupleLike<T>, "the function cannot be called with an item; it must be const, and take a const one");
    return std::apply(function, item);
  }
}

}  // namespace tilework::detail
