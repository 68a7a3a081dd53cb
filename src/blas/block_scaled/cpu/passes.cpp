// The passes as loops, which the compiler turns into SIMD code.
#include "blas/block_scaled/passes.hpp"

#include <tilework/runtime/parallel.hpp>

#include "runtime/cpu/simd.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilework::HWY_NAMESPACE {
namespace {

using namespace blas;

template <class Pass>
[[gnu::flatten]] HWY_NOINLINE void run_rows(const Pass& given, Range rows, Index cols, Index width) {
  const Pass pass = given;  // A store of a code could otherwise change it.
  for (Index i = rows.first; i < rows.end(); ++i) {
    for (Index j = 0, block = 0; j < cols; j += width, ++block) pass(i, {j, std::min(width, cols - j)}, block);
  }
}

template <class Pass>
void run(const Context& context, const Pass& pass, Indices<2> extents, Index width) {
  constexpr Index elements_per_task = 16 * kib;
  const Index rows = extents[0];
  const Index cols = extents[1];
  const int threads = threads_for(context, static_cast<double>(rows * cols), elements_per_task);
  parallel_for_blocks(threads, rows, divide_up(elements_per_task, cols), [&](Index first, Index count) {
    run_rows(pass, {first, count}, cols, width);
  });
}

constexpr BlockScaledKernels block_scaled_kernels{run, run, run, run};

}  // namespace
}  // namespace tilework::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

TILEWORK_PROVIDE_KERNELS(blas::BlockScaledKernels, HWY_NAMESPACE::block_scaled_kernels);
