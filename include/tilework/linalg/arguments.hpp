// Parameters that take a view or an owning array alike. Their element type follows from another argument's.
#pragma once

#include <tilework/array/array.hpp>

namespace tilework {

namespace detail {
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
}  // namespace detail

/// A vector counts as one column. Where an output is optional, `{}` declines it.
template <class T>
using MatrixArgument = std::type_identity_t<detail::Argument<T, 2>>;
template <class T>
using VectorArgument = std::type_identity_t<detail::Argument<T, 1>>;

}  // namespace tilework
