// A view that can be made from any array or view of its type.
#pragma once

#include <tilework/array/array.hpp>

namespace tilework::detail {

template <class T, int Rank>
struct Argument : View<T, Rank> {
  Argument() = default;

  template <ArrayLike A>
    requires std::convertible_to<ViewOf<A>, View<T, ViewOf<A>::rank>> && (ViewOf<A>::rank <= Rank)
  Argument(A&& a)  // NOLINT(google-explicit-constructor, bugprone-forwarding-reference-overload)
      : View<T, Rank>(viewed(a)) {}

 private:
  static View<T, Rank> viewed(auto& a) {
    if constexpr (Rank == 2) {
      return a.view().as_matrix();
    } else {
      return a.view();
    }
  }
};

}  // namespace tilework::detail
