// From a pattern to its tree of fronts. The work is done on a graph whose vertices are groups of unknowns.
#include "sparse/analysis/analysis.hpp"

#include <numeric>

#include "runtime/context_state.hpp"
#include "sparse/ordering/orderings.hpp"

namespace tilework::sparse {
namespace {

/// The graph, with the unknowns that each vertex stands for.
struct Compressed {
  void merge(const Groups& groups) {
    if (groups.size() == graph.size()) return;
    graph = quotient(graph, groups);
    for (Id& vertex : vertex_of) vertex = groups.label_of[vertex];
  }

  Graph graph;
  std::vector<Id> vertex_of;
};

/// Merges a child into its parent if the zeros that this stores cost less than a front does (Ashcraft and Grimes,
/// 1989). Returns the highest vertex of each vertex's supernode.
std::vector<Id> amalgamate(const Graph& graph, const EliminationTree& tree) {
  constexpr double cost_of_storing = 300;  // In operations, with the solves that read a zero.
  std::vector<Id> tops(graph.size());
  std::vector<double> pivots(graph.size());
  for (Id k = 0; k < graph.size(); ++k) pivots[k] = graph.weights[tree.order[k]];
  for (Id k = 0; k < graph.size(); ++k) {
    tops[k] = k;
    const Id parent = tree.parents[k];
    if (parent == none) continue;
    const double own = tree.borders[k];
    const double widened = pivots[parent] + tree.borders[parent];
    const double added = front_operations(pivots[k], widened) - front_operations(pivots[k], own) +
                         cost_of_storing * pivots[k] * (widened - own);
    if (added > overhead_of_front(own)) continue;
    tops[k] = parent;
    pivots[parent] += pivots[k];
  }
  for (Id k = graph.size() - 1; k >= 0; --k) tops[k] = tops[tops[k]];
  return tops;
}

class TreeBuilder {
 public:
  TreeBuilder(const Compressed& compressed, const EliminationTree& tree, Analysis& analysis)
      : graph_(compressed.graph), unknowns_(compressed.vertex_of, graph_.size()), tree_(tree), analysis_(analysis) {}

  /// `blocks` gives each unknown's block, or is empty.
  void run(std::span<const Id> blocks) {
    const Groups members = number_fronts(blocks);
    number_unknowns(members);
    list_borders(members);
  }

 private:
  /// Returns the vertices of each front, by their places in the tree.
  Groups number_fronts(std::span<const Id> blocks) {
    const std::vector<Id> tops = amalgamate(graph_, tree_);
    std::vector<Id> sequence;
    for (Id k = 0; k < graph_.size(); ++k) {
      if (tops[k] == k) sequence.push_back(k);
    }
    if (!blocks.empty())
      std::ranges::stable_sort(sequence, {}, [&](Id k) { return blocks[unknowns_[tree_.order[k]][0]]; });
    const auto count = static_cast<Id>(sequence.size());
    std::vector<Id> labels(graph_.size());
    for (Id f = 0; f < count; ++f) labels[sequence[f]] = f;
    for (Id k = 0; k < graph_.size(); ++k) labels[k] = labels[tops[k]];

    analysis_.fronts.reserve(count);
    for (Id f = 0; f < count; ++f) {
      const Id parent = tree_.parents[sequence[f]];
      analysis_.fronts.push_back({.border = tree_.borders[sequence[f]],
                                  .parent = parent == none ? none : labels[parent],
                                  .first_descendant = f});
    }
    for (const Front& front : analysis_.fronts) {
      if (front.parent == none) continue;
      Id& first = analysis_.fronts[front.parent].first_descendant;
      first = std::min(first, front.first_descendant);
    }
    return {std::move(labels), count};
  }

