#pragma once

#include <tilework/linalg/stages/spectra.hpp>

#include "linalg/spectral/hermitian/subset.hpp"

namespace tilework::stages {

/// A copy in double precision, which has been brought into range.
class ScaledDiagonals : public linalg::TwoDiagonals {
 public:
  template <class R>
  explicit ScaledDiagonals(const Diagonals<R>& t) : TwoDiagonals(t.n) {
    std::copy_n(t.main, t.n, main.begin());
    std::copy_n(t.off, std::max<Index>(t.n - 1, 0), off.begin());
    double largest = 0;
    for (Index i = 0; i < t.n; ++i) {
      is_finite_ = is_finite_ && std::isfinite(main[i]) && std::isfinite(off[i]);
      largest = std::max({largest, std::abs(main[i]), std::abs(off[i])});
    }
    exponent_ = is_finite_ ? linalg::excess_exponent(static_cast<std::remove_const_t<R>>(largest)) : 0;
    for (Index i = 0; i < t.n && exponent_ != 0; ++i) {
      main[i] = scaled(main[i]);
      off[i] = scaled(off[i]);
    }
  }

  bool is_finite() const { return is_finite_; }
  /// The power of two by which it has been divided.
  int exponent() const { return exponent_; }
  double scaled(double x) const { return exponent_ == 0 ? x : std::ldexp(x, -exponent_); }
  double unscaled(double x) const { return exponent_ == 0 ? x : std::ldexp(x, exponent_); }

  /// The block with these rows, as a matrix of its own.
  TwoDiagonals part(Range rows) const {
    TwoDiagonals block(rows.count);
    std::copy_n(&main[rows.first], rows.count, block.main.begin());
    std::copy_n(&off[rows.first], rows.count - 1, block.off.begin());
    return block;
  }

 private:
  bool is_finite_ = true;
  int exponent_ = 0;
};

}  // namespace tilework::stages
