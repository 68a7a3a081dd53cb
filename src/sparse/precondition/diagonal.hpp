// What the preconditioners read from the diagonal of a matrix, and from the blocks along it.
#pragma once

#include "sparse/matrix/rows.hpp"

namespace tilework::sparse {

/// A zero on the diagonal counts as the largest modulus in its row, or as 1 in an empty row.
template <Scalar T>
std::vector<T> inverse_diagonal(const Rows<T>& a);

/// 1/√|aᵢᵢ|, with the same treatment of zeros.
template <Scalar T>
std::vector<Real<T>> unit_diagonal_scales(const Rows<T>& a);

template <Scalar T>
bool have_one_pattern(const Rows<T>& a, Index first, Index count) {
  return std::ranges::all_of(std::views::iota(first + 1, first + count),
                             [&](Index i) { return std::ranges::equal(a.row(i), a.row(first)); });
}

}  // namespace tilework::sparse
