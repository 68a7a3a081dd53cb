// Which ordering a graph gets. The choice depends on the graph alone, never on the threads or the clock.
#include <cmath>
#include <numeric>

#include "sparse/ordering/orderings.hpp"
#include "sparse/ordering/separator.hpp"

namespace tilework::sparse {
namespace {

/// Dissecting takes about as long as this many operations of a factorization for each edge and level.
constexpr double dissection_operations = 500;

/// A mesh has many levels and no hubs. Its widest level is then about the largest separator, which gives the work.
double estimate_mesh_operations(const Graph& graph) {
  const auto n = static_cast<double>(graph.size());
  Id most_degree = 0;
  for (Id v = 0; v < graph.size(); ++v) most_degree = std::max(most_degree, graph.degree(v));
  if (most_degree * n > 8 * static_cast<double>(graph.neighbours.size())) return 0;
  const Levels levels(graph, Levels(graph, graph.size() / 2).vertices.back());
  if (levels.count() < 0.7 * std::cbrt(n) || 2 * std::ssize(levels.vertices) < graph.size()) return 0;
  const double mean_level = static_cast<double>(graph.total_weight()) / levels.count();
  constexpr double cubes = 20;
  return cubes * std::pow(mean_level, 3);
}

/// Minimum degree takes time in the square of a vertex's degree. So dense rows are set aside and come last, and so are
/// hubs, if they would take most of the time and are few enough to form a small clique.
double most_ordinary_degree(const Graph& graph) {
  const double root = std::sqrt(graph.size());
  const double dense = std::max(16.0, 10 * root);
  const auto edges = static_cast<double>(graph.neighbours.size());
  const double least_hub = std::max(100.0, 10 * edges / std::max(graph.size(), 1));
  std::vector<double> hubs;
  for (Id v = 0; v < graph.size(); ++v) {
    if (graph.degree(v) > least_hub && graph.degree(v) <= dense) hubs.push_back(graph.degree(v));
  }
  std::ranges::sort(hubs);
  double work = std::inner_product(hubs.begin(), hubs.end(), hubs.begin(), 0.0);
  double limit = dense;
  for (int taken = 0; work > 30 * edges && taken < 2 * root; ++taken) {
    limit = hubs.back() - 1;
    work -= hubs.back() * hubs.back();
    hubs.pop_back();
  }
  return limit;
}

}  // namespace

EliminationTree choose_ordering(const Context& context, const Graph& graph, Ordering wanted, double work_factor) {
  const double dense_degree = most_ordinary_degree(graph);
  std::vector<Id> ordinary;
  std::vector<Id> dense;
  for (Id v = 0; v < graph.size(); ++v) {
    std::vector<Id>& kind = graph.degree(v) > dense_degree && wanted != Ordering::natural ? dense : ordinary;
    kind.push_back(v);
  }
  const Graph reduced = dense.empty() ? Graph() : subgraph(graph, ordinary);
  const Graph& rest = dense.empty() ? graph : reduced;

  const auto order_by = [&](Ordering ordering) {
    std::vector<Id> order = ordering == Ordering::natural          ? ordinary
                            : ordering == Ordering::minimum_degree ? minimum_degree(context, rest, rest.size())
                                                                   : nested_dissection(context, rest);
    for (Id& v : order) v = ordinary[v];
    order.insert(order.end(), dense.begin(), dense.end());
    EliminationTree tree = elimination_tree(graph, order);
    tree.ordering = ordering;
    return tree;
  };
  if (wanted != Ordering::automatic) return order_by(wanted);

  const double edges = static_cast<double>(rest.neighbours.size()) + rest.size();
  const double break_even = dissection_operations * edges * std::log2(rest.size() + 2.0) / work_factor;
  constexpr Id least_dissected = 1000;
  if (rest.size() < least_dissected) return order_by(Ordering::minimum_degree);
  if (estimate_mesh_operations(rest) > break_even) return order_by(Ordering::nested_dissection);
  EliminationTree best = order_by(Ordering::minimum_degree);
  if (best.operations < 2 * break_even) return best;  // Dissection seldom saves more than half.
  EliminationTree other = order_by(Ordering::nested_dissection);
  return other.operations < best.operations ? std::move(other) : std::move(best);
}

}  // namespace tilework::sparse
