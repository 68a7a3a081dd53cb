// Cholesky of a diagonal block in the registers of one block of threads. They form a square, and the elements are dealt
// to it cyclically, so all stay busy until the end. A step takes one barrier and one reciprocal: the square roots wait
// until the end, when they are all taken at once.
#include "linalg/cholesky/gpu/launches.hpp"
#include "linalg/common/gpu/teams.hpp"

namespace tilework::linalg::gpu {
namespace {

template <class K, int Size>
struct FactorCholeskyLeaf {
  static constexpr int side = 16, each = Size / side;
  using Block = simt::Block<side * side>;
  static constexpr int resident_blocks = 2;
  struct Shared {
    /// The current column, not yet divided. Two alternate, so that one can be written while the other is still read.
    K columns[2][Size];
    RealOf<K> pivots[Size];
  };
  Strided<K> a;
  FailureSlot failure;

  TILEWORK_DEVICE void operator()(Block block, Shared& shared) const {
    const int row = block.thread() % side, col = block.thread() / side, n = static_cast<int>(a.rows);
    K x[each][each];  // x[p][q] is the element (row + p·side, col + q·side), for q ≤ p.
    const auto is_stored = [&](int p, int q) { return col + q * side <= row + p * side && row + p * side < n; };
    TILEWORK_UNROLL
    for (int k = 0; k < each * each; ++k) {
      const int p = k / each, q = k % each;
      if (q <= p) x[p][q] = is_stored(p, q) ? a.at(row + p * side, col + q * side) : K();
    }

    int steps = n;
    TILEWORK_UNROLL
    for (int square = 0; square < each; ++square) {
      TILEWORK_UNROLL_BY(1)
      for (int within = 0; within < side && square * side + within < steps; ++within) {
        K* const column = shared.columns[within % 2];
        TILEWORK_UNROLL
        for (int p = square; p < each; ++p) {
          if (col == within) column[row + p * side] = x[p][square];
        }
        block.barrier();
        if (block.thread() == 0) shared.pivots[square * side + within] = real(column[square * side + within]);
        if (!eliminate(x, column, square, within, row, col)) steps = square * side + within;
      }
    }

    block.barrier();
    TILEWORK_UNROLL
    for (int q = 0; q < each; ++q) {
      const int j = col + q * side;
      const RealOf<K> root = std::sqrt(j < steps ? shared.pivots[j] : 1), inverse = 1 / root;
      TILEWORK_UNROLL
      for (int p = q; p < each; ++p) {
        const int i = row + p * side;
        if (is_stored(p, q)) a.at(i, j) = i == j && j < steps ? number<K>(root) : scaled(x[p][q], inverse);
      }
    }
    if (block.thread() == 0 && steps < n) failure.record(steps);
  }

 private:
  /// The step for column `within` of the square number `square`. Returns whether its pivot is positive.
  TILEWORK_DEVICE static bool eliminate(K (&x)[each][each], const K* column, int square, int within, int row, int col) {
    const RealOf<K> pivot = real(column[square * side + within]);
    if (!(pivot > 0)) return false;
    const RealOf<K> lift = pivot < std::numeric_limits<RealOf<K>>::min() ? 0x1p60F : 1;  // Or the reciprocal overflows.
    const RealOf<K> inverse = 1 / (pivot * lift);
    K l[each];
    TILEWORK_UNROLL
    for (int p = square; p < each; ++p) l[p] = column[row + p * side];
    TILEWORK_UNROLL
    for (int q = square; q < each; ++q) {
      if (q == square && col <= within) continue;
      const K right = conj(scaled(scaled(column[col + q * side], lift), inverse));
      TILEWORK_UNROLL
      for (int p = q; p < each; ++p) x[p][q] = subtract_times(l[p], right, x[p][q]);
    }
    return true;
  }
};

}  // namespace

template <Scalar T>
void factor_cholesky_leaf(const Context& context, const MatrixView<T>& a, FailureSlot failure) {
  if constexpr (std::same_as<T, double>) {
    if (factor_cholesky_on_tensor_cores(context, a, failure)) return;
  }
  simt::launch(context, 1, FactorCholeskyLeaf<Number<T>, cholesky_leaf_size<T>>{strided(a), failure});
}

TILEWORK_INSTANTIATE(factor_cholesky_leaf)

}  // namespace tilework::linalg::gpu
