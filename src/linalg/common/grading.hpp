// A graded matrix has rows or columns of very different sizes. It determines its small eigenvalues or singular values
// to many more digits than the fastest methods find, which are accurate to roundings of the largest.
#pragma once

#include <numeric>
#include <vector>

#include <tilework/linalg/detail/scaling.hpp>

#include "linalg/common/work.hpp"

namespace tilework::linalg {

/// Whether a column that is not zero has no element above `threshold`. Most matrices show at once that they have none.
template <Scalar T>
bool has_small_column(const MatrixView<const T>& a, Real<T> threshold) {
  for (Index j = 0; j < a.cols(); ++j) {
    Real<T> largest = j < a.rows() ? magnitude(a(j, j)) : 0;
    for (Index i = 0; i < a.rows() && largest <= threshold; ++i) largest = std::max(largest, magnitude(a(i, j)));
    if (0 < largest && largest <= threshold) return true;
  }
  return false;
}

/// The places of `sizes`, from the largest down.
inline std::vector<Index> descending_order(const std::vector<double>& sizes) {
  std::vector<Index> order(sizes.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](Index i) { return sizes[i]; });
  return order;
}

/// The rows from the largest down.
template <Scalar T>
std::vector<Index> order_of_rows(const MatrixView<const T>& a) {
  std::vector<double> sizes(a.rows());
  for (Index j = 0; j < a.cols(); ++j) {
    for (Index i = 0; i < a.rows(); ++i) sizes[i] = std::max<double>(sizes[i], magnitude(a(i, j)));
  }
  return descending_order(sizes);
}

/// Row i becomes what row order[i] was.
template <Scalar T>
void gather_rows(const MatrixView<T>& a, std::span<const Index> order) {
  std::vector<T> column(a.rows());
  for (Index j = 0; j < a.cols(); ++j) {
    for (Index i = 0; i < a.rows(); ++i) column[i] = a(order[i], j);
    for (Index i = 0; i < a.rows(); ++i) a(i, j) = column[i];
  }
}

/// Undoes `gather_rows`.
template <Scalar T>
void scatter_rows(const MatrixView<T>& a, std::span<const Index> order) {
  std::vector<T> column(a.rows());
  for (Index j = 0; j < a.cols(); ++j) {
    for (Index i = 0; i < a.rows(); ++i) column[order[i]] = a(i, j);
    for (Index i = 0; i < a.rows(); ++i) a(i, j) = column[i];
  }
}

/// Dividing by 2ⁿ for this n makes the largest element as large as sums of squares allow, which keeps the smallest from
/// underflowing.
template <RealScalar R>
int exponent_above_top(R largest) {
  constexpr int top = std::numeric_limits<R>::max_exponent / 2 - 24;
  return std::ilogb(largest) - top;
}

}  // namespace tilework::linalg
