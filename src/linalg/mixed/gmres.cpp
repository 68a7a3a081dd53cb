#include "linalg/mixed/gmres.hpp"

#include "linalg/common/columns.hpp"
#include "linalg/common/plane_rotation.hpp"

namespace tilework::linalg {

template <DoubleScalar T>
int solve_by_gmres(const Context& host,
                   FunctionRef<void(const MatrixView<const T>& x, const MatrixView<T>& y)> multiply,
                   FunctionRef<void(const MatrixView<T>&)> precondition, const MatrixView<T>& r) {
  constexpr Index most_gmres_steps = 40;
  constexpr double gmres_gain = 1e-6;  // It stops once the residual has fallen by this factor.
  const Columns<T> columns(host);
  const Index n = r.rows(), most = std::min(most_gmres_steps, n);
  const Work<T> v(host, n, most + 1), z(host, n, most), h(host, most + 1, most);
  std::array<T, most_gmres_steps + 1> y{}, again{};
  std::array<Givens<T>, most_gmres_steps> rotations;
  const auto normalize = [&](Index k) {
    const double length = unchecked::two_norm<T>(host, v.col(k));
    for (Index i = 0; i < n && length > 0; ++i) v(i, k) /= length;
    return length;
  };
  unchecked::copy(host, r, v.col_range(0, 1));
  const double start = normalize(0);
  y[0] = start;

  Index k = 0;
  for (; k < most && std::abs(y[k]) > gmres_gain * start; ++k) {
    unchecked::copy(host, v.col(k), z.col(k));
    precondition(z.col_range(k, 1));
    multiply(z.col_range(k, 1), v.col_range(k + 1, 1));
    for (T* const weights : {&h(0, k), again.data()}) {  // Gram-Schmidt, done twice.
      columns.project(v.col_range(0, k + 1), &v(0, k + 1), weights);
      columns.subtract(v.col_range(0, k + 1), weights, &v(0, k + 1));
    }
    columns.add_scaled(k + 1, 1, again.data(), &h(0, k));
    for (Index i = 0; i < k; ++i) rotations[i].on_left(h(i, k), h(i + 1, k));
    rotations[k] = Givens<T>(h(k, k), normalize(k + 1));
    h(k, k) = rotations[k].r;
    rotations[k].on_left(y[k], y[k + 1]);
  }
  const MatrixView<T> weights = column_major(y.data(), k, 1);
  unchecked::solve_triangular(host, upper(h.block(0, 0, k, k)), weights);
  unchecked::gemm<T>(host, z.col_range(0, k), weights, r);
  return static_cast<int>(k);
}

TILEWORK_INSTANTIATE_FOR(solve_by_gmres, double)
TILEWORK_INSTANTIATE_FOR(solve_by_gmres, std::complex<double>)

}  // namespace tilework::linalg
