// A batch as kernels see it. One matrix is a batch of one, so the same kernels are the leaves of the recursions.
#pragma once

#include <tilework/array/triangular.hpp>

namespace tilework::linalg {

/// Matrices that are evenly spaced, or of one shape behind pointers, or listed. Both tables are on the GPU.
template <class T>
struct Members {
  Members() = default;
  template <class U, int Rank>
  Members(const View<U, Rank>& only) : first(only.as_matrix()) {}  // NOLINT(google-explicit-constructor)

  /// Kernels write through it where an operand is an output. For a list it has the largest extents.
  MatrixView<const T> first;
  Index spacing = 0;
  const T* const* pointers = nullptr;
  const MatrixView<const T>* list = nullptr;
  bool is_transposed = false, is_conjugated = false;

  Members transposed(bool condition = true) const {
    Members result = *this;
    result.is_transposed = is_transposed != condition;
    return result;
  }
  Members conjugated(bool condition = true) const {
    Members result = *this;
    result.is_conjugated = is_conjugated != condition;
    return result;
  }
  Index most_cols() const { return is_transposed ? first.rows() : first.cols(); }
};

/// The members that one launch takes.
struct Selection {
  Index count = 1;
  /// Their indices in the batch, on the GPU. If null, they are the first `count` members.
  const Index* numbers = nullptr;
  /// No matrix that is factored or solved with has more rows or columns.
  Index side = std::numeric_limits<Index>::max();

  constexpr Index operator[](Index place) const { return numbers != nullptr ? numbers[place] : place; }
};

}  // namespace tilework::linalg
