#include <fmt/format.h>

#include <tilework/blas/triangular.hpp>

#include "support/oracle.hpp"

namespace tilework::test {
namespace {

template <class T>
class SolveTriangular : public testing::Test {};
TYPED_TEST_SUITE(SolveTriangular, Scalars);

/// Either triangle of this is well conditioned, with its own diagonal or with ones.
template <Scalar T>
Matrix<T> tame_matrix(Index n, Dice& dice) {
  const Matrix<T> a = random_values<T>(n, n, dice);
  return tabulate<T>(
      n, n, [&](Index i, Index j) { return i == j ? a(i, j) + T{2} : a(i, j) / std::sqrt(static_cast<Real<T>>(n)); });
}

TYPED_TEST(SolveTriangular, HasASmallResidualInEveryFormAndReadsOneTriangle) {
  using T = TypeParam;
  for_each_trial(200, [](const Context& context, Dice& dice) {
    const Index n = dice.extent(dice.one_in(10) ? 600 : 70);
    const Index systems = dice.extent(n > 100 ? 20 : 150);
    const Triangle triangle = dice.pick({Triangle::lower, Triangle::upper});
    const Diagonal diagonal = dice.pick({Diagonal::stored, Diagonal::unit});
    const Side side = dice.pick({Side::left, Side::right});
    const T alpha = dice.pick<T>({1, 1, 0, scalar<T>(-2, 1)});
    Matrix<T> values = dense(Triangular<const T>{tame_matrix<T>(n, dice).view(), triangle}, nan<T>);
    for (Index i = 0; i < n && diagonal == Diagonal::unit; ++i) values(i, i) = nan<T>;
    const Scattered<T> stored(values, dice);
    const Triangular<const T> a{stored.view().conjugated(dice.one_in(2)), triangle, diagonal};
    const Matrix<T> b = side == Side::left ? random_values<T>(n, systems, dice) : random_values<T>(systems, n, dice);
    const Scattered<T> x(b, dice);
    SCOPED_TRACE(fmt::format("a {}; b {}", stored.description(), x.description()));

    solve_triangular(context, a, x, {side, alpha});
    const Matrix<T> right = tabulate<T>(b.rows(), b.cols(), [&](Index i, Index j) { return alpha * b(i, j); });
    EXPECT_LT(side == Side::left ? solve_error(dense(a), x, right)
                                 : solve_error(dense(a.transposed()), x.view().transposed(), right.transposed()),
              tolerance<T>);
    EXPECT_TRUE(x.gaps_are_untouched());
  });
}

TYPED_TEST(SolveTriangular, DividesByADiagonalThatHasNoReciprocal) {
  using T = TypeParam;
  for_each_trial(1, [](const Context& context, Dice&) {
    const Matrix<T> a = scaled(identity<T>(20), 64 * std::numeric_limits<Real<T>>::denorm_min());
    Matrix<T> x = copy_of(a);
    solve_triangular(context, lower(a), x);
    EXPECT_TRUE(equal(x, identity<T>(20)));
  });
}

TYPED_TEST(SolveTriangular, GivesTheSameBitsOnAnyThreads) {
  Dice dice(1);
  const auto a = tame_matrix<TypeParam>(300, dice);
  const auto b = random_values<TypeParam>(300, 211, dice);
  expect_same_on_any_threads([&](const Context& context) {
    auto x = copy_of(b);
    solve_triangular(context, lower(a), x);
    return x;
  });
}

TEST(SolveTriangularChecks, NameTheShapes) {
  const Matrix<float> a(3, 3);
  Matrix<float> b(3, 2);
  EXPECT_THAT([&] { solve_triangular(default_context(), lower(a), b, {.side = Side::right}); },
              refuses("a is 3×3 and b is 3×2"));
  EXPECT_THAT([&] { solve_triangular(default_context(), lower(b), Matrix<float>(3, 1)); }, refuses("must be square"));
}

}  // namespace
}  // namespace tilework::test
