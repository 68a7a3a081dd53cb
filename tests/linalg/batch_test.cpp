#include <deque>

#include <tilework/linalg/batch.hpp>

#include "linalg/matrices.hpp"

namespace tilework::test {
namespace {

SCALAR_SUITE(Batched);

/// Matrices of any sizes and strides, and what they held at first.
template <class T>
struct Members {
  void add(Matrix<T> values, Dice& dice) {
    views.push_back(memory.emplace_back(values, dice).view());
    first.push_back(std::move(values));
  }

  std::vector<Matrix<T>> first;
  std::deque<Scattered<T>> memory;
  std::vector<MatrixView<T>> views;
};

TYPED_TEST(Batched, SolvesMembersOfManySizesAndSparesTheRestOfABadOne) {
  using T = TypeParam;
  for_each_trial(4, [](const Context& context, Dice& dice) {
    Members<T> a, b, x, inverses;
    Members<Index> pivots;
    constexpr Index count = 45, singular = 7, spoiled = 8;
    for (Index k = 0; k < count; ++k) {
      const Index n = k == singular || k == spoiled ? 3 : dice.pick({0, 1, 3, 3, 3, 8, 13, 32, 37}),
                  sides = dice.pick({1, 1, 5});
      a.add(k == singular ? tabulate<T>(n, n, [](Index, Index) { return 0.8909F; }) : random_values<T>(n, n, dice),
            dice);
      b.add(random_values<T>(n, sides, dice), dice);
      x.add(Matrix<T>(n, sides), dice);
      inverses.add(Matrix<T>(n, n), dice);
      pivots.add(Matrix<Index>(n, 1), dice);
    }
    a.views[spoiled](1, 1) = nan<T>;

    const auto solved = batched::solve<T>(context, a.views, b.views, x.views),
               inverted = batched::inverse<T>(context, a.views, inverses.views);
    const auto determinants = batched::log_determinant<T>(context, a.views);
    const auto factored = batched::lu_factor<T>(context, a.views, pivots.views);
    batched::lu_solve<T>(context, a.views, pivots.views, b.views);
    EXPECT_EQ(determinants[singular].sign, T{});
    for (Index k = 0; k < count; ++k) {
      for (const auto* outcomes : {&solved, &inverted, &factored})
        EXPECT_EQ((*outcomes)[k].index(), k == singular ? 1 : -1);
      if (k == singular || k == spoiled) continue;
      EXPECT_LT(solve_error(a.first[k], x.views[k], b.first[k]), tolerance<T>);
      EXPECT_LT(solve_error(a.first[k], b.views[k], b.first[k]), tolerance<T>);
      EXPECT_LT(solve_error(a.first[k], inverses.views[k], identity<T>(a.first[k].rows())), tolerance<T>);
      const auto alone = lu(a.first[k]);
      EXPECT_LE(std::abs(determinants[k].sign * std::exp(determinants[k].log_abs - alone.log_determinant().log_abs) -
                         alone.log_determinant().sign),
                tolerance<T> * alone.condition());
      EXPECT_TRUE(a.memory[k].gaps_are_untouched() && x.memory[k].gaps_are_untouched());
    }
  });
}

TYPED_TEST(Batched, CholeskyReadsOneTriangleAndReportsEachFailure) {
  using T = TypeParam;
  for_each_trial(6, [](const Context& context, Dice& dice) {
    const Triangle triangle = dice.pick({Triangle::lower, Triangle::upper});
    Members<T> a, b;
    std::vector<Matrix<T>> whole;
    for (Index k = 0; k < 30; ++k) {
      const Index n = dice.pick({2, 7, 7, 32, 40});
      whole.push_back(positive_definite<T>(n, dice));
      if (k % 9 == 0) whole[k](1, 1) = -1;
      a.add(dense(Triangular<T>{whole[k].view(), triangle}, nan<T>), dice);
      b.add(random_values<T>(n, 2, dice), dice);
    }
    const auto outcomes = batched::cholesky_factor<T>(context, a.views, triangle);
    batched::cholesky_solve<T>(context, a.views, b.views, triangle);
    for (Index k = 0; k < 30; ++k) {
      EXPECT_EQ(outcomes[k].index(), k % 9 == 0 ? 1 : -1);
      EXPECT_TRUE(equal(a.views[k], dense(Triangular<T>{a.views[k], triangle}, nan<T>)));
      EXPECT_TRUE(k % 9 == 0 || solve_error(whole[k], b.views[k], b.first[k]) < tolerance<T>);
    }
  });
}

TYPED_TEST(Batched, TridiagonalSystemsLieAlongEitherAxis) {
  using T = TypeParam;
  for_each_trial(12, [](const Context& context, Dice& dice) {
    const Index n = dice.between(1, 50), count = dice.extent(40);
    const auto diagonal_of = [&](Index length) { return Scattered<T>(random_values<T>(length, count, dice), dice); };
    const Scattered<T> below = diagonal_of(n - 1), middle = diagonal_of(n), above = diagonal_of(n - 1),
                       x = diagonal_of(n);
    const Matrix<T> b = copy_of(x);
    const auto outcomes = batched::solve_tridiagonal<T>(context, below, middle.view().conjugated(), above, x);
    for (Index k = 0; k < count; ++k) {
      const auto a = tabulate<T>(n, n, [&](Index i, Index j) {
        return i == j       ? conjugate(middle.view()(i, k))
               : i == j + 1 ? below.view()(j, k)
               : j == i + 1 ? above.view()(i, k)
                            : T{};
      });
      EXPECT_TRUE(outcomes[k].ok());
      EXPECT_LT(solve_error(a, x.view().col(k), b.view().col(k)), tolerance<T>);
    }
  });
}

TYPED_TEST(Batched, GivesTheSameBitsOnAnyThreads) {
  using T = TypeParam;
  Dice dice(1);
  const Matrix<T> a = random_values<T>(81, 700, dice);
  expect_same_on_any_threads([&](const Context& context) {
    Matrix<T> x(81, 700);
    const View<T, 3> stack(x.data(), {9, 9, 700}, {9, 1, 81});
    batched::inverse<T>(context, View<const T, 3>(a.data(), stack.extents(), stack.strides()), stack);
    return x;
  });
}

TEST(BatchedChecks, GiveEachDecompositionItsOwnOutcome) {
  Array<double, 3> a(2, 2, 3);
  Matrix<double> values(2, 3);
  for (Index k = 0; k < 3; ++k) {
    a(0, 0, k) = 3;
    a(1, 1, k) = k == 1 ? nan<double> : -4;
  }
  const auto singular = batched::svd_factor<double>(default_context(), a, values);
  EXPECT_TRUE(singular[0].ok() && singular[1].status() == Status::not_finite && singular[2].ok());
  EXPECT_TRUE(values(0, 2) == 4 && values(1, 2) == 3);
  const auto hermitian = batched::hermitian_eigen<double>(default_context(), a, values);
  EXPECT_TRUE(hermitian[1].status() == Status::not_finite && values(0, 2) == -4 && values(1, 2) == 3);
}

TEST(BatchedChecks, NameTheMemberThatIsWrong) {
  const Context& context = default_context();
  Array<double, 3> a(2, 2, 3), fewer(2, 2, 2);
  Matrix<double> wide(2, 3), square(4, 4);
  const std::vector<MatrixView<double>> mixed{square.view(), wide.view()},
      twice{square.view(), square.view().block(2, 2, 2, 2)};
  EXPECT_THAT([&] { batched::inverse<double>(context, a, fewer); }, refuses("x has 2 members, but a has 3"));
  EXPECT_THAT([&] { batched::inverse<double>(context, a, a); }, refuses("x overlaps a"));
  EXPECT_THAT([&] { batched::cholesky_factor<double>(context, mixed); }, refuses("a[1] is 2×3, but must be 2×2"));
  EXPECT_THAT([&] { batched::cholesky_factor<double>(context, twice); }, refuses("a[0] overlaps a[1]"));
}

}  // namespace
}  // namespace tilework::test
