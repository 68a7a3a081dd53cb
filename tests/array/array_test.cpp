#include <tilework/array/random.hpp>

#include "support/oracle.hpp"

namespace tilework::test {
namespace {

TEST(View, SelectsTheElementsThatItsNameSays) {
  using M = Matrix<double>;
  const std::array<double, 8> stored{1, 2, 3, 0, 4, 5, 6, 0};
  const auto a = row_major(stored.data(), 2, 3, 4);
  EXPECT_TRUE(equal(a, M::from_rows({{1, 2, 3}, {4, 5, 6}})));
  EXPECT_TRUE(equal(a.transposed(), M::from_rows({{1, 4}, {2, 5}, {3, 6}})));
  EXPECT_TRUE(equal(a.reversed(1), M::from_rows({{3, 2, 1}, {6, 5, 4}})));
  EXPECT_TRUE(equal(a.block(1, 1, 1, 2), M::from_rows({{5, 6}})));
  EXPECT_TRUE(equal(a.split(1).top_right, M::from_rows({{2, 3}})));
  EXPECT_TRUE(equal(a.row(1), Vector<double>::from_values({4, 5, 6})));
  EXPECT_TRUE(equal(a.diagonal(), Vector<double>::from_values({1, 5})));
}

TEST(View, StaysConjugatedInItsParts) {
  using T = std::complex<double>;
  const auto a = Matrix<T>::from_rows({{{1, 2}, {3, 4}}});
  EXPECT_EQ(a.adjoint().col(0)(1), T(3, -4));
  EXPECT_EQ(a.adjoint().adjoint()(0, 1), T(3, 4));
}

TEST(Array, StartsAsZerosAndIsEmptyOnceMoved) {
  for (const Index n : {3, 700}) {
    Matrix<double> a(n, n);
    const Matrix<double> moved = std::move(a);
    EXPECT_EQ(norm(moved), 0);
    EXPECT_TRUE(a.empty());  // NOLINT(bugprone-use-after-move)
  }
}

TEST(Array, RefusesShapesThatCannotExist) {
  EXPECT_THAT([] { Matrix<double>(-1, 2); }, refuses("-1×2"));
  EXPECT_THAT([] { Matrix<double>(Index{1} << 40, Index{1} << 40); }, testing::Throws<OutOfMemory>());
  EXPECT_THAT([] { Matrix<double>::from_rows({{1, 2}, {3}}); }, refuses("one length"));
}

TEST(FillRandom, DependsOnPositionAndSeedAlone) {
  using T = std::complex<float>;
  const Matrix<T> large = random_matrix<T>(400, 400, 7);
  for_each_trial(6, [&](const Context& context, Dice& dice) {
    const Scattered<T> a(Matrix<T>(300, dice.extent(400)), dice);
    fill_random(context, a, 7);
    EXPECT_TRUE(same_bits(a, large.view().block(0, 0, 300, a.view().cols())));
  });
  EXPECT_FALSE(same_bits(random_matrix<T>(400, 400, 8), large));
}

TEST(FillRandom, IsUniformAndUncorrelated) {
  const Matrix<double> a = random_matrix<double>(20000, 4);
  const Matrix<double> covariance = scaled(product(a.transposed(), a), 3.0 / 20000);
  EXPECT_LT(distance(covariance, identity<double>(4)), 0.06);
  EXPECT_TRUE(std::all_of(a.data(), a.data() + a.size(), [](double x) { return -1 <= x && x < 1; }));
}

}  // namespace
}  // namespace tilework::test
