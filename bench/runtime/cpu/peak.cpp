#include "../peak.hpp"

#include "runtime/cpu/simd.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilework::HWY_NAMESPACE {
namespace {

double multiply_add(Index rounds) {
  constexpr int chains = 12;  // Enough to cover the latency on every port.
  const Vec<double> factor = broadcast(1 / static_cast<double>(rounds));
  Vec<double> sums[chains];
  for (int i = 0; i < chains; ++i) sums[i] = broadcast<double>(i);
  for (Index round = 0; round < rounds; ++round) {
    TILEWORK_UNROLL_FULLY
    for (Vec<double>& sum : sums) sum = hn::MulAdd(factor, factor, sum);
  }
  for (const Vec<double>& sum : sums) {
    [[maybe_unused]] const volatile double used = hn::GetLane(sum);
  }
  return 2.0 * chains * lanes<double> * static_cast<double>(rounds);
}

}  // namespace
}  // namespace tilework::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

TILEWORK_PROVIDE_KERNELS(PeakKernels, {HWY_NAMESPACE::multiply_add});
