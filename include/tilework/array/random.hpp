#pragma once

#include <cstdint>

#include <tilework/array/array.hpp>

namespace tilework {

/// Fills `a` with numbers uniform in [−1, 1), in both parts if complex. An element depends only on the seed and on its
/// row and column, so it is the same for every layout, size, thread count and machine. With an `origin`, `a` is the
/// block of a larger matrix that starts there.
template <WritableMatrix A>
void fill_random(const Context& context, A&& a, std::uint64_t seed, Indices<2> origin = {}) {
  detail::fill_random(context, as_matrix(a), seed, origin);
}

template <Scalar T>
Matrix<T> random_matrix(Index rows, Index cols, std::uint64_t seed = 0) {
  auto a = Matrix<T>::uninitialized({rows, cols});
  fill_random(default_context(), a, seed);
  return a;
}

/// `fill_random` without the checks of its arguments.
namespace unchecked {
template <Scalar T>
TILEWORK_API void fill_random(const Context& context, const MatrixView<T>& a, std::uint64_t seed,
                              Indices<2> origin = {});
}  // namespace unchecked

}  // namespace tilework
