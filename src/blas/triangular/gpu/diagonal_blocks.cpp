#include "blas/triangular/diagonal_blocks.hpp"

#include "blas/common/gpu/strided.hpp"
#include "blas/gemm/product.hpp"

namespace tilework::blas {
namespace gpu {
namespace {

template <class K>
struct SpellOut {
  Strided<K> a;
  Triangle triangle;
  Diagonal diagonal;
  Mirror mirror;
  K* full;

  TILEWORK_DEVICE void operator()(Index k) const {
    const Index i = k % a.rows, j = k / a.rows;
    if (i == j) {
      full[k] = diagonal == Diagonal::unit  ? number<K>(1)
                : mirror == Mirror::adjoint ? number<K>(real(a(i, j)))
                                            : a(i, j);
    } else if ((i > j) == (triangle == Triangle::lower)) {
      full[k] = a(i, j);
    } else {
      full[k] = mirror == Mirror::zeros ? K() : mirror == Mirror::adjoint ? conj(a(j, i)) : a(j, i);
    }
  }
};

/// A team of 32 lanes solves for a few rows of X in its registers. A lane holds every 32nd unknown, and passes each to
/// the others as it is found. The block only shares the rows of U, which it fetches a few steps ahead.
template <class K, int Rows>
struct SubstituteMany {
  static constexpr int team = 32, most = gpu_triangle_size<sizeof(K)>, squares = most / team, fetched = 8;
  using Block = simt::Block<256>;
  static constexpr int rows_per_block = Block::threads / team * Rows, fetched_each = fetched * most / Block::threads;
  static constexpr int resident_blocks = is_pair<K> ? 1 : 2;
  struct Shared {
    /// Two batches of rows alternate. They start at the current square, and are padded against conflicts of banks.
    K u[2][fetched][most + 2];
  };
  Strided<K> u, b;
  bool is_unit;

  TILEWORK_DEVICE void operator()(Block block, Shared& shared) const {
    const simt::Warp warp = block.warp();
    const int lane = block.thread() % team, n = static_cast<int>(b.cols);
    const Index top = block.index() * rows_per_block + block.thread() / team * Rows;
    K x[squares][Rows];  // From the current square on.
    TILEWORK_UNROLL
    for (int k = 0; k < squares * Rows; ++k) {
      const int j = k / Rows * team + lane;
      x[k / Rows][k % Rows] = top + k % Rows < b.rows && j < n ? b.at(top + k % Rows, j) : K();
    }

    K ahead[fetched_each];
    const Share share(u, block.thread());
    share.fetch(u, 0, ahead);
    K next_pivot = pivot_at(lane);
    TILEWORK_UNROLL_BY(1)
    for (int corner = 0; corner < n; corner += team) {
      const Divisor pivot(warp, next_pivot, is_unit);
      next_pivot = pivot_at(corner + team + lane);
      TILEWORK_UNROLL_BY(1)
      for (int first = 0; first < team && corner + first < n; first += fetched) {
        auto& rows = shared.u[first / fetched % 2];
        share.put(ahead, u.is_conjugated, rows);
        block.barrier();
        share.fetch(u, corner + first + fetched, ahead);
        TILEWORK_UNROLL_BY(2)
        for (int p = 0; p < fetched; ++p) step(warp, x, pivot, first + p, rows[p], n - corner);
      }

      TILEWORK_UNROLL
      for (int r = 0; r < Rows; ++r) {
        if (top + r < b.rows && corner + lane < n) b.at(top + r, corner + lane) = pivot.divide(x[0][r]);
        TILEWORK_UNROLL
        for (int q = 1; q < squares; ++q) x[q - 1][r] = x[q][r];
      }
    }
  }

 private:
  using Place = simt::experimental::Place;

  /// Multiplies by the reciprocal, unless that of some lane would overflow or lose digits.
  struct Divisor {
    TILEWORK_DEVICE Divisor(const simt::Warp& warp, K pivot, bool is_one) : is_unit(is_one), value(pivot) {
      constexpr RealOf<K> least = 4 * std::numeric_limits<RealOf<K>>::min();
      is_inverted = warp.ballot(!(magnitude(pivot) >= least && magnitude(pivot) <= 1 / least)) == 0;
      if (is_inverted && !is_unit) value = quotient(number<K>(1), pivot);
    }
    TILEWORK_DEVICE K divide(K x) const { return is_unit ? x : is_inverted ? x * value : quotient(x, value); }

    bool is_unit, is_inverted;
    K value;
  };

  TILEWORK_DEVICE K pivot_at(int j) const { return is_unit || j >= b.cols ? number<K>(1) : u(j, j); }

  /// A thread's elements of a batch of rows. Neighbouring threads read neighbours in memory.
  struct Share {
    TILEWORK_DEVICE Share(const Strided<K>& triangle, int thread) {
      const bool goes_down = std::abs(triangle.row_stride) < std::abs(triangle.col_stride);
      first = goes_down ? Place{thread % fetched, thread / fetched} : Place{thread / most, thread % most};
      step = goes_down ? Place{0, Block::threads / fetched} : Place{Block::threads / most, 0};
    }

