// Products of every type, with epilogues, batches, weights, convolutions and triangles.
#include <tilework/blas/custom_epilogue.hpp>

#include "blas/trials.hpp"
#include "support/oracle.hpp"

namespace tilework::test {
namespace {

using enum NumberFormat;

Indices<3> small_shape(Dice& dice) { return {dice.extent(70), dice.extent(30), dice.extent(dice.pick({40, 40, 300}))}; }

/// These cross each kind of block: of rows, of columns and of terms.
Indices<3> large_shape(Dice& dice) {
  auto shape = dice.pick<Indices<3>>(
      {{140, 20, 1100}, {20, 110, 1100}, {1, 200, 600}, {200, 2, 600}, {9, 9, 9000}, {600, 100, 3}, {70, 18, 4200}});
  for (Index& extent : shape) extent += dice.between(0, extent / 4);
  return shape;
}

TEST(Products, AreExactWithEveryKernelForEveryPairOfTypes) {
  for_each_trial(6, [](const Context& context, Dice& dice) {
    for (const Inputs& inputs : every_kernel(context)) try_product(context, dice, inputs, small_shape(dice));
  });
}

TEST(Products, AreExactAcrossBlocks) {
  for_each_trial(30, [](const Context& context, Dice& dice) {
    const Inputs inputs = any_inputs(dice);
    try_product(context, dice, inputs, large_shape(dice));
  });
}

TEST(Products, AreExactInBatchesAndGroups) {
  for_each_trial(40, [](const Context& context, Dice& dice) {
    const Inputs inputs = any_inputs(dice);
    const Indices<3> tiny{dice.extent(17), dice.extent(17), dice.extent(17)};
    try_product(context, dice, inputs, tiny, dice.extent(dice.pick({5, 5, 300})));
    std::vector<Indices<3>> shapes(dice.between(0, 5));
    for (Indices<3>& shape : shapes) shape = dice.one_in(6) ? Indices<3>{16, 16, 0} : small_shape(dice);
    try_group(context, dice, inputs, shapes);
  });
}

TEST(Products, AreExactWithWeights) {
  for_each_trial(90, [](const Context& context, Dice& dice) {
    const Inputs inputs = dice.one_in(2) ? any_inputs(dice) : Inputs{dice.pick({f16, bf16, f32}), i8};
    try_weights(context, dice, inputs, dice.one_in(8) ? large_shape(dice) : small_shape(dice));
  });
}

TEST(Products, TakeOneRowOfHalvesAtOddAddresses) {
  for_each_trial(8, [](const Context& context, Dice& dice) { try_product(context, dice, {f16, f16}, {1, 105, 107}); });
}

TEST(Products, HaveAccurateActivations) {
  for (const Isa isa : available_isas()) check_activations(Context({.isa = isa}));
}

TEST(Products, GiveTheSameBitsOnAnyThreads) {
  Dice dice(1);
  const auto narrow = [&](Index rows, Index cols) {
    return tabulate<BFloat16>(rows, cols, random_values<float>(rows, cols, dice).view());
  };
  for (const Indices<3> shape : {Indices<3>{150, 130, 2300}, {5, 7, 20000}}) {
    const Matrix<BFloat16> a = narrow(shape[0], shape[2]), b = narrow(shape[2], shape[1]);
    for (const int split_k : {0, 3}) {
      expect_same_on_any_threads([&](const Context& context) {
        return matmul(context, a, b, {.activation = Activation::gelu, .split_k = split_k});
      });
    }
  }
}

TEST(Products, AddTheirPartialSumsInOrder) {
  // The parts are 2²⁴, 1 + 1 and −2²⁴. In one chain each 1 would be lost.
  Matrix<float> a(1, 384), b = tabulate<float>(384, 1, [](Index, Index) { return 1; });
  a(0, 0) = 0x1p24F;
  a(0, 128) = a(0, 129) = 1;
  a(0, 256) = -0x1p24F;
  EXPECT_EQ(matmul(a, b, {.split_k = 3})(0, 0), 2);
  EXPECT_EQ(matmul(a, b, {.split_k = 1})(0, 0), 0);
}

TEST(Products, SumIntegersExactlyAndSaturateWhenNarrowing) {
  const Matrix<std::int8_t> a = tabulate<std::int8_t>(2, 100001, [](Index i, Index) { return i == 0 ? -128 : 127; });
  for_each_trial(1, [&](const Context& context, Dice&) {
    for (const std::string_view kernel : gemm_kernels(context, i8, i8)) {
      const Matrix<std::int32_t> c = matmul(context, a, a.transposed(), {.alpha = -1, .kernel = kernel});
      EXPECT_THAT((std::array{c(0, 0), c(0, 1), c(1, 1)}),
                  testing::ElementsAre(-16384 * 100001, 16256 * 100001, -16129 * 100001));
      const Matrix<std::int8_t> narrow = matmul<std::int8_t>(context, a, a.transposed(), {.kernel = kernel});
      EXPECT_THAT((std::array{narrow(0, 0), narrow(0, 1)}), testing::ElementsAre(127, -128));
    }
  });
}

TEST(Products, CallAFunctorOnceWithEachPosition) {
  for_each_trial(12, [](const Context& context, Dice& dice) {
    const auto [m, n, k] = small_shape(dice);
    const Matrix<float> a = random_values<float>(m, k, dice, 4), b = random_values<float>(k, n, dice, 4);
    const Scattered<float> c(Matrix<float>(m, n), dice);
    std::atomic<Index> calls = 0;
    gemm(context, a, b, c, {.activation = Activation::relu, .split_k = dice.pick({0, 2})},
         [&](float x, Index i, Index j) {
           ++calls;
           return x + static_cast<float>(100 * i - j);
         });
    const Matrix<float> ab = product(a, b);
    EXPECT_TRUE(equal(c, tabulate<float>(m, n, [&](Index i, Index j) {
                        return std::max(ab(i, j), 0.0F) + static_cast<float>(100 * i - j);
                      })));
    EXPECT_EQ(calls, m * n);
  });
}

TEST(Convolutions, AreExact) {
  for_each_trial(70, [](const Context& context, Dice& dice) {
    const Inputs inputs = any_inputs(dice);
    try_convolution(context, dice, inputs, dice.one_in(10) ? 150 : 12);
  });
}

TEST(Triangles, MultiplyAndUpdateExactly) {
  for_each_trial(30, [](const Context& context, Dice& dice) {
    for (const auto trial : {try_symmetric_product, try_rank_update, try_triangular}) {
      const Index n = dice.extent(dice.pick({40, 40, 40, 280}));
      trial(context, dice, n, dice.extent(n > 100 ? 10 : 70));
    }
    if (dice.one_in(6)) try_rank_update(context, dice, dice.between(1, 12), 5000);
  });
}

TEST(ProductChecks, NameWhatToChange) {
  const Context& context = default_context();
  const Matrix<Half> a(3, 4), b(4, 2);
  Matrix<float> c(3, 2);
  const auto with = [&](const GemmOptions& options) { return [&, options] { gemm(context, a, b, c, options); }; };
  const Vector<float> three(3);
  Matrix<double> wide(3, 2);
  EXPECT_THAT([&] { gemm(context, AnyMatrix(a), Matrix<BFloat16>(4, 2), c); },
              refuses("gemm: f16 cannot be multiplied by bf16"));
  EXPECT_THAT([&] { gemm(context, AnyMatrix(a), b, wide); },
              refuses("f16 times f16 is summed in f32, which cannot be stored as f64"));
  EXPECT_THAT(with({.bias = three}), refuses("bias is 1×3, but must broadcast to 3×2"));
  EXPECT_THAT(with({.row_scales = c}), refuses("row_scales is 3×2, but must broadcast to 3×1"));
  EXPECT_THAT(with({.bias = c}), refuses("c overlaps bias"));
  EXPECT_THAT(with({.alpha = {0, 1}}), refuses("alpha and beta must be real"));
  EXPECT_THAT(with({.lowest = 1, .highest = 0}), refuses("must be in order"));
  EXPECT_THAT(with({.split_k = -1}), refuses("split_k is -1"));
  EXPECT_THAT(with({.kernel = "dot-i8"}), refuses("the kernel is 'dot-i8', but for these inputs cpu has fma"));
  EXPECT_THAT([&] { gemm(context, Array<Half, 3>(3, 4, 2), b, c); },
              refuses("a is 3×4×2 and c is 3×2, but an input must be one matrix"));
  const Matrix<std::complex<float>> z(2, 2);
  EXPECT_THAT([&] { matmul(z, z, {.activation = Activation::relu}); }, refuses("only real numbers can be activated"));
  static_assert(!Multipliable<Half, BFloat16, float> && !Multipliable<float, float, std::int32_t>);
}

TEST(ProductChecks, FindOverlapsAmongPointersAndGroups) {
  const Context& context = default_context();
  const Matrix<float> a(2, 2);
  Matrix<float> big(4, 4);
  const auto into = [&](const std::vector<float*>& places) {
    return [&, places] {
      gemm(context, AnyMatrix(a), a, pointer_batch(vector_view(places.data(), std::ssize(places)), {2, 2}, {1, 4}));
    };
  };
  EXPECT_NO_THROW(into({&big(2, 2), &big(0, 0), &big(2, 0), &big(0, 2)})());
  EXPECT_THAT(into({&big(0, 0), &big(2, 2), &big(1, 0)}), refuses("c[0] overlaps c[2]"));
  EXPECT_THAT(into({&big(0, 0), nullptr}), refuses("pointer 1 of c is null"));
  const auto [c11, c12, c21, c22] = big.view().split(2);
  EXPECT_THAT(([&, c11 = c11, c21 = c21] {
                gemm_grouped(context, std::array<GemmCall, 2>{{{a, a, c11}, {a, c11, c21}}});
              }),
              refuses("c of product 0 overlaps b of product 1"));
  EXPECT_THAT(([&, c11 = c11] {
                gemm_grouped(context, std::array<GemmCall, 2>{{{a, a, c11}, {a, a, big}}});
              }),
              refuses("gemm_grouped: product 1: a is 2×2 and c is 4×4"));
}

TEST(ProductChecks, CoverWeightsAndConvolutions) {
  const Context& context = default_context();
  Matrix<std::int8_t> b(16, 2);
  Matrix<float> scales(2, 2), c(1, 2);
  b(3, 1) = 8;
  EXPECT_THAT([&] { Weights(context, b, {.scales = scales, .bits = 4}); },
              refuses("b(3, 1) is 8, but 4 bits hold only -8 to 7"));
  EXPECT_THAT([&] { Weights(context, b, {.scales = scales, .group_size = 16}); },
              refuses("groups of 16 do not cut into the 2"));
  EXPECT_THAT([&] { Weights(context, b, {.bits = 4}); }, refuses("need scales"));
  EXPECT_THAT([&] { gemm(context, Matrix<Half>(1, 16), Weights(context, b), c); },
              refuses("must be packed with scales"));
  const Matrix<std::int8_t> many(1024, 1024);
  EXPECT_EQ(Weights(context, many, {.scales = Matrix<float>(8, 1024), .bits = 4}).bytes(),
            1024 * 1024 / 2 + 8 * 1024 * 4);

  const Array<float, 4> input(4, 5, 5, 1), filters(4, 3, 3, 6);
  Array<float, 4> output(6, 5, 5, 1);
  EXPECT_THAT([&] { convolve(context, input, filters, output); },
              refuses("convolve: output is 6×5×5×1, but must be 6×3×3×1"));
  EXPECT_THAT([&] { convolve(context, input, filters, output, {.groups = 2}); }, refuses("the input has 4 channels"));
  EXPECT_THAT(
      [&] {
        convolve(context, input, filters, output, {.dilation = {3, 1}});
      },
      refuses("a filter spans 7 pixels"));
  EXPECT_THAT([&] { convolve(context, input, filters, output, {.stride = {0, 1}}); }, refuses("a stride is 0"));
}

}  // namespace
}  // namespace tilework::test
