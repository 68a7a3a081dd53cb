#include "blas/triangles.hpp"

#include <tilework/blas/gpu/elements.hpp>

namespace tilework {
namespace {

using namespace detail::gpu;

/// A matrix as its real and imaginary parts.
template <RealScalar R>
struct Parts {
  template <class T>
  explicit Parts(const MatrixView<T>& a)
      : data(reinterpret_cast<R*>(const_cast<std::remove_const_t<T>*>(a.data()))),
        row_stride(a.row_stride() * (size_of<T> / size_of<R>)),
        col_stride(a.col_stride() * (size_of<T> / size_of<R>)),
        is_conjugated(a.is_conjugated()) {}

  constexpr R& stored(Index i, Index j, int part) const { return data[i * row_stride + j * col_stride + part]; }
  constexpr R operator()(Index i, Index j, int part) const {
    return part == 1 && is_conjugated ? -stored(i, j, part) : stored(i, j, part);
  }

  R* data;
  Index row_stride, col_stride;
  bool is_conjugated;
};

template <RealScalar R>
struct SpellOut {
  Parts<R> a;
  Triangle triangle;
  Diagonal diagonal;
  Mirror mirror;
  Index n;
  int parts;
  R* full;

  TILEWORK_DEVICE void operator()(Index k) const {
    const auto part = static_cast<int>(k % parts);
    full[k] = part_of_full_matrix(triangle, diagonal, mirror, k / parts % n, k / parts / n, part == 1,
                                  [&](Index i, Index j) { return a(i, j, part); });
  }
};

/// Smith's formula, which does not overflow early.
template <RealScalar R>
TILEWORK_DEVICE Complex<R> operator/(Complex<R> x, Complex<R> y) {
  if (std::abs(y.real) < std::abs(y.imag)) x = {x.imag, -x.real}, y = {y.imag, -y.real};
  const R ratio = y.imag / y.real;
  const R divisor = y.real + y.imag * ratio;
  return {(x.real + x.imag * ratio) / divisor, (x.imag - x.real * ratio) / divisor};
}

/// A thread solves for one row of X.
template <class T, RealScalar R>
struct Substitute {
  static constexpr int most = gpu_triangle_size;
  using Block = simt::Block<64>;
  struct Shared {
    T u[most][most];
    T x[most][Block::threads];
  };
  Parts<R> u, b;
  bool is_unit;
  Index rows;
  int n;

  TILEWORK_DEVICE static T read(const Parts<R>& a, Index i, Index j) {
    if constexpr (is_pair<T>) {
      return {a(i, j, 0), a(i, j, 1)};
    } else {
      return a(i, j, 0);
    }
  }

  TILEWORK_DEVICE void operator()(Block block, Shared& shared) const {
    const int thread = block.thread();
    for (int k = thread; k < n * n; k += Block::threads) {
      const int i = k % n, j = k / n;
      if (i < j || (i == j && !is_unit)) shared.u[j][i] = i < j ? cast<T>(-1.0F) * read(u, i, j) : read(u, i, j);
    }
    block.barrier();
    for (Index row = block.index() * Block::threads + thread; row < rows; row += block.grid_size() * Block::threads) {
      for (int j = 0; j < n; ++j) shared.x[j][thread] = read(b, row, j);
      for (int j = 0; j < n; ++j) {
        T rest = shared.x[j][thread];
        for (int p = 0; p < j; ++p) rest = multiply_add(shared.u[j][p], shared.x[p][thread], rest);
        shared.x[j][thread] = rest = is_unit ? rest : rest / shared.u[j][j];
        *reinterpret_cast<T*>(&b.stored(row, j, 0)) = rest;
      }
    }
  }
};

}  // namespace

template <Scalar T>
void spell_out_on_gpu(const Context& context, const Triangular<const T>& a, Mirror mirror, T* full) {
  using R = Real<T>;
  constexpr int parts = ComplexScalar<T> ? 2 : 1;
  simt::for_each(context, a.matrix.size() * parts,
                 SpellOut<R>{Parts<R>(a.matrix), a.triangle, a.diagonal, mirror, a.matrix.rows(), parts,
                             reinterpret_cast<R*>(full)});
}

template <Scalar T>
void substitute_on_gpu(const Context& context, const Triangular<const T>& u, const MatrixView<T>& b) {
  using R = Real<T>;
  using Kernel = Substitute<KernelType<format_of<T>>, R>;
  simt::launch(
      context, std::min(simt::blocks_for(b.rows(), Kernel::Block::threads), detail::most_blocks),
      Kernel{Parts<R>(u.matrix), Parts<R>(b), u.diagonal == Diagonal::unit, b.rows(), static_cast<int>(b.cols())});
}

#define INSTANTIATE(T)                                                                    \
  template void spell_out_on_gpu(const Context&, const Triangular<const T>&, Mirror, T*); \
  template void substitute_on_gpu(const Context&, const Triangular<const T>&, const MatrixView<T>&);
TILEWORK_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace tilework
