// Fill-reducing orderings. Each lists the vertices in the order of their elimination.
#pragma once

#include <tilework/sparse/factors.hpp>

#include "sparse/ordering/graph.hpp"

namespace tilework::sparse {

/// Orders the first `interior` vertices. The others are a halo, which counts in the degrees but is eliminated later.
std::vector<Id> minimum_degree(const Context& context, const Graph& graph, Id interior);

std::vector<Id> nested_dissection(const Context& context, const Graph& graph);

/// An ordering in postorder, with the shape of its Cholesky factor. Vertices are numbered by their place in `order`.
struct EliminationTree {
  std::vector<Id> order, parents;
  /// The unknowns below each vertex's diagonal block.
  std::vector<Id> borders;
  /// Of a real Cholesky factorization.
  double operations = 0;
  Ordering ordering = Ordering::natural;
};

EliminationTree elimination_tree(const Graph& graph, std::span<const Id> order);

/// Children keep their order. Each parent must come after its children.
std::vector<Id> postorder(std::span<const Id> parents);

/// `work_factor` is how many times a real Cholesky factorization's operations the method takes.
EliminationTree choose_ordering(const Context& context, const Graph& graph, Ordering wanted, double work_factor);

/// The floating-point operations of Cholesky on the first `pivots` columns of a front.
constexpr double front_operations(double pivots, double border) {
  return pivots * (pivots * pivots / 3 + pivots * border + border * border);
}

}  // namespace tilework::sparse
