// The passes with a thread for each row of a block, or where that is not needed, for each few elements.
#include "blas/block_scaled/passes.hpp"

#include <tilework/simt/launch.hpp>

namespace tilework::blas {
namespace {

template <class Pass>
struct Runs {
  Pass pass;
  Index cols, length;
  simt::Divisor across, width;

  TILEWORK_DEVICE void operator()(Index run) const {
    const Index i = across.divide(run);
    const Range some{run * length, std::min(length, cols - run * length)};
    Index within = some.first;
    pass(i, some, width.divide(within));
  }
};

}  // namespace

template <class Pass>
void run_pass_on_gpu(const Context& context, const Pass& pass, Indices<2> extents, Index width) {
  const Index length = std::same_as<Pass, MeasureRuns> || std::same_as<Pass, ChooseScales> ? width : 8;
  const Index across = divide_up(extents[1], length);
  simt::for_each(context, extents[0] * across,
                 Runs<Pass>{pass, extents[1], length, simt::Divisor(across), simt::Divisor(width)});
}

TILEWORK_INSTANTIATE_FOR(run_pass_on_gpu, MeasureRuns)
TILEWORK_INSTANTIATE_FOR(run_pass_on_gpu, ChooseScales)
TILEWORK_INSTANTIATE_FOR(run_pass_on_gpu, EncodeRuns)
TILEWORK_INSTANTIATE_FOR(run_pass_on_gpu, DecodeRuns)

}  // namespace tilework::blas
