// Permutations that put large entries on the diagonal, or next to it.
#pragma once

#include <tilework/linalg/detail/scaling.hpp>
#include <tilework/linalg/outcome.hpp>

#include "sparse/ordering/graph.hpp"

namespace tilework::sparse {

struct Matching {
  /// Names a row or a column if the matrix is structurally singular.
  Outcome outcome;
  std::vector<Id> column_of_row = {};
  /// These make the matched entries about 1, and no others much larger. Absent if they would be extreme.
  std::optional<linalg::Scales> scales = std::nullopt;
};

/// Matches rows with columns so that the product of the matched entries is largest.
template <Scalar T>
Matching match_rows(const Context& context, const Columns<T>& a);

/// The unknowns whose scaled diagonal entries would fail the threshold test as they stand.
template <Scalar T>
std::vector<Id> find_weak_pivots(const Columns<T>& a, const linalg::Scales& scales);

/// Pairs each of those in a symmetric matrix with a neighbour, for a 2×2 pivot.
template <Scalar T>
Groups pair_weak_pivots(const Columns<T>& a, const linalg::Scales& scales, std::vector<Id> weak);

/// The block of each column in the block upper triangular form, once row i has become row `new_rows[i]`.
std::vector<Id> triangular_blocks(const Pattern& a, std::span<const Id> new_rows);

}  // namespace tilework::sparse
