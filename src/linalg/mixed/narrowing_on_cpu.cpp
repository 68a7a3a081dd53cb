#include <tilework/runtime/parallel.hpp>

#include "linalg/mixed/narrowing.hpp"

namespace tilework::linalg {
namespace {

template <DoubleScalar T, class S = Single<T>>
Narrowed narrow_matrix(const Context& context, const MatrixView<const T>& a, const MatrixView<S>& narrow, Band band,
                       Updates /*precision*/) {
  constexpr Index side = 64;  // So that rows too are read in whole cache lines.
  std::atomic<bool> fits = true;
  parallel_for_blocks(detail::usable_threads(context), a.cols(), side, [&](Index first, Index count) {
    const Index stretch = a.row_stride() == 1 ? a.rows() : side;
    for (Index top = 0; top < a.rows(); top += stretch) {
      for (Index j = first; j < first + count; ++j) {
        const Index end = std::min(top + stretch, a.rows());
        for (Index i = std::max(top, j + band.lowest); i < end; ++i) narrow(i, j) = static_cast<S>(a(i, j));
      }
    }
    if (!std::isfinite(largest_part<S>(narrow.col_range(first, count), band.from(0, first)))) fits = false;
  });
  return {fits, {}, {}};
}

}  // namespace

template <DoubleScalar T>
constinit const NarrowingKernels<T> NarrowingKernels<T>::on_cpu{narrow_matrix<T>};

template const NarrowingKernels<double> NarrowingKernels<double>::on_cpu;
template const NarrowingKernels<std::complex<double>> NarrowingKernels<std::complex<double>>::on_cpu;

}  // namespace tilework::linalg
