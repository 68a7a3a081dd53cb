// Row interchanges of a distributed matrix (ScaLAPACK: laswp).
#pragma once

#include <tilework/linalg/lu.hpp>

#include "dist/redistribute/mover.hpp"

namespace tilework::dist {

template <Scalar T>
class RowSwapper {
 public:
  /// Collective. Allocates workspace for swaps in `whole` or in any submatrix of it.
  RowSwapper(Team& team, const View<T>& whole);

  /// As `swap_rows`. Collective only within each column of ranks that holds some of `a`.
  void swap(const View<T>& a, const VectorView<const Index>& pivots, Direction direction, Index first_row);

 private:
  Team& team_;
  Vector<T> before_;
  Mover<T> mover_;
};

}  // namespace tilework::dist
