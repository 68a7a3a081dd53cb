// What the pivots tell of a matrix: its inertia, its determinant, and what its factors cost.
#include <numbers>

#include "sparse/factor/factorization.hpp"
#include "sparse/factor/two_by_two.hpp"
#include "sparse/ordering/orderings.hpp"

namespace tilework::sparse {
namespace {

template <Scalar T>
TwoByTwo<T> block_of(const std::vector<DiagonalRow<T>>& d, Id i) {
  const DiagonalRow<T>& other = d[d[i].partner];
  return {d[i].diagonal, d[i].cross, other.cross, other.diagonal};
}

bool is_odd(std::vector<Id> permutation) {
  bool has_odd_swaps = false;
  for (Id k = 0; k < std::ssize(permutation); ++k) {
    for (; permutation[k] != k; has_odd_swaps = !has_odd_swaps) std::swap(permutation[k], permutation[permutation[k]]);
  }
  return has_odd_swaps;
}

}  // namespace

template <Scalar T>
Inertia inertia_of(const Factorization<T>& factors) {
  if (factors.diagonal.empty()) return {.positive = factors.analysis->size()};
  Inertia inertia;
  for (Id i = 0; const DiagonalRow<T>& row : factors.diagonal) {
    Real<T> sign = std::real(row.diagonal);
    // A block whose determinant is negative has one eigenvalue of each sign.
    if (row.partner != none && std::real(block_of(factors.diagonal, i).scaled_determinant()) < 0)
      sign = i < row.partner ? 1 : -1;
    ++(sign > 0 ? inertia.positive : sign < 0 ? inertia.negative : inertia.zero);
    ++i;
  }
  return inertia;
}

template <Scalar T>
LogDeterminant<T> log_determinant_of(const Factorization<T>& factors) {
  const Analysis& analysis = *factors.analysis;
  std::complex<double> sign = 1;
  double logarithm = 0;
  const auto multiply = [&](std::complex<double> pivot, int power = 1) {
    sign *= pivot / std::abs(pivot);
    logarithm += power * std::log(std::abs(pivot));
  };
  for (Id i = 0; const DiagonalRow<T>& row : factors.diagonal) {
    if (row.partner == none) multiply(row.diagonal);
    if (row.partner > i) {
      multiply(block_of(factors.diagonal, i).scaled_determinant());
      multiply(block_of(factors.diagonal, i).scale(), 2);
    }
    ++i;
  }
  std::vector<Id> row_of_column(analysis.size());
  for (Id f = 0; f < std::ssize(factors.fronts) && factors.diagonal.empty(); ++f) {
    const DenseFront<T> front = factors.dense(f);
    for (Index k = 0; k < factors.fronts[f].eliminated; ++k) {
      multiply(front.panel(k, k), analysis.is_symmetric ? 2 : 1);
      row_of_column[analysis.col_order[front.cols[k]]] = analysis.row_order[front.rows[k]];
    }
  }
  if (!analysis.is_symmetric && is_odd(std::move(row_of_column))) sign = -sign;
  Index exponent = 0;
  for (Id k = 0; k < analysis.size(); ++k) exponent += factors.scales.rows[k] + factors.scales.cols[k];
  const auto log_abs = static_cast<Real<T>>(logarithm - std::numbers::ln2 * static_cast<double>(exponent));
  if constexpr (ComplexScalar<T>) {
    if (!factors.is_hermitian()) return {static_cast<T>(sign / std::abs(sign)), log_abs};
  }
  return {sign.real() < 0 ? T{-1} : T{1}, log_abs};
}

template <Scalar T>
SparseCost cost_of(const Factorization<T>& factors) {
  const Analysis& analysis = *factors.analysis;
  SparseCost cost = analysis.cost;
  if (!factors.outcome.ok()) return cost;
  const Index sides = analysis.is_symmetric ? 1 : 2;
  const auto add = [&](Index sign, Index pivots, Index border) {
    cost.factor_entries += sign * (sides * (pivots * (pivots - 1) / 2 + pivots * border) + pivots);
    cost.operations += static_cast<double>(sign * sides * real_operations<T>) *
                       front_operations(static_cast<double>(pivots), static_cast<double>(border));
  };
  for (std::size_t f = 0; f < factors.fronts.size(); ++f) {
    const Front& planned = analysis.fronts[f];
    const StoredFront<T>& actual = factors.fronts[f];
    if (actual.pivots == planned.pivots && actual.eliminated == planned.pivots) continue;
    cost.delayed_pivots += actual.pivots - actual.eliminated;
    add(-1, planned.pivots, planned.border);
    add(1, actual.eliminated, planned.border + actual.pivots - actual.eliminated);
  }
  for (const detail::Allocation& grown : factors.grown_fronts)
    cost.bytes += static_cast<double>(grown.get_deleter().bytes);
  return cost;
}

TILEWORK_INSTANTIATE(inertia_of)
TILEWORK_INSTANTIATE(log_determinant_of)
TILEWORK_INSTANTIATE(cost_of)

}  // namespace tilework::sparse
