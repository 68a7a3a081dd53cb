// The trials of blas/trials.hpp on a GPU. The shapes are just large enough to cross tiles and go round each ring.
#include <future>

#include <tilework/array/random.hpp>
#include <tilework/blas/custom_epilogue.hpp>

#include "blas/trials.hpp"
#include "gpu/devices.hpp"

namespace tilework::test {
namespace {

using enum NumberFormat;
using GpuProducts = OnGpu;

/// A real GPU has time for more.
constexpr unsigned repeats = TILEWORK_EMULATED ? 1 : 8;

Indices<3> small_shape(Dice& dice) { return {dice.extent(70), dice.extent(70), dice.extent(70)}; }

/// Each kernel once, with the first types that it takes.
std::vector<Inputs> distinct_kernels(const Context& context) {
  std::vector<Inputs> found;
  for (const Inputs& inputs : every_kernel(context)) {
    const auto held_as = [](const Inputs& x) {
      if (x.kernel.starts_with("fma")) return *sum_format(x.a, x.b);
      return x.kernel.starts_with("wgmma") && is_float8(x.a) ? e4m3 : detail::staged_format(x.a, x.b);
    };
    const auto is_same = [&](const Inputs& x) { return x.kernel == inputs.kernel && held_as(x) == held_as(inputs); };
    if (std::ranges::none_of(found, is_same)) found.push_back(inputs);
  }
  return found;
}

TEST_F(GpuProducts, AreExactWithEveryKernelForEveryPairOfTypes) {
  for_each_gpu_trial(repeats, [](const Context& context, Dice& dice) {
    for (const Inputs& inputs : every_kernel(context)) try_product(context, dice, inputs, small_shape(dice));
  });
}

TEST_F(GpuProducts, AreExactWithEveryKernelAcrossTilesAndStages) {
  for_each_gpu_trial(repeats, [](const Context& context, Dice& dice) {
    for (const Inputs& inputs : distinct_kernels(context)) {
      const Index depth =
          128 / element_size(inputs.kernel.starts_with("fma") ? *sum_format(inputs.a, inputs.b) : inputs.a);
      const Index stages = inputs.kernel.starts_with("wgmma") ? 7 : 5;
      try_product(context, dice, inputs, {dice.between(129, 140), dice.between(129, 140), dice.between(1, depth)});
      try_product(context, dice, inputs,
                  {dice.between(20, 64), dice.between(20, 64), stages * depth + dice.between(1, depth)});
    }
  });
}

TEST_F(GpuProducts, FinishAlignedOutputsWithEveryKernel) {
  for_each_gpu_trial(2 * repeats, [](const Context& context, Dice& dice) {
    const auto any_side = [&] { return 8 * dice.between(4, 12) + (dice.one_in(4) ? dice.between(1, 7) : 0); };
    for (const Inputs& inputs : distinct_kernels(context))
      try_aligned_output(context, dice, inputs, {any_side(), any_side(), 8}, dice.pick({1, 1, 2}));
  });
}

// A block that stays for the whole launch carries its pipeline and its stores from job to job.
TEST_F(GpuProducts, TakeMoreTilesThanThereAreMultiprocessors) {
  for_each_gpu_trial(TILEWORK_EMULATED ? 1 : 3, [](const Context& context, Dice& dice) {
    const Index batch = 2 * gpu_info(context.device()).multiprocessors + 1, side = emulated_or_real(16, 40);
    for (const Inputs& inputs : distinct_kernels(context)) {
      if (inputs.kernel.starts_with("wgmma") && (!TILEWORK_EMULATED || inputs.a == bf16))
        try_aligned_output(context, dice, inputs, {side, side, dice.between(1, 70)}, batch);
    }
  });
}

// One more tile than there are multiprocessors would leave the others idle for as long again, so its terms are shared.
TEST_F(GpuProducts, ShareTheTermsOfTheLastTiles) {
  for_each_gpu_trial(emulated_or_real(1, 4), [](const Context& context, Dice& dice) {
    const Index units = gpu_info(context.device()).multiprocessors, depth = dice.between(4400, 4600);
    for (const std::string_view kernel : gemm_kernels(context, bf16, bf16)) {
      if (!kernel.starts_with("wgmma") || (TILEWORK_EMULATED && kernel != "wgmma-256x256")) continue;
      const Index at_once = kernel == "wgmma-256x256" ? units / 2 : units,
                  batch = at_once + at_once / 3 + (at_once < 3 ? 1 : 0);
      try_aligned_output(context, dice, {bf16, bf16, kernel}, {dice.between(5, 9), dice.between(5, 9), depth}, batch);
    }
  });
}

TEST_F(GpuProducts, TakeEachFactorEitherWayRound) {
  const Context context = gpu_context();
  constexpr Index n = 80;
  Dice dice(3);
  for (const Inputs& inputs : distinct_kernels(context)) {
    if (!TILEWORK_EMULATED || inputs.kernel.ends_with("x32") || inputs.kernel.ends_with("x64") ||
        inputs.kernel.ends_with("x256")) {
      for (const int turns : {0, 1, 2, 3}) try_plain_product(context, dice, inputs, n, turns % 2 == 1, turns >= 2);
    }
  }
}

TEST_F(GpuProducts, AreExactWithTheKernelThatTheLibraryPicks) {
  for_each_gpu_trial(12 * repeats, [](const Context& context, Dice& dice) {
    const Inputs inputs = any_inputs(dice);
    try_product(context, dice, inputs,
                dice.pick<Indices<3>>({{1, 105, 107}, {300, 7, 40}, {9, 9, 1100}, {16, 16, 0}, {70, 300, 20}}));
  });
}

TEST_F(GpuProducts, AreExactInBatchesAndGroups) {
  for_each_gpu_trial(8 * repeats, [](const Context& context, Dice& dice) {
    Inputs inputs = any_inputs(dice);
    if (dice.one_in(2)) inputs.kernel = gemm_kernels(context, inputs.a, inputs.b, inputs.tf32).front();
    const Indices<3> tiny{dice.extent(17), dice.extent(17), dice.extent(17)};
    try_product(context, dice, inputs, tiny, dice.extent(12));
    std::vector<Indices<3>> shapes(dice.between(0, 7));
    for (Indices<3>& shape : shapes) shape = dice.one_in(6) ? Indices<3>{16, 16, 0} : small_shape(dice);
    try_group(context, dice, inputs, shapes);
  });
}

TEST_F(GpuProducts, AreExactWithWeights) {
  for_each_gpu_trial(24 * repeats, [](const Context& context, Dice& dice) {
    Inputs inputs = dice.one_in(3) ? any_inputs(dice) : Inputs{dice.pick({f16, bf16, f32}), i8};
    const auto kernels = gemm_kernels(context, inputs.a, inputs.b, inputs.tf32);
    inputs.kernel = kernels[dice.between(0, std::ssize(kernels) - 1)];
    try_weights(context, dice, inputs, {dice.extent(40), dice.extent(70), dice.extent(200)});
  });
}

TEST_F(GpuProducts, Convolve) {
  for_each_gpu_trial(24 * repeats, [](const Context& context, Dice& dice) {
    const Inputs inputs = any_inputs(dice);
    try_convolution(context, dice, inputs, 12);
  });
}

TEST_F(GpuProducts, MultiplyAndUpdateTriangles) {
  for_each_gpu_trial(10 * repeats, [](const Context& context, Dice& dice) {
    for (const auto trial : {try_symmetric_product, try_rank_update, try_triangular}) {
      const Index n = dice.extent(90);
      trial(context, dice, n, dice.extent(20));
    }
  });
  Dice dice(1);
  try_triangular(gpu_context(), dice, 270, 2);
}

TEST_F(GpuProducts, SolveWithWideTrianglesAndManyRightHandSides) {
  for_each_gpu_trial(4 * repeats, [](const Context& context, Dice& dice) {
    try_triangular(context, dice, dice.between(200, 300), dice.between(3, 9));
    try_triangular(context, dice, dice.between(33, 70), 8 * gpu_info(context.device()).multiprocessors + 3);
  });
}

TEST_F(GpuProducts, HaveTheSameBitsAtAnyAddressAndCopyNoMatrixForOneVector) {
  const Context context({.device = Device::gpu(), .scratch = std::pmr::null_memory_resource()});
  constexpr Index n = 100;
  const Matrix<double> a = random_matrix<double>(n, n), x = to_array(context, random_matrix<double>(n, 2));
  std::vector<Matrix<double>> found;
  for (const Index offset : {0, 1}) {
    auto memory = Matrix<double>::zeros({n + 2, n}, context.device());
    const MatrixView<double> there = memory.view().row_range(offset, n);
    copy(gpu_context(), a, there);
    synchronize(context.device());
    found.push_back(to_host(context, matmul(context, there, x)));
  }
  EXPECT_TRUE(std::equal(found[0].data(), found[0].data() + 2 * n, found[1].data()));
}

TEST_F(GpuProducts, HaveAccurateActivations) { check_activations(gpu_context()); }

TEST_F(GpuProducts, RoundToTf32OnlyOnRequest) {
  const Context context = gpu_context();
  Matrix<float> host(64, 64);
  host(0, 0) = 1 + 0x1p-12F;
  const Matrix<float> a = to_array(context, host);
  EXPECT_EQ(to_host(context, matmul(context, a, a))(0, 0), host(0, 0) * host(0, 0));
  if (const auto best = gemm_kernels(context, f32, f32, true).front(); best.starts_with("mma")) {
    EXPECT_EQ(to_host(context, matmul(context, a, a, {.tf32 = true, .kernel = best}))(0, 0), 1);
    EXPECT_THAT([&] { matmul(context, a, a, {.kernel = best}); }, refuses("for these inputs gpu:0 has fma"));
  }
}

TEST_F(GpuProducts, MayBeTheFirstThingThatAThreadDoes) {
  const Context context = gpu_context();
  const Matrix<double> a = to_array(context, Matrix<double>::from_rows({{1, 2}, {3, 4}}));
  auto c = Matrix<double>::zeros({2, 2}, context.device());
  const std::string_view kernel = gemm_kernels(context, f64, f64).front();
  std::async(std::launch::async, [&] { gemm(context, a, a, c, {.kernel = kernel}); }).get();
  EXPECT_EQ(to_host(context, c)(1, 0), 15);
}

TEST_F(GpuProducts, CanBeRecordedAsAGroup) {
  if (gpu_back_end() == "hip") GTEST_SKIP() << "older versions cannot keep pooled memory in a graph";
  const Context context = gpu_context();
  const Matrix<float> a = to_array(context, Matrix<float>::from_rows({{2}}));
  auto c = Matrix<float>::zeros({1, 2}, context.device());
  const Graph graph(context, [&] {
    gemm_grouped(context, std::array<GemmCall, 2>{{{a, a, c.view().col(0), {.beta = 1}},
                                                   {a, a, c.view().col(1), {.alpha = 3, .beta = 1}}}});
  });
  graph.launch();
  graph.launch();
  EXPECT_THAT(Workspace(context).get(c.view().row(0)), testing::ElementsAre(8, 24));
}

TEST_F(GpuProducts, RefuseWhatCannotRunThere) {
  const Context context = gpu_context();
  const auto a = Matrix<float>::zeros({2, 2}, context.device());
  auto c = Matrix<float>::zeros({2, 2}, context.device());
  EXPECT_THAT([&] { gemm(context, a, a, c, {}, [](float x, Index, Index) { return x; }); },
              refuses("only if nvcc or hipcc compiles it"));
  EXPECT_THAT([&] { gemm(context, a, Weights(default_context(), Matrix<float>(2, 2)), c); },
              refuses("but the context runs on gpu:0"));
  EXPECT_THAT([&] { gemm(context, a, a, c, {.bias = Vector<float>(2)}); }, refuses("bias is on cpu"));
}

}  // namespace
}  // namespace tilework::test
