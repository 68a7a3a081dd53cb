#include <fmt/format.h>

#include <tilework/linalg/lu.hpp>

#include "linalg/matrices.hpp"

namespace tilework::test {
namespace {

SCALAR_SUITE(Lu);

template <Scalar T>
void expect_factors_in_place(const Context& context, const Matrix<T>& a, Dice& dice) {
  const Scattered<T> work(a, dice);
  const Scattered<Index> stored_pivots(Matrix<Index>(std::min(a.rows(), a.cols()), 1), dice);
  const VectorView<Index> pivots = stored_pivots.view().col(0);
  SCOPED_TRACE(work.description());
  EXPECT_TRUE(lu_factor(context, work, pivots).ok());
  expect_factors_of(a, lu_factors(work, pivots));
  EXPECT_TRUE(work.gaps_are_untouched() && stored_pivots.gaps_are_untouched());
}

TYPED_TEST(Lu, FactorsAnyShapeWithAnyStrides) {
  for_each_trial(120, [](const Context& context, Dice& dice) {
    const Index most = dice.one_in(8) ? 330 : 100;
    const Index m = dice.extent(most);
    expect_factors_in_place(context, random_values<TypeParam>(m, dice.one_in(2) ? m : dice.extent(most), dice), dice);
  });
}

TYPED_TEST(Lu, FactorsEverySmallSize) {
  for_each_trial(1, [](const Context& context, Dice& dice) {
    for (Index n = 1; n <= 60; ++n) expect_factors_in_place(context, random_values<TypeParam>(n, n, dice), dice);
  });
}

TYPED_TEST(Lu, SolvesWithTheMatrixItsTransposeAndItsAdjoint) {
  using T = TypeParam;
  for_each_trial(40, [](const Context& context, Dice& dice) {
    const Index n = dice.extent(dice.one_in(8) ? 300 : 70);
    const Matrix<T> a = random_values<T>(n, n, dice);
    const Matrix<T> b = random_values<T>(n, dice.extent(40), dice);
    const auto factored = lu(context, a);
    EXPECT_LT(solve_error(a, factored.solve(b), b), tolerance<T>);
    EXPECT_LT(solve_error(a.transposed(), factored.solve(b, Transpose::transpose), b), tolerance<T>);
    const Scattered<T> x(b, dice);
    factored.solve_in_place(x, Transpose::adjoint);
    EXPECT_LT(solve_error(a.adjoint(), x, b), tolerance<T>);
    EXPECT_LT(solve_error(a, factored.inverse(), identity<T>(n)), tolerance<T>);
  });
}

TYPED_TEST(Lu, IsStableOnGradedMatricesAndAtTheEndsOfTheRange) {
  using T = TypeParam;
  using Limits = std::numeric_limits<Real<T>>;
  for_each_trial(9, [](const Context& context, Dice& dice) {
    const Index n = dice.between(2, 100);
    const auto scale = dice.pick<Real<T>>({1, Limits::max() * Limits::epsilon(), Limits::min() / Limits::epsilon()});
    Matrix<T> a = scaled(random_values<T>(n, n, dice), scale);
    for (Index j = 0; j < n && scale == 1; ++j) {
      for (Index i = 0; i < n; ++i) a(i, j) *= std::exp2(static_cast<Real<T>>(-(i + j) % 40));
    }
    const Matrix<T> b = product(a, random_values<T>(n, 5, dice));
    const auto factored = lu(context, a);
    expect_factors_of(a, factored.factors());
    EXPECT_LT(solve_error(a, factored.solve(b), b), tolerance<T>);
  });
}

TYPED_TEST(Lu, ReportsTheFirstZeroPivotAndFactorsAllTheSame) {
  using T = TypeParam;
  for_each_trial(20, [](const Context& context, Dice& dice) {
    const Index n = dice.between(1, 200);
    const Index first = dice.between(0, n - 1);
    Matrix<T> a = random_values<T>(n, n, dice);
    for (const Index j : {first, dice.between(first, n - 1)}) fill(context, a.view().col(j), 0);
    const auto factored = lu(context, a);
    EXPECT_EQ(factored.outcome().status(), Status::singular);
    EXPECT_EQ(factored.outcome().index(), first);
    expect_factors_of(a, factored.factors());
    EXPECT_THAT([&] { factored.solve(a); }, refuses<NumericalError>(fmt::format("pivot {} is zero", first + 1)));
    EXPECT_TRUE(std::isinf(factored.condition()));
  });
}

TYPED_TEST(Lu, FindsEqualRowsExactlySingular) {
  using T = TypeParam;
  for_each_trial(1, [](const Context& context, Dice&) {
    const auto factored = lu(context, tabulate<T>(3, 3, [](Index, Index) { return scalar<T>(0.8909, 0.31); }));
    EXPECT_EQ(factored.outcome().index(), 1);
    EXPECT_EQ(factored.log_determinant().sign, T{0});
    EXPECT_EQ(factored.log_determinant().log_abs, -std::numeric_limits<Real<T>>::infinity());
  });
}

TYPED_TEST(Lu, PassesNansOnWithPivotsInRange) {
  using T = TypeParam;
  for_each_trial(20, [](const Context& context, Dice& dice) {
    const Index n = dice.between(1, 120);
    Matrix<T> a = random_values<T>(n, n, dice);
    a(dice.between(0, n - 1), n / 2) = nan<T>;
    const auto factored = lu(context, a);
    for (Index i = 0; i < n; ++i)
      EXPECT_THAT(factored.factors().pivots(i), testing::AllOf(testing::Ge(i), testing::Lt(n)));
    EXPECT_TRUE(std::isnan(norm(factored.factors().matrix)));
    EXPECT_TRUE(std::isnan(factored.condition()));
  });
}

TYPED_TEST(Lu, DoesNotTakeANanAboveZerosForSingular) {
  using T = TypeParam;
  for (const Index n : {3, 12, 70}) {
    const auto factored = lu(tabulate<T>(n, n, [](Index i, Index j) { return i + j == 0 ? nan<T> : T(i == j); }));
    EXPECT_TRUE(factored.outcome().ok());
    for (Index i = 0; i < n; ++i) EXPECT_EQ(factored.factors().pivots(i), i);
  }
}

TYPED_TEST(Lu, FindsADeterminantBeyondTheRangeOfItsType) {
  using T = TypeParam;
  for_each_trial(10, [](const Context& context, Dice& dice) {
    // A triangle with some rows exchanged.
    const Index n = dice.between(60, 100);
    Matrix<T> a = dense(upper(random_values<T>(n, n, dice)));
    std::complex<double> sign = 1;
    double log_abs = 0;
    for (Index i = 0; i < n; ++i) {
      a(i, i) = (a(i, i) + T(dice.pick({-2.0F, 2.0F}))) * Real<T>{1e9};
      sign *= std::complex<double>(a(i, i) / std::abs(a(i, i)));
      log_abs += std::log(std::abs(a(i, i)));
    }
    for (Index exchanges = dice.between(0, 5); exchanges > 0; --exchanges) {
      for (Index j = 0; j < n; ++j) std::swap(a(exchanges, j), a(n - 2 * exchanges, j));
      sign = -sign;
    }
    const LogDeterminant<T> found = lu(context, a).log_determinant();
    EXPECT_NEAR(found.log_abs, log_abs, tolerance<T> * log_abs);
    EXPECT_LT(std::abs(std::complex<double>(found.sign) - sign), tolerance<T> * static_cast<double>(n));
  });
}

TYPED_TEST(Lu, EstimatesTheConditionFromBelowAtAnyScale) {
  using T = TypeParam;
  for_each_trial(20, [](const Context& context, Dice& dice) {
    const Index n = dice.between(1, 60);
    const Matrix<T> a = random_values<T>(n, n, dice);
    const double exact = norm(a) * norm(lu(context, a).inverse());
    const int exponent = dice.pick({-1, 0, 1}) * (std::numeric_limits<Real<T>>::max_exponent - 30);
    const double estimate = lu(context, scaled(a, std::ldexp(Real<T>{1}, exponent))).condition();
    EXPECT_LE(estimate, 1.01 * exact);
    EXPECT_GE(estimate, exact / 3);
  });
}

TYPED_TEST(Lu, GivesTheSameBitsOnAnyThreads) {
  Dice dice(1);
  for (const Indices<2> shape : {Indices<2>{150, 150}, {531, 531}, {3000, 60}, {100, 700}}) {
    for (const bool row_major : {false, true}) {
      const auto a = random_values<TypeParam>(shape[0], shape[1], dice);
      expect_same_on_any_threads([&](const Context& context) {
        auto work = copy_of(a);
        EXPECT_TRUE(
            lu_factor(context, row_major ? work.transposed() : work.view(), Vector<Index>(std::min(shape[0], shape[1])))
                .ok());
        return work;
      });
    }
  }
}

TEST(LuProgress, RisesToOneAndCanStopTheWork) {
  Dice dice(1);
  const auto a = random_values<double>(400, 400, dice);
  const Context context({.threads = 3});
  std::vector<double> fractions;
  lu(context, a, {.progress = [&](double fraction) { fractions.push_back(fraction); }});
  EXPECT_TRUE(std::ranges::is_sorted(fractions));
  EXPECT_EQ(fractions.back(), 1);
  EXPECT_THAT([&] { lu(context, a, {.progress = [](double) { throw Error("enough"); }}); }, refuses("enough"));
}

TEST(LuChecks, RefuseWrongShapesAndPivots) {
  const Context& context = default_context();
  Matrix<double> a = identity<double>(3);
  EXPECT_THAT([&] { (void)lu_factor(context, a, Vector<Index>(2)); }, refuses("one pivot for each"));
  EXPECT_THAT([&] { lu(a).solve(Vector<double>(4)); }, refuses("3×3"));
  EXPECT_THAT([&] { lu(a.view().cols_from(1)).solve(Vector<double>(3)); }, refuses("square"));
  EXPECT_THAT(
      [&] {
        lu_solve(context, lu_factors(a, Vector<Index>::from_values({0, 3, 2})), Vector<double>(3));
      },
      refuses("pivot"));
}

}  // namespace
}  // namespace tilework::test
