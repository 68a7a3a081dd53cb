// The assignment problem by shortest augmenting paths, whose dual variables give the scales (Duff and Koster, 2001).
// Costs are logarithms rounded to integers, so the arithmetic is exact and near ties are ties.
#include "sparse/analysis/matching.hpp"

#include <numeric>

#include "runtime/context_state.hpp"

namespace tilework::sparse {
namespace {

constexpr int weak_exponent = -6;
constexpr int fraction_bits = 2;
constexpr int absent = std::numeric_limits<int>::max();
/// A diagonal entry counts as four times its size, since moving it would spoil a symmetric pattern.
constexpr int diagonal_bonus = 2 << fraction_bits;

/// About −log₂|x|, with `fraction_bits` after the point.
template <Scalar T>
int cost_of(T x) {
  const double size = std::max(std::abs(std::real(x)), std::abs(std::imag(x)));
  if (size == 0) return absent;
  return (1023 << fraction_bits) - static_cast<int>(std::bit_cast<std::uint64_t>(size) >> (52 - fraction_bits));
}

class Assignment {
 public:
  Assignment(const Pattern& a, std::vector<int> costs)
      : a_(a),
        n_(static_cast<Id>(a.cols())),
        costs_(std::move(costs)),
        row_duals_(n_, far),
        col_duals_(n_, far),
        column_of_(n_, none),
        row_of_(n_, none) {}

  Matching run(const Context& context) && {
    if (const Outcome outcome = start_duals(); !outcome.ok()) return {outcome};
    match_tight_entries();
    for (Id j = 0; j < n_; ++j) {
      if (row_of_[j] != none) continue;
      runtime::poll(context);
      if (!augment(j)) return {Outcome(Status::singular, j, Culprit::column)};
    }
    std::optional<linalg::Scales> found = scales();
    return {Outcome(), std::move(column_of_), std::move(found)};
  }

 private:
  static constexpr Index far = Index{1} << 60;

  /// Calls `visit(row, cost)` on the entries of a column that are not zero.
  template <class Visit>
  void for_each_in(Id j, const Visit& visit) const {
    for (Index k = a_.starts[j]; k < a_.starts[j + 1]; ++k) {
      if (costs_[k] != absent) visit(a_.indices[k], Index{costs_[k]});
    }
  }

  /// Never negative, and zero for a matched entry.
  Index reduced(Id i, Id j, Index cost) const { return cost - row_duals_[i] - col_duals_[j]; }

  void assign(Id i, Id j) {
    column_of_[i] = j;
    row_of_[j] = i;
  }

  Outcome start_duals() {
    for (Id j = 0; j < n_; ++j) {
      for_each_in(j, [&](Id /*i*/, Index cost) { col_duals_[j] = std::min(col_duals_[j], cost); });
      if (col_duals_[j] == far) return {Status::singular, j, Culprit::column};
      for_each_in(j, [&](Id i, Index cost) { row_duals_[i] = std::min(row_duals_[i], cost - col_duals_[j]); });
    }
    const auto empty = std::ranges::find(row_duals_, far);
    return empty == row_duals_.end() ? Outcome() : Outcome(Status::singular, empty - row_duals_.begin(), Culprit::row);
  }

  void match_tight_entries() {
    for (const bool takes_any : {false, true}) {
      for (Id j = 0; j < n_; ++j) {
        if (row_of_[j] != none) continue;
        for_each_in(j, [&](Id i, Index cost) {
          if ((takes_any || i == j) && reduced(i, j, cost) == 0 && row_of_[j] == none && column_of_[i] == none)
            assign(i, j);
        });
      }
    }
  }

  /// Dijkstra's search from a column to the nearest free row.
  bool augment(Id root) {
    distances_.resize(n_, far);
    sources_.resize(n_);
    Id target = none;
    Index shortest = far;
    const auto relax = [&](Id j, Index base) {
      for_each_in(j, [&](Id i, Index cost) {
        const Index distance = base + reduced(i, j, cost);
        if (distance >= std::min(shortest, distances_[i])) return;
        if (std::exchange(distances_[i], distance) == far) reached_.push_back(i);
        sources_[i] = j;
        if (column_of_[i] == none) {
          target = i;
          shortest = distance;
        } else if (distance == base) {
          nearest_.push_back(i);
        } else {
          heap_.emplace_back(distance, i);
          std::ranges::push_heap(heap_, std::greater());
        }
      });
    };
    relax(root, 0);
    Index radius = 0;
    for (std::size_t next = 0; radius < shortest;) {
      if (next < nearest_.size()) {
        relax(column_of_[nearest_[next++]], radius);
        continue;
      }
      if (heap_.empty()) break;
      std::ranges::pop_heap(heap_, std::greater());
      const auto [distance, i] = heap_.back();
      heap_.pop_back();
      radius = distance;
      if (distance == distances_[i]) nearest_.push_back(i);
    }
    if (target == none) return false;

    col_duals_[root] += shortest;
    for (const Id i : reached_) {
      const Index slack = shortest - std::exchange(distances_[i], far);
      if (slack <= 0) continue;
      row_duals_[i] -= slack;
      col_duals_[column_of_[i]] += slack;
    }
    for (Id i = target; i != none;) {
      const Id freed = row_of_[sources_[i]];
      assign(i, sources_[i]);
      i = freed;
    }
    reached_.clear();
    nearest_.clear();
    heap_.clear();
    return true;
  }

