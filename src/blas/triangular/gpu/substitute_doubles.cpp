// A triangular solve in double precision on NVIDIA's tensor cores. A warp owns 16 rows of X, and finds them 64 columns
// at a time, left-looking. Only the 8×8 triangles on the diagonal take scalar substitution; none is inverted.
#include "blas/common/gpu/double_squares.hpp"
#include "blas/gemm/product.hpp"
#include "blas/triangular/diagonal_blocks.hpp"

namespace tilework::blas {

#if TILEWORK_HAS_MMA
namespace gpu {
namespace {

struct SubstituteDoubles {
  static constexpr int side = 64, squares = side / square_side, warp_rows = 2 * square_side;
  using Block = simt::Block<128>;
  static constexpr int rows_per_block = Block::threads / 32 * warp_rows, fetched = side * side / Block::threads;
  struct Shared {
    /// A tile of −U, by columns. They are padded against conflicts of banks.
    alignas(16) double minus_u[side][side + square_side];
  };
  Strided<double> u, b;
  bool is_unit;

  TILEWORK_DEVICE void operator()([[maybe_unused]] Block block, [[maybe_unused]] Shared& shared) const {
    if constexpr (is_compiled(MatrixUnits::mma)) {
      const Place own = place_in_square(block.warp());
      const Index row = block.index() * rows_per_block + block.warp().index() * warp_rows + own.row;
      double ahead[fetched];
      fetch(block, {0, 0}, ahead);
      TILEWORK_UNROLL_BY(1)
      for (int col = 0; col < b.cols; col += side) {
        Rows x;
        read(row, col + own.col, x);
        TILEWORK_UNROLL_BY(1)
        for (int term = 0; term < col; term += side) {
          Rows known;  // This lane wrote them itself.
          read(row, term + own.col, known);
          put(block, ahead, shared);
          fetch(block, {term + side, col}, ahead);
          TILEWORK_UNROLL
          for (int p = 0; p < squares; ++p) eliminate(block, shared, known[p], p, 0, x);
        }
        put(block, ahead, shared);
        fetch(block, {0, col + side}, ahead);
        solve_diagonal_tile(block, shared, x);
        write(row, col + own.col, x);
      }
    }
  }

 private:
  /// A lane's part of its warp's rows in one tile.
  using Rows = TwoSquares[squares];

  /// Calls `visit(k, element)` for those of a lane's items that lie within B.
  template <class Visit>
  TILEWORK_DEVICE void for_each_element(Index row, int col, const Visit& visit) const {
    double* column = b.data + row * b.row_stride + col * b.col_stride;
    const int cols = static_cast<int>(b.cols) - col;
    TILEWORK_UNROLL
    for (int k = 0; k < 2 * squares; ++k) {
      const bool is_inside = k / 2 * square_side + k % 2 < cols;
      if (is_inside && row < b.rows) visit(k / 2 * 4 + k % 2, column[0]);
      if (is_inside && row + square_side < b.rows) visit(k / 2 * 4 + k % 2 + 2, column[square_side * b.row_stride]);
      column += k % 2 == 0 ? b.col_stride : (square_side - 1) * b.col_stride;
    }
  }

  TILEWORK_DEVICE void read(Index row, int col, Rows& x) const {
    TILEWORK_UNROLL
    for (int k = 0; k < 4 * squares; ++k) x[k / 4][k % 4] = 0;
    for_each_element(row, col, [&](int k, double element) { x[k / 4][k % 4] = element; });
  }

  TILEWORK_DEVICE void write(Index row, int col, const Rows& x) const {
    for_each_element(row, col, [&](int k, double& element) { element = x[k / 4][k % 4]; });
  }

  /// A warp fetches 8×4 elements at once, which fills whole sectors of memory whichever way round U lies.
  static constexpr Place fetched_place(int thread, int k) {
    return {thread % 8 + k % 8 * 8, thread / 8 + k / 8 * (Block::threads / 8)};
  }

