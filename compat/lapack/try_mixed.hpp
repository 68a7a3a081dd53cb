// The first half of a mixed-precision driver, with LAPACK's `iter`.
#pragma once

#include <tilework/linalg/refine.hpp>

#include "lapack.hpp"

namespace tilework::netlib {

/// Solves, or returns false with B copied to X.
template <Scalar T>
bool try_mixed(const Context& context, const MatrixView<const T>& a, const MatrixView<const T>& b,
               const MatrixView<T>& x, MixedOptions options, Int* iter) {
  options.falls_back = false;
  const MixedOutcome outcome = solve_mixed(context, a, b, x, options);
  *iter = std::array{outcome.steps, -2, -3, -31, -31}[static_cast<std::size_t>(outcome.fallback)];
  if (*iter < 0) copy(context, b, x);
  return *iter >= 0;
}

}  // namespace tilework::netlib
