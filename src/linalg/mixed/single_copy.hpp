#pragma once

#include <tilework/linalg/lu.hpp>
#include <tilework/linalg/refine.hpp>

#include "linalg/common/work.hpp"

namespace tilework::linalg {

/// A square matrix on the host in single precision, and then its factors. The one pass that makes the copy also
/// measures the columns, and sees whether the matrix is Hermitian.
template <DoubleScalar T>
class SingleCopy {
 public:
  /// A has contiguous columns or rows, and is not conjugated. If `tries_half`, and A is plainly Hermitian, only a
  /// triangle is copied.
  SingleCopy(const Context& host, const MatrixView<const T>& a, bool tries_half);

  const std::vector<double>& column_sums() const { return column_sums_; }
  bool is_half() const { return is_half_; }

  /// Cholesky or LU. It stops as soon as the pivots show that refinement would be too slow.
  Fallback factor(bool by_cholesky, const FactorOptions& options);

  /// Overwrites R with about A⁻¹·R or A⁻ᴴ·R.
  void solve(const MatrixView<T>& r, Transpose transpose = Transpose::none) const;

 private:
  using S = Single<T>;

  /// Fails only for a half, if the matrix is not Hermitian.
  bool load(const MatrixView<const T>& stored, bool is_half);
  MatrixView<S> matrix() const { return is_by_rows_ ? storage_.transposed() : storage_.view(); }

  const Context& host_;
  bool is_by_rows_, is_half_ = false, by_cholesky_ = false;
  /// The power of two by which the copy has been multiplied.
  double scale_;
  std::vector<double> column_sums_;
  Work<S> storage_;
  Work<Index> pivots_;
};

}  // namespace tilework::linalg
