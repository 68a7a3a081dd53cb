// Vertex separators: small sets whose removal leaves two halves with no edge between them.
#pragma once

#include <array>

#include "sparse/ordering/graph.hpp"

namespace tilework::sparse {

enum Place : std::uint8_t { left, right, separator };

struct Bisection {
  /// The separator's weight, raised as the halves become unequal. Infinite if one is empty.
  double cost() const;

  std::vector<Place> places;
  std::array<Index, 3> weights{};
};

/// The vertices that can be reached from a root, by their distance from it.
struct Levels {
  Levels(const Graph& graph, Id root);

  Id count() const { return static_cast<Id>(starts.size()) - 1; }

  std::vector<Id> vertices, starts;
};

/// Takes the best level as the separator. `levels` must reach every vertex.
Bisection split_at_level(const Graph& graph, const Levels& levels);

/// Moves the separator while that lowers the cost.
void refine(const Graph& graph, Bisection& bisection);

/// For a connected graph. Slower than `split_at_level`, and better unless the graph is a regular mesh.
Bisection multilevel_bisection(const Graph& graph);

}  // namespace tilework::sparse
