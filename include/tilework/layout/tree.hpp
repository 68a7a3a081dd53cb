// Nested tuples as plain values. They need no heap, so one type serves at compile time, at run time and in kernels.
#pragma once

#include <initializer_list>

#include <tilework/layout/detail/require.hpp>

namespace tilework::layout {

/// The most numbers and parentheses, counted in pairs, in one tuple.
inline constexpr int max_nodes = 64;

/// Stands for a whole mode: in a coordinate it keeps the mode, and in a tiler it leaves the mode alone.
struct Wildcard {
  static constexpr Index value = INT64_MIN;
};
inline constexpr Wildcard _;  // NOLINT(readability-identifier-naming)

/// A leaf, or a tuple of trees. Members are public only so that a tree can be a template argument.
template <class Leaf>
struct Tree {
  /// Nodes are in preorder: a tuple is followed by its `descendants`.
  struct Node {
    Leaf leaf;
    int descendants;
    bool is_tuple;
    constexpr bool operator==(const Node&) const = default;
  };
  Node nodes[max_nodes]{};

  // NOLINTBEGIN(google-explicit-constructor): a nested list of numbers is a tuple.
  constexpr Tree() { nodes[0].is_tuple = true; }
  constexpr Tree(Leaf leaf) { nodes[0].leaf = leaf; }
  constexpr Tree(Wildcard /*all*/) : Tree(Leaf{Wildcard::value}) {}
  constexpr Tree(std::initializer_list<Tree> children) : Tree() {
    for (const Tree& child : children) append(child);
  }
  // NOLINTEND(google-explicit-constructor)

  constexpr int node_count() const { return 1 + nodes[0].descendants; }
  constexpr bool is_leaf() const { return !nodes[0].is_tuple; }
  constexpr Leaf leaf() const { return nodes[0].leaf; }

  /// The number of children. A leaf counts as its own only child.
  constexpr int rank() const {
    int count = is_leaf() ? 1 : 0;
    for (int node = 1; node < node_count(); node = after(node)) ++count;
    return count;
  }

  constexpr int depth() const {
    int deepest = 0;
    for (int i = 0; !is_leaf() && i < rank(); ++i) {
      if (const int below = (*this)[i].depth(); below > deepest) deepest = below;
    }
    return is_leaf() ? 0 : 1 + deepest;
  }

  constexpr Tree operator[](int i) const {
    detail::require(0 <= i && i < rank(), "layout: there is no mode ", i, " in a tuple of ", rank());
    int first = is_leaf() ? 0 : 1;
    for (; i > 0; --i) first = after(first);
    Tree child;
    for (int node = first; node < after(first); ++node) child.nodes[node - first] = nodes[node];
    return child;
  }

  /// Adds a last child to a tuple.
  constexpr void append(const Tree& child) {
    const int first = node_count();
    const int count = child.node_count();
    detail::require(first + count <= max_nodes, "layout: a tuple may hold at most ", Index{max_nodes},
                    " numbers and pairs of parentheses");
    for (int node = 0; node < count; ++node) nodes[first + node] = child.nodes[node];
    nodes[0].descendants += count;
  }

  /// Calls `visit(leaf)` from left to right.
  template <class Visit>
  constexpr void for_each(Visit visit) const {
    for (int node = 0; node < node_count(); ++node) {
      if (!nodes[node].is_tuple) visit(nodes[node].leaf);
    }
  }

  /// The tree in which each leaf, from left to right, has given way to the tree `replace(leaf)`.
  template <class Result, class Replace>
  constexpr Tree<Result> map(Replace&& replace) const {
    if (is_leaf()) return replace(leaf());
    Tree<Result> result;
    for (int i = 0; i < rank(); ++i) result.append((*this)[i].template map<Result>(replace));
    return result;
  }

  constexpr bool operator==(const Tree&) const = default;

 private:
  constexpr int after(int node) const { return node + 1 + nodes[node].descendants; }
};

/// A shape, a stride or a coordinate: `Tuple(4)` is 4, `Tuple{4}` is (4), and `Tuple{4, {2, 3}}` is (4,(2,3)).
using Tuple = Tree<Index>;

constexpr bool is_wildcard(const Tuple& tuple) { return tuple.is_leaf() && tuple.leaf() == Wildcard::value; }

constexpr Index product(const Tuple& tuple) {
  Index result = 1;
  tuple.for_each([&](Index factor) { result = detail::multiply_add(result, factor); });
  return result;
}

inline std::string to_string(const Tuple& tuple) {
  if (tuple.is_leaf()) return is_wildcard(tuple) ? "_" : std::to_string(tuple.leaf());
  std::string text = "(";
  for (int i = 0; i < tuple.rank(); ++i) text.append(i > 0 ? "," : "").append(to_string(tuple[i]));
  return text + ")";
}

}  // namespace tilework::layout
