#include <numbers>

#include <tilework/blas/vector.hpp>
#include <tilework/linalg/eigen.hpp>
#include <tilework/linalg/hermitian_eigen.hpp>

#include "linalg/matrices.hpp"

namespace tilework::test {
namespace {

SCALAR_SUITE(Eigenproblem);

template <Scalar T>
Matrix<Complex<T>> complexified(const Matrix<T>& a) {
  return tabulate<Complex<T>>(a.rows(), a.cols(), a.view());
}

TYPED_TEST(Eigenproblem, HermitianHasOrthonormalVectorsFromEitherTriangle) {
  using T = TypeParam;
  for_each_trial(50, [](const Context& context, Dice& dice) {
    const Index n = some_size(dice, 150);
    const Matrix<T> a = scaled(hermitian_part(hard_matrix<T>(n, n, dice)), hard_scale<T>(dice));
    const Triangle triangle = dice.pick({Triangle::lower, Triangle::upper});
    const Scattered<T> work(dense(Triangular<const T>{a.view(), triangle}, nan<T>), dice), other(Matrix<T>(n, n), dice);
    const MatrixView<T> vectors = dice.one_in(3) ? work.view() : other.view();
    Vector<Real<T>> values(n);
    ASSERT_EQ(hermitian_eigen(context, Triangular<T>{work.view(), triangle}, values, vectors).count, n);
    EXPECT_TRUE(std::is_sorted(values.data(), values.data() + n));
    EXPECT_TRUE(has_orthonormal_columns(vectors));
    EXPECT_TRUE(close(product(a, vectors), times_diagonal(vectors, values), norm(a)));
    EXPECT_TRUE(close(eigh(context, a, {.vectors = false}).values, values, norm(values)));
    EXPECT_TRUE(work.gaps_are_untouched() && other.gaps_are_untouched());
  });
}

TYPED_TEST(Eigenproblem, ASubsetIsThatPartOfTheWhole) {
  using T = TypeParam;
  Dice dice(1);
  const Matrix<T> a = hermitian_part(random_values<T>(50, 50, dice));
  const auto all = eigh(a);
  for (const Subset subset : {Subset{7, 20}, Subset{.above = all.values(6), .up_to = all.values(19)},
                              Subset{.end = 20, .above = all.values(6)}}) {
    const auto some = eigh(a, {.subset = subset});
    EXPECT_TRUE(equal(some.values, all.values.view().row_range(7, 13)));
    EXPECT_TRUE(close(some.vectors, all.vectors.view().col_range(7, 13), 1));
  }
  EXPECT_EQ(eigh(a, {.subset = {.above = 1e9}}).vectors.cols(), 0);
}

TYPED_TEST(Eigenproblem, EachPencilIsSolvedAndNormalised) {
  using T = TypeParam;
  for_each_trial(9, [](const Context& context, Dice& dice) {
    const Index n = dice.extent(60);
    const Matrix<T> a = hermitian_part(random_values<T>(n, n, dice)), b = positive_definite<T>(n, dice);
    const Pencil pencil = dice.pick({Pencil::ax_is_bx, Pencil::abx_is_x, Pencil::bax_is_x});
    const auto [values, x] = eigh(context, a, b, {.pencil = pencil});
    const Matrix<T> left = pencil == Pencil::ax_is_bx   ? copy_of(a)
                           : pencil == Pencil::abx_is_x ? product(a, b)
                                                        : product(b, a);
    const Matrix<T> right = pencil == Pencil::ax_is_bx ? product(b, x) : copy_of(x);
    EXPECT_TRUE(close(product(left, x), times_diagonal(right, values), norm(left) * norm(x)));
    EXPECT_TRUE(pencil == Pencil::bax_is_x ? close(product(x, x.adjoint()), b, norm(b))
                                           : close(product(x.adjoint(), product(b, x)), identity<T>(n), 1));
  });
}

TYPED_TEST(Eigenproblem, GeneralHasLeftAndRightVectors) {
  using T = TypeParam;
  for_each_trial(36, [](const Context& context, Dice& dice) {
    const Index n = some_size(dice, 140);
    const Matrix<T> a = scaled(hard_matrix<T>(n, n, dice), hard_scale<T>(dice));
    const auto [values, right, left] = eig(context, a, {.left = true});
    EXPECT_TRUE(close(product(complexified(a), right), times_diagonal(right, values), norm(a) * norm(right)));
    EXPECT_TRUE(close(product(complexified(a).view().adjoint(), left), times_diagonal(left, values.conjugated()),
                      norm(a) * norm(left)));
    for (Index j = 0; j < n; ++j)
      EXPECT_NEAR(std::abs(product(right.view().col(j).as_matrix().adjoint(), right.view().col(j))(0, 0)), 1,
                  tolerance<T>);

    Vector<Complex<T>> alone(n);
    ASSERT_TRUE(general_eigen(context, Scattered<T>(a, dice), alone).ok());
    EXPECT_TRUE(same_bits(alone, values));
  });
}

TYPED_TEST(Eigenproblem, SchurFormIsTriangularAndCanBeReordered) {
  using T = TypeParam;
  for_each_trial(24, [](const Context& context, Dice& dice) {
    const Index n = some_size(dice, 140);
    const Matrix<T> a = hard_matrix<T>(n, n, dice);
    const Scattered<T> t(a, dice), z(Matrix<T>(n, n), dice);
    Vector<Complex<T>> values(n);
    const auto expect_schur_form = [&] {
      EXPECT_TRUE(has_orthonormal_columns(z));
      EXPECT_TRUE(close(product(a, z), product(z, t), norm(a)));
      const auto is_pair = [&](Index j) { return RealScalar<T> && values(j).imag() > 0; };
      EXPECT_TRUE(equal(t, tabulate<T>(n, n, [&](Index i, Index j) {
                          return i <= j + (is_pair(j) ? 1 : 0) ? t.view()(i, j) : T{};
                        })));
      for (Index j = 0; j < n; ++j) EXPECT_EQ(values(j).real(), std::real(t.view()(j, j)));
    };
    ASSERT_TRUE(schur_factor(context, t, values, z).ok());
    expect_schur_form();

    Vector<bool> selected(n);
    for (Index i = 0; i < n; ++i) selected(i) = values(i).real() > 0.1;
    const CountedOutcome outcome = reorder_schur(context, t, selected, values, z);
    expect_schur_form();
    EXPECT_EQ(outcome.count, std::count(selected.data(), selected.data() + n, true));
    for (Index i = 0; i < outcome.count; ++i) EXPECT_GT(values(i).real(), 0.09);
  });
}

TYPED_TEST(Eigenproblem, ACyclicShiftHasTheRootsOfUnity) {  // The usual shifts leave it as it is.
  using T = TypeParam;
  for (const Index n : {3, 4, 33, 100}) {
    const auto values =
        eig(tabulate<T>(n, n, [n](Index i, Index j) { return T(i == (j + 1) % n ? 1 : 0); }), {.right = false}).values;
    for (Index k = 0; k < n; ++k) {
      const std::complex<double> root =
          std::polar(1.0, 2 * std::numbers::pi * static_cast<double>(k) / static_cast<double>(n));
      const auto is_root = [&](std::complex<double> value) {
        return std::abs(value - root) < tolerance<T> * static_cast<double>(n);
      };
      EXPECT_EQ(std::count_if(values.data(), values.data() + n, is_root), 1);
    }
  }
}

TYPED_TEST(Eigenproblem, BalancingUndoesABadScaling) {
  using T = TypeParam;
  Dice dice(1);
  const Matrix<T> a = hermitian_part(random_values<T>(12, 12, dice));
  const auto skewed = tabulate<T>(
      12, 12, [&](Index i, Index j) { return a(i, j) * std::ldexp(Real<T>{1}, static_cast<int>(4 * (i - j))); });
  const auto found = eig(skewed).values;
  Matrix<Real<T>> sorted = tabulate<Real<T>>(12, 1, [&](Index i, Index) { return found(i).real(); });
  std::sort(sorted.data(), sorted.data() + 12);
  EXPECT_TRUE(close(sorted, eigh(a).values, norm(a)));
}

TYPED_TEST(Eigenproblem, GiveTheSameBitsOnAnyThreads) {
  using T = TypeParam;
  Dice dice(1);
  const Index n = RealScalar<T> ? 520 : 370;
  const Matrix<T> a = random_values<T>(n, n, dice);
  expect_same_on_any_threads([&](const Context& context) { return eigh(context, a).vectors; });
  expect_same_on_any_threads(
      [&](const Context& context) { return eig(context, a.view().block(0, 0, n / 2, n / 2)).right; });
}

TEST(EigenproblemChecks, APairStaysOneWhenItsImaginaryPartsUnderflow) {
  constexpr double least = std::numeric_limits<double>::denorm_min();  // Unscaled, the pair is −0.02 ± 0.45i.
  const auto found = eig(scaled(Matrix<double>::from_rows({{0, 1, 0}, {0, 0, 1}, {1, 0, 5}}), least));
  EXPECT_EQ(std::count_if(found.values.data(), found.values.data() + 3, [](auto value) { return value.imag() != 0; }),
            2);
  EXPECT_TRUE(equal(tabulate<double>(3, 1,
                                     [&](Index j, Index) {
                                       return std::round(1e9 * two_norm(default_context(), found.right.view().col(j)));
                                     }),
                    Matrix<double>::from_rows({{1e9}, {1e9}, {1e9}})));
}

TEST(EigenproblemChecks, RefuseWhatHasNoAnswerOrNoRoom) {
  auto a = identity<double>(3), b = identity<double>(3);
  Vector<double> two(2);
  b(2, 2) = -1;
  EXPECT_THAT([&] { eigh(a, b); }, refuses<NumericalError>("not positive definite: pivot 3"));
  EXPECT_THAT([&] { return hermitian_eigen(default_context(), lower(a), two); },
              refuses("values has 2 places, but needs 3"));
  EXPECT_THAT([&] { eig(Matrix<double>(2, 3)); }, refuses("must be square"));
  a(2, 0) = nan<double>;
  EXPECT_THAT([&] { eigh(a); }, refuses<NumericalError>("NaN"));
  EXPECT_THAT([&] { eig(a); }, refuses<NumericalError>("NaN"));
  EXPECT_THAT([&] { schur(a); }, refuses<NumericalError>("NaN"));
}

}  // namespace
}  // namespace tilework::test
