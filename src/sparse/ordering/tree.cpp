// The elimination tree (Liu, 1986) and the column counts (Gilbert, Ng and Peyton, 1994), in nearly linear time.
#include <numeric>

#include "sparse/ordering/orderings.hpp"

namespace tilework::sparse {
namespace {

std::vector<Id> find_parents(const Graph& graph, std::span<const Id> order) {
  const std::vector<Id> ranks = inverse_of(order);
  std::vector<Id> parents(graph.size(), none);
  std::vector<Id> ancestors(graph.size(), none);
  for (Id k = 0; k < graph.size(); ++k) {
    for (const Id v : graph.around(order[k])) {
      for (Id j = ranks[v]; j < k;) {
        const Id next = std::exchange(ancestors[j], k);
        if (next == none) parents[j] = k;
        j = next == none ? k : next;
      }
    }
  }
  return parents;
}

/// Row i of the factor is a subtree whose root is i. Its weight is added at each of its leaves, and is taken away where
/// two neighbouring leaves meet and above its root. A column's count is then the sum over its descendants.
std::vector<Id> count_borders(const Graph& graph, std::span<const Id> order, std::span<const Id> parents) {
  const std::vector<Id> ranks = inverse_of(order);
  std::vector<Id> first_descendants(graph.size());
  std::iota(first_descendants.begin(), first_descendants.end(), 0);
  std::vector<Id> sets = first_descendants;
  const auto find = [&](Id j) {
    while (sets[j] != j) j = sets[j] = sets[sets[j]];
    return j;
  };
  std::vector<Id> latest(graph.size(), none);
  std::vector<Index> counts(graph.size());
  std::vector<Id> borders(graph.size());
  for (Id j = 0; j < graph.size(); ++j) {
    const auto add_row = [&](Id v) {
      const Id previous = std::exchange(latest[v], j);
      if (previous >= first_descendants[j]) return;
      counts[j] += graph.weights[v];
      if (previous != none) counts[find(previous)] -= graph.weights[v];
    };
    add_row(order[j]);
    for (const Id v : graph.around(order[j])) {
      if (ranks[v] > j) add_row(v);
    }
    borders[j] = static_cast<Id>(counts[j] - graph.weights[order[j]]);
    const Id parent = parents[j];
    if (parent == none) continue;
    counts[parent] += borders[j];
    sets[j] = parent;
    first_descendants[parent] = std::min(first_descendants[parent], first_descendants[j]);
  }
  return borders;
}

}  // namespace

std::vector<Id> postorder(std::span<const Id> parents) {
  const auto n = static_cast<Id>(parents.size());
  std::vector<Id> sizes(n, 1);
  for (Id v = 0; v < n; ++v) {
    if (parents[v] != none) sizes[parents[v]] += sizes[v];
  }
  // Each subtree takes the last places that are still free in its parent's range.
  std::vector<Id> order(n);
  std::vector<Id> free_ends(n);
  Id free_end = n;
  for (Id v = n - 1; v >= 0; --v) {
    Id& end = parents[v] == none ? free_end : free_ends[parents[v]];
    order[end - 1] = v;
    free_ends[v] = end - 1;
    end -= sizes[v];
  }
  return order;
}

EliminationTree elimination_tree(const Graph& graph, std::span<const Id> order) {
  const std::vector<Id> parents = find_parents(graph, order);
  const std::vector<Id> sequence = postorder(parents);
  const std::vector<Id> places = inverse_of(sequence);
  EliminationTree tree;
  tree.order.reserve(order.size());
  tree.parents.reserve(order.size());
  for (const Id k : sequence) {
    tree.order.push_back(order[k]);
    tree.parents.push_back(parents[k] == none ? none : places[parents[k]]);
  }
  tree.borders = count_borders(graph, tree.order, tree.parents);
  for (Id k = 0; k < graph.size(); ++k)
    tree.operations += front_operations(graph.weights[tree.order[k]], tree.borders[k]);
  return tree;
}

}  // namespace tilework::sparse
