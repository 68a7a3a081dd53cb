// Nested dissection (George, 1973): number a separator last, and order the two halves in the same way. Small parts are
// ordered by minimum degree, with the separators around them as a halo (Pellegrini, Roman and Amestoy, 2000).
#include <numeric>

#include <tilework/runtime/parallel.hpp>

#include "runtime/context_state.hpp"
#include "sparse/ordering/orderings.hpp"
#include "sparse/ordering/separator.hpp"

namespace tilework::sparse {
namespace {

constexpr Id leaf_size = 200;
/// A multilevel bisection is tried if the separator's front takes this many operations for each edge of the part.
constexpr double multilevel_operations = 1000;
/// After this many losses in a row to a level structure, it is not tried on the smaller parts.
constexpr int most_losses = 2;

struct Part {
  /// Empty for a leaf.
  Graph graph;
  /// Their numbers in the whole graph.
  std::vector<Id> vertices;
  /// Where they go in the ordering.
  Index first = 0;
  int multilevel_losses = 0;
};

/// Puts whole components on each side.
Bisection split_components(const Graph& graph) {
  const Index total = graph.total_weight();
  Bisection result{std::vector<Place>(graph.size(), separator), {}};
  std::vector<Id> component;
  for (Id root = 0; root < graph.size(); ++root) {
    if (result.places[root] != separator) continue;
    const bool is_first = result.weights[left] == 0;
    Index weight = 0;
    component.assign(1, root);
    result.places[root] = left;
    for (std::size_t next = 0; next < component.size(); ++next) {
      weight += graph.weights[component[next]];
      for (const Id u : graph.around(component[next])) {
        if (std::exchange(result.places[u], left) == separator) component.push_back(u);
      }
    }
    const Place side = is_first || 2 * (result.weights[left] + weight) <= total ? left : right;
    result.weights[side] += weight;
    for (const Id v : component) result.places[v] = side;
  }
  return result;
}

class Dissection {
 public:
  Dissection(const Context& context, const Graph& whole) : context_(context), whole_(whole), order_(whole.size()) {}

  std::vector<Id> run() && {
    constexpr double edges_per_thread = 10'000;
    const int threads = threads_for(context_, static_cast<double>(whole_.neighbours.size()), edges_per_thread);
    Part all;
    all.vertices.resize(whole_.size());
    std::iota(all.vertices.begin(), all.vertices.end(), 0);
    std::vector<Id> local(whole_.size(), none);
    std::vector<Part> parts = split(whole_, all, local);

    // One level at a time until there are parts enough to share, and then each part to its leaves.
    for (bool is_last = false; !parts.empty(); is_last = std::ssize(parts) >= 8 * threads) {
      std::vector<std::vector<Part>> halves(parts.size());
      std::atomic<std::size_t> next = 0;
      detail::run_team(threads, [&](bool is_caller) {
        std::vector<Id> own(is_caller ? 0 : whole_.size(), none);
        for (std::size_t k = 0; (k = next++) < parts.size();) {
          std::vector<Part>& pending = halves[k];
          pending.push_back(std::move(parts[k]));
          do {
            const Part part = std::move(pending.back());
            pending.pop_back();
            std::ranges::move(split(part.graph, part, is_caller ? local : own), std::back_inserter(pending));
          } while (is_last && !pending.empty());
        }
      });
      parts.clear();
      for (std::vector<Part>& pair : halves) std::ranges::move(pair, std::back_inserter(parts));
    }
    return std::move(order_);
  }

 private:
  /// Numbers the separator and returns the halves, or numbers a leaf. `local` is all `none`, and is left so.
  std::vector<Part> split(const Graph& graph, const Part& part, std::vector<Id>& local) {
    runtime::poll(context_);
    int losses = part.multilevel_losses;
    const Bisection cut = std::ssize(part.vertices) > leaf_size ? bisect(graph, part, losses) : Bisection();
    if (cut.places.empty() || std::isinf(cut.cost())) {
      order_leaf(part, local);
      return {};
    }
    std::array<std::vector<Id>, 3> members;
    for (const Place side : {left, right}) members[side].reserve(graph.size());
    for (Id v = 0; v < graph.size(); ++v) members[cut.places[v]].push_back(v);
    std::vector<Part> halves(2);
    Index first = part.first;
    for (const Place side : {left, right}) {
      Part& half = halves[side];
      if (std::ssize(members[side]) > leaf_size) half.graph = subgraph(graph, members[side]);
      half.vertices.reserve(members[side].size());
      for (const Id v : members[side]) half.vertices.push_back(part.vertices[v]);
      half.first = first;
      half.multilevel_losses = losses;
      first += std::ssize(half.vertices);
    }
    for (const Id v : members[separator]) order_[first++] = part.vertices[v];
    return halves;
  }

  Bisection bisect(const Graph& graph, const Part& part, int& losses) const {
    const Levels probe(graph, 0);
    if (std::ssize(probe.vertices) < graph.size()) return split_components(graph);
    Bisection best = split_at_level(graph, Levels(graph, probe.vertices.back()));
    refine(graph, best);

    Index boundary = 0;
    for (Id v = 0; v < graph.size(); ++v)
      boundary += graph.degree(v) < whole_.degree(part.vertices[v]) ? graph.weights[v] : 0;
    const double operations = front_operations(best.cost(), static_cast<double>(boundary));
    if (losses >= most_losses || operations < multilevel_operations * static_cast<double>(graph.neighbours.size()))
      return best;
    Bisection other = multilevel_bisection(graph);
    losses = other.cost() < best.cost() ? 0 : losses + 1;
    return losses == 0 ? std::move(other) : std::move(best);
  }

  void order_leaf(const Part& part, std::vector<Id>& local) {
    const auto interior = static_cast<Id>(part.vertices.size());
    std::vector<Id> vertices = part.vertices;
    for (Id k = 0; k < interior; ++k) local[vertices[k]] = k;
    Graph graph;
    std::vector<Index> halo_starts{0};
    for (const Id v : part.vertices) {
      for (const Id u : whole_.around(v)) {
        if (local[u] == none) {
          local[u] = static_cast<Id>(vertices.size());
          vertices.push_back(u);
          halo_starts.push_back(0);
        }
        if (local[u] >= interior) ++halo_starts[local[u] - interior + 1];
        graph.neighbours.push_back(local[u]);
      }
      graph.add_vertex(whole_.weights[v]);
    }
    // The halo's vertices list only their neighbours in the interior.
    halo_starts[0] = std::ssize(graph.neighbours);
    accumulate_starts(halo_starts);
    graph.starts.insert(graph.starts.end(), halo_starts.begin() + 1, halo_starts.end());
    graph.neighbours.resize(halo_starts.back());
    for (Id v = 0; v < interior; ++v) {
      for (const Id u : graph.around(v)) {
        if (u >= interior) graph.neighbours[halo_starts[u - interior]++] = v;
      }
    }
    for (const Id u : std::span(vertices).subspan(interior)) graph.weights.push_back(whole_.weights[u]);
    for (const Id v : vertices) local[v] = none;
    for (Index place = part.first; const Id v : minimum_degree(context_, graph, interior))
      order_[place++] = vertices[v];
  }

  const Context& context_;
  const Graph& whole_;
  std::vector<Id> order_;
};

}  // namespace

std::vector<Id> nested_dissection(const Context& context, const Graph& graph) {
  return Dissection(context, graph).run();
}

}  // namespace tilework::sparse