  /// Along a chain of large entries the duals add up, and may pass any range.
  std::optional<linalg::Scales> scales() const {
    if (n_ == 0) return std::nullopt;
    int least = absent;
    int most = -absent;
    for (const int cost : costs_) {
      least = std::min(least, cost);
      if (cost != absent) most = std::max(most, cost);
    }
    const auto [lowest, highest] = std::ranges::minmax(row_duals_);
    if (highest - lowest > 2 * (most - least) + (32 << fraction_bits)) return std::nullopt;
    const Index middle = (lowest + highest) / 2;
    linalg::Scales result(n_, n_);
    for (Id k = 0; k < n_; ++k) {
      result.rows[k] = static_cast<int>((row_duals_[k] - middle) >> fraction_bits);
      result.cols[k] = static_cast<int>((col_duals_[k] + middle + diagonal_bonus) >> fraction_bits) - 1;
    }
    return result;
  }

  const Pattern& a_;
  const Id n_;
  const std::vector<int> costs_;
  std::vector<Index> row_duals_, col_duals_;
  std::vector<Id> column_of_, row_of_;
  // Of one search. `nearest_` is a queue of the rows at the present radius, which need no heap.
  std::vector<Index> distances_;
  std::vector<Id> sources_, reached_, nearest_;
  std::vector<std::pair<Index, Id>> heap_;
};

}  // namespace

template <Scalar T>
Matching match_rows(const Context& context, const Columns<T>& a) {
  std::vector<int> costs;
  costs.reserve(a.entries());
  a.for_each_entry([&](Index i, Index j, T value) {
    const int cost = cost_of(value);
    costs.push_back(i == j && cost != absent ? cost - diagonal_bonus : cost);
  });
  return Assignment(a, std::move(costs)).run(context);
}

template <Scalar T>
std::vector<Id> find_weak_pivots(const Columns<T>& a, const linalg::Scales& scales) {
  std::vector<Id> weak;
  for (Id j = 0; j < a.cols(); ++j) {
    if (linalg::exponent_of(a(j, j)) + scales.rows[j] + scales.cols[j] <= weak_exponent) weak.push_back(j);
  }
  return weak;
}

template <Scalar T>
Groups pair_weak_pivots(const Columns<T>& a, const linalg::Scales& scales, std::vector<Id> weak) {
  const auto n = static_cast<Id>(a.cols());
  const auto exponent_at = [&](Index k, Id j) {
    return linalg::exponent_of(a.values[k]) + scales.rows[a.indices[k]] + scales.cols[j];
  };
  // Those with the fewest neighbours choose first.
  std::ranges::stable_sort(weak, {}, [&](Id j) { return a.column(j).size(); });
  std::vector<Id> partners(n, none);
  for (const Id j : weak) {
    if (partners[j] != none) continue;
    Id best = none;
    std::pair<int, Index> best_score{weak_exponent, 0};
    for (Index k = a.starts[j]; k < a.starts[j + 1]; ++k) {
      const Id i = a.indices[k];
      const std::pair score(exponent_at(k, j), -std::ssize(a.column(i)));
      if (i == j || partners[i] != none || score <= best_score) continue;
      best = i;
      best_score = score;
    }
    if (best == none) continue;
    partners[j] = best;
    partners[best] = j;
  }
  std::vector<Id> labels(n);
  Id count = 0;
  for (Id j = 0; j < n; ++j) labels[j] = partners[j] != none && partners[j] < j ? labels[partners[j]] : count++;
  return {std::move(labels), count};
}

// Tarjan's search for strong components (1972), which finishes a block after all those that its columns reach.
std::vector<Id> triangular_blocks(const Pattern& a, std::span<const Id> new_rows) {
  const auto n = static_cast<Id>(a.cols());
  struct Visit {
    Id column, number;
    Index next;
  };
  std::vector<Visit> path;
  std::vector<Id> open;
  std::vector<Id> lowest(n, none);  // The lowest number that each column reaches; n once its block is finished.
  std::vector<Id> blocks(n);
  Id visited = 0;
  Id count = 0;
  const auto enter = [&](Id j) {
    lowest[j] = visited;
    path.push_back({j, visited++, a.starts[j]});
    open.push_back(j);
  };
  for (Id root = 0; root < n; ++root) {
    if (lowest[root] == none) enter(root);
    while (!path.empty()) {
      auto& [j, number, next] = path.back();
      for (; next < a.starts[j + 1] && lowest[new_rows[a.indices[next]]] != none; ++next)
        lowest[j] = std::min(lowest[j], lowest[new_rows[a.indices[next]]]);
      if (next < a.starts[j + 1]) {
        enter(new_rows[a.indices[next]]);
        continue;
      }
      if (lowest[j] == number) {
        for (; lowest[j] != n; open.pop_back()) {
          lowest[open.back()] = n;
          blocks[open.back()] = count;
        }
        ++count;
      }
      path.pop_back();
    }
  }
  return blocks;
}

TILEWORK_INSTANTIATE(match_rows)
TILEWORK_INSTANTIATE(find_weak_pivots)
TILEWORK_INSTANTIATE(pair_weak_pivots)

}  // namespace tilework::sparse
