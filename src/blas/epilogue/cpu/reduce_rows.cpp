// The loops run along the contiguous axis, and the compiler turns them into SIMD code.
#include <tilework/runtime/parallel.hpp>

#include "blas/epilogue/reductions.hpp"
#include "runtime/cpu/simd.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilework::HWY_NAMESPACE {
namespace {

using namespace blas;

constexpr Index most_totals = 512;

/// totals[k] takes in x[k·stride].
template <Reducer R, class T>
HWY_INLINE void fold_into(double* __restrict totals, const T* __restrict x, Index count, Index stride) {
  constexpr Folding fold{R};
  if (stride == 1) {
    for (Index k = 0; k < count; ++k) totals[k] = fold(totals[k], fold.term(x[k]));
  } else {
    for (Index k = 0; k < count; ++k) totals[k] = fold(totals[k], fold.term(x[k * stride]));
  }
}

template <Reducer R, class T>
HWY_NOINLINE void reduce_block(const MatrixView<const T>& x, const VectorView<T>& result) {
  constexpr Folding fold{R};
  HWY_ALIGN double totals[most_totals];
  if (std::abs(x.row_stride()) < std::abs(x.col_stride())) {
    std::fill_n(totals, x.rows(), fold.identity());
    for (Index j = 0; j < x.cols(); ++j) fold_into<R>(totals, x.pointer(0, j), x.rows(), x.row_stride());
    for (Index i = 0; i < x.rows(); ++i) result(i) = static_cast<T>(totals[i]);
    return;
  }
  const Index chains = std::min<Index>(32, x.cols());
  for (Index i = 0; i < x.rows(); ++i) {
    std::fill_n(totals, chains, fold.identity());
    for (Index j = 0; j < x.cols(); j += chains) {
      fold_into<R>(totals, x.pointer(i, j), std::min(chains, x.cols() - j), x.col_stride());
    }
    result(i) = static_cast<T>(std::accumulate(totals, totals + chains, fold.identity(), fold));
  }
}

template <class T>
void reduce_typed(const Context& context, const AnyMatrix& x, Reducer reducer, const MatrixView<T>& result) {
  using enum Reducer;
  constexpr std::array kernels{reduce_block<sum, T>, reduce_block<sum_of_squares, T>, reduce_block<max, T>,
                               reduce_block<min, T>, reduce_block<max_magnitude, T>};
  constexpr double elements_per_thread = 32 * kib;
  const int threads = threads_for(context, static_cast<double>(x.rows * x.cols * x.count), elements_per_thread);
  const Index height = std::min(round_up(divide_up(x.rows, threads), 16), most_totals);
  const Index blocks = divide_up(x.rows, height);
  parallel_for(threads, blocks * x.count, [&](Index task) {
    const Index first = task % blocks * height;
    const Index rows = std::min(height, x.rows - first);
    kernels[static_cast<int>(reducer)](x.member(task / blocks).block(first, 0, rows, x.cols).as<const T>(),
                                       result.block(first, task / blocks, rows, 1).col(0));
  });
}

void reduce(const Context& context, const AnyMatrix& x, Reducer reducer, const AnyMatrix& result) {
  if (x.format == NumberFormat::f32) return reduce_typed(context, x, reducer, result.as<float>());
  reduce_typed(context, x, reducer, result.as<double>());
}

}  // namespace
}  // namespace tilework::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

TILEWORK_PROVIDE_KERNELS(blas::RowReductionKernels, blas::RowReductionKernels{HWY_NAMESPACE::reduce});
