// Multilevel bisection (Karypis and Kumar, 1998): contract heavy edges until the graph is small, cut that, and refine
// the cut on each finer graph. The random numbers are the call's own, so the result depends on the graph alone.
#include <numeric>
#include <random>

#include "sparse/ordering/separator.hpp"

namespace tilework::sparse {
namespace {

constexpr Id coarsest_size = 100;

struct Coarsening {
  Graph graph;
  std::vector<Id> edge_weights;
  /// For each vertex of the finer graph.
  std::vector<Id> coarse_vertices;
};

/// Each vertex's partner, or itself. Without `edge_weights` all edges are equal.
std::vector<Id> match(const Graph& graph, std::span<const Id> edge_weights, Index most_weight,
                      std::minstd_rand& random) {
  std::vector<Id> partners(graph.size(), none);
  for (Id v = 0; v < graph.size(); ++v) {
    if (partners[v] != none) continue;
    const auto salt = static_cast<std::uint32_t>(random());
    Id best = v;
    Index best_score = -1;
    for (Index k = graph.starts[v]; k < graph.starts[v + 1]; ++k) {
      const Id u = graph.neighbours[k];
      if (partners[u] != none || graph.weights[u] + graph.weights[v] > most_weight) continue;
      const Index tie_break = (static_cast<std::uint32_t>(u) ^ salt) * 0x9e3779b1U >> 24;
      const Index score = (edge_weights.empty() ? 0 : Index{edge_weights[k]} << 8) + tie_break;
      if (score <= best_score) continue;
      best_score = score;
      best = u;
    }
    partners[v] = best;
    partners[best] = v;
  }
  return partners;
}

Coarsening contract(const Graph& graph, std::span<const Id> edge_weights, std::span<const Id> partners) {
  Coarsening coarse;
  coarse.coarse_vertices.resize(graph.size());
  Id count = 0;
  for (Id v = 0; v < graph.size(); ++v)
    coarse.coarse_vertices[v] = partners[v] < v ? coarse.coarse_vertices[partners[v]] : count++;
  std::vector<Id>& neighbours = coarse.graph.neighbours;
  neighbours.reserve(graph.neighbours.size());
  coarse.edge_weights.reserve(graph.neighbours.size());

  std::vector<Id> sums(count);  // The weight of the edge to each coarse vertex.
  std::vector<Id> found(count + 1);
  for (Id v = 0; v < graph.size(); ++v) {
    if (partners[v] < v) continue;
    const Id own = coarse.coarse_vertices[v];
    Id degree = 0;
    sums[own] = 1;
    const auto add_edges = [&](Id member) {
      for (Index k = graph.starts[member]; k < graph.starts[member + 1]; ++k) {
        const Id u = coarse.coarse_vertices[graph.neighbours[k]];
        found[degree] = u;
        degree += sums[u] == 0 ? 1 : 0;
        sums[u] += edge_weights.empty() ? 1 : edge_weights[k];
      }
    };
    add_edges(v);
    if (partners[v] != v) add_edges(partners[v]);
    sums[own] = 0;
    constexpr Id heaviest_edge = 1 << 20;  // So that no sum overflows.
    for (const Id u : std::span(found).first(degree)) {
      neighbours.push_back(u);
      coarse.edge_weights.push_back(std::min(std::exchange(sums[u], 0), heaviest_edge));
    }
    coarse.graph.add_vertex(graph.weights[v] + (partners[v] == v ? 0 : graph.weights[partners[v]]));
  }
  return coarse;
}

/// Grows one half breadth first. The separator is the rest of the queue.
Bisection grow_half(const Graph& graph, Id root) {
  Bisection half{std::vector<Place>(graph.size(), right), {0, graph.total_weight(), 0}};
  const auto put = [&](Id v, Place place) {
    half.weights[half.places[v]] -= graph.weights[v];
    half.weights[place] += graph.weights[v];
    half.places[v] = place;
  };
  std::vector<Id> queue{root};
  for (std::size_t next = 0; next < queue.size() && half.weights[left] < half.weights[right]; ++next) {
    put(queue[next], left);
    for (const Id u : graph.around(queue[next])) {
      if (half.places[u] != right) continue;
      put(u, separator);
      queue.push_back(u);
    }
  }
  return half;
}

Bisection bisect(const Graph& graph, std::span<const Id> edge_weights, std::minstd_rand& random) {
  if (graph.size() > coarsest_size) {
    const Index most_weight = std::max<Index>(2, 3 * graph.total_weight() / (2 * coarsest_size));
    const Coarsening coarse = contract(graph, edge_weights, match(graph, edge_weights, most_weight, random));
    if (coarse.graph.size() < 0.9 * graph.size()) {
      const Bisection rough = bisect(coarse.graph, coarse.edge_weights, random);
      Bisection fine{std::vector<Place>(graph.size()), rough.weights};
      for (Id v = 0; v < graph.size(); ++v) fine.places[v] = rough.places[coarse.coarse_vertices[v]];
      refine(graph, fine);
      return fine;
    }
  }
  constexpr int attempts = 4;
  Bisection best;
  for (int attempt = 0; attempt < attempts; ++attempt) {
    Bisection found = grow_half(graph, static_cast<Id>(random() % graph.size()));
    refine(graph, found);
    if (attempt == 0 || found.cost() < best.cost()) best = std::move(found);
  }
  return best;
}

}  // namespace

Bisection multilevel_bisection(const Graph& graph) {
  std::minstd_rand random(graph.size());
  return bisect(graph, {}, random);
}

}  // namespace tilework::sparse
