// Approximate minimum degree on the quotient graph (Amestoy, Davis and Duff, 1996). An eliminated vertex becomes an
// element, which stands for the clique of its neighbours. Pivots are ranked by the fill that their degree implies for
// each of their unknowns (Rothberg and Eisenstat, 1998).
#include <bit>
#include <cmath>

#include "runtime/context_state.hpp"
#include "sparse/ordering/orderings.hpp"

namespace tilework::sparse {
namespace {

class MinimumDegree {
 public:
  MinimumDegree(const Graph& graph, Id interior)
      : interior_(interior),
        remaining_(static_cast<Id>(graph.total_weight())),
        nodes_(graph.size()),
        weights_(graph.weights),
        links_(interior),
        members_(interior),
        heads_(remaining_ + 1, none),
        last_seen_(graph.size(), none) {
    lists_.reserve(2 * graph.neighbours.size() + graph.size());
    lists_ = graph.neighbours;
    order_.reserve(interior);
    for (Id v = 0; v < graph.size(); ++v) {
      Id degree = 0;
      for (const Id u : graph.around(v)) degree += weights_[u];
      nodes_[v] = {.start = graph.starts[v], .length = graph.degree(v), .degree = degree};
      if (v >= interior) continue;
      members_[v] = {none, v};
      enqueue(v, 0);
    }
  }

  std::vector<Id> run(const Context& context) && {
    for (Index step = 0; std::ssize(order_) < interior_; ++step) {
      if (step % 4096 == 0) runtime::poll(context);
      while (heads_[lowest_] == none) ++lowest_;
      const Id pivot = heads_[lowest_];
      dequeue(pivot);
      emit(pivot, weights_[pivot]);
      const std::span<Id> clique = form_element(pivot);
      measure_elements(clique);
      update_variables(pivot, clique);
      merge_twins();
      finish_element(pivot, clique);
    }
    return std::move(order_);
  }

 private:
  static constexpr Index absorbed = 0;

  /// A variable lists its elements and then its neighbouring variables. An element lists its variables.
  struct Node {
    Index start = 0;
    /// Of an element: `stamp_` plus the weight that lies outside the newest element, or less if that is not known yet.
    Index outside = 1;
    Id length = 0, elements = 0;
    /// A bound on a variable's external degree, or the weight of an element.
    Id degree = 0;
  };
  struct Link {
    Id next, previous, key;
  };
  /// The vertices that have been merged into one form a list.
  struct Members {
    Id next, last;
  };

  std::span<Id> list_of(Id v) { return {lists_.data() + nodes_[v].start, static_cast<std::size_t>(nodes_[v].length)}; }

  /// `clique` is the weight of those neighbours that are joined to each other already.
  void enqueue(Id v, Id clique) {
    const double degree = nodes_[v].degree;
    const double fill = std::max(degree * degree - static_cast<double>(clique) * clique, 0.0);
    const auto key = static_cast<Id>(std::sqrt(fill / weights_[v]));
    links_[v] = {heads_[key], none, key};
    if (heads_[key] != none) links_[heads_[key]].previous = v;
    heads_[key] = v;
    lowest_ = std::min(lowest_, key);
  }

  void dequeue(Id v) {
    const auto [next, previous, key] = links_[v];
    if (next != none) links_[next].previous = previous;
    Id& link_to_v = previous == none ? heads_[key] : links_[previous].next;
    link_to_v = next;
  }

  void emit(Id v, Id weight) {
    for (Id member = v; member != none; member = members_[member].next) order_.push_back(member);
    remaining_ -= weight;
    weights_[v] = 0;
  }

  /// The pivot's neighbours, whose weights are negated as a mark. Its elements are absorbed.
  std::span<Id> form_element(Id pivot) {
    const Index first = std::ssize(lists_);
    const auto add_variables = [&](Index from, Index end) {
      for (Index k = from; k < end; ++k) {
        const Id v = lists_[k];
        if (weights_[v] <= 0) continue;
        weights_[v] = -weights_[v];
        lists_.push_back(v);
        if (v < interior_) dequeue(v);
      }
    };
    const Node& node = nodes_[pivot];
    for (Index k = node.start; k < node.start + node.elements; ++k) {
      Node& element = nodes_[lists_[k]];
      if (std::exchange(element.outside, absorbed) != absorbed)
        add_variables(element.start, element.start + element.length);
    }
    add_variables(node.start + node.elements, node.start + node.length);
    return std::span(lists_).subspan(first);
  }

