#include <tilework/linalg/solve.hpp>

#include "matrices.hpp"

namespace tilework::test {
namespace {

template <class M>
concept GivesColumn = requires { std::declval<M>().col(0); };

static_assert(GivesColumn<Matrix<double>&> && GivesColumn<MatrixView<double>> && !GivesColumn<Matrix<double>>);
static_assert(std::is_assignable_v<VectorView<double>&, VectorView<double>>);
static_assert(!std::is_assignable_v<VectorView<double>, VectorView<double>>);

template <class T>
using Solve = testing::Test;
using Ends = testing::Types<float, std::complex<double>>;
TYPED_TEST_SUITE(Solve, Ends);

TYPED_TEST(Solve, TakesTheMethodThatSuits) {
  using T = TypeParam;
  using enum SolveMethod;
  constexpr Index n = 45;
  Dice dice(0);
  const Matrix<T> general = random_values<T>(n, n, dice), definite = positive_definite<T>(n, dice);
  const auto within = [&](Index below, Index above) {
    return tabulate<T>(n, n, [&](Index i, Index j) {
      return i - j > below || j - i > above ? 0 : i == j ? T(n) : general(i, j);
    });
  };
  const auto expect = [&](const Matrix<T>& a, SolveMethod method, bool is_band) {
    const Matrix<T> b = product(a, random_values<T>(n, 2, dice));
    const auto [x, report] = solve(a, b);
    EXPECT_EQ(report.method, method);
    EXPECT_EQ(report.band.has_value(), is_band);
    EXPECT_LT(solve_error(a, x, b), tolerance<T>);
  };
  expect(general, lu, false);
  expect(definite, cholesky, false);
  expect(hermitian_part(general), ldl, false);
  expect(within(n, 0), triangular, false);
  expect(within(2, 3), lu, true);
  expect(hermitian_part(within(2, 2)), cholesky, true);
}

TYPED_TEST(Solve, RefusesADeficientRankUnlessAskedForAnAnswer) {
  using T = TypeParam;
  Dice dice(0);
  const Matrix<T> a = product(random_values<T>(30, 20, dice), random_values<T>(20, 30, dice));
  const Matrix<T> b = product(a, random_values<T>(30, 1, dice));
  EXPECT_THAT([&] { solve(a, b); }, refuses<NumericalError>("singular"));
  EXPECT_TRUE(solve(a, b, {.allows_singular = true}).report.is_nearly_singular);
  const auto [x, report] = solve(a, b, {.method = SolveMethod::qr});
  EXPECT_EQ(report.rank, 20);
  EXPECT_LT(solve_error(a, x, b), tolerance<T>);
}

TEST(SolveInSinglePrecision, IsTriedWhereItPaysAndKeptWhereItConverges) {
  constexpr Index n = 700;
  Dice dice(0);
  Matrix<double> a = random_values<double>(n, n, dice);
  const Matrix<double> b = random_values<double>(n, 1, dice);
  const auto [x, report] = solve(a, b, {.estimates_condition = true});
  const auto [plain, plain_report] = solve(a, b, {.mixed = false, .estimates_condition = true});
  EXPECT_EQ(report.mixed.value().fallback, Fallback::none);
  EXPECT_FALSE(plain_report.mixed);
  EXPECT_LE(solve_error(a, x, b), solve_error(a, plain, b));
  EXPECT_NEAR(report.condition / plain_report.condition, 1, 0.05);
  EXPECT_FALSE(solve(a, random_values<double>(n, 40, dice)).report.mixed);

  for (Index i = 0; i < n; ++i) a(i, 0) = a(i, 1) + 1e-10 * a(i, 0);
  const auto [careful, fallen_back] = solve(a, b);
  EXPECT_NE(fallen_back.mixed.value().fallback, Fallback::none);
  EXPECT_TRUE(equal(careful, solve(a, b, {.mixed = false}).x));
}

}  // namespace
}  // namespace tilework::test
