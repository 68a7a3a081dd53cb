#pragma once

#include <numeric>

#include <tilework/base/detail/arithmetic.hpp>

namespace tilework::linalg {

/// A few equations, such as those between two blocks on the diagonals of Schur forms. They start as zeros.
template <Scalar T, int Most>
class SmallSystem {
 public:
  explicit SmallSystem(Index size) : size_(size) {}

  T& operator()(Index equation, Index unknown) { return rows_[equation][unknown]; }
  T& side(Index equation) { return rows_[equation][Most]; }

  /// By complete pivoting. A pivot that is no larger than `negligible` is replaced by `substitute`.
  std::array<T, Most> solve(Real<T> negligible, Real<T> substitute) {
    std::array<Index, Most> unknown;
    std::iota(unknown.begin(), unknown.end(), 0);
    for (Index k = 0; k < size_; ++k) {
      Index p = k, q = k;
      Real<T> largest = 0;
      for (Index i = k; i < size_; ++i) {
        for (Index j = k; j < size_; ++j) {
          if (const Real<T> size = magnitude(rows_[i][unknown[j]]); size > largest)
            std::tie(largest, p, q) = std::tuple(size, i, j);
        }
      }
      std::swap(rows_[k], rows_[p]);
      std::swap(unknown[k], unknown[q]);
      T& pivot = rows_[k][unknown[k]];
      if (largest <= negligible) {
        pivot = substitute;
        is_perturbed_ = true;
      }
      for (Index i = k + 1; i < size_; ++i) {
        const T multiplier = rows_[i][unknown[k]] / pivot;
        for (Index j = 0; j <= Most; ++j) rows_[i][j] -= times(multiplier, rows_[k][j]);
      }
    }
    std::array<T, Most> x{};
    for (Index k = size_ - 1; k >= 0; --k) {
      for (Index j = k + 1; j < size_; ++j) side(k) -= times(rows_[k][unknown[j]], x[unknown[j]]);
      x[unknown[k]] = side(k) / rows_[k][unknown[k]];
    }
    return x;
  }

  /// Whether `solve` replaced a pivot.
  bool is_perturbed() const { return is_perturbed_; }

 private:
  Index size_;
  bool is_perturbed_ = false;
  std::array<std::array<T, Most + 1>, Most> rows_{};
};

}  // namespace tilework::linalg
