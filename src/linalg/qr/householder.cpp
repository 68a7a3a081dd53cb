#include "linalg/qr/householder.hpp"

#include "blas/gemm/product.hpp"
#include "linalg/common/columns.hpp"

namespace tilework::linalg {

template <Scalar T>
T make_reflector(const Context& context, Index n, T* x) {
  const Columns<T> columns(context);
  Real<T> squares = std::real(columns.inner(n - 1, x + 1, x + 1));
  int exponent = 0;
  if (!(squares >= safe_least<T> && std::isfinite(squares + std::norm(x[0])))) {
    const Real<T> rest = largest_part<T>(column_major(x + 1, n - 1, 1));
    if (rest == 0 && std::imag(x[0]) == 0) return 0;
    const Real<T> largest = std::max({rest, std::abs(std::real(x[0])), std::abs(std::imag(x[0]))});
    exponent = std::isfinite(largest) && largest > 0 ? std::ilogb(largest) : 0;
    shift_exponents(column_major(x, n, 1), -exponent);
    squares = std::real(columns.inner(n - 1, x + 1, x + 1));
  }
  const Reflection<T> reflection(x[0], std::sqrt(squares + std::norm(x[0])));
  columns.scale(n - 1, reflection.factor, x + 1);
  x[0] = exponent == 0 ? reflection.beta : std::ldexp(reflection.beta, exponent);
  return reflection.scale;
}

template <Scalar T>
void BlockReflector<T>::apply(const Context& context, bool adjoint, const MatrixView<T>& c, blas::Cuts cuts) const {
  if (c.empty()) return;
  // The products run fastest if all that they write lies the way that C does.
  const Index k = t.rows();
  const bool by_rows = std::abs(c.row_stride()) > std::abs(c.col_stride());
  const Work<T> storage(context, by_rows ? c.cols() : 2 * k, by_rows ? 2 * k : c.cols());
  const MatrixView<T> both = by_rows ? storage.transposed() : storage.view();
  const MatrixView<T> w = both.row_range(0, k), tw = both.rows_from(k);
  const MatrixView<T> c1 = c.row_range(0, top.rows()), c2 = c.rows_from(top.rows());

  blas::multiply<T>(context, {1, top.adjoint(), c1, 0, w});  // W = Vᴴ·C
  const Index pass = cuts == blas::Cuts::fixed ? even_block(rest.rows(), uncut_depth, 8) : rest.rows();
  for_each_block({0, rest.rows()}, pass, [&](Range rows) {
    blas::multiply<T>(
        context, {1, rest.row_range(rows.first, rows.count).adjoint(), c2.row_range(rows.first, rows.count), 1, w});
  });
  blas::multiply<T>(context, {1, adjoint ? t.adjoint() : t, w, 0, tw});
  blas::multiply<T>(context, {-1, rest, tw, 1, c2});  // C −= V·T·W
  blas::multiply<T>(context, {-1, top, tw, 1, c1});
}

template <Scalar T>
void find_t(const Context& context, const MatrixView<const T>& top, const MatrixView<const T>& rest,
            const VectorView<const T>& scales, const MatrixView<T>& t) {
  const Work<T> gram(context, scales.size(), scales.size());
  blas::multiply<T>(context, {1, top.adjoint(), top, 0, gram});
  blas::multiply<T>(context, {1, rest.adjoint(), rest, 1, gram, strictly_upper});
  t_from_gram<T>(context, gram, scales, t);
}

// T·(I + G·D) = D, where D holds the scales and G is Vᴴ·V above its diagonal. That divides by no scale.
template <Scalar T>
void t_from_gram(const Context& context, const MatrixView<const T>& gram, const VectorView<const T>& scales,
                 const MatrixView<T>& t) {
  const Work<T> u(context, scales.size(), scales.size());
  unchecked::fill(context, t, 0);
  unchecked::copy(context, scales, t.diagonal());
  blas::multiply<T>(context, {1, gram, t, 0, u});
  unchecked::solve_triangular<T>(context, upper(u, Diagonal::unit), t, {.side = Side::right});
}

template <Scalar T>
void Blocks<T>::prepare(const Context& context, const Reflectors<T>& q, Range block) const {
  const auto [first, k] = block;
  set_identity(context, top(block));
  copy_band(context, q.vectors.block(first, first, k, k), top(block), strictly_lower);
  find_t<T>(context, top(block), reflector(q.vectors, block).rest, q.scales.row_range(first, k), t(block));
}

TILEWORK_INSTANTIATE(find_t)
TILEWORK_INSTANTIATE(t_from_gram)
TILEWORK_INSTANTIATE(make_reflector)
#define INSTANTIATE(T)               \
  template struct BlockReflector<T>; \
  template class Blocks<T>;
TILEWORK_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace tilework::linalg