  void number_unknowns(const Groups& members) {
    std::vector<Id>& order = analysis_.col_order;
    order.reserve(unknowns_.members.size());
    Index border_start = 0;
    for (Id f = 0; f < members.size(); ++f) {
      Front& front = analysis_.fronts[f];
      front.first = static_cast<Id>(order.size());
      for (const Id k : members[f]) {
        for (const Id unknown : unknowns_[tree_.order[k]]) order.push_back(unknown);
      }
      front.pivots = static_cast<Id>(order.size()) - front.first;
      front.border_start = border_start;
      front.storage = analysis_.storage;
      border_start += front.border;
      analysis_.storage += factor_elements(front.pivots, front.border, analysis_.is_symmetric);
    }
    require_memory("the analysis of this sparse matrix", static_cast<double>(border_start) * sizeof(Id));
    analysis_.borders.resize(border_start);
  }

  /// A vertex is in the border of the fronts on the paths from its earlier neighbours up to its own front. Taking the
  /// vertices in order leaves each border sorted.
  void list_borders(const Groups& members) {
    struct Progress {
      Index end;
      Id parent, last_vertex;
    };
    std::vector<Progress> fronts;
    fronts.reserve(members.size());
    for (const Front& front : analysis_.fronts) fronts.push_back({front.border_start, front.parent, none});
    std::vector<Id> front_of(graph_.size());
    for (Id k = 0; k < graph_.size(); ++k) front_of[tree_.order[k]] = members.label_of[k];
    Id first = 0;
    for (const Id k : members.members) {
      const Id v = tree_.order[k];
      const Id end = first + graph_.weights[v];
      for (const Id u : graph_.around(v)) {
        for (Id f = front_of[u]; f < front_of[v] && fronts[f].last_vertex != v; f = fronts[f].parent) {
          fronts[f].last_vertex = v;
          for (Id unknown = first; unknown < end; ++unknown) analysis_.borders[fronts[f].end++] = unknown;
        }
      }
      first = end;
    }
  }

