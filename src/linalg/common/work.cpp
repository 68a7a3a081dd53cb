#include "linalg/common/work.hpp"

#include <bit>

#include "linalg/common/kernels.hpp"

namespace tilework::linalg {
namespace {

/// Calls `visit(element)` for each stored element within the band, in the order of memory.
template <class T, class Visit>
void for_each_element(MatrixView<T> a, Band band, const Visit& visit) {
  if (std::abs(a.row_stride()) > std::abs(a.col_stride())) {
    a = a.transposed();
    band = band.transposed();
  }
  for (Index j = 0; j < a.cols(); ++j) {
    const Range rows = band.rows_met(a.rows(), {j, 1});
    for (Index i = rows.first; i < rows.end(); ++i) visit(*a.pointer(i, j));
  }
}

/// Halving leaves rectangles that lie wholly inside or outside the band, and small ones on its edges.
template <Scalar T>
void copy_by_halves(const Context& context, const MatrixView<const T>& source, const MatrixView<T>& destination,
                    Band band) {
  constexpr Index small = 16;
  const auto [m, n] = source.extents();
  if (m < n) return copy_band(context, source.transposed(), destination.transposed(), band.transposed());
  if (m > small) {
    copy_band(context, source.row_range(0, m / 2), destination.row_range(0, m / 2), band);
    return copy_band(context, source.rows_from(m / 2), destination.rows_from(m / 2), band.from(m / 2, 0));
  }
  for (Index j = 0; j < n; ++j) {
    const Range rows = band.rows_met(m, {j, 1});
    for (Index i = rows.first; i < rows.end(); ++i) destination(i, j) = source(i, j);
  }
}

}  // namespace

template <Scalar T>
constinit const CommonKernels<T> CommonKernels<T>::on_cpu{
    .copy_band = copy_by_halves<T>,
    .shift_exponents = [](const Context&, const MatrixView<T>& a, int n,
                          Band band) { linalg::shift_exponents(a, n, band); },
    .largest_part = [](const Context&, const MatrixView<const T>& a,
                       Band band) { return linalg::largest_part(a, band); },
    .identity_block = [](Index /*n*/) { return uncut_depth; }};

template <Scalar T>
void copy_band(const Context& context, const std::type_identity_t<MatrixView<const T>>& source,
               const MatrixView<T>& destination, Band band) {
  const auto [m, n] = source.extents();
  if (source.empty() || band.rows_met(m, {0, n}).count == 0) return;
  if (band.covers(m, n)) return unchecked::copy(context, source, destination);
  runtime::kernels<CommonKernels<T>>(context).copy_band(context, source, destination, band);
}

template <Scalar T>
void embed(const Context& context, const MatrixView<const Real<T>>& source, const MatrixView<T>& destination) {
  if (destination.empty()) return;
  const Index n = source.cols();
  if (ComplexScalar<T>) unchecked::fill(context, destination.block(0, 0, source.rows(), n), 0);
  unchecked::fill(context, destination.rows_from(source.rows()).col_range(0, n), 0);
  unchecked::fill(context, destination.cols_from(n), 0);
  unchecked::fill(context, destination.diagonal().rows_from(n), 1);
  constexpr Index parts = size_of<T> / size_of<Real<T>>;
  const MatrixView<Real<T>> real_parts(reinterpret_cast<Real<T>*>(destination.data()), source.extents(),
                                       {parts * destination.row_stride(), parts * destination.col_stride()},
                                       destination.device());
  if (real_parts.data() != source.data()) unchecked::copy(context, source, real_parts);
}

template <Scalar T>
void shift_exponents(const MatrixView<T>& a, int n, Band band) {
  if (n == 0) return;
  // 2ⁿ itself may be out of range.
  const Real<T> half = std::ldexp(Real<T>{1}, n / 2), rest = std::ldexp(Real<T>{1}, n - n / 2);
  for_each_element(a, band, [=](T& x) { x = x * half * rest; });
}

template <Scalar T>
Real<T> largest_part(const MatrixView<const T>& a, Band band) {
  // As integers, the bits of sizes have the same order, and NaN comes last.
  using Bits = std::conditional_t<sizeof(Real<T>) == 4, std::uint32_t, std::uint64_t>;
  Bits largest = 0;
  for_each_element(a, band, [&](const T& x) {
    largest =
        std::max({largest, std::bit_cast<Bits>(std::abs(std::real(x))), std::bit_cast<Bits>(std::abs(std::imag(x)))});
  });
  return std::bit_cast<Real<T>>(largest);
}

template <Scalar T>
void shift_exponents(const Context& context, const MatrixView<T>& a, int n, Band band) {
  if (n != 0) runtime::kernels<CommonKernels<T>>(a.device()).shift_exponents(context, a, n, band);
}

template <Scalar T>
Real<T> largest_part(const Context& context, const MatrixView<const T>& a, Band band) {
  return runtime::kernels<CommonKernels<T>>(a.device()).largest_part(context, a, band);
}

template <Scalar T>
std::optional<int> bring_into_range(const Context& context, const MatrixView<T>& a, Band band) {
  const Real<T> largest = largest_part<T>(context, a, band);
  if (!std::isfinite(largest)) return std::nullopt;
  const int exponent = excess_exponent(largest);
  shift_exponents(context, a, -exponent, band);
  return exponent;
}

TILEWORK_INSTANTIATE_TABLE(CommonKernels, on_cpu)
TILEWORK_INSTANTIATE(copy_band)
TILEWORK_INSTANTIATE(embed)
TILEWORK_INSTANTIATE(bring_into_range)
#define INSTANTIATE(T)                                                            \
  template void shift_exponents(const MatrixView<T>&, int, Band);                 \
  template void shift_exponents(const Context&, const MatrixView<T>&, int, Band); \
  template Real<T> largest_part(const MatrixView<const T>&, Band);                \
  template Real<T> largest_part(const Context&, const MatrixView<const T>&, Band);
TILEWORK_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace tilework::linalg
