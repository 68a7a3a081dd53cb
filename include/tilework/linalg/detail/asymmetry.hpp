// Whether a matrix is Hermitian to rounding, on any `Machine`.
#pragma once

#include <tilework/linalg/detail/scaling.hpp>
#include <tilework/linalg/diagnostics.hpp>

namespace tilework::linalg {

/// Compares elements with their mirror images, and keeps the pair that differs most relative to its row and column.
template <Scalar T>
struct AsymmetrySearch {
  /// The relative asymmetry that rounding may leave after assembly in another order, or a product such as Q·D·Qᴴ.
  static constexpr double tolerance = 128 * unit_roundoff<T>;

  void compare(Index i, Index j, T element, T image) {
    if (element == conjugate(image)) return;
    const double difference = std::abs(element - conjugate(image));
    const double ratio = difference / std::max<double>(roots[i] * roots[j], magnitude(element));
    if (ratio <= worst_ratio) return;
    worst_ratio = std::isnan(ratio) ? std::numeric_limits<double>::infinity() : ratio;
    worst = {i, j, difference};
  }

  bool has_found() const { return worst_ratio > tolerance; }
  bool may_stop() const { return has_found() && !(worst.size <= enough); }

  /// Row i and column j would hold an element of about roots[i]·roots[j].
  std::vector<double> roots;
  /// A difference above this is an asymmetry whatever `roots` is, so the search may stop.
  double enough;
  double worst_ratio = tolerance;
  Asymmetry worst = {};
};

/// The machine provides `diagonal_sizes(a)`, which gives each |aᵢᵢ|, and `search(a, search)`, which compares pairs
/// until `may_stop()`. With an infinite `norm`, the result is the worst pair, and otherwise one that is quickly found.
template <Scalar T, class Machine, class Matrix>
std::optional<Asymmetry> find_asymmetry_on(const Machine& machine, const Matrix& a, double norm) {
  AsymmetrySearch<T> by_diagonal{machine.diagonal_sizes(a), AsymmetrySearch<T>::tolerance * norm};
  for (double& size : by_diagonal.roots) size = std::sqrt(size);
  machine.search(a, by_diagonal);
  if (!by_diagonal.has_found()) return std::nullopt;
  if (by_diagonal.may_stop() || !std::isfinite(by_diagonal.worst.size)) return by_diagonal.worst;

  AsymmetrySearch<T> by_scales{{}, by_diagonal.enough};  // An indefinite matrix may have little on its diagonal.
  for (const int exponent : equilibrating_scales(machine, a, true).rows)
    by_scales.roots.push_back(std::ldexp(1.0, -exponent));
  machine.search(a, by_scales);
  return by_scales.has_found() ? std::optional(by_scales.worst) : std::nullopt;
}

/// `diagonal_sizes` and `search` for one process.
template <Scalar T>
struct SearchOnHost : OnHost {
  std::vector<double> diagonal_sizes(const MatrixView<const T>& a) const {
    std::vector<double> sizes(a.rows());
    for (Index i = 0; i < a.rows(); ++i) sizes[i] = magnitude(a(i, i));
    return sizes;
  }

  void search(const MatrixView<const T>& a, AsymmetrySearch<T>& search) const {
    constexpr Index side = 32;  // Of the squares that are compared together, so that both use whole cache lines.
    const Index n = a.rows();
    for (Index left = 0; left < n; left += side) {
      for (Index top = left; top < n; top += side) {
        for (Index j = left; j < std::min(left + side, n); ++j) {
          for (Index i = std::max(top, j); i < std::min(top + side, n); ++i) search.compare(i, j, a(i, j), a(j, i));
        }
        if (search.may_stop()) return;
      }
    }
  }
};

}  // namespace tilework::linalg
