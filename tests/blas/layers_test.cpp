// The C++ spellings of what tests/python checks at length, on cases that can be worked by hand.
#include <tilework/blas/attention.hpp>
#include <tilework/blas/block_scaled.hpp>
#include <tilework/blas/convolution.hpp>

#include "support/checks.hpp"

namespace tilework::test {
namespace {

using testing::ElementsAre;

TEST(Layers, GateUnsignedAndBlockScaledWeights) {
  const Context& context = default_context();
  const auto x = Matrix<float>::from_rows({{1, 2}});
  const auto scales = Vector<float>::from_values({0.5F, 2});
  const auto zero_points = Vector<std::uint8_t>::from_values({200, 1});
  const Weights gate(context, Matrix<std::uint8_t>::from_rows({{202, 0}, {201, 0}}),
                     {.scales = scales, .zero_points = zero_points});
  const BlockScaled codes = quantize(context, Matrix<float>::from_rows({{1, 6}, {-3, 4}}), BlockFormat::mxfp4);
  const Weights up = Weights::deserialize(context, Weights(context, codes.transposed()).serialize(context));
  Matrix<float> y(1, 2);
  gemm_gated(context, x, gate, up, y, {});
  EXPECT_THAT(std::vector(y.data(), y.data() + 2), ElementsAre(2 * 13, -6 * 5));
}

TEST(Layers, ReduceEachProductOfABatch) {
  Array<double, 3> a(1, 2, 2), c(1, 2, 2);
  std::ranges::copy(std::array{1, 2, -3, 4}, a.data());
  Matrix<double> sums(1, 2);
  gemm(default_context(), a, Matrix<double>::from_rows({{1, 0}, {0, 2}}), c,
       {.row_reduction = Reduction{Reducer::sum_of_squares, sums}});
  EXPECT_THAT(std::vector(sums.data(), sums.data() + 2), ElementsAre(1 + 16, 9 + 64));
}

TEST(Layers, ConvolveWithPackedFiltersAndAttend) {
  const Context& context = default_context();
  Array<float, 3> x(1, 3, 1), filters(1, 2, 1), y(1, 4, 1);
  std::ranges::copy(std::array{1, 2, 6}, x.data());
  std::ranges::copy(std::array{-1, 1}, filters.data());
  convolve(context, x, Filters(context, filters), y, {.padding = 1});
  EXPECT_THAT(std::vector(y.data(), y.data() + 4), ElementsAre(1, 1, 4, -6));

  Array<float, 4> zeros(1, 3, 1, 1), values(1, 3, 1, 1), means(1, 3, 1, 1);
  std::ranges::copy(x.elements(), values.data());
  attention(context, zeros, zeros, values, means, {.causal = Causal::from_start});
  EXPECT_THAT(std::vector(means.data(), means.data() + 3), ElementsAre(1, 1.5F, testing::FloatEq(3)));
}

}  // namespace
}  // namespace tilework::test
