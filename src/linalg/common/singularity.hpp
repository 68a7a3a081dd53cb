#pragma once

#include <tilework/linalg/solve.hpp>

#include "linalg/common/work.hpp"

namespace tilework::linalg {

/// Whether a few roundings could make a square matrix singular, however it is scaled.
template <Scalar T>
bool is_nearly_singular(const Context& host, const MatrixView<const T>& a) {
  const auto b = Matrix<T>::zeros({a.rows(), 1});
  const Work<T> x(host, a.rows());
  const SolveReport report = detail::solve_system<T>(host, a, b.view(), x, {});
  return !report.ok() || !(16 * report.condition * unit_roundoff<T> < 1);
}

}  // namespace tilework::linalg
