// Within a panel the matrix stands as (I − V·Tᴴ·Vᴴ)·(A − Y·Vᴴ), where Y = A·V·T. Only the rows that the reflectors act
// on are kept so; those above are updated afterwards (Quintana-Ortí and van de Geijn, 2006).
#include "linalg/common/columns.hpp"
#include "linalg/spectral/reduction/reductions.hpp"

namespace tilework::linalg {
namespace {

constexpr Index widest = 2 * widest_reduction;

template <Scalar T>
void reduce_panel(const Context& context, const MatrixView<T>& a, const MatrixView<T>& v, const MatrixView<T>& t,
                  const MatrixView<T>& y) {
  const Columns<T> columns(context);
  const Index m = a.rows();
  std::array<T, widest> weights, more;
  for (Index j = 0; j < v.cols(); ++j) {
    T* const column = &a(0, j);
    const MatrixView<T> earlier = v.col_range(0, j), triangle = t.block(0, 0, j, j);
    for (Index c = 0; c < j; ++c) weights[c] = conjugate(v(j - 1, c));
    columns.subtract(y.col_range(0, j), weights.data(), column);
    columns.project(earlier, column, weights.data());
    columns.project(triangle, weights.data(), more.data());
    columns.subtract(earlier, more.data(), column);

    const T tau = t(j, j) = make_reflector(context, m - j, column + j);
    std::copy_n(column + j, m - j, &v(j, j));
    v(j, j) = 1;

    const MatrixView<T> later = a.cols_from(j + 1);
    const Index width = round_up(divide_up(m - j, count_pieces(later.size() * size_of<T>)), 8);
    sum_pieces(context, divide_up(m - j, width), j, m, &y(0, j), [&](Index piece, T* sums) {
      const Index k = piece * width;
      columns.add(later.col_range(k, std::min(width, m - j - k)), &v(j + k, j), sums);
    });
    columns.project(earlier.rows_from(j), &v(j, j), weights.data());
    columns.subtract(y.col_range(0, j), weights.data(), &y(0, j));
    columns.scale(m, tau, &y(0, j));
    columns.subtract(triangle, weights.data(), &t(0, j));
    columns.scale(j, tau, &t(0, j));
  }
}

}  // namespace

template <Scalar T>
constinit const HessenbergKernels<T> HessenbergKernels<T>::on_cpu{.reduce_panel = linalg::reduce_panel<T>};

TILEWORK_INSTANTIATE_TABLE(HessenbergKernels, on_cpu)

template <Scalar T>
void reduce_to_hessenberg(const Context& context, const MatrixView<T>& a, const VectorView<T>& scales) {
  for (Index first = 0; first + 1 < a.rows();) {
    const MatrixView<T> rest = a.rows_from(first + 1).cols_from(first);
    const Index m = rest.rows();
    const Index k = std::min(m, 2 * reduction_width(m));
    const Work<T> v(context, m, k), t(context, k, k), y(context, m, k);
    unchecked::fill(context, v.row_range(0, k), 0);
    unchecked::fill<T>(context, t, 0);
    runtime::kernels<HessenbergKernels<T>>(context).reduce_panel(context, rest, v, t, y);
    unchecked::copy(context, t.diagonal(), scales.row_range(first, k));

    blas::multiply<T>(context, {-1, y, v.rows_from(k - 1).adjoint(), 1, rest.cols_from(k)});
    BlockReflector<T>{v, v.row_range(0, 0), t}.apply(context, true, rest.cols_from(k));
    BlockReflector<T>{v.conjugated(), v.row_range(0, 0), t.conjugated()}.apply(
        context, true, a.row_range(0, first + 1).cols_from(first + 1).transposed());
    first += k;
  }
}

TILEWORK_INSTANTIATE(reduce_to_hessenberg)

}  // namespace tilework::linalg
