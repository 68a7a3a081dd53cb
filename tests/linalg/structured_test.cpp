// Indefinite, band and tridiagonal systems, and refinement.
#include <tilework/linalg/band.hpp>
#include <tilework/linalg/ldl.hpp>
#include <tilework/linalg/qr.hpp>
#include <tilework/linalg/refine.hpp>
#include <tilework/linalg/triangular.hpp>

#include "linalg/matrices.hpp"

namespace tilework::test {
namespace {

SCALAR_SUITE(Structured);

TYPED_TEST(Structured, LdlSolvesFromEitherTriangleAndLeavesTheOther) {
  using T = TypeParam;
  for_each_trial(40, [](const Context& context, Dice& dice) {
    const Index n = some_size(dice, 200);
    const Symmetry symmetry = dice.pick({Symmetry::hermitian, Symmetry::symmetric});
    const Matrix<T> x = scaled(random_values<T>(n, n, dice), hard_scale<T>(dice));
    const auto mirror = x.transposed().conjugated(symmetry == Symmetry::hermitian);
    const bool is_hollow = n > 1 && dice.one_in(3);
    const Matrix<T> a =
        tabulate<T>(n, n, [&](Index i, Index j) { return i == j && is_hollow ? T{} : x(i, j) + mirror(i, j); });
    const Triangle triangle = dice.pick({Triangle::lower, Triangle::upper});
    const Scattered<T> work(dense(Triangular<const T>{a.view(), triangle}, nan<T>), dice);
    const Triangular<T> factor{work.view(), triangle};
    Vector<Index> pivots(n);
    ASSERT_TRUE(ldl_factor(context, factor, pivots, symmetry).ok());
    EXPECT_TRUE(equal(work, dense(factor, nan<T>)) && work.gaps_are_untouched());

    const Matrix<T> b = product(a, scaled(random_values<T>(n, dice.extent(9), dice), Real<T>{1} / 64));
    const Scattered<T> solution(b, dice);
    ldl_solve<T>(context, {factor, pivots.view(), symmetry}, solution);
    EXPECT_LT(solve_error(a, solution, b), tolerance<T>);
  });
}

TYPED_TEST(Structured, LdlCountsTheSignsOfACongruentDiagonal) {
  using T = TypeParam;
  for_each_trial(8, [](const Context& context, Dice& dice) {
    const Index n = dice.between(1, 110), negative = dice.between(0, n);
    const Matrix<T> q = qr(random_values<T>(n, n, dice)).q();
    const auto factored =
        ldl(context, product(times_diagonal(q, [&](Index j) { return Real<T>(j < negative ? -1 : 2); }), q.adjoint()));
    EXPECT_EQ(factored.inertia(), (Inertia{negative, 0, n - negative}));
    EXPECT_TRUE(0.99 < factored.condition() && factored.condition() < static_cast<Real<T>>(2 * n));
  });
  const auto singular = ldl(Matrix<T>::from_rows({{1, 1, 0}, {1, 1, 0}, {0, 0, -1}}));
  EXPECT_EQ(singular.outcome().index(), 1);
  EXPECT_EQ(singular.inertia(), (Inertia{1, 1, 1}));
}

TYPED_TEST(Structured, BandLuSolvesAnyWayRound) {
  using T = TypeParam;
  for_each_trial(30, [](const Context& context, Dice& dice) {
    const Index n = some_size(dice, 200), below = dice.extent(50), above = dice.between(below > 3 ? 4 : 0, 50);
    const Matrix<T> values = random_values<T>(n, n, dice);
    const Matrix<T> a = tabulate<T>(n, n, [&](Index i, Index j) {
      return i - j > below || j - i > above
                 ? T{}
                 : values(i, j) + T(i == j && dice.one_in(1 + std::min(below, above)) ? 9 : 0);
    });
    const Scattered<T> storage(tabulate<T>(2 * below + above + 1, n,
                                           [&](Index row, Index j) {
                                             const Index i = row + j - below - above;
                                             return row >= below && 0 <= i && i < n ? a(i, j) : nan<T>;
                                           }),
                               dice);
    const BandMatrix<T> band{storage.view(), below, above};
    Vector<Index> pivots(n);
    ASSERT_TRUE(band_lu_factor(context, band, pivots).ok());
    const Transpose transpose = dice.pick({Transpose::none, Transpose::transpose, Transpose::adjoint});
    const Matrix<T> b = random_values<T>(n, dice.extent(4), dice);
    const Scattered<T> x(b, dice);
    band_lu_solve(context, band, pivots, x, transpose);
    EXPECT_LT(
        solve_error(
            transpose == Transpose::none ? a.view() : a.transposed().conjugated(transpose == Transpose::adjoint), x, b),
        tolerance<T>);
    EXPECT_TRUE(storage.gaps_are_untouched());
  });
}

TYPED_TEST(Structured, BandCholeskySolvesOrReportsItsPivot) {
  using T = TypeParam;
  for_each_trial(30, [](const Context& context, Dice& dice) {
    const Index n = some_size(dice, 200), width = dice.extent(50),
                bad = n > 0 && dice.one_in(4) ? dice.between(0, n - 1) : -1;
    const Matrix<T> full = positive_definite<T>(n, dice);
    const Matrix<T> a = tabulate<T>(
        n, n, [&](Index i, Index j) { return std::abs(i - j) > width || (i == bad && j == bad) ? T{} : full(i, j); });
    const Triangle triangle = dice.pick({Triangle::lower, Triangle::upper});
    const Scattered<T> storage(tabulate<T>(width + 1, n,
                                           [&](Index row, Index j) {
                                             const Index i = row + j - (triangle == Triangle::upper ? width : 0);
                                             return 0 <= i && i < n ? a(i, j) : nan<T>;
                                           }),
                               dice);
    const HermitianBand<T> band{storage.view(), triangle};
    ASSERT_EQ(band_cholesky_factor(context, band).index(), bad);
    if (bad >= 0) return;
    const Matrix<T> b = random_values<T>(n, dice.extent(4), dice);
    const Scattered<T> x(b, dice);
    band_cholesky_solve(context, band, x);
    EXPECT_LT(solve_error(a, x, b), tolerance<T>);
  });
}

TYPED_TEST(Structured, ATriangleTimesItsInverseIsTheIdentity) {
  using T = TypeParam;
  for_each_trial(8, [](const Context& context, Dice& dice) {
    const Index n = some_size(dice, 150);
    const Scattered<T> work(scaled(positive_definite<T>(n, dice), Real<T>{1} / 32), dice);
    const Triangular<T> triangle{work.view(), dice.pick({Triangle::lower, Triangle::upper}),
                                 dice.pick({Diagonal::stored, Diagonal::unit})};
    const Matrix<T> a = dense(triangle);
    ASSERT_TRUE(invert_triangular(context, triangle).ok());
    EXPECT_LT(solve_error(a, dense(triangle), identity<T>(n)), tolerance<T>);
  });
}

TYPED_TEST(Structured, EquilibrationAndRefinementGiveEveryEquationItsDigits) {
  using T = TypeParam;
  const Context& context = default_context();
  constexpr Index n = 40;
  Dice dice(1);
  const Matrix<T> plain = random_values<T>(n, n, dice), b = random_values<T>(n, 2, dice);
  const Matrix<T> a = tabulate<T>(n, n, [&](Index i, Index j) {
    return plain(i, j) * std::ldexp(Real<T>{1}, static_cast<int>(i * 7 % 41 - j * 5 % 37));
  });
  Matrix<T> work = copy_of(a), x(n, 2);
  const auto scales = equilibrate(context, work);
  EXPECT_TRUE(
      equal(work, tabulate<T>(n, n, [&](Index i, Index j) { return a(i, j) * scales.rows(i) * scales.cols(j); })));
  for (Index i = 0; i < n; ++i) {
    for (const double size :
         {norm(work.view().row(i).as_matrix().transposed()), norm(work.view().col(i).as_matrix().transposed())})
      EXPECT_TRUE(0.5 <= size && size < 6) << size;
  }

  const Lu<T> factored(context, std::move(work));
  const Refinement result = refine(context, a, b, x, [&](const MatrixView<T>& r) {
    scale_rows(context, scales.rows, r);
    factored.solve_in_place(r);
    scale_rows(context, scales.cols, r);
  });
  EXPECT_LT(result.componentwise_error, 4 * unit_roundoff<T>);
  const Matrix<T> found = product(a, x);
  for (Index i = 0; i < n; ++i) {
    double size = 0;
    for (Index j = 0; j < n; ++j) size += std::abs(a(i, j) * x(j, 0));
    EXPECT_LT(std::abs(found(i, 0) - b(i, 0)), tolerance<T> * size);
  }
}

template <class T>
class Mixed : public testing::Test {
 protected:
  /// Solves a Hermitian system of this condition number, with `outliers` eigenvalues at the small end or else spread.
  MixedOutcome solve(double condition, Index outliers, const MixedOptions& options = {}, double scale = 1) {
    constexpr Index n = 90;
    Dice dice(1);
    const Matrix<T> q = qr(random_values<T>(n, n, dice)).q(), b = random_values<T>(n, 2, dice);
    const auto value = [&](Index j) {
      return scale *
             (outliers > 0 ? j < outliers ? 1 / condition : 1 : std::pow(condition, static_cast<double>(-j) / n));
    };
    const Matrix<T> a = hermitian_part(product(times_diagonal(q, value), q.adjoint()));
    const Scattered<T> given(options.positive_definite
                                 ? dense(Triangular<const T>{a.view(), *options.positive_definite}, nan<T>)
                                 : copy_of(a),
                             dice);
    Matrix<T> x(n, 2);
    const MixedOutcome outcome = solve_mixed(default_context(), given, b, x, options);
    EXPECT_TRUE(outcome.ok());
    EXPECT_LT(solve_error(a, x, b), unit_roundoff<T>);
    return outcome;
  }
};
using Doubles = testing::Types<double, std::complex<double>>;
TYPED_TEST_SUITE(Mixed, Doubles);

TYPED_TEST(Mixed, RefinesAWellConditionedSystemInAFewSteps) {
  for (const auto triangle : {std::optional<Triangle>(), {Triangle::lower}, {Triangle::upper}}) {
    const MixedOutcome outcome = this->solve(100, 0, {.positive_definite = triangle});
    EXPECT_TRUE(outcome.fallback == Fallback::none && outcome.gmres_steps == 0 && 0 < outcome.steps &&
                outcome.steps <= 3);
  }
}

TYPED_TEST(Mixed, TurnsToGmresWhenThatStalls) {
  const MixedOutcome outcome = this->solve(1e10, 3);
  EXPECT_TRUE(outcome.fallback == Fallback::none && outcome.gmres_steps > 0);
}

TYPED_TEST(Mixed, FallsBackAndSaysWhy) {
  EXPECT_EQ(this->solve(10, 0, {}, 1e60).fallback, Fallback::out_of_range);
  EXPECT_EQ(this->solve(1e11, 20, {.positive_definite = Triangle::lower}).fallback, Fallback::factorization_failed);
  EXPECT_EQ(this->solve(1e14, 70).fallback, Fallback::not_converged);
}

}  // namespace
}  // namespace tilework::test
