#include "sparse/ordering/graph.hpp"

#include <numeric>

namespace tilework::sparse {

Index Graph::total_weight() const { return std::accumulate(weights.begin(), weights.end(), Index{0}); }

Groups::Groups(std::vector<Id> labels, Id count)
    : label_of(std::move(labels)), members(label_of.size()), starts(count + 1) {
  for (const Id label : label_of) ++starts[label + 1];
  accumulate_starts(starts);
  std::vector<Index> ends = starts;
  for (Id v = 0; v < std::ssize(label_of); ++v) members[ends[label_of[v]]++] = v;
}

bool is_symmetric(const Pattern& a) {
  // The columns are sorted, so the mirror images of a column's entries are met in their order.
  std::vector<Index> next(a.starts.begin(), a.starts.end() - 1);
  for (Id j = 0; j < a.cols(); ++j) {
    for (Index k = next[j]; k < a.starts[j + 1]; ++k) {
      const Id i = a.indices[k];
      if (i == j) continue;
      if (i < j || next[i] == a.starts[i + 1] || a.indices[next[i]++] != j) return false;
    }
  }
  return true;
}

Graph graph_of(const Pattern& a, std::span<const Id> new_rows, std::span<const Id> blocks) {
  const auto n = static_cast<Id>(a.cols());
  const auto for_each_edge = [&](Id j, const auto& visit) {
    for (const Id row : a.column(j)) {
      const Id i = new_rows.empty() ? row : new_rows[row];
      if (i != j && (blocks.empty() || blocks[i] == blocks[j])) visit(i);
    }
  };
  const bool needs_images = !std::ranges::is_sorted(new_rows) || !is_symmetric(a);
  std::vector<Index> image_starts(needs_images ? n + 1 : 0);
  std::vector<Id> images;
  if (needs_images) {
    for (Id j = 0; j < n; ++j) for_each_edge(j, [&](Id i) { ++image_starts[i + 1]; });
    accumulate_starts(image_starts);
    images.resize(image_starts.back());
    std::vector<Index> ends = image_starts;
    for (Id j = 0; j < n; ++j) for_each_edge(j, [&](Id i) { images[ends[i]++] = j; });
  }

  Graph graph;
  graph.starts.reserve(n + 1);
  graph.weights.reserve(n);
  graph.neighbours.reserve(a.entries() + images.size());
  std::vector<Id> last_seen(needs_images ? n : 0, none);
  for (Id j = 0; j < n; ++j) {
    if (needs_images) {
      for (Index k = image_starts[j]; k < image_starts[j + 1]; ++k) {
        last_seen[images[k]] = j;
        graph.neighbours.push_back(images[k]);
      }
    }
    for_each_edge(j, [&](Id i) {
      if (!needs_images || last_seen[i] != j) graph.neighbours.push_back(i);
    });
    graph.add_vertex(1);
  }
  return graph;
}

Graph quotient(const Graph& graph, const Groups& groups) {
  Graph result;
  result.neighbours.reserve(graph.neighbours.size());
  std::vector<Id> last_seen(groups.size(), none);
  for (Id g = 0; g < groups.size(); ++g) {
    last_seen[g] = g;
    Id weight = 0;
    for (const Id v : groups[g]) {
      weight += graph.weights[v];
      for (const Id u : graph.around(v)) {
        const Id other = groups.label_of[u];
        if (std::exchange(last_seen[other], g) != g) result.neighbours.push_back(other);
      }
    }
    result.add_vertex(weight);
  }
  return result;
}

Groups find_twins(const Graph& graph) {
  const auto scrambled = [](Id v) {
    return (static_cast<std::uint32_t>(v) + 1) * (static_cast<std::uint32_t>(v) | 1U << 15);
  };
  std::vector<std::uint32_t> hashes(graph.size());
  for (Id v = 0; v < graph.size(); ++v) {
    std::uint32_t hash = scrambled(v);
    for (const Id u : graph.around(v)) hash += scrambled(u);
    hashes[v] = hash;
  }
  std::vector<Id> labels(graph.size(), none);
  std::vector<Id> last_seen(graph.size(), none);
  Id count = 0;
  for (Id v = 0; v < graph.size(); ++v) {
    if (labels[v] != none) continue;
    labels[v] = count++;
    for (const Id u : graph.around(v)) {
      if (hashes[u] != hashes[v] || labels[u] != none || graph.degree(u) != graph.degree(v)) continue;
      if (std::exchange(last_seen[v], v) != v) {
        for (const Id w : graph.around(v)) last_seen[w] = v;
      }
      if (std::ranges::all_of(graph.around(u), [&](Id w) { return last_seen[w] == v; })) labels[u] = labels[v];
    }
  }
  return {std::move(labels), count};
}

Graph subgraph(const Graph& graph, std::span<const Id> vertices) {
  std::vector<Id> local(graph.size(), none);
  Index most_edges = 0;
  for (Id k = 0; k < std::ssize(vertices); ++k) {
    local[vertices[k]] = k;
    most_edges += graph.degree(vertices[k]);
  }
  Graph result;
  result.starts.reserve(vertices.size() + 1);
  result.weights.reserve(vertices.size());
  result.neighbours.reserve(most_edges);
  for (const Id v : vertices) {
    for (const Id u : graph.around(v)) {
      if (local[u] != none) result.neighbours.push_back(local[u]);
    }
    result.add_vertex(graph.weights[v]);
  }
  return result;
}

}  // namespace tilework::sparse