    TILEWORK_DEVICE void fetch(const Strided<K>& triangle, int top, K (&items)[fetched_each]) const {
      Place at{top + first.row, top / team * team + first.col};
      const K* from = triangle.data + at.row * triangle.row_stride + at.col * triangle.col_stride;
      TILEWORK_UNROLL
      for (K& item : items) {
        item = at.row < at.col && at.col < static_cast<int>(triangle.cols) ? *from : K();
        at = {at.row + step.row, at.col + step.col};
        from += step.row * triangle.row_stride + step.col * triangle.col_stride;
      }
    }

    TILEWORK_DEVICE void put(const K (&items)[fetched_each], bool conjugates, K (&rows)[fetched][most + 2]) const {
      TILEWORK_UNROLL
      for (int k = 0; k < fetched_each; ++k)
        rows[first.row + k * step.row][first.col + k * step.col] = conjugates ? conj(items[k]) : items[k];
    }

    Place first, step;
  };

  /// Solves for the unknown of lane `source`, and eliminates it from the later ones. `left` unknowns remain, counted
  /// from the start of the square.
  TILEWORK_DEVICE static void step(const simt::Warp& warp, K (&x)[squares][Rows], const Divisor& pivot, int source,
                                   const K* row, int left) {
    const int lane = warp.lane() % team;
    K found[Rows];
    TILEWORK_UNROLL
    for (int r = 0; r < Rows; ++r) found[r] = warp.shuffle(pivot.divide(x[0][r]), warp.lane() - lane + source);
    TILEWORK_UNROLL
    for (int q = 0; q < squares; ++q) {
      if (q == 0 ? lane <= source : q * team >= left) continue;
      const K coefficient = row[q * team + lane];
      TILEWORK_UNROLL
      for (int r = 0; r < Rows; ++r) x[q][r] = subtract_times(coefficient, found[r], x[q][r]);
    }
  }
};

/// A block solves for one row of X, and a thread for one unknown. It fetches several of its coefficients at once, so
/// that a step waits for a barrier but not for memory.
template <class K>
struct SubstituteFew {
  static constexpr int fetched = 16;
  using Block = simt::Block<gpu_triangle_size_for_few>;
  struct Shared {
    K x[Block::threads];
  };
  Strided<K> u, b;
  bool is_unit;

  TILEWORK_DEVICE void operator()(Block block, Shared& shared) const {
    const int j = block.thread(), n = static_cast<int>(b.cols);
    K x = j < n ? b.at(block.index(), j) : K();
    for (int first = 0; first < n; first += fetched) {
      K coefficients[fetched];
      TILEWORK_UNROLL
      for (int k = 0; k < fetched; ++k) coefficients[k] = j < n && first + k <= j - is_unit ? u(first + k, j) : K();
      TILEWORK_UNROLL
      for (int k = 0; k < fetched; ++k) {
        if (first + k >= n) break;
        if (j == first + k) shared.x[j] = x = is_unit ? x : quotient(x, coefficients[k]);
        block.barrier();
        if (j > first + k) x = subtract_times(coefficients[k], shared.x[first + k], x);
      }
    }
    if (j < n) b.at(block.index(), j) = x;
  }
};

}  // namespace
}  // namespace gpu

template <Scalar T>
void expand_on_gpu(const Context& context, const Triangular<const T>& a, Mirror mirror, T* full) {
  using K = gpu::Number<T>;
  simt::for_each(context, a.matrix.size(),
                 gpu::SpellOut<K>{gpu::strided(a.matrix), a.triangle, a.diagonal, mirror, reinterpret_cast<K*>(full)});
}

template <Scalar T>
void substitute_on_gpu(const Context& context, const Triangular<const T>& u, const MatrixView<T>& b, bool are_few) {
  using K = gpu::Number<T>;
  const bool is_unit = u.diagonal == Diagonal::unit;
  if (are_few)
    return simt::launch(context, b.rows(), gpu::SubstituteFew<K>{gpu::strided(u.matrix), gpu::strided(b), is_unit});
  if constexpr (std::same_as<T, double>) {
    if (substitute_on_tensor_cores(context, u, b)) return;
  }

  const auto launch = [&]<int Rows>() {
    using Kernel = gpu::SubstituteMany<K, Rows>;
    for_each_block({0, b.rows()}, detail::most_blocks * Kernel::rows_per_block, [&](Range rows) {
      simt::launch(context, simt::blocks_for(rows.count, Kernel::rows_per_block),
                   Kernel{gpu::strided(u.matrix), gpu::strided(b.row_range(rows.first, rows.count)), is_unit});
    });
  };
  // With one row for each team the steps are quickest, and with more each element of U is read less often.
  const Index at_once = Index{gpu_info(context.device()).multiprocessors} * gpu::SubstituteMany<K, 1>::rows_per_block;
  if (b.rows() <= at_once) {
    launch.template operator()<1>();
  } else {
    launch.template operator()<4>();
  }
}

TILEWORK_INSTANTIATE(expand_on_gpu)
TILEWORK_INSTANTIATE(substitute_on_gpu)

}  // namespace tilework::blas
