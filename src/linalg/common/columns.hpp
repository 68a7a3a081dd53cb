// The vector kernels under the names that panels use. A panel makes thousands of short calls, so nothing is checked,
// staged or shared among threads: vectors are contiguous, and so are the columns of matrices.
#pragma once

#include <bit>

#include <tilework/runtime/parallel.hpp>

#include "blas/vector/kernels.hpp"
#include "linalg/common/work.hpp"
#include "runtime/dispatch.hpp"

namespace tilework::linalg {

template <Scalar T>
class Columns {
 public:
  explicit Columns(const Context& context) : kernel_(runtime::kernels<blas::VectorKernels<T>>(context)) {}

  /// y += A·x, and y −= A·x
  void add(const MatrixView<const T>& a, const T* x, T* y) const { kernel_.add_columns(a, 1, x, y); }
  void subtract(const MatrixView<const T>& a, const T* x, T* y) const { kernel_.add_columns(a, -1, x, y); }

  /// y = Aᴴ·x
  void project(const MatrixView<const T>& a, const T* x, T* y) const {
    std::fill_n(y, a.cols(), T{});
    kernel_.dot_columns(a, true, x, y);
  }

  /// A += α·x·yᴴ
  void add_outer(T alpha, const T* x, const T* y, const MatrixView<T>& a) const { kernel_.add_outer(alpha, x, y, a); }

  /// xᴴ·y
  T inner(Index n, const T* x, const T* y) const { return kernel_.dot(n, x, true, y); }
  void add_scaled(Index n, T alpha, const T* x, T* y) const { kernel_.add_scaled(n, alpha, x, y); }
  void scale(Index n, T alpha, T* y) const { kernel_.scale(n, alpha, y); }
  auto largest(Index n, const T* x) const { return kernel_.largest_magnitude(n, x); }

 private:
  const blas::VectorKernels<T>& kernel_;
};

/// How many pieces a pass over a matrix that adds into one vector is cut into. It depends only on the bytes read.
inline Index count_pieces(Index bytes) {
  constexpr Index least_bytes = 256 * kib;  // About 10 µs.
  constexpr Index most = 16;
  return static_cast<Index>(std::bit_floor<std::uint64_t>(std::clamp<Index>(bytes / least_bytes, 1, most)));
}

/// Sets y, of n elements, to the sum of what each `add(piece, sums)` adds to zeros. The pieces are added up in order,
/// but on alternate `turn`s are run backward, so that a pass starts with what the last one left in the cache.
template <Scalar T, class Add>
void sum_pieces(const Context& context, Index pieces, Index turn, Index n, T* y, const Add& add) {
  const Work<T> others(context, n, pieces - 1);
  const auto sums_of = [&](Index piece) { return piece == 0 ? y : others.pointer(0, piece - 1); };
  parallel_for(detail::usable_threads(context), pieces, [&](Index number) {
    const Index piece = turn % 2 == 0 ? number : pieces - 1 - number;
    std::fill_n(sums_of(piece), n, T{});
    add(piece, sums_of(piece));
  });
  for (Index piece = 1; piece < pieces; ++piece) Columns<T>(context).add_scaled(n, 1, sums_of(piece), y);
}

}  // namespace tilework::linalg
