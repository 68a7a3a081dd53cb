// What a factorization needs to know of a pattern. Unknowns have their new numbers, which count in elimination order.
#pragma once

#include <tilework/sparse/factors.hpp>

#include "sparse/analysis/matching.hpp"

namespace tilework::sparse {

/// A supernode, and the dense matrix in which it is eliminated. Fronts are numbered in postorder.
struct Front {
  /// Its own unknowns.
  Id first = 0, pivots = 0;
  /// How many later unknowns they are joined to.
  Id border = 0;
  Id parent = none, first_descendant = 0;
  Index border_start = 0;
  /// Where its factors lie, in elements, unless a child delays a pivot.
  Index storage = 0;
};

/// Some entries of A, in a list for each unknown.
struct EntryLists {
  std::vector<Index> starts;
  /// The other index of each entry, and its place among A's values.
  std::vector<Id> others;
  std::vector<std::uint32_t> sources;
};

struct Analysis {
  Id size() const { return static_cast<Id>(col_order.size()); }
  std::span<const Id> border_of(const Front& front) const {
    return std::span(borders).subspan(front.border_start, front.border);
  }
  /// From the last child to the first.
  template <class Visit>
  void for_each_child(Id f, const Visit& visit) const {
    for (Id child = f - 1; child >= fronts[f].first_descendant; child = fronts[child].first_descendant - 1)
      visit(child);
  }

  /// If this is a failure, the rest is empty.
  Outcome outcome;
  bool is_symmetric = true;
  /// The row and the column of A that each unknown stands for.
  std::vector<Id> row_order, col_order;
  std::vector<Front> fronts;
  std::vector<Id> borders;
  Index storage = 0;
  /// By columns, on and below the diagonal.
  EntryLists lower;
  /// For LU each tree of fronts is a block of a block upper triangular matrix. These are the rest of the diagonal
  /// blocks, by rows, and what lies above them, by columns.
  EntryLists upper, coupling;
  /// For LU, those that the matching gave, in A's numbering.
  std::optional<linalg::Scales> scales;
  SparseCost cost;
};

struct AnalysisOptions {
  Ordering ordering;
  Index element_bytes;
  bool is_complex;
};

/// `pairs`, if not null, are unknowns that must share a front.
Analysis analyse_symmetric(const Context& context, const Pattern& a, const Groups* pairs,
                           const AnalysisOptions& options);
Analysis analyse_unsymmetric(const Context& context, const Pattern& a, Matching matching,
                             const AnalysisOptions& options);

/// A symmetric contribution block stores its lower triangle in strips of this many columns.
inline constexpr Index strip_width = 384;

/// The elements before column `first` of such a block, which starts a strip.
constexpr Index elements_before_strip(Index size, Index first) {
  return first * size - first * (first - strip_width) / 2;
}

constexpr Index contribution_elements(Index size, bool is_symmetric) {
  const Index last = round_down(size, strip_width);
  return is_symmetric ? elements_before_strip(size, last) + (size - last) * (size - last) : size * size;
}

constexpr Index factor_elements(Index pivots, Index border, bool is_symmetric) {
  return pivots * (pivots + (is_symmetric ? 1 : 2) * border);
}

/// What a front costs beside its arithmetic, in the floating-point operations that would take as long.
double overhead_of_front(double border);

}  // namespace tilework::sparse
