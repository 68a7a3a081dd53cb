#pragma once

#include <utility>

#include <tilework/base/detail/arithmetic.hpp>

namespace tilework::sparse {

/// The block [a b; c d], where |b| = |c| > 0. It is kept divided by that size, so that its determinant stays in range.
template <Scalar T>
class TwoByTwo {
 public:
  TwoByTwo(T a, T b, T c, T d)
      : scale_(std::abs(b)),
        a_(a / scale_),
        b_(b / scale_),
        c_(c / scale_),
        d_(d / scale_),
        determinant_(times(a_, d_) - times(b_, c_)),
        inverse_(T{1} / determinant_) {}

  /// Solves for (x, y).
  std::pair<T, T> solve(T x, T y) const {
    return {times(times(d_, x) - times(b_, y), inverse_) / scale_,
            times(times(a_, y) - times(c_, x), inverse_) / scale_};
  }

  /// A bound on the multipliers, given the largest elements below each column. Infinite if the determinant cancels.
  double growth(double first, double second) const {
    const double size = std::abs(determinant_);
    if (!(2 * size >= std::max<double>(1, std::abs(a_) * std::abs(d_))) || !std::isfinite(size))
      return std::numeric_limits<double>::infinity();
    return std::max(std::abs(d_) * first + second, first + std::abs(a_) * second) / size / scale_;
  }

  /// The determinant is this times `scale()` squared.
  T scaled_determinant() const { return determinant_; }
  Real<T> scale() const { return scale_; }

 private:
  Real<T> scale_;
  T a_, b_, c_, d_, determinant_, inverse_;
};

}  // namespace tilework::sparse