  const Graph& graph_;
  const Groups unknowns_;
  const EliminationTree& tree_;
  Analysis& analysis_;
};

void add_entry(EntryLists& lists, Id other, Index source) {
  lists.others.push_back(other);
  lists.sources.push_back(static_cast<std::uint32_t>(source));
}

void list_entries(const Pattern& a, Analysis& analysis) {
  const Id n = analysis.size();
  const std::vector<Id> ranks = inverse_of(analysis.row_order);
  EntryLists& lower = analysis.lower;
  EntryLists& upper = analysis.upper;
  EntryLists& coupling = analysis.coupling;
  lower.others.reserve((a.entries() + n) / 2);
  lower.sources.reserve((a.entries() + n) / 2);
  lower.starts.resize(n + 1);
  if (!analysis.is_symmetric) upper.starts = coupling.starts = lower.starts;
  const auto for_each_entry = [&](const auto& visit) {
    for (const Front& root : analysis.fronts) {
      if (root.parent != none) continue;
      const Id block_start = analysis.fronts[root.first_descendant].first;
      for (Id j = block_start; j < root.first + root.pivots; ++j) {
        const Id col = analysis.col_order[j];
        for (Index k = a.starts[col]; k < a.starts[col + 1]; ++k) visit(ranks[a.indices[k]], j, k, block_start);
      }
    }
  };
  for_each_entry([&](Id i, Id j, Index k, Id block_start) {
    if (i >= j) {
      add_entry(lower, i, k);
      ++lower.starts[j + 1];
    } else if (!analysis.is_symmetric && i < block_start) {
      add_entry(coupling, i, k);
      ++coupling.starts[j + 1];
    } else if (!analysis.is_symmetric) {
      ++upper.starts[i + 1];
    }
  });
  for (EntryLists* const lists : {&lower, &upper, &coupling}) accumulate_starts(lists->starts);
  if (analysis.is_symmetric) return;

  upper.others.resize(upper.starts.back());
  upper.sources.resize(upper.starts.back());
  std::vector<Index> ends = upper.starts;
  for_each_entry([&](Id i, Id j, Index k, Id block_start) {
    if (i < block_start || i >= j) return;
    upper.others[ends[i]] = j;
    upper.sources[ends[i]++] = static_cast<std::uint32_t>(k);
  });
}

void count_cost(Analysis& analysis, const AnalysisOptions& options) {
  SparseCost& cost = analysis.cost;
  const bool is_symmetric = analysis.is_symmetric;
  Index stacked = 0;
  Index most_stacked = 0;
  for (Id f = 0; const Front& front : analysis.fronts) {
    const Index p = front.pivots;
    cost.factor_entries += factor_elements(p, front.border, is_symmetric) - (is_symmetric ? p * (p - 1) / 2 : 0);
    cost.operations += front_operations(front.pivots, front.border);
    stacked += contribution_elements(front.border, is_symmetric);
    most_stacked = std::max(most_stacked, stacked);
    analysis.for_each_child(
        f++, [&](Id child) { stacked -= contribution_elements(analysis.fronts[child].border, is_symmetric); });
  }
  cost.factor_entries += std::ssize(analysis.coupling.others);
  cost.operations *= (is_symmetric ? 1 : 2) * (options.is_complex ? 4 : 1);
  constexpr double for_other_threads = 1.5;
  constexpr double bytes_per_unknown = 64;
  const double elements = static_cast<double>(analysis.storage) + for_other_threads * static_cast<double>(most_stacked);
  cost.bytes = elements * static_cast<double>(options.element_bytes) + bytes_per_unknown * analysis.size();
}

void build_tree(const Context& context, Graph graph, const Groups* pairs, std::span<const Id> blocks,
                const AnalysisOptions& options, Analysis& analysis) {
  Compressed compressed{std::move(graph), {}};
  compressed.vertex_of.resize(compressed.graph.size());
  std::iota(compressed.vertex_of.begin(), compressed.vertex_of.end(), 0);
  if (pairs != nullptr) compressed.merge(*pairs);
  if (options.ordering != Ordering::natural) compressed.merge(find_twins(compressed.graph));
  const double work_factor = (analysis.is_symmetric ? 1 : 2) * (options.is_complex ? 4 : 1);
  const EliminationTree tree = choose_ordering(context, compressed.graph, options.ordering, work_factor);
  runtime::poll(context);
  analysis.cost.ordering = tree.ordering;
  TreeBuilder(compressed, tree, analysis).run(blocks);
}

}  // namespace

double overhead_of_front(double border) {
  constexpr double fixed = 4000;
  constexpr double per_element = 12;  // For the extend-add.
  return fixed + per_element * border * border;
}

Analysis analyse_symmetric(const Context& context, const Pattern& a, const Groups* pairs,
                           const AnalysisOptions& options) {
  Analysis analysis;
  build_tree(context, graph_of(a, {}, {}), pairs, {}, options, analysis);
  analysis.row_order = analysis.col_order;
  list_entries(a, analysis);
  count_cost(analysis, options);
  return analysis;
}

Analysis analyse_unsymmetric(const Context& context, const Pattern& a, Matching matching,
                             const AnalysisOptions& options) {
  Analysis analysis;
  analysis.outcome = matching.outcome;
  analysis.is_symmetric = false;
  if (!matching.outcome.ok()) return analysis;
  analysis.scales = std::move(matching.scales);
  std::vector<Id> blocks = triangular_blocks(a, matching.column_of_row);
  if (std::ranges::all_of(blocks, [](Id block) { return block == 0; })) blocks.clear();
  build_tree(context, graph_of(a, matching.column_of_row, blocks), nullptr, blocks, options, analysis);
  const std::vector<Id> row_of_column = inverse_of(matching.column_of_row);
  analysis.row_order.reserve(analysis.size());
  for (const Id col : analysis.col_order) analysis.row_order.push_back(row_of_column[col]);
  list_entries(a, analysis);
  count_cost(analysis, options);
  return analysis;
}

}  // namespace tilework::sparse
