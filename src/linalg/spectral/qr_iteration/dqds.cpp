// The differential quotient-difference algorithm with shifts (Fernando and Parlett, 1994). It works on q and e, the
// squares of B's diagonals. A sweep subtracts its shift from every eigenvalue of Bᵀ·B, and is accurate as long as that
// leaves them positive. So each shift is a lower bound: Laguerre's, from the traces of (Bᵀ·B)⁻¹ and of its square.
#include <vector>

#include <tilework/base/detail/arithmetic.hpp>

#include "linalg/spectral/qr_iteration/iterations.hpp"

namespace tilework::linalg {
namespace {

constexpr double roundoff = unit_roundoff<double>;
/// The traces hold fourth powers of the values' reciprocals, and more once a shift has come close.
constexpr double least_ratio = 0x1p-200;
/// A value usually takes three or four sweeps.
constexpr Index most_sweeps_per_value = 100;

class Dqds {
 public:
  Dqds(std::span<const double> main, std::span<const double> off, int exponent)
      : rows_(main.size()), swept_(main.size()), shifted_(main.size()) {
    const auto squared = [&](double x) { return std::norm(std::ldexp(x, -exponent)); };
    for (std::size_t i = 0; i < main.size(); ++i)
      rows_[i] = {squared(main[i]), i + 1 < main.size() ? squared(off[i]) : 0};
  }

  bool converges() {
    Index budget = most_sweeps_per_value * std::ssize(rows_);
    for (Index last = std::ssize(rows_) - 1; last >= 0;) {
      Index first = last;
      while (first > 0 && rows_[first - 1].e != 0) --first;
      last = finish_block(first, last, budget) - 1;
      if (budget < 0) return false;
    }
    return true;
  }

  double eigenvalue(Index i) const { return rows_[i].q; }

 private:
  struct Row {
    double q, e;
  };
  /// A row after a sweep, with the traces for the block that ends there.
  struct SweptRow : Row {
    double trace, trace_of_square;
  };

  /// Finds the eigenvalues at the bottom of a block, and returns the first row of those. What splits off is left.
  Index finish_block(Index first, Index last, Index& budget) {
    long double total = shifted_[last];  // Hundreds of shifts may add up here.
    if (1.5 * rows_[first].q < rows_[last].q) reverse(first, last);
    double shift = 0, bound = 0;
    while (last > first && --budget >= 0) {
      const auto so_far = static_cast<double>(total);
      if (shift <= roundoff * so_far) shift = 0;
      if (!sweep(first, last, shift, so_far)) {
        shift = shift == bound ? shift / 2 : 0;  // Rounding has carried it past an eigenvalue.
        continue;
      }
      total += shift;
      first = accept(first, last, total);
      for (; last > first && is_isolated(last, static_cast<double>(total)); --last) {
        rows_[last].q = static_cast<double>(total + rows_[last].q);
      }
      bound = laguerre(swept_[last], last - first + 1);
      shift = bound;
    }
    rows_[first].q = static_cast<double>(total + rows_[first].q);
    return first;
  }

  void reverse(Index first, Index last) {
    for (Index i = first, j = last; i < j; ++i, --j) {
      std::swap(rows_[i].q, rows_[j].q);
      std::swap(rows_[i].e, rows_[j - 1].e);
    }
  }

  /// Fills `swept_`, or returns false if the shift is too large.
  bool sweep(Index first, Index last, double shift, double total) {
    // With no shift, a pivot that is negligible beside the total stands for an eigenvalue that has converged. As a zero
    // it reaches the bottom in this very sweep (Li, Gu and Parlett, 2014).
    const double negligible = shift == 0 ? roundoff * total : 0;
    double d = rows_[first].q - shift;
    // Column i of B⁻¹ has the squared length `column`, and its inner products with earlier ones the squares `overlap`.
    double above = 0, column = 0, overlap = 0, trace = 0, trace_of_square = 0;
    for (Index i = first; i <= last; ++i) {
      if (d <= negligible) [[unlikely]] {
        if (d < 0) return false;
        d = 0;
      }
      const double q = i < last ? d + rows_[i].e : d, reciprocal = 1 / q;
      overlap = above * reciprocal * (overlap + column * column);
      column = (1 + above * column) * reciprocal;
      trace += column;
      trace_of_square += column * column + 2 * overlap;
      swept_[i] = {{q, 0}, trace, trace_of_square};
      if (i == last) break;

      const double ratio = rows_[i + 1].q / q;
      above = rows_[i].e * ratio;
      d = d * ratio - shift;
      if (above * column <= roundoff * roundoff || above <= roundoff * roundoff * total) [[unlikely]] {
        above = column = overlap = trace = trace_of_square = 0;
      }
      swept_[i].e = above;
    }
    return true;
  }

  /// Takes over the result of a sweep, and returns the first row below its last split.
  Index accept(Index first, Index last, long double total) {
    for (Index i = first; i <= last; ++i) {
      rows_[i] = swept_[i];
      if (i == last || rows_[i].e != 0) continue;
      shifted_[i] = total;
      first = i + 1;
    }
    return first;
  }

  /// Whether dropping the element above a last row changes B·Bᵀ by less than a rounding of the total.
  bool is_isolated(Index last, double total) const {
    const double e = rows_[last - 1].e, allowed = roundoff * total;
    return e <= allowed && e * rows_[last].q <= allowed * allowed;
  }

  static double laguerre(const SweptRow& sums, Index size) {
    const auto n = static_cast<double>(size);
    const double spread = std::max(n * sums.trace_of_square - sums.trace * sums.trace, 0.0);
    const double bound = n / (sums.trace + std::sqrt((n - 1) * spread)) * (1 - 8 * n * roundoff);
    return bound > 0 ? bound : 0;  // A zero in q makes it NaN.
  }

  std::vector<Row> rows_;
  std::vector<SweptRow> swept_;
  /// At the last row of each block that waits, the sum of its shifts so far.
  std::vector<long double> shifted_;
};

}  // namespace

bool iterate_by_dqds(std::span<double> main, std::span<const double> off) {
  double mu = std::abs(main[0]), smallest = mu, largest = mu;  // As in the QR iteration's test.
  for (std::size_t i = 1; i < main.size(); ++i) {
    mu = std::abs(main[i]) * (mu / (mu + std::abs(off[i - 1])));
    if (!(mu >= smallest)) smallest = mu;
    largest = std::max({largest, std::abs(main[i]), std::abs(off[i - 1])});
  }
  if (!(smallest > least_ratio * largest)) return false;

  const int exponent = std::ilogb(largest);
  Dqds dqds(main, off, exponent);
  if (!dqds.converges()) return false;
  for (Index i = 0; i < std::ssize(main); ++i) main[i] = std::ldexp(std::sqrt(dqds.eigenvalue(i)), exponent);
  return true;
}

}  // namespace tilework::linalg
