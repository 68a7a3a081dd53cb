// Cholesky of a diagonal block of doubles on NVIDIA's tensor cores, left-looking, eight columns at a time. A warp owns
// eight rows. It also updates and factors a copy of the square on the diagonal, so that a step takes one barrier.
#include "blas/common/gpu/double_squares.hpp"
#include "linalg/cholesky/gpu/launches.hpp"
#include "linalg/common/gpu/numbers.hpp"

namespace tilework::linalg::gpu {

#if TILEWORK_HAS_MMA
namespace {

using blas::gpu::is_compiled;
using blas::gpu::MatrixUnits;
using blas::gpu::multiplies_squares;
using blas::gpu::Neighbours;
using blas::gpu::Place;
using blas::gpu::place_in_square;
using blas::gpu::Reciprocal;
using blas::gpu::square_side;
using blas::gpu::TwoSquares;

struct FactorCholeskyDoubles {
  static constexpr int squares = cholesky_leaf_size<double> / square_side;
  using Block = simt::Block<32 * squares>;
  [[maybe_unused]] static constexpr int resident_blocks = 2;
  struct Shared {
    /// The squares of L below its diagonal, row by row.
    Neighbours l[squares * (squares - 1) / 2][32];
  };
  Strided<double> a;
  FailureSlot failure;

  TILEWORK_DEVICE void operator()([[maybe_unused]] Block block, [[maybe_unused]] Shared& shared) const {
    if constexpr (is_compiled(MatrixUnits::mma)) {
      const simt::Warp warp = block.warp();
      const int n = static_cast<int>(a.rows), own = warp.index();
      TwoSquares next;
      read(warp, 0, next);
      block.barrier();
      TILEWORK_UNROLL_BY(1)
      for (int step = 0; step * square_side < n; ++step) {
        if (step <= own && own * square_side < n) {
          TwoSquares x{next[0], next[1], next[2], next[3]};  // The diagonal's square, above this warp's.
          if (step < own) read(warp, step + 1, next);
          update(warp, shared, step, x);
          eliminate(warp, x);
          finish(warp, shared, step, x);
        }
        block.barrier();
      }
    }
  }

 private:
  static constexpr int first_of_row(int i) { return i * (i - 1) / 2; }

  /// Beyond its edges A goes on as the identity.
  TILEWORK_DEVICE void read(const simt::Warp& warp, int step, TwoSquares& x) const {
    const Place own = place_in_square(warp);
    TILEWORK_UNROLL
    for (int k = 0; k < 4; ++k) {
      const int i = (k < 2 ? step : warp.index()) * square_side + own.row, j = step * square_side + own.col + k % 2;
      x[k] = i == j ? 1 : 0;
      if (j <= i && i < static_cast<int>(a.rows)) x[k] = a.at(i, j);
    }
  }

  /// Subtracts the products of the earlier columns.
  TILEWORK_DEVICE static void update(const simt::Warp& warp, const Shared& shared, int step, TwoSquares& x) {
    TwoSquares sums[2]{};  // Two alternate, so that a product need not wait for the last.
    TILEWORK_UNROLL_BY(1)
    for (int first = 0; first < step; first += 2) {
      TILEWORK_UNROLL
      for (int k = 0; k < 2; ++k) {
        if (first + k == step) break;
        const Neighbours upper = shared.l[first_of_row(step) + first + k][warp.lane()];
        const Neighbours lower = shared.l[first_of_row(warp.index()) + first + k][warp.lane()];
        add_product({upper.first, upper.second, lower.first, lower.second}, upper, sums[k]);
      }
    }
    TILEWORK_UNROLL
    for (int k = 0; k < 4; ++k) x[k] -= sums[0][k] + sums[1][k];
  }

  /// Element (i, j) of the upper square, or with `below` of the lower one.
  TILEWORK_DEVICE static double element(const simt::Warp& warp, const TwoSquares& x, int i, int j, bool below = false) {
    return warp.shuffle(x[(below ? 2 : 0) + j % 2], 4 * i + j / 2);
  }

  /// Leaves each column as L's, times the root of its pivot.
  TILEWORK_DEVICE static void eliminate(const simt::Warp& warp, TwoSquares& x) {
    const Place own = place_in_square(warp);
    TILEWORK_UNROLL
    for (int j = 0; j + 1 < square_side; ++j) {
      const double pivot = element(warp, x, j, j);
      const double upper = element(warp, x, own.row, j), lower = element(warp, x, own.row, j, true);
      const double right[]{element(warp, x, own.col, j), element(warp, x, own.col + 1, j)};
      const Reciprocal reciprocal(pivot);
      TILEWORK_UNROLL
      for (int k = 0; k < 2; ++k) {
        if (own.col + k <= j || !(pivot > 0)) continue;
        const double multiplier = reciprocal.times(right[k]);
        x[k] = subtract_times(upper, multiplier, x[k]);
        x[k + 2] = subtract_times(lower, multiplier, x[k + 2]);
      }
    }
  }

  /// Divides by the roots, and stores the warp's own square. A pivot that is not positive stays on the diagonal.
  TILEWORK_DEVICE void finish(const simt::Warp& warp, Shared& shared, int step, const TwoSquares& x) const {
    const Place own = place_in_square(warp);
    // Even rows take the root for a lane's first column, and odd rows that for its second.
    const double pivots[]{warp.shuffle(x[0], 4 * own.col + own.col / 2),
                          warp.shuffle(x[1], 4 * own.col + own.col / 2 + 4)};
    const double pivot = own.row % 2 == 0 ? pivots[0] : pivots[1];
    const double root = std::sqrt(pivot > 0 ? pivot : 1), inverse = 1 / root;
    const Neighbours l{x[2] * warp.shuffle(inverse, warp.lane() % 4),
                       x[3] * warp.shuffle(inverse, warp.lane() % 4 + 4)};
    if (step < warp.index()) shared.l[first_of_row(warp.index()) + step][warp.lane()] = l;

    const int i = warp.index() * square_side + own.row;
    const bool is_inside = i < static_cast<int>(a.rows);
    TILEWORK_UNROLL
    for (int k = 0; k < 2; ++k) {
      const int j = step * square_side + own.col + k;
      if (is_inside && j <= i) a.at(i, j) = i == j && pivot > 0 ? root : k == 0 ? l.first : l.second;
    }
    const auto failed = warp.ballot(is_inside && step == warp.index() && own.row / 2 * 2 == own.col && !(pivot > 0));
    if (failed != 0 && warp.lane() == warp.lowest(failed)) failure.record(i);
  }
};

}  // namespace

bool factor_cholesky_on_tensor_cores(const Context& context, const MatrixView<double>& a, FailureSlot failure) {
  if (!multiplies_squares(context)) return false;
  simt::launch(context, 1, FactorCholeskyDoubles{strided(a), failure});
  return true;
}
#else
bool factor_cholesky_on_tensor_cores(const Context& /*context*/, const MatrixView<double>& /*a*/,
                                     FailureSlot /*failure*/) {
  return false;
}
#endif

}  // namespace tilework::linalg::gpu
