// How threads share a tree of fronts. It affects no bit of the result.
#pragma once

#include <tilework/blas/detail/band.hpp>

#include "sparse/analysis/analysis.hpp"

namespace tilework::sparse {

struct Schedule {
  /// Ranges of fronts that are whole subtrees, the longest task first. One thread takes each.
  std::vector<detail::Range> subtrees;
  /// The fronts above them, which are taken in turn, with all threads inside each.
  std::vector<Id> top;
  int threads = 1;
  double work = 0;
};

/// In the floating-point operations of a real Cholesky factorization that would take as long.
double work_of(const Front& front);

/// `work_factor` is how many times longer the method takes than a real Cholesky factorization.
Schedule schedule_fronts(const Context& context, const Analysis& analysis, double work_factor);

}  // namespace tilework::sparse
