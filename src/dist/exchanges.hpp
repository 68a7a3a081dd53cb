// Exchanges of rows between ranks.
#pragma once

#include "dist/mover.hpp"
#include "linalg/kernels.hpp"

namespace tilework::dist {

/// Exchanges rows of a local matrix that has them all. The pivots are on the host.
template <Scalar T>
void swap_local_rows(const Context& context, const MatrixView<T>& a, const Exchanges<const Index>& exchanges,
                     Direction direction = Direction::forward);

template <Scalar T>
class RowSwapper {
 public:
  /// Collective. It serves for this matrix and its parts.
  RowSwapper(Team& team, const View<T>& whole);

  /// Collective only within each column of ranks that holds some of `a`.
  void swap(const View<T>& a, const Exchanges<const Index>& exchanges, Direction direction = Direction::forward);

 private:
  Team& team_;
  Vector<T> before_;
  Mover<T> mover_;
};

}  // namespace tilework::dist