  void measure_elements(std::span<const Id> clique) {
    for (const Id v : clique) {
      const Id weight = -weights_[v];
      for (const Id e : list_of(v).first(nodes_[v].elements)) {
        Node& element = nodes_[e];
        if (element.outside == absorbed) continue;
        element.outside = (element.outside < stamp_ ? stamp_ + element.degree : element.outside) - weight;
      }
    }
  }

  /// Prunes each variable's list, adds the new element to it, and bounds the part of its degree outside that element.
  void update_variables(Id pivot, std::span<const Id> clique) {
    hashes_.clear();
    for (const Id v : clique) {
      Node& node = nodes_[v];
      const std::span<Id> list = list_of(v);
      Index degree = 0;
      std::uint32_t hash = 0;
      Id kept = 0;
      for (const Id e : list.first(node.elements)) {
        const Index outside = nodes_[e].outside - stamp_;
        if (outside <= 0) {  // The new element covers it.
          nodes_[e].outside = absorbed;
          continue;
        }
        degree += outside;
        hash += e;
        list[kept++] = e;
      }
      const Id elements = kept;
      for (const Id u : list.subspan(node.elements)) {
        if (weights_[u] <= 0) continue;
        degree += weights_[u];
        hash += u;
        list[kept++] = u;
      }
      if (kept == 0 && v < interior_) {  // Its elimination adds no fill.
        emit(v, -weights_[v]);
        continue;
      }
      // There is room, since the list has lost the pivot or one of the pivot's elements.
      list[kept] = list[elements];
      list[elements] = pivot;
      node.length = kept + 1;
      node.elements = elements + 1;
      node.degree = static_cast<Id>(std::min<Index>(node.degree, degree));
      if (v < interior_) hashes_.push_back({hash, v});
    }
  }

  bool have_one_list(Id v, Id u) {
    if (nodes_[v].length != nodes_[u].length || nodes_[v].elements != nodes_[u].elements) return false;
    ++comparisons_;
    for (const Id w : list_of(v)) last_seen_[w] = comparisons_;
    return std::ranges::all_of(list_of(u), [&](Id w) { return last_seen_[w] == comparisons_; });
  }

  /// Merges variables with equal lists, which are found through a hash table with linear probing.
  void merge_twins() {
    if (hashes_.size() < 2) return;
    const std::size_t slots = std::bit_ceil(2 * hashes_.size());
    table_.assign(slots, {0, none});
    for (const auto [hash, v] : hashes_) {
      for (std::size_t slot = (hash * 0x9e3779b1U >> 8) & (slots - 1);; slot = (slot + 1) & (slots - 1)) {
        const auto [other_hash, u] = table_[slot];
        if (u == none) {
          table_[slot] = {hash, v};
          break;
        }
        if (other_hash != hash || !have_one_list(u, v)) continue;
        weights_[u] += std::exchange(weights_[v], 0);
        members_[members_[u].last].next = v;
        members_[u].last = members_[v].last;
        break;
      }
    }
  }

  void finish_element(Id pivot, std::span<Id> clique) {
    Id weight = 0;
    for (const Id v : clique) weight -= weights_[v];
    Id kept = 0;
    for (const Id v : clique) {
      if (weights_[v] == 0) continue;
      weights_[v] = -weights_[v];
      clique[kept++] = v;
      nodes_[v].degree = std::min(nodes_[v].degree + weight, remaining_) - weights_[v];
      if (v < interior_) enqueue(v, weight - weights_[v]);
    }
    const Index start = clique.data() - lists_.data();
    lists_.resize(start + kept);
    nodes_[pivot] = {.start = start, .length = kept, .degree = weight};
    heaviest_element_ = std::max(heaviest_element_, weight);
    stamp_ += heaviest_element_ + 1;
  }

  struct Hashed {
    std::uint32_t hash;
    Id vertex;
  };

  const Id interior_;
  Id remaining_;
  std::vector<Node> nodes_;
  /// Zero for anything but a variable.
  std::vector<Id> weights_;
  std::vector<Id> lists_;
  std::vector<Link> links_;
  std::vector<Members> members_;
  std::vector<Id> heads_;
  Id lowest_ = 0;
  Index stamp_ = 2;
  Id heaviest_element_ = 0;
  std::vector<Hashed> hashes_, table_;
  std::vector<Index> last_seen_;
  Index comparisons_ = 0;
  std::vector<Id> order_;
};

}  // namespace

std::vector<Id> minimum_degree(const Context& context, const Graph& graph, Id interior) {
  return MinimumDegree(graph, interior).run(context);
}

}  // namespace tilework::sparse