  /// Beyond its edges U goes on as the identity.
  TILEWORK_DEVICE void fetch(Block block, Place corner, double (&items)[fetched]) const {
    const Place own = fetched_place(block.thread(), 0), first{corner.row + own.row, corner.col + own.col};
    const double* from = u.data + first.row * u.row_stride + first.col * u.col_stride;
    TILEWORK_UNROLL
    for (int k = 0; k < fetched; ++k) {
      const Place here = fetched_place(0, k), next = fetched_place(0, k + 1);
      const int i = first.row + here.row, j = first.col + here.col;
      items[k] = i == j ? 1 : 0;
      if (i <= j - is_unit && j < static_cast<int>(u.cols)) items[k] = *from;
      from += (next.row - here.row) * u.row_stride + (next.col - here.col) * u.col_stride;
    }
  }

  TILEWORK_DEVICE static void put(Block block, const double (&items)[fetched], Shared& shared) {
    block.barrier();
    TILEWORK_UNROLL
    for (int k = 0; k < fetched; ++k) {
      const Place place = fetched_place(block.thread(), k);
      shared.minus_u[place.col][place.row] = -items[k];
    }
    block.barrier();
  }

  /// Takes the unknowns of square p out of the squares of x from `first` on.
  TILEWORK_DEVICE static void eliminate(Block block, const Shared& shared, const TwoSquares& known, int p, int first,
                                        Rows& x) {
    const Place own = place_in_square(block.warp());
    TILEWORK_UNROLL
    for (int q = first; q < squares; ++q) {
      const double* const column = shared.minus_u[q * square_side + own.row];
      add_product(known, load_neighbours(block, column + p * square_side + own.col), x[q]);
    }
  }

  TILEWORK_DEVICE static void solve_diagonal_tile(Block block, const Shared& shared, Rows& x) {
    const simt::Warp warp = block.warp();
    const int lane = warp.lane(), j = 2 * lane;
    const Reciprocal even(-shared.minus_u[j][j]), odd(-shared.minus_u[j + 1][j + 1]);
    TILEWORK_UNROLL
    for (int p = 0; p < squares; ++p) {
      const int holder = 4 * p + lane % 4;
      solve_square(block, shared, p * square_side, warp.shuffle(even, holder), warp.shuffle(odd, holder), x[p]);
      eliminate(block, shared, x[p], p, p + 1, x);
    }
  }

  /// The four lanes of a row take turns. Each finds its two unknowns, and passes them to the others.
  TILEWORK_DEVICE static void solve_square(Block block, const Shared& shared, int corner, Reciprocal even,
                                           Reciprocal odd, TwoSquares& x) {
    const simt::Warp warp = block.warp();
    const int own = place_in_square(warp).col;
    TILEWORK_UNROLL
    for (int turn = 0; turn < square_side; turn += 2) {
      const Neighbours left = load_neighbours(block, &shared.minus_u[corner + own][corner + turn]);
      const Neighbours right = load_neighbours(block, &shared.minus_u[corner + own + 1][corner + turn]);
      TILEWORK_UNROLL
      for (int k = 0; k < 4; k += 2) {
        const double first = even.times(x[k]), second = odd.times(std::fma(first, right.first, x[k + 1]));
        if (own == turn) {
          x[k] = first;
          x[k + 1] = second;
        }
        if (turn + 2 == square_side) continue;
        const Neighbours found = warp.shuffle(Neighbours{first, second}, warp.lane() / 4 * 4 + turn / 2);
        if (own > turn) {
          x[k] = std::fma(found.second, left.second, std::fma(found.first, left.first, x[k]));
          x[k + 1] = std::fma(found.second, right.second, std::fma(found.first, right.first, x[k + 1]));
        }
      }
    }
  }
};

}  // namespace
}  // namespace gpu

bool substitute_on_tensor_cores(const Context& context, const Triangular<const double>& u,
                                const MatrixView<double>& b) {
  using Kernel = gpu::SubstituteDoubles;
  if (!gpu::multiplies_squares(context)) return false;
  for_each_block({0, b.rows()}, detail::most_blocks * Kernel::rows_per_block, [&](Range rows) {
    simt::launch(context, simt::blocks_for(rows.count, Kernel::rows_per_block),
                 Kernel{gpu::strided(u.matrix), gpu::strided(b.row_range(rows.first, rows.count)),
                        u.diagonal == Diagonal::unit});
  });
  return true;
}
#else
bool substitute_on_tensor_cores(const Context& /*context*/, const Triangular<const double>& /*u*/,
                                const MatrixView<double>& /*b*/) {
  return false;
}
#endif

}  // namespace tilework::blas
