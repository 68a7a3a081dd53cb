// The passes over a whole matrix that the reductions make for each column.
#include "blas/vector/cpu/dot.hpp"
#include "linalg/spectral/reduction/reductions.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilework::HWY_NAMESPACE {
namespace {

using namespace linalg;

/// Each column needs registers for a factor and a sum.
template <Scalar T>
constexpr int together = vector_registers / 4 / parts<T>;

/// dots = Aᴴ·x and y += B·factors, for `Cols` columns of each, in one loop. If they are the same, they are loaded once.
template <Scalar T, int Cols, bool Same>
HWY_INLINE void dot_and_add(Index rows, Index stride, const T* a, const T* x, T* dots, const T* b, const T* factors,
                            T* y) {
  Dot<T> sums[Cols];
  Factor<T> negated[Cols];
  TILEWORK_UNROLL_FULLY
  for (int k = 0; k < Cols; ++k) negated[k] = Factor<T>(-factors[k]);
  for_each_row<T>(rows, [&](Index i, Index count) TILEWORK_INLINED {
    const Vec<T> across = load_up_to(x + i, count);
    Vec<T> down = load_up_to(y + i, count);
    TILEWORK_UNROLL_FULLY
    for (int k = 0; k < Cols; ++k) {
      const Vec<T> column = load_up_to(a + i + k * stride, count);
      sums[k].add(column, across);
      down = negated[k].subtract_times(Same ? column : load_up_to(b + i + k * stride, count), down);
    }
    store_up_to(down, y + i, count);
  });
  TILEWORK_UNROLL_FULLY
  for (int k = 0; k < Cols; ++k) dots[k] = sums[k].value(true);
}

template <Scalar T, int Cols = together<T>>
void add_hermitian(const MatrixView<const T>& a, const T* x, T* y) {
  const Index stride = a.col_stride();
  Index j = 0;
  for (; j + Cols <= a.cols(); j += Cols) {
    const T* const corner = a.pointer(j, j);
    T dots[Cols];
    dot_and_add<T, Cols, true>(a.rows() - j - Cols, stride, corner + Cols, x + j + Cols, dots, nullptr, x + j,
                               y + j + Cols);
    TILEWORK_UNROLL_FULLY
    for (int k = 0; k < Cols; ++k) {
      dots[k] += std::real(corner[k + k * stride]) * x[j + k];
      TILEWORK_UNROLL_FULLY
      for (int i = k + 1; i < Cols; ++i) {
        dots[k] += times(conjugate(corner[i + k * stride]), x[j + i]);
        dots[i] += times(corner[i + k * stride], x[j + k]);
      }
      y[j + k] += dots[k];
    }
  }
  if constexpr (Cols > 1) add_hermitian<T, 1>(a.split(j).bottom_right, x + j, y + j);
}

/// Each group of columns is added while the next is being fetched for its inner products.
template <Scalar T, int Cols = together<T>>
void project_and_add(const MatrixView<const T>& a, const T* v, T tau, T* y, T* r, T* sums) {
  const Index whole = round_down(a.cols(), Cols);
  const T zeros[Cols]{};
  for (Index j = 0; j <= whole && whole > 0; j += Cols) {
    T dots[Cols];
    dot_and_add<T, Cols, false>(a.rows(), a.col_stride(), a.pointer(0, std::min(j, whole - Cols)), v, dots,
                                a.pointer(0, std::max<Index>(j - Cols, 0)), j == 0 ? zeros : r + j - Cols, sums);
    for (Index k = j; k < std::min(j + Cols, whole); ++k) r[k] -= y[k] = times(tau, dots[k - j] - y[k]);
  }
  if constexpr (Cols > 1) project_and_add<T, 1>(a.cols_from(whole), v, tau, y + whole, r + whole, sums);
}

template <Scalar T>
constexpr FusedKernels<T> reduction_kernels{add_hermitian<T>, project_and_add<T>};

}  // namespace
}  // namespace tilework::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#define PROVIDE(T) TILEWORK_PROVIDE_KERNELS(linalg::FusedKernels<T>, HWY_NAMESPACE::reduction_kernels<T>);
TILEWORK_FOR_EACH_SCALAR(PROVIDE)
