// With the rows of L in order, A⁻¹ = L⁻ᴴ·D⁻¹·L⁻¹. Solving for the identity would not give a symmetric result, and one
// triangle of that has a large residual.
#include <tilework/linalg/stages/systems.hpp>
#include <tilework/linalg/triangular.hpp>

#include "linalg/common/work.hpp"

namespace tilework::stages {

using namespace linalg;

namespace {

/// X = D⁻¹·W
template <Scalar T>
void divide_by_blocks(const MatrixView<const T>& d, Symmetry symmetry, const MatrixView<const T>& w,
                      const MatrixView<T>& x) {
  const Index n = d.rows();
  const auto diagonal = [&](Index k) { return symmetry == Symmetry::hermitian ? T(std::real(d(k, k))) : d(k, k); };
  // D⁻¹ is tridiagonal.
  std::vector<T> below(n), middle(n), above(n);
  for (Index k = 0; k < n; ++k) {
    if (k + 1 == n || d(k + 1, k) == T{}) {
      middle[k] = T{1} / diagonal(k);
      continue;
    }
    // The elements off the diagonal are a block's largest, so dividing by them first keeps everything in range.
    const T first = diagonal(k) / d(k, k + 1), second = diagonal(k + 1) / d(k + 1, k);
    const T determinant = times(first, second) - T{1};
    middle[k] = second / determinant / d(k, k + 1);
    above[k] = T{-1} / determinant / d(k + 1, k);
    ++k;
    below[k] = T{-1} / determinant / d(k - 1, k);
    middle[k] = first / determinant / d(k, k - 1);
  }
  for (Index j = 0; j < n; ++j) {
    const T* const from = w.pointer(0, j);
    T* const to = x.pointer(0, j);
    for (Index i = 0; i < n; ++i) to[i] = times(middle[i], from[i]);
    for (Index i = 1; i < n; ++i) to[i] += times(below[i], from[i - 1]);
    for (Index i = 1; i < n; ++i) to[i - 1] += times(above[i - 1], from[i]);
  }
}

}  // namespace

template <Scalar T>
void invert_ldl(const Context& context, const Triangular<T>& a, const VectorView<const Index>& pivots,
                Symmetry symmetry) {
  const Index n = a.matrix.rows();
  const Work<T> x(context, n, n), d(context, n, n), w(context, n, n);
  const Work<Index> order(context, n), places(context, n);
  unpack_ldl<T>(context, {a, pivots, symmetry}, x.view(), d.view(), order.col(0));
  for (Index j = 0; j < n; ++j) {
    places(order(j, 0), 0) = j;
    for (Index i = 0; i < n; ++i) *w.pointer(i, j) = *x.pointer(order(i, 0), j);
  }
  const Triangular<T> inverse{w, a.triangle, Diagonal::unit};
  std::ignore = invert_triangular(context, inverse);
  divide_by_blocks<T>(d, symmetry, w, x);
  unchecked::multiply_triangular<T>(context, inverse.transposed().conjugated(symmetry == Symmetry::hermitian), x);
  for (Index j = 0; j < n; ++j) {
    const T* const column = x.pointer(0, places(j, 0));
    const Range rows = a.triangle == Triangle::upper ? Range{0, j + 1} : Range{j, n - j};
    for (Index i = rows.first; i < rows.end(); ++i) *a.matrix.pointer(i, j) = column[places(i, 0)];
  }
  if (symmetry == Symmetry::hermitian) blas::make_diagonal_real(context, a.matrix);
}

TILEWORK_INSTANTIATE(invert_ldl)

}  // namespace tilework::stages
