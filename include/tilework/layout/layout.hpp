// A layout is a function from coordinates to offsets, written shape:stride. (4,8):(8,1) is a row-major 4×8 matrix, and
// (4,(2,4)):(2,(1,8)) interleaves its columns in pairs. A number may stand for any tuple in a coordinate: it counts
// through that tuple's shape with the leftmost mode fastest. So every layout is also a function of one index.
#pragma once

#include <concepts>

#include <tilework/layout/modes.hpp>

namespace tilework::layout {

/// The coordinate of an index within a shape. As in a layout, the last mode does not wrap around.
constexpr Tuple to_coordinate(Index index, const Tuple& shape) {
  detail::require(index >= 0, "layout: index ", index, " is negative");
  int leaves = 0;
  shape.for_each([&](Index extent) {
    detail::require(extent >= 1, "layout: the extents in ", shape, " must be positive");
    ++leaves;
  });
  return shape.map<Index>([&](Index extent) {
    const Index digit = --leaves > 0 ? index % extent : index;
    index /= extent;
    return digit;
  });
}

struct Layout {
  /// Public only so that a layout can be a template argument.
  Tree<Mode> tree;

  /// 1:0
  constexpr Layout() : tree(Mode{1, 0}) {}

  /// `Layout({4, 8}, {8, 1})`. Extents must be positive; strides may be zero or negative.
  constexpr Layout(const Tuple& shape, const Tuple& stride) : Layout(zip(shape, stride)) {}

  constexpr explicit Layout(const Tree<Mode>& modes) : tree(modes) {
    Index size = 1;
    Index reach = 1;
    tree.for_each([&](Mode mode) {
      detail::require(mode.extent >= 1, "layout: an extent is ", mode.extent, ", but must be positive");
      size = detail::multiply_add(size, mode.extent);
      reach = detail::multiply_add(mode.extent - 1, detail::multiply_add(mode.stride, mode.stride < 0 ? -1 : 1), reach);
    });
  }

#if defined(__NVCC__)
  /// nvcc hands a template argument to the host's compiler as the list of its members.
  struct Members {
    Tree<Mode>::Node nodes[max_nodes];
  };
  constexpr explicit Layout(const Members& members) {
    for (int k = 0; k < max_nodes; ++k) tree.nodes[k] = members.nodes[k];
  }
#endif

  /// No gaps, and the leftmost mode fastest.
  static constexpr Layout column_major(const Tuple& shape) {
    Index size = 1;
    return Layout(shape.map<Mode>([&](Index extent) {
      const Mode mode{extent, size};
      size = detail::multiply_add(size, extent);
      return mode;
    }));
  }

  /// No gaps, and the rightmost mode fastest.
  static constexpr Layout row_major(const Tuple& shape) {
    Index size = column_major(shape).size();
    return Layout(shape.map<Mode>([&](Index extent) { return Mode{extent, size /= extent}; }));
  }

  constexpr Tuple shape() const {
    return tree.map<Index>([](Mode mode) { return mode.extent; });
  }
  constexpr Tuple stride() const {
    return tree.map<Index>([](Mode mode) { return mode.stride; });
  }
  constexpr Modes modes() const {
    Modes flat;
    tree.for_each([&](Mode mode) { flat.append(mode); });
    return flat;
  }

  constexpr int rank() const { return tree.rank(); }
  constexpr int depth() const { return tree.depth(); }
  constexpr Layout operator[](int mode) const { return Layout(tree[mode]); }

  /// The number of coordinates.
  constexpr Index size() const {
    Index count = 1;
    tree.for_each([&](Mode mode) { count *= mode.extent; });
    return count;
  }

  /// One more than the largest offset.
  constexpr Index cosize() const {
    Index end = 1;
    tree.for_each([&](Mode mode) { end += mode.stride > 0 ? (mode.extent - 1) * mode.stride : 0; });
    return end;
  }

  /// The offset of an index. Past the size, the last mode goes on.
  constexpr Index operator()(std::integral auto index) const { return offset_of(0, static_cast<Index>(index)); }

  /// The offset of one index for each mode.
  template <std::integral... I>
    requires(sizeof...(I) > 1)
  constexpr Index operator()(I... index) const {
    detail::require(rank() == sizeof...(I), "layout: ", *this, " does not have ", sizeof...(I), " modes");
    Index offset = 0;
    int node = 1;
    for (const Index i : {static_cast<Index>(index)...}) {
      offset = detail::multiply_add(offset_of(node, i), 1, offset);
      node += 1 + tree.nodes[node].descendants;
    }
    return offset;
  }

