#pragma once

#include <tilework/dist/matrix.hpp>

namespace tilework::dist {

/// Every rank has a copy of x. Scatters it into `spread`, calls `work(spread)`, and copies the result to every rank's
/// x.
template <Scalar T>
void change_replicated(const MatrixView<T>& x, const View<T>& spread, const auto& work) {
  scatter(x, spread);
  work(spread);
  gather(spread, x);
  spread.grid().everyone().broadcast(x, 0);
}

}  // namespace tilework::dist
