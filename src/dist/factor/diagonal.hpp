// The test for a singular triangular factor.
#pragma once

#include <tilework/linalg/triangular.hpp>

#include "dist/factor/panels.hpp"

namespace tilework::dist {

/// Collective. Reports the first zero on the diagonal as `singular`.
template <Scalar T>
Outcome find_zero(const View<T>& r) {
  std::array first{r.rows()};
  together(r.grid().everyone(), [&] {
    for (const auto [start, count] : panels_along({r.row_axis(), r.col_axis()}, r.rows(), r.rows())) {
      const MatrixView<T> block = r.row_range(start, count).col_range(start, count).local();
      const Index zero = block.empty() ? -1 : find_zero_pivot(r.grid().context(), upper(block)).index();
      if (zero >= 0) first[0] = std::min(first[0], start + zero);
    }
  });
  r.grid().everyone().all_reduce(first, first, Operation::min);
  return first[0] < r.rows() ? Outcome(Status::singular, first[0]) : Outcome();
}

}  // namespace tilework::dist