  /// The offset of a nested coordinate, in which a wildcard counts as 0.
  constexpr Index operator()(const Tuple& coordinate) const {
    if (coordinate.is_leaf()) return is_wildcard(coordinate) ? 0 : offset_of(0, coordinate.leaf());
    detail::require(coordinate.rank() == rank(), "layout: ", coordinate, " is not a coordinate of ", *this);
    Index offset = 0;
    for (int i = 0; i < rank(); ++i) offset = detail::multiply_add((*this)[i](coordinate[i]), 1, offset);
    return offset;
  }

  constexpr bool operator==(const Layout&) const = default;

 private:
  static constexpr Tree<Mode> zip(const Tuple& shape, const Tuple& stride) {
    Tree<Mode> modes;
    for (int i = 0; i < shape.node_count(); ++i) {
      const auto [extent, descendants, is_tuple] = shape.nodes[i];
      detail::require(stride.nodes[i].descendants == descendants && stride.nodes[i].is_tuple == is_tuple,
                      "layout: shape ", shape, " and stride ", stride, " must be nested alike");
      modes.nodes[i] = {{extent, stride.nodes[i].leaf}, descendants, is_tuple};
    }
    return modes;
  }

  /// The offset of an index within the subtree at `root`.
  constexpr Index offset_of(int root, Index index) const {
    detail::require(index >= 0, "layout: index ", index, " is negative");
    Index offset = 0;
    Mode last{1, 0};
    for (int node = root; node <= root + tree.nodes[root].descendants; ++node) {
      if (tree.nodes[node].is_tuple) continue;
      offset += index % last.extent * last.stride;
      index /= last.extent;
      last = tree.nodes[node].leaf;
    }
    return detail::multiply_add(index, last.stride, offset);
  }
};

inline std::string to_string(const Layout& layout) {
  return to_string(layout.shape()) + ":" + to_string(layout.stride());
}

/// The layout whose modes are these layouts.
template <std::same_as<Layout>... Layouts>
constexpr Layout make_layout(const Layouts&... modes) {
  Tree<Mode> tuple;
  (tuple.append(modes.tree), ...);
  return Layout(tuple);
}

/// The modes that `coordinate` has wildcards for. They start at the offset `layout(coordinate)`.
constexpr Layout slice(const Layout& layout, const Tuple& coordinate) {
  Tree<Mode> kept;
  if (is_wildcard(coordinate)) kept.append(layout.tree);
  if (coordinate.is_leaf()) return Layout(kept);
  detail::require(coordinate.rank() == layout.rank(), "slice: ", coordinate, " is not a coordinate of ", layout);
  for (int i = 0; i < layout.rank(); ++i) {
    const Layout part = slice(layout[i], coordinate[i]);
    for (int j = 0; j < part.rank(); ++j) kept.append(part.tree[j]);
  }
  return Layout(kept);
}

/// The right-hand side of an operation: a layout, which acts on the whole of the left-hand side; a number n, which
/// stands for n:1; a wildcard, which does nothing; or a list of tilers, which act mode by mode.
struct Tiler {
  /// The lists, with 0 or a wildcard at each leaf; and the layouts, nested in the same lists.
  Tuple profile;
  Tree<Mode> layouts;

  // NOLINTBEGIN(google-explicit-constructor)
  constexpr Tiler() = default;
  constexpr Tiler(const Layout& layout) : profile(0), layouts(layout.tree) {}
  constexpr Tiler(Index extent) : Tiler(Layout(extent, 1)) {}
  constexpr Tiler(Wildcard all) : profile(all), layouts(Layout().tree) {}
  constexpr Tiler(std::initializer_list<Tiler> list) {
    for (const Tiler& tiler : list) append(tiler);
  }
  // NOLINTEND(google-explicit-constructor)

  constexpr void append(const Tiler& tiler) {
    profile.append(tiler.profile);
    layouts.append(tiler.layouts);
  }

  constexpr bool is_list() const { return !profile.is_leaf(); }
  constexpr int rank() const { return profile.rank(); }
  constexpr Tiler operator[](int mode) const {
    Tiler part;
    part.profile = profile[mode];
    part.layouts = layouts[mode];
    return part;
  }
};

}  // namespace tilework::layout
