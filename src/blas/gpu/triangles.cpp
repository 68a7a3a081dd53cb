#include "blas/triangles.hpp"

#include "blas/gpu/strided.hpp"

namespace tilework {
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

/// A thread solves for one row of X.
template <class K>
struct SubstituteMany {
  static constexpr int most = gpu_triangle_size;
  using Block = simt::Block<64>;
  struct Shared {
    K u[most][most];
    K x[most][Block::threads];
  };
  Strided<K> u, b;
  bool is_unit;

  TILEWORK_DEVICE void operator()(Block block, Shared& shared) const {
    const int thread = block.thread(), n = static_cast<int>(b.cols);
    for (int k = thread; k < n * n; k += Block::threads) {
      const int i = k % n, j = k / n;
      if (i < j || (i == j && !is_unit)) shared.u[j][i] = u(i, j);
    }
    block.barrier();
    for (Index row = block.index() * Block::threads + thread; row < b.rows; row += block.grid_size() * Block::threads) {
      for (int j = 0; j < n; ++j) shared.x[j][thread] = b.at(row, j);
      for (int j = 0; j < n; ++j) {
        K rest = shared.x[j][thread];
        for (int p = 0; p < j; ++p) rest = subtract_times(shared.u[j][p], shared.x[p][thread], rest);
        b.at(row, j) = shared.x[j][thread] = is_unit ? rest : quotient(rest, shared.u[j][j]);
      }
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
void spell_out_on_gpu(const Context& context, const Triangular<const T>& a, Mirror mirror, T* full) {
  using K = gpu::Number<T>;
  simt::for_each(context, a.matrix.size(),
                 gpu::SpellOut<K>{gpu::strided(a.matrix), a.triangle, a.diagonal, mirror, reinterpret_cast<K*>(full)});
}

template <Scalar T>
void substitute_on_gpu(const Context& context, const Triangular<const T>& u, const MatrixView<T>& b, bool are_few) {
  using Many = gpu::SubstituteMany<gpu::Number<T>>;
  using Few = gpu::SubstituteFew<gpu::Number<T>>;
  const bool is_unit = u.diagonal == Diagonal::unit;
  if (are_few) return simt::launch(context, b.rows(), Few{gpu::strided(u.matrix), gpu::strided(b), is_unit});
  simt::launch(context, std::min(simt::blocks_for(b.rows(), Many::Block::threads), detail::most_blocks),
               Many{gpu::strided(u.matrix), gpu::strided(b), is_unit});
}

TILEWORK_INSTANTIATE(spell_out_on_gpu)
TILEWORK_INSTANTIATE(substitute_on_gpu)

}  // namespace tilework
