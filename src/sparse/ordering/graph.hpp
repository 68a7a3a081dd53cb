#pragma once

#include <tilework/runtime/context.hpp>

#include "sparse/matrix/columns.hpp"

namespace tilework::sparse {

/// An undirected graph without loops. Each edge is listed at both ends. A vertex stands for `weight` unknowns.
struct Graph {
  Id size() const { return static_cast<Id>(weights.size()); }
  Id degree(Id v) const { return static_cast<Id>(starts[v + 1] - starts[v]); }
  std::span<const Id> around(Id v) const { return {neighbours.data() + starts[v], neighbours.data() + starts[v + 1]}; }
  Index total_weight() const;

  /// Closes the list of neighbours that has been appended since the last vertex.
  void add_vertex(Id weight) {
    starts.push_back(std::ssize(neighbours));
    weights.push_back(weight);
  }

  std::vector<Index> starts{0};
  std::vector<Id> neighbours, weights;
};

/// A partition of vertices or unknowns.
struct Groups {
  /// Group `labels[v]` holds v. Each group keeps its members in ascending order.
  Groups(std::vector<Id> labels, Id count);

  Id size() const { return static_cast<Id>(starts.size()) - 1; }
  std::span<const Id> operator[](Id g) const { return {members.data() + starts[g], members.data() + starts[g + 1]}; }

  std::vector<Id> label_of, members;
  std::vector<Index> starts;
};

bool is_symmetric(const Pattern& a);

/// The graph of A + Aᵀ, after row i has become row `new_rows[i]`, without the entries that join two `blocks`. Either
/// list may be empty.
Graph graph_of(const Pattern& a, std::span<const Id> new_rows, std::span<const Id> blocks);

/// The graph whose vertices are the groups.
Graph quotient(const Graph& graph, const Groups& groups);

/// Groups adjacent vertices that have the same other neighbours, as the unknowns of one node of a mesh do.
Groups find_twins(const Graph& graph);

/// The graph on `vertices`, whose vertex k is `vertices[k]`.
Graph subgraph(const Graph& graph, std::span<const Id> vertices);

}  // namespace tilework::sparse
