// The accuracy that a solution loses to overflow, underflow and scaling. solve_policy.hpp describes `Machine`.
#pragma once

#include <tilework/linalg/detail/scaling.hpp>

namespace tilework::linalg {

template <Scalar T>
inline constexpr int half_digits = std::numeric_limits<Real<T>>::digits / 2;

/// One solve tells the condition unless its random vector happens to miss the weakest direction. The chance of that is
/// about this margin, within which a proper estimate is made.
template <Scalar T>
inline constexpr double probe_margin = std::same_as<Real<T>, float> ? 1e-3 : 1e-6;

/// `norm` is a sum of the elements, which may overflow even if they are finite.
template <Scalar T, class Machine, class Matrix>
bool has_finite_elements(const Machine& machine, const Matrix& a, double norm) {
  if (!std::isinf(norm)) return !std::isnan(norm);
  std::vector<int> has_infinity{0};
  for_each_element(machine, a, [&](Index, Index, T x) { has_infinity[0] |= is_finite(x) ? 0 : 1; });
  machine.keep_largest(has_infinity);
  return has_infinity[0] == 0;
}

/// Whether X is finite, and no column that A and B make tiny has lost half its digits to underflow.
template <Scalar T, class Machine, class Operator>
bool is_in_range(const Machine& machine, const Operator& a, const typename Machine::Input& b,
                 const typename Machine::Input& x) {
  const std::vector<double> sizes = machine.column_sums(x);
  if (!has_finite_elements<T>(machine, x, largest_of(sizes))) return false;
  const double least = std::ldexp(double{std::numeric_limits<Real<T>>::min()}, -half_digits<T>);
  if (std::ranges::none_of(sizes, [&](double size) { return size < least; })) return true;
  const std::vector<double> sides = machine.column_sums(b);
  const double norm = std::min<double>(largest_of(machine.column_sums(a)), std::numeric_limits<Real<T>>::max());
  for (std::size_t j = 0; j < sizes.size(); ++j) {
    if (sizes[j] < least && sides[j] > 0 && sides[j] / norm < least) return false;
  }
  return true;
}

/// How many bits of X are lost because the error of each unknown is in proportion to its scale, in the worst column.
template <class Machine>
int dilution_of(const Machine& machine, const typename Machine::Input& scaled_x, const std::vector<int>& scales) {
  const std::vector<int> none(scaled_x.cols());
  const std::vector<int> scaled = largest_exponents(machine, scaled_x, Scales(scaled_x.rows(), scaled_x.cols())).cols;
  const std::vector<int> own = largest_exponents(machine, scaled_x, Scales(scales, none)).cols;
  const std::vector<double> sizes = machine.column_sums(scaled_x);
  int worst = 0;
  for (std::size_t j = 0; j < sizes.size(); ++j) {
    if (sizes[j] > 0) worst = std::max(worst, std::ranges::max(scales) + scaled[j] - own[j]);
  }
  return worst;
}

}  // namespace tilework::linalg
