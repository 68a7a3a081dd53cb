// Separators from level structures (George and Liu, 1978), improved by moves in the manner of Fiduccia and Mattheyses
// (Ashcraft and Liu, 1994).
#include "sparse/ordering/separator.hpp"

#include <cmath>

namespace tilework::sparse {
namespace {

double cost_of(const std::array<Index, 3>& weights) {
  const auto a = static_cast<double>(weights[left]);
  const auto b = static_cast<double>(weights[right]);
  if (a == 0 || b == 0) return std::numeric_limits<double>::infinity();
  return static_cast<double>(weights[separator]) * (a + b) * (a + b) / (4 * a * b);
}

/// A pass moves vertices from the separator to one side only, and their neighbours from the other side into it. So a
/// vertex's gain only rises, and the heap can keep its stale entries.
class Refiner {
 public:
  Refiner(const Graph& graph, Bisection& bisection)
      : graph_(graph), places_(bisection.places), weights_(bisection.weights), gains_(graph.size()) {
    for (Id v = 0; v < graph.size(); ++v) {
      if (places_[v] == separator) members_.push_back(v);
    }
  }

  /// Returns whether it lowered the cost.
  bool push_towards(Place side) {
    const Place other = side == left ? right : left;
    heap_.clear();
    changes_.clear();
    for (const Id v : members_) add_candidate(v, other);
    const std::size_t patience = std::clamp<std::size_t>(members_.size(), 16, 300);
    std::array best_weights = weights_;
    double best_cost = cost_of(weights_);
    std::size_t best_changes = 0;
    for (std::size_t futile = 0; !heap_.empty() && futile < patience;) {
      std::ranges::pop_heap(heap_, {}, &Candidate::key);
      const Id v = heap_.back().vertex;
      heap_.pop_back();
      if (places_[v] != separator) continue;
      move(v, side, other);
      ++futile;
      if (const double cost = cost_of(weights_); cost < best_cost) {
        best_cost = cost;
        best_weights = weights_;
        best_changes = changes_.size();
        futile = 0;
      }
    }
    for (; changes_.size() > best_changes; changes_.pop_back()) {
      Place& place = places_[changes_.back()];
      place = place == side ? separator : other;
    }
    weights_ = best_weights;
    std::erase_if(members_, [&](Id v) { return places_[v] != separator; });
    std::ranges::copy_if(changes_, std::back_inserter(members_), [&](Id v) { return places_[v] == separator; });
    return best_changes > 0;
  }

 private:
  struct Candidate {
    /// The gain, and below it a serial number, so that the latest of equals comes first.
    Index key;
    Id vertex;
  };

  void push(Id v) {
    heap_.push_back({Index{gains_[v]} * (Index{1} << 32) + ++serial_, v});
    std::ranges::push_heap(heap_, {}, &Candidate::key);
  }

  void add_candidate(Id v, Place other) {
    Id gain = graph_.weights[v];
    for (const Id u : graph_.around(v)) gain -= places_[u] == other ? graph_.weights[u] : 0;
    gains_[v] = gain;
    push(v);
  }

  void change(Id v, Place place) {
    weights_[places_[v]] -= graph_.weights[v];
    weights_[place] += graph_.weights[v];
    places_[v] = place;
    changes_.push_back(v);
  }

  void move(Id v, Place side, Place other) {
    change(v, side);
    for (const Id u : graph_.around(v)) {
      if (places_[u] != other) continue;
      change(u, separator);
      Id gain = graph_.weights[u];
      for (const Id w : graph_.around(u)) {
        if (places_[w] == other) gain -= graph_.weights[w];
        if (places_[w] != separator) continue;
        gains_[w] += graph_.weights[u];
        push(w);
      }
      gains_[u] = gain;
      push(u);
    }
  }

  const Graph& graph_;
  std::vector<Place>& places_;
  std::array<Index, 3>& weights_;
  std::vector<Id> gains_, members_, changes_;
  std::vector<Candidate> heap_;
  std::uint32_t serial_ = 0;
};

}  // namespace

double Bisection::cost() const { return cost_of(weights); }

Levels::Levels(const Graph& graph, Id root) : vertices(graph.size() + 1), starts{0} {
  std::vector<std::uint8_t> is_new(graph.size(), 1);
  is_new[root] = 0;
  vertices[0] = root;
  Id end = 1;
  while (starts.back() < end) {
    const Id first = starts.back();
    starts.push_back(end);
    for (Id k = first; k < starts.back(); ++k) {
      for (const Id u : graph.around(vertices[k])) {  // A branch here could not be predicted.
        vertices[end] = u;
        end += std::exchange(is_new[u], 0);
      }
    }
  }
  vertices.resize(end);
}

Bisection split_at_level(const Graph& graph, const Levels& levels) {
  std::array<Index, 3> weights{0, graph.total_weight(), 0};
  Bisection best{std::vector<Place>(graph.size(), right), weights};
  Id best_level = none;
  for (Id level = 0; level < levels.count(); ++level) {
    weights[left] += std::exchange(weights[separator], 0);
    for (Id k = levels.starts[level]; k < levels.starts[level + 1]; ++k)
      weights[separator] += graph.weights[levels.vertices[k]];
    weights[right] -= weights[separator];
    if (!(cost_of(weights) < best.cost())) continue;
    best.weights = weights;
    best_level = level;
  }
  for (Id k = 0; k < levels.starts[best_level + 1]; ++k)
    best.places[levels.vertices[k]] = k < levels.starts[best_level] ? left : separator;
  return best;
}

void refine(const Graph& graph, Bisection& bisection) {
  constexpr int most_passes = 10;
  Refiner refiner(graph, bisection);
  Place side = bisection.weights[left] < bisection.weights[right] ? left : right;
  for (int pass = 0, futile = 0; pass < most_passes && futile < 2; ++pass) {
    futile = refiner.push_towards(side) ? 0 : futile + 1;
    side = side == left ? right : left;
  }
}

}  // namespace tilework::sparse
