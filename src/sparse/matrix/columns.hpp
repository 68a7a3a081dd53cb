// The one form of a sparse matrix that the solvers read: canonical compressed columns.
#pragma once

#include <memory>

#include <tilework/base/detail/arithmetic.hpp>
#include <tilework/sparse/matrix.hpp>

namespace tilework::sparse {

/// A row, a column, a vertex or a front.
using Id = std::int32_t;
inline constexpr Id none = -1;

struct Pattern {
  Index rows() const { return extents[0]; }
  Index cols() const { return extents[1]; }
  Index entries() const { return std::ssize(indices); }
  std::span<const Id> column(Index j) const { return indices.subspan(starts[j], starts[j + 1] - starts[j]); }
  /// The place of an entry, or −1.
  Index find(Index i, Index j) const {
    const std::span<const Id> own = column(j);
    const auto found = std::ranges::lower_bound(own, i);
    return found != own.end() && *found == i ? starts[j] + (found - own.begin()) : -1;
  }

  Indices<2> extents{};
  std::span<const Index> starts;
  std::span<const Id> indices;
};

/// Copies share their arrays.
template <Scalar T>
struct Columns : Pattern {
  SparseView<T> view;
  std::span<const T> values;
  /// Holds whichever arrays are not the caller's.
  std::shared_ptr<const void> owner;

  SparseView<T> adjoint() const { return view.adjoint(); }
  T operator()(Index i, Index j) const {
    const Index k = find(i, j);
    return k < 0 ? T{} : values[k];
  }

  /// Calls `visit(row, col, value)`.
  template <class Visit>
  void for_each_entry(const Visit& visit) const {
    for (Index j = 0; j < cols(); ++j) {
      for (Index k = starts[j]; k < starts[j + 1]; ++k) visit(Index{indices[k]}, j, values[k]);
    }
  }
};

/// Lets the templates of linalg's scaling and policy read a sparse matrix.
template <class Machine, Scalar T, class Visit>
void for_each_element(const Machine& /*machine*/, const Columns<T>& a, const Visit& visit) {
  a.for_each_entry(visit);
}

/// Uses those of the caller's arrays that are in the right form.
template <Scalar T>
Columns<T> borrow_columns(const SparseView<T>& a);

/// `a` must be canonical compressed columns.
template <Scalar T>
Columns<T> own_columns(SparseMatrix<T> a);

/// Throws if a matrix is too large to be numbered by an Id, or for its pointers to fit in memory.
void require_extents(std::string_view operation, Indices<2> extents);

/// Turns counts that are stored one place late into starts.
inline void accumulate_starts(std::vector<Index>& starts) {
  for (std::size_t k = 1; k < starts.size(); ++k) starts[k] += starts[k - 1];
}

inline std::vector<Id> inverse_of(std::span<const Id> permutation) {
  std::vector<Id> inverse(permutation.size());
  for (Id k = 0; k < std::ssize(permutation); ++k) inverse[permutation[k]] = k;
  return inverse;
}

}  // namespace tilework::sparse
