#include <fmt/format.h>

#include <tilework/linalg/cholesky.hpp>

#include "support/oracle.hpp"

namespace tilework::test {
namespace {

template <class T>
class Cholesky : public testing::Test {};
TYPED_TEST_SUITE(Cholesky, Scalars);

TYPED_TEST(Cholesky, FactorsEitherTriangleAndLeavesTheOther) {
  using T = TypeParam;
  for_each_trial(100, [](const Context& context, Dice& dice) {
    const Index n = dice.extent(dice.one_in(8) ? 330 : 75);
    const Matrix<T> a = positive_definite<T>(n, dice);
    const Triangle triangle = dice.pick({Triangle::lower, Triangle::upper});
    const T outside = dice.pick<Real<T>>({nan<T>, 7});
    const Scattered<T> work(dense(Triangular<const T>{a.view(), triangle}, outside), dice);
    for (Index i = 0; i < n; ++i) work.view()(i, i) += scalar<T>(0, 5);  // To be ignored.
    const Triangular<T> factor{work.view(), triangle};
    SCOPED_TRACE(work.description());

    ASSERT_TRUE(cholesky_factor(context, factor).ok());
    const Matrix<T> l = triangle == Triangle::lower ? dense(factor) : dense(factor.adjoint());
    EXPECT_LE(distance(product(l, l.adjoint()), a), tolerance<T> * norm(a));
    EXPECT_TRUE(equal(work, dense(factor, outside)));
    EXPECT_TRUE(work.gaps_are_untouched());

    const Matrix<T> b = random_values<T>(n, dice.extent(30), dice);
    const Scattered<T> x(b, dice);
    cholesky_solve(context, factor, x);
    EXPECT_LT(solve_error(a, x, b), tolerance<T>);
    EXPECT_LT(solve_error(a, cholesky_inverse(context, factor), identity<T>(n)), tolerance<T>);
  });
}

TYPED_TEST(Cholesky, ReportsTheFirstPivotThatIsNotPositive) {
  using T = TypeParam;
  for_each_trial(30, [](const Context& context, Dice& dice) {
    const Index n = dice.between(1, 260);
    const Index first = dice.between(0, n - 1);
    Matrix<T> a = positive_definite<T>(n, dice);
    for (const Index i : {first, dice.between(first, n - 1)}) a(i, i) = dice.pick<Real<T>>({0, -1, nan<T>});
    const auto factored = cholesky(context, a);
    EXPECT_EQ(factored.outcome().status(), Status::not_positive_definite);
    EXPECT_EQ(factored.outcome().index(), first);
    EXPECT_THAT([&] { factored.solve(a); },
                refuses<NumericalError>(fmt::format("pivot {} is not positive", first + 1)));
  });
}

TYPED_TEST(Cholesky, RecoversAnExactFactorFromSubnormalToHuge) {
  using T = TypeParam;
  using Limits = std::numeric_limits<Real<T>>;
  for_each_trial(12, [](const Context& context, Dice& dice) {
    const Index n = dice.between(1, 90);
    const int exponent = dice.pick({0, Limits::min_exponent / 2 - 6, Limits::max_exponent / 2 - 6});
    const Matrix<T> l =
        scaled(dense(lower(random_values<T>(n, n, dice, 1), Diagonal::unit)), std::ldexp(Real<T>{1}, exponent));
    EXPECT_TRUE(equal(copy_of(cholesky(context, product(l, l.adjoint())).factor().matrix), l));
  });
}

TYPED_TEST(Cholesky, GivesTheKnownDeterminantAndConditionOfTheSecondDifference) {
  using T = TypeParam;
  for_each_trial(1, [](const Context& context, Dice&) {
    const auto factored = cholesky(context, tabulate<T>(99, 99, [](Index i, Index j) {
                                     return T(i == j ? 2 : std::abs(i - j) == 1 ? -1 : 0);
                                   }));
    constexpr double condition = 100 * 100 / 2.0;
    EXPECT_NEAR(factored.condition(), condition, tolerance<T> * condition * condition);
    EXPECT_NEAR(factored.log_determinant().log_abs, std::log(100), tolerance<T> * 99);
    EXPECT_EQ(factored.log_determinant().sign, T{1});
  });
}

TYPED_TEST(Cholesky, GivesTheSameBitsOnAnyThreads) {
  Dice dice(1);
  for (const Index n : {150, 531}) {
    const auto a = positive_definite<TypeParam>(n, dice);
    for (const Triangle triangle : {Triangle::lower, Triangle::upper}) {
      expect_same_on_any_threads([&](const Context& context) {
        auto work = copy_of(a);
        EXPECT_TRUE(cholesky_factor(context, Triangular<TypeParam>{work.view(), triangle}).ok());
        return work;
      });
    }
  }
}

TEST(CholeskyChecks, RefuseWrongShapes) {
  EXPECT_THAT([] { cholesky(Matrix<double>(3, 2)); }, refuses("3×2, but must be square"));
  EXPECT_THAT([] { cholesky(identity<double>(3)).solve(Vector<double>(2)); }, refuses("3×3"));
}

}  // namespace
}  // namespace tilework::test
