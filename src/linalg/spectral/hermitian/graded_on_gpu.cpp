#include "blas/norm/column_sizes.hpp"
#include "linalg/spectral/hermitian/graded.hpp"

namespace tilework::linalg {
namespace {

template <Scalar T>
bool has_small_row(const Context& context, const MatrixView<const T>& a, Real<T> on_diagonal, Real<T> off_diagonal) {
  const Index n = a.rows();
  const std::vector<double> diagonal = diagonal_quotients<T>(context, a, {});
  const auto below = blas::measure_columns_on_gpu(context, a, blas::Measure::largest_part, Band::of(Triangle::lower));
  const auto left =
      blas::measure_columns_on_gpu(context, a.transposed(), blas::Measure::largest_part, Band::of(Triangle::upper));
  for (Index i = 0; i < n; ++i) {
    const Real<T> size = std::max(below[i], left[i]);
    if (diagonal[i] <= on_diagonal && 0 < size && size <= off_diagonal) return true;
  }
  return false;
}

}  // namespace

template <Scalar T>
constinit const GradingKernels<T> GradingKernels<T>::on_gpu{linalg::has_small_row<T>};

TILEWORK_INSTANTIATE_TABLE(GradingKernels, on_gpu)

}  // namespace tilework::linalg
