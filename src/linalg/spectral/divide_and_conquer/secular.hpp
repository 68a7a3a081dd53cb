// The secular equation, 1 + Σ zᵢ²/(pᵢ − λ) = 0. Its roots are the eigenvalues of diag(p) + z·zᵀ. With pᵢ = dᵢ² they are
// also the squared singular values of diag(d), where d₀ = 0, with z in its first row.
#pragma once

#include <span>
#include <vector>

#include <tilework/base/scalar.hpp>
#include <tilework/runtime/context.hpp>

namespace tilework::linalg {

/// p is d, or its square.
struct Poles {
  std::span<const double> d;
  bool squared;

  Poles part(Index first, Index count) const { return {d.subspan(first, count), squared}; }
  /// The difference of the poles of two such d.
  double gap(double a, double b) const { return (a - b) * (squared ? a + b : 1); }
};

/// λ as an offset from the pole of the nearest d. Its distance from every pole is then accurate to the last digits.
struct Root {
  double origin, offset;
};

struct SecularKernels {
  struct Sums {
    double value, slope;
  };

  /// Σ zᵢ²/(pᵢ − λ) and its derivative.
  Sums (*sum)(const Poles& poles, const double* z, Root root);
  /// Multiplies each product by (pᵢ − λ)/(pᵢ − p), where p is the pole of `d`, or by pᵢ − λ if it is pᵢ.
  void (*multiply_by_ratios)(const Poles& poles, Root root, double d, double* products);
  /// Writes zᵢ/(pᵢ − λ), and returns the sum of their squares.
  double (*divide)(const Poles& poles, const double* z, Root root, double* quotients);
};

/// The root above each pole. The poles ascend and are distinct, and no zᵢ is zero. z is changed, a little, into the
/// vector of which these are the exact roots: that keeps the eigenvectors orthogonal (Gu and Eisenstat, 1994).
std::vector<Root> solve_secular(const Context& context, const Poles& poles, std::span<double> z);

/// Divisions that repay waking a thread.
inline constexpr double divisions_per_thread = 30000;

}  // namespace tilework::linalg
