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

}  // namespace
}  // namespace tilework::test
