// Choosing some of the eigenvalues, and finding a few of them at a cost in proportion to their number.
#pragma once

#include <tilework/linalg/hermitian_eigen.hpp>

#include "array/checks.hpp"
#include "linalg/common/grading.hpp"
#include "linalg/spectral/reduction/reductions.hpp"

namespace tilework::linalg {

/// Whether some rows are so much smaller than others that errors relative to the norm would swamp them.
template <RealScalar R>
bool is_graded(const TwoDiagonals& t) {
  std::vector<double> sizes(t.size());
  for (Index i = 0; i < t.size(); ++i)
    sizes[i] = std::max({std::abs(t.main[i]), std::abs(t.off[i]), i > 0 ? std::abs(t.off[i - 1]) : 0});
  return std::ranges::min(sizes) < grading_ratio<R> * std::ranges::max(sizes);
}

void check_subset(const array::CallChecker& call, const Subset& subset);

/// Multiplies ascending values by 2 to the `exponent`, rounds them to their type, writes those of the subset, and
/// returns their places.
template <RealScalar R>
Range deliver_values(const Context& context, std::vector<double> all, int exponent, const Subset& subset,
                     const VectorView<R>& values);

/// Whether the subset might be small enough for `solve_for_few`.
bool may_be_few(const Subset& subset, Index n);

/// Finds the subset of a Hermitian band matrix, of which `t` is the tridiagonal form. `band` holds its lower triangle,
/// divided by 2 to the `exponent`. Returns their count; or nothing if they are too many, or a vector did not converge.
template <Scalar T>
std::optional<Index> solve_for_few(const Context& context, const MatrixView<const T>& band, Index bandwidth,
                                   const TwoDiagonals& t, int exponent, const Subset& subset,
                                   const VectorView<Real<T>>& values, const MatrixView<T>& vectors);

/// Bisection on Sturm counts, to the last bit (LAPACK: stebz).
class Bisection {
 public:
  explicit Bisection(const TwoDiagonals& t);

  /// At least ‖T‖₂, and at most three times that.
  double norm() const { return norm_; }
  /// The places of a subset, and of any values that a relative `margin` would move into it. T has been divided by 2 to
  /// the `exponent`.
  Range places_of(const Subset& subset, int exponent, double margin) const;
  /// The eigenvalues at these places in ascending order, to so many bits.
  std::vector<double> values(const Context& context, Range places,
                             int digits = std::numeric_limits<double>::digits) const;

 private:
  /// Each count is a chain of divisions, so several are made side by side.
  using Points = std::array<double, 8>;
  Points counts(const Points& bounds) const;
  Index count_up_to(double bound) const;

  const std::vector<double>& main_;
  /// Of the element on the left of each diagonal one.
  std::vector<double> squares_;
  double norm_ = 0;
};

/// Fills X with orthonormal eigenvectors of a band matrix for these ascending eigenvalues, and tells whether they all
/// have small residuals (LAPACK: stein).
template <Scalar T>
bool iterate_inversely(const Context& context, const MatrixView<const T>& band, Index bandwidth, double norm,
                       std::span<const double> values, const MatrixView<T>& x);

}  // namespace tilework::linalg
