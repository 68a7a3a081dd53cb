#include <tilework/linalg/least_squares.hpp>
#include <tilework/linalg/svd.hpp>

#include "linalg/matrices.hpp"

namespace tilework::test {
namespace {

SCALAR_SUITE(Orthogonal);

TYPED_TEST(Orthogonal, QrFactorsAnyMatrixInPlace) {
  using T = TypeParam;
  for_each_trial(40, [](const Context& context, Dice& dice) {
    const Index m = some_size(dice, 170), n = some_size(dice, 170), k = std::min(m, n);
    const Matrix<T> a = scaled(hard_matrix<T>(m, n, dice), hard_scale<T>(dice));
    const Scattered<T> work(a, dice);
    Vector<T> scales(k);
    Vector<Index> order(n);
    const bool pivots = dice.one_in(2);
    if (pivots) {
      pivoted_qr_factor(context, work, scales, order);
    } else {
      qr_factor(context, work, scales);
    }
    const Matrix<T> r = dense(upper(work));
    const Scattered<T> whole(r, dice);
    apply_q(context, reflectors(work, scales), whole);
    EXPECT_TRUE(
        close(whole, tabulate<T>(m, n, [&](Index i, Index j) { return a(i, pivots ? order(j) : j); }), norm(a)));
    for (Index j = 1; j < k && pivots; ++j)
      EXPECT_LE(std::abs(r(j, j)), 1.01 * std::abs(r(j - 1, j - 1)) + tolerance<T> * norm(a));

    const MatrixView<T> q = work.view().col_range(0, k);
    form_q(context, q, scales);
    EXPECT_TRUE(has_orthonormal_columns(q));
    EXPECT_TRUE(close(product(q, r.view().row_range(0, k)), whole, norm(a)));
    EXPECT_TRUE(work.gaps_are_untouched());
  });
}

TYPED_TEST(Orthogonal, QrOfANanAloneIsNan) {
  using T = TypeParam;
  const auto a = Matrix<T>::from_rows({{scalar<T>(nan<T>, nan<T>)}});
  EXPECT_TRUE(std::isnan(std::real(qr(a).r()(0, 0))));
}

TYPED_TEST(Orthogonal, QIsAppliedFromEitherSideAnyWayRound) {
  using T = TypeParam;
  for_each_trial(20, [](const Context& context, Dice& dice) {
    const Index m = some_size(dice, 120), other = some_size(dice, 120);
    const auto factored = qr(context, random_values<T>(m, some_size(dice, 120), dice));
    const Matrix<T> q = factored.q(Extent::full);
    const ApplyOptions options{dice.pick({Side::left, Side::right}),
                               dice.pick({Transpose::none, Transpose::transpose, Transpose::adjoint})};
    const auto factor = options.transpose == Transpose::none
                            ? q.view()
                            : q.transposed().conjugated(options.transpose == Transpose::adjoint);
    const bool left = options.side == Side::left;
    const Matrix<T> c = random_values<T>(left ? m : other, left ? other : m, dice);
    const Scattered<T> work(c, dice);
    apply_q(context, factored.reflectors(), work, options);
    EXPECT_TRUE(close(work, left ? product(factor, c) : product(c, factor), norm(c)));
  });
}

TYPED_TEST(Orthogonal, LqIsTheSameInPlaceAndFromTheClass) {
  using T = TypeParam;
  for_each_trial(8, [](const Context& context, Dice& dice) {
    const Matrix<T> a = random_values<T>(dice.extent(80), dice.extent(80), dice);
    const auto factored = lq(context, a);
    EXPECT_TRUE(close(product(factored.l(), factored.q()), a, norm(a)));
    EXPECT_TRUE(has_orthonormal_columns(factored.q(Extent::full).view().adjoint()));

    Matrix<T> work = copy_of(a);
    Vector<T> scales(std::min(a.rows(), a.cols()));
    lq_factor(context, work, scales);
    Matrix<T> whole = dense(lower(work));
    apply_q(context, reflectors(work.adjoint(), scales), whole, {Side::right, Transpose::adjoint});
    EXPECT_TRUE(close(whole, a, norm(a)));
  });
}

TYPED_TEST(Orthogonal, ATallMatrixHasTheTriangleOfItsGramMatrix) {
  using T = TypeParam;
  Dice dice(1);
  const Matrix<T> a = random_values<T>(9000, 13, dice), gram = product(a.adjoint(), a);
  for (const Matrix<T>& r : {qr(a).r(), qr_triangle(default_context(), a)})
    EXPECT_TRUE(close(product(r.adjoint(), r), gram, norm(gram)));
}

TYPED_TEST(Orthogonal, SvdHasOrthonormalFactorsOfAnyExtent) {
  using T = TypeParam;
  for_each_trial(50, [](const Context& context, Dice& dice) {
    const Index m = some_size(dice, 130), n = dice.one_in(2) ? m : some_size(dice, 130), k = std::min(m, n);
    const Matrix<T> a = scaled(hard_matrix<T>(m, n, dice), hard_scale<T>(dice));
    const Scattered<T> work(a, dice), u(Matrix<T>(m, dice.pick({k, m})), dice),
        vh(Matrix<T>(dice.pick({k, n}), n), dice);
    Vector<Real<T>> values(k);
    ASSERT_TRUE(svd_factor(context, work, values, u, vh).ok());
    EXPECT_TRUE(std::is_sorted(values.data(), values.data() + k, std::greater()) && (k == 0 || values(k - 1) >= 0));
    EXPECT_TRUE(has_orthonormal_columns(u) && has_orthonormal_columns(vh.view().adjoint()));
    EXPECT_TRUE(
        close(product(times_diagonal(u.view().col_range(0, k), values), vh.view().row_range(0, k)), a, norm(a)));
    EXPECT_TRUE(close(svd(context, a, {.vectors = false}).values, values, norm(values)));
    EXPECT_TRUE(u.gaps_are_untouched() && vh.gaps_are_untouched());
  });
}

TYPED_TEST(Orthogonal, LeastSquaresFindsTheRankAndTheShortestSolution) {
  using T = TypeParam;
  for_each_trial(25, [](const Context& context, Dice& dice) {
    const Index m = some_size(dice, 90), n = some_size(dice, 90), sides = dice.extent(5);
    const Index rank = dice.one_in(2) ? std::min(m, n) : dice.extent(std::min(m, n));
    // With orthonormal U and V, the pseudo-inverse of U·Σ·Vᴴ is V·Σ⁻¹·Uᴴ.
    const Matrix<T> u = qr(random_values<T>(m, rank, dice)).q(), v = qr(random_values<T>(n, rank, dice)).q();
    const auto sigma = [](Index j) { return static_cast<Real<T>>(1 + j % 3); };
    const Real<T> scale = hard_scale<T>(dice);
    const Matrix<T> a = scaled(product(times_diagonal(u, sigma), v.adjoint()), scale),
                    b = random_values<T>(m, sides, dice);
    const Matrix<T> expected =
        product(times_diagonal(v, [&](Index j) { return 1 / sigma(j); }), product(u.adjoint(), b));

    const auto found = least_squares(context, Scattered<T>(a, dice), scaled(b, scale), {.cutoff = 1e-3});
    EXPECT_EQ(found.rank, rank);
    EXPECT_TRUE(close(found.x, expected, norm(b)));
    if (rank < std::min(m, n)) return;
    const Scattered<T> x(
        tabulate<T>(std::max(m, n), sides, [&](Index i, Index j) { return i < m ? b(i, j) * scale : nan<T>; }), dice);
    ASSERT_TRUE(solve_full_rank(context, Scattered<T>(a, dice), x).ok());
    EXPECT_TRUE(close(x.view().row_range(0, n), expected, norm(b)));
  });
}

TYPED_TEST(Orthogonal, GiveTheSameBitsOnAnyThreads) {
  using T = TypeParam;
  Dice dice(1);
  for (const auto& [m, n] : {Indices<2>{530, 161}, {9000, 20}}) {
    const Matrix<T> a = random_values<T>(m, n, dice);
    expect_same_on_any_threads(
        [&](const Context& context) { return qr(context, a, {.pivoting = a.cols() == 20}).q(); });
    expect_same_on_any_threads([&](const Context& context) { return qr(context, a).r(); });
  }
  const Matrix<T> a = random_values<T>(2200 / sizeof(T) + 100, 2200 / sizeof(T) + 90, dice);
  expect_same_on_any_threads([&](const Context& context) { return svd(context, a).u; });
}

TEST(OrthogonalChecks, RefuseWhatHasNoAnswerOrNoRoom) {
  const Context& context = default_context();
  auto a =
      tabulate<double>(3, 3, [](Index i, Index j) { return i + j == 0 ? std::numeric_limits<double>::infinity() : 1; });
  Vector<double> two(2), three(3);
  EXPECT_THAT([&] { svd(a); }, refuses<NumericalError>("NaN or an infinity"));
  EXPECT_THAT([&] { least_squares(a, three); }, refuses<NumericalError>("NaN or an infinity"));
  EXPECT_THAT([&] { least_squares(a, two); }, refuses("their rows must be equal"));
  EXPECT_THAT([&] { qr_factor(context, a, two); }, refuses("one scale for each"));
  EXPECT_THAT([&] { qr_factor(context, a, a.view().col(0)); }, refuses("scales overlaps a"));
  EXPECT_THAT([&] { return svd_factor(context, a, three, Matrix<double>(3, 2)); }, refuses("u must have a's rows"));
  EXPECT_EQ(solve_full_rank(context, Matrix<double>::from_rows({{1, 0}, {1, 0}, {1, 0}}), three).index(), 1);
}

}  // namespace
}  // namespace tilework::test
