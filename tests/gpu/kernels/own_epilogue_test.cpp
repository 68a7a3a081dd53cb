// A user's functor, compiled into the product's kernels in the user's own file.
#include <tilework/blas/custom_epilogue.hpp>

#include "gpu/devices.hpp"

namespace tilework::test {
namespace {

using GpuOwnEpilogue = OnGpu;

/// As in attention, where a position may not see later ones.
struct CausalMask {
  float hidden;

  constexpr float operator()(float x, Index row, Index col) const { return col > row ? hidden : x; }
};

TEST_F(GpuOwnEpilogue, SeesEachPositionInEveryKernel) {
  constexpr Index m = 37, n = 21, k = 160;
  const Context context = gpu_context();
  Dice dice(1);
  Matrix<Half> a(m, k), b(k, n);
  for (Matrix<Half>* x : {&a, &b}) std::generate_n(x->data(), x->size(), [&] { return Half(dice.between(-3, 3)); });
  const Matrix<Half> left = to_array(context, a), right = to_array(context, b);
  for (const std::string_view kernel : gemm_kernels(context, NumberFormat::f16, NumberFormat::f16)) {
    const bool by_rows = dice.one_in(2);
    auto storage = Vector<float>::zeros({m * n}, context.device());
    const auto c = (by_rows ? row_major<float> : column_major<float>)(storage.data(), m, n, -1, context.device());
    gemm(context, left, right, c, {.alpha = 2, .split_k = dice.pick({1, 2}), .kernel = kernel}, CausalMask{-99});
    const Matrix<float> found = to_host(context, c);
    for (Index e = 0; e < m * n; ++e) {
      float sum = 0;
      for (Index p = 0; p < k; ++p) sum += a(e % m, p) * b(p, e / m);
      ASSERT_EQ(found(e % m, e / m), e / m > e % m ? -99 : 2 * sum) << kernel << " at " << e;
    }
  }
}

}  // namespace
}  // namespace tilework::test
