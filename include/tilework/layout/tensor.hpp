#pragma once

#include <tilework/layout/static.hpp>

namespace tilework::layout {

/// Memory that someone else owns, seen through a layout, static or not, and a swizzle. The element at a coordinate is
/// data[swizzle(origin + layout(coordinate))]. Coordinates are not checked against the shape.
template <class T, class L = Layout, class S = StaticSwizzle<Swizzle{}>>
struct Tensor {
  T* data;
  [[no_unique_address]] L layout;
  [[no_unique_address]] S swizzle = {};
  /// Where a slice starts. It cannot be added to `data`, because it must pass through the swizzle.
  Index origin = 0;

  constexpr Index size() const { return layout.size(); }

  /// An element, by one index or by one for each mode. With wildcards among them, the tensor of those modes.
  template <class... I>
    requires((std::integral<I> || std::same_as<I, Wildcard>) && ...)
  constexpr decltype(auto) operator()(I... index) const {
    const Index offset = layout(or_zero(index)...);
    if constexpr ((std::integral<I> && ...)) {
      return data[swizzle(origin + offset)];
    } else if constexpr (sizeof...(I) == 1) {
      return Tensor(*this);
    } else {
      return with(slice<Tuple{(std::integral<I> ? 0 : Wildcard::value)...}>(layout), offset);
    }
  }

  /// The same memory through another layout, such as a result of the algebra.
  template <class Other>
  constexpr Tensor<T, Other, S> with(const Other& other, Index offset = 0) const {
    return {data, other, swizzle, origin + offset};
  }

  /// One of the tiles that `tiler` cuts the tensor into: a thread block's share.
  template <class Tiles = Tiler>
  constexpr auto tile(const Tiles& tiler, std::integral auto... which) const {
    const auto tiles = zipped_divide(layout, tiler);
    return with(mode<0>(tiles), mode<1>(tiles)(which...));
  }

  /// The elements at one position of every such tile: a thread's share.
  template <class Tiles = Tiler>
  constexpr auto partition(const Tiles& tiler, std::integral auto... position) const {
    const auto tiles = zipped_divide(layout, tiler);
    return with(mode<1>(tiles), mode<0>(tiles)(position...));
  }

 private:
  static constexpr int or_zero(Wildcard /*all*/) { return 0; }
  static constexpr auto or_zero(std::integral auto index) { return index; }
};

template <class T, class L, class S = StaticSwizzle<Swizzle{}>>
constexpr Tensor<T, L, S> make_tensor(T* data, const L& layout, const S& swizzle = {}) {
  return {data, layout, swizzle};
}

}  // namespace tilework::layout
