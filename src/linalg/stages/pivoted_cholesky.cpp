// Within a panel only the pivot's column and the diagonal are brought up to date (Lucas, 2004).
#include <numeric>

#include <tilework/linalg/stages/systems.hpp>

#include "linalg/common/columns.hpp"

namespace tilework::stages {

using namespace linalg;

namespace {

constexpr Index panel_width = 48;

/// Exchanges rows and columns j < p of a Hermitian matrix in its lower triangle, apart from the diagonal.
template <Scalar T>
void exchange(const MatrixView<T>& a, Index j, Index p) {
  for (Index k = 0; k < j; ++k) std::swap(*a.pointer(j, k), *a.pointer(p, k));
  for (Index k = j + 1; k < p; ++k)
    *a.pointer(k, j) = conjugate(std::exchange(*a.pointer(p, k), conjugate(*a.pointer(k, j))));
  a(p, j) = conjugate(a(p, j));
  std::swap_ranges(a.pointer(p + 1, j), a.pointer(a.rows(), j), a.pointer(p + 1, p));
}

/// A has contiguous columns.
template <Scalar T>
Index factor_lower(const Context& context, const MatrixView<T>& a, Index* order, Real<T> tolerance) {
  using R = Real<T>;
  const Index n = a.rows();
  const Columns<T> columns(context);
  const Scratch<R> storage(context, n);
  R* const diagonal = storage.data();
  for (Index i = 0; i < n; ++i) diagonal[i] = std::real(a(i, i));
  std::array<T, panel_width> weights;
  R least = 0;
  for (Index first = 0; first < n; first += panel_width) {
    const Index end = std::min(first + panel_width, n);
    for (Index j = first; j < end; ++j) {
      const Index p = std::max_element(diagonal + j, diagonal + n) - diagonal;
      if (!(diagonal[p] > least)) {
        if (j > 0) a(j, j) = diagonal[p];
        return j;
      }
      if (j == 0) least = tolerance < 0 ? static_cast<R>(n * unit_roundoff<T>) * diagonal[p] : tolerance;
      if (p != j) exchange(a, j, p);
      std::swap(diagonal[j], diagonal[p]);
      std::swap(order[j], order[p]);

      const R root = std::sqrt(diagonal[j]);
      a(j, j) = root;
      T* const column = a.pointer(j + 1, j);
      for (Index k = first; k < j; ++k) weights[k - first] = conjugate(a(j, k));
      columns.subtract(a.block(j + 1, first, n - j - 1, j - first), weights.data(), column);
      const R reciprocal = 1 / root;
      for (Index i = 0; i < n - j - 1; ++i) {
        column[i] *= reciprocal;
        diagonal[j + 1 + i] -= std::real(times(conjugate(column[i]), column[i]));
      }
    }
    if (end == n) break;
    const MatrixView<T> panel = a.block(end, first, n - end, end - first);
    blas::multiply<T>(context, {-1, panel, panel.adjoint(), 1, a.split(end).bottom_right, Band::of(Triangle::lower)});
  }
  return n;
}

}  // namespace

template <Scalar T>
Index pivoted_cholesky_factor(const Context& context, const Triangular<T>& a, Index* order, Real<T> tolerance) {
  const Index n = a.matrix.rows();
  std::iota(order, order + n, 0);
  // The transpose of Uᴴ·U is L·Lᴴ, with L = Uᵀ.
  const MatrixView<T> l = a.triangle == Triangle::lower ? a.matrix : a.matrix.transposed();
  if (l.row_stride() == 1) return factor_lower(context, l, order, tolerance);
  const Work<T> copy(context, n, n);
  copy_band<T>(context, l, copy, Band::of(Triangle::lower));
  const Index rank = factor_lower<T>(context, copy, order, tolerance);
  copy_band<T>(context, copy, l, Band::of(Triangle::lower));
  return rank;
}

TILEWORK_INSTANTIATE(pivoted_cholesky_factor)

}  // namespace tilework::stages
