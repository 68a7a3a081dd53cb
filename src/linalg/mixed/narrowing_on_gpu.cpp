#include "blas/norm/column_sizes.hpp"
#include "linalg/common/gpu/launches.hpp"
#include "linalg/mixed/narrowing.hpp"

namespace tilework::linalg {
namespace {

/// For narrow updates the rows and columns are evened out, and brought to a size that leaves f16 room both for growth
/// and for small elements (Higham, Pranesh and Zounon, 2019).
template <DoubleScalar T, class S = Single<T>>
Narrowed narrow_matrix(const Context& context, const MatrixView<const T>& a, const MatrixView<S>& narrow, Band band,
                       Updates precision) {
  Narrowed result;
  const bool is_hermitian = band.lowest == 0;
  const Work<double> scales(context, precision == Updates::exact ? 0 : a.rows(), 2);
  const auto settle = [&](const std::vector<double>& sizes, int root, int level, Index which) {
    std::vector<double> factors(sizes.size(), 1);
    for (std::size_t i = 0; i < sizes.size(); ++i) {
      if (std::isnormal(sizes[i])) factors[i] = std::ldexp(1, std::min(level - std::ilogb(sizes[i]) / root, 1023));
    }
    unchecked::copy(context, vector_view(factors.data(), a.rows()), scales.col(which));
    return factors;
  };
  constexpr int level = 4;  // The factors start near 2⁴, of f16's 2⁻¹⁴ to 2¹⁶.
  if (!scales.empty() && is_hermitian) {
    const std::vector<double> diagonal = blas::measure_columns_on_gpu(context, a, blas::Measure::largest_part, {0, 0});
    result.row_scales = settle(diagonal, 2, level, 0);
    result.col_scales = settle(diagonal, 2, level, 1);
  } else if (!scales.empty()) {
    result.row_scales =
        settle(blas::measure_columns_on_gpu(context, a.transposed(), blas::Measure::largest_part), 1, 0, 0);
    result.col_scales =
        settle(blas::measure_columns_on_gpu(context, a, blas::Measure::largest_part, {}, scales.data()), 1, level, 1);
  }
  gpu::narrow<T, S>(context, a, narrow, band, scales.data(), scales.col(1).data());
  result.fits = std::isfinite(largest_part<S>(context, narrow, band));
  return result;
}

}  // namespace

template <DoubleScalar T>
constinit const NarrowingKernels<T> NarrowingKernels<T>::on_gpu{narrow_matrix<T>};

template const NarrowingKernels<double> NarrowingKernels<double>::on_gpu;
template const NarrowingKernels<std::complex<double>> NarrowingKernels<std::complex<double>>::on_gpu;

}  // namespace tilework::linalg
