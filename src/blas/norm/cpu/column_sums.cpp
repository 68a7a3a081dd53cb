#include "blas/norm/column_sizes.hpp"
#include "runtime/cpu/simd.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilework::HWY_NAMESPACE {
namespace {

using namespace blas;

/// |x| for each element; a complex one has it in both of its lanes.
template <Scalar T>
HWY_INLINE Vec<T> absolute(Vec<T> x) {
  const Vec<T> own = hn::Abs(x);
  if constexpr (ComplexScalar<T>) {
    // large·√(1 + (small/large)²) cannot overflow early. Adding the parts instead keeps zeros, infinities and NaNs.
    const Vec<T> other = swap_parts(own);
    const Vec<T> large = hn::Max(own, other);
    const Vec<T> ratio = hn::Div(hn::Min(own, other), large);
    const Vec<T> length = hn::Mul(large, hn::Sqrt(hn::MulAdd(ratio, ratio, broadcast<Real<T>>(1))));
    const Vec<T> sum = hn::Add(own, other);
    return hn::IfThenElse(hn::Or(hn::IsNaN(length), hn::IsNaN(sum)), sum, length);
  }
  return own;
}

/// Up to a vector's worth of elements from position `i` on, padded with zeros.
template <Scalar T>
HWY_INLINE Vec<T> load_from(const VectorView<const T>& x, Index i) {
  if (x.stride(0) == 1) return load_up_to(x.data() + i, x.size() - i);
  T gathered[lanes<T>]{};
  for (Index lane = 0; lane < std::min(lanes<T>, x.size() - i); ++lane) gathered[lane] = *x.pointer(i + lane);
  return load(gathered);
}

template <Scalar T>
void add_column_sums(const MatrixView<const T>& a, Real<T>* sums) {
  T lane_sums[lanes<T>];
  if (std::abs(a.row_stride()) <= std::abs(a.col_stride()) || a.cols() == 1) {
    for (Index j = 0; j < a.cols(); ++j) {
      const VectorView<const T> column = a.col(j);
      Vec<T> sum = zero<T>();
      for (Index i = 0; i < a.rows(); i += lanes<T>) sum = hn::Add(sum, absolute<T>(load_from(column, i)));
      store(sum, lane_sums);
      for (const T& part : lane_sums) sums[j] += std::real(part);
    }
    return;
  }
  constexpr Index streams = 8;
  for (Index first = 0; first < a.rows(); first += streams) {
    const Index last = std::min(first + streams, a.rows());
    for (Index j = 0; j < a.cols(); j += lanes<T>) {
      Vec<T> sum = zero<T>();
      for (Index i = first; i < last; ++i) sum = hn::Add(sum, absolute<T>(load_from(a.row(i), j)));
      store(sum, lane_sums);
      for (Index lane = 0; lane < std::min(lanes<T>, a.cols() - j); ++lane)
        sums[j + lane] += std::real(lane_sums[lane]);
    }
  }
}

}  // namespace
}  // namespace tilework::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#define PROVIDE(T) TILEWORK_PROVIDE_KERNELS(blas::ColumnSumKernels<T>, {HWY_NAMESPACE::add_column_sums<T>});
TILEWORK_FOR_EACH_SCALAR(PROVIDE)
