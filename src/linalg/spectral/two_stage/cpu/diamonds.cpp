// X −= V·W for a few reflectors, where W stays in registers. Wider blocks would need a T factor, and multiply by zeros.
#include "blas/gemm/cpu/tile.hpp"
#include "linalg/spectral/two_stage/two_stage.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilework::HWY_NAMESPACE {
namespace {

using namespace linalg;

template <Scalar T>
constexpr int strip_vectors = (ComplexScalar<T> ? 2 : 3) * vector_registers / 16;
template <Scalar T>
constexpr Index strip_cols = strip_vectors<T> * lanes<T>;

/// sum + x·v
template <Scalar T>
HWY_INLINE Vec<T> add_times(T x, Vec<T> v, Vec<T> sum) {
  if constexpr (RealScalar<T>) return MultiplyAdd::add_products(v, broadcast(x), sum);
  return Factor<T>(-x).subtract_times(v, sum);
}

/// Calls `visit(row, first, end)` for each row of a diamond, with the reflectors that are not zero in it.
template <Scalar T, class Visit>
HWY_INLINE void for_each_row_of_diamond(const Visit& visit) {
  constexpr int width = Diamond<T>::width;
  TILEWORK_UNROLL_FULLY
  for (int i = 0; i + 1 < width; ++i) visit(i, 0, i + 1);
#pragma GCC unroll 3
  for (Index i = width - 1; i < stage_bandwidth; ++i) visit(i, 0, width);
  TILEWORK_UNROLL_FULLY
  for (int i = 1; i < width; ++i) visit(stage_bandwidth - 1 + i, i, width);
}

template <Scalar T>
HWY_INLINE void apply_one(const Diamond<T>& diamond, T* rows) {
  constexpr int width = Diamond<T>::width, vectors = strip_vectors<T>;
  Vec<T> w[width][vectors];
  TILEWORK_UNROLL_FULLY
  for (int k = 0; k < width * vectors; ++k) w[k / vectors][k % vectors] = zero<T>();
  const auto load_row = [&](Index i, Vec<T>* x) TILEWORK_INLINED {
    TILEWORK_UNROLL_FULLY
    for (int v = 0; v < vectors; ++v) x[v] = load(rows + i * strip_cols<T> + v * lanes<T>);
  };
  for_each_row_of_diamond<T>([&](Index i, int first, int end) TILEWORK_INLINED {  // W = Vᴴ·X
    Vec<T> x[vectors];
    load_row(i, x);
    TILEWORK_UNROLL_FULLY
    for (int k = first; k < end; ++k) {
      TILEWORK_UNROLL_FULLY
      for (int v = 0; v < vectors; ++v) w[k][v] = add_times(conjugate(diamond.v[i][k]), x[v], w[k][v]);
    }
  });
  TILEWORK_UNROLL_FULLY
  for (int k = width - 1; k >= 0; --k) {  // wₖ = −τₖ·vₖᴴ·X, with X as the later reflectors leave it.
    TILEWORK_UNROLL_FULLY
    for (int v = 0; v < vectors; ++v) {
      TILEWORK_UNROLL_FULLY
      for (int later = width - 1; later > k; --later) w[k][v] = add_times(diamond.gram[k][later], w[later][v], w[k][v]);
      w[k][v] = Factor<T>(-diamond.gram[k][k]).times(w[k][v]);
    }
  }
  asm("" : "+r"(rows) : : "memory");  // Or the compiler keeps the first pass's operands, for which there is no room.
  for_each_row_of_diamond<T>([&](Index i, int first, int end) TILEWORK_INLINED {  // X += V·W
    Vec<T> x[vectors];
    load_row(i, x);
    TILEWORK_UNROLL_FULLY
    for (int k = first; k < end; ++k) {
      TILEWORK_UNROLL_FULLY
      for (int v = 0; v < vectors; ++v) x[v] = add_times(diamond.v[i][k], w[k][v], x[v]);
    }
    TILEWORK_UNROLL_FULLY
    for (int v = 0; v < vectors; ++v) store(x[v], rows + i * strip_cols<T> + v * lanes<T>);
  });
}

template <Scalar T>
void apply(const Diamond<T>* diamonds, Index count, T* strip) {
  for (Index k = count - 1; k >= 0; --k) apply_one(diamonds[k], strip + k * Diamond<T>::width * strip_cols<T>);
}

template <Scalar T>
constexpr DiamondKernels<T> diamond_kernels{strip_cols<T>, apply<T>};

}  // namespace
}  // namespace tilework::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#define PROVIDE(T) TILEWORK_PROVIDE_KERNELS(linalg::DiamondKernels<T>, HWY_NAMESPACE::diamond_kernels<T>);
TILEWORK_FOR_EACH_SCALAR(PROVIDE)
