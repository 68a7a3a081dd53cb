// The laws that every back end must obey. This file is part of the CPU's suite and of the GPU's.
#include <tilework/tilework.hpp>

#include "gpu/placed.hpp"

namespace tilework::test {
namespace {

#ifdef TILEWORK_GPU_SUITE
GPU_SUITE(OnEveryDevice, float, double, std::complex<float>, std::complex<double>);
Context device_context() { return gpu_context(); }
void for_each_device_trial(unsigned count, const auto& trial) { for_each_gpu_trial(count, trial); }
constexpr Index largest_side = 24;
#else
SCALAR_SUITE(OnEveryDevice);
Context device_context() { return default_context(); }
void for_each_device_trial(unsigned count, const auto& trial) { for_each_trial(5 * count, trial); }
constexpr Index largest_side = 300;
#endif

TYPED_TEST(OnEveryDevice, LuSolvesInvertsAndEstimates) {
  using T = TypeParam;
  for_each_device_trial(2, [](const Context& context, Dice& dice) {
    const Index n = dice.between(1, 45);
    const Matrix<T> a = random_values<T>(n, n, dice), b = random_values<T>(n, dice.between(1, 9), dice);
    const auto factored = lu(context, a), expected = lu(a);
    EXPECT_LT(solve_error(a, to_host(context, factored.solve(b)), b), tolerance<T>);
    const Placed<T> x(context, b, dice);
    factored.solve_in_place(x, Transpose::adjoint);
    EXPECT_LT(solve_error(a.adjoint(), x.get(), b), tolerance<T>);
    EXPECT_LT(solve_error(a, to_host(context, factored.inverse()), identity<T>(n)), tolerance<T>);
    EXPECT_NEAR(factored.condition() / expected.condition(), 1, 0.01);
    EXPECT_NEAR(factored.log_determinant().log_abs, expected.log_determinant().log_abs,
                tolerance<T> * expected.condition());
    EXPECT_LT(std::abs(factored.log_determinant().sign - expected.log_determinant().sign), 0.01);
  });
}

TYPED_TEST(OnEveryDevice, CholeskyInvertsAndEstimates) {
  using T = TypeParam;
  Dice dice(0);
  const Context context = device_context();
  const Matrix<T> a = positive_definite<T>(37, dice);
  const auto factored = cholesky(context, a), expected = cholesky(a);
  EXPECT_LT(solve_error(a, to_host(context, factored.inverse()), identity<T>(37)), tolerance<T>);
  EXPECT_NEAR(factored.condition() / expected.condition(), 1, 0.01);
  EXPECT_NEAR(factored.log_determinant().log_abs / expected.log_determinant().log_abs, 1, tolerance<T>);
}

TYPED_TEST(OnEveryDevice, QrAndLqGiveTheirFactors) {
  using T = TypeParam;
  Dice dice(0);
  const Context context = device_context();
  const Matrix<T> a = random_values<T>(21, 12, dice);
  const auto tall = qr(context, a);
  const Matrix<T> q = to_host(context, tall.q(Extent::full));
  EXPECT_TRUE(has_orthonormal_columns(q));
  EXPECT_TRUE(close(product(q, to_host(context, tall.r(Extent::full))), a, norm(a)));
  const auto wide = lq(context, a);
  EXPECT_TRUE(close(product(to_host(context, wide.l()), to_host(context, wide.q())), a, norm(a)));
}

TYPED_TEST(OnEveryDevice, LeastSquaresFindsTheShortestSolution) {
  using T = TypeParam;
  for_each_device_trial(3, [](const Context& context, Dice& dice) {
    // Every column of Aᴴ·Y is the shortest solution for its own image.
    const Index m = dice.between(4, 30), n = dice.between(4, 30), rank = dice.pick<Index>({3, std::min(m, n)});
    const Matrix<T> a =
        rank == 3 ? product(random_values<T>(m, 3, dice), random_values<T>(3, n, dice)) : random_values<T>(m, n, dice);
    const Matrix<T> x = product(a.adjoint(), random_values<T>(m, 2, dice)), b = product(a, x);
    const auto fit = least_squares(context, Placed<T>(context, a, dice), Placed<T>(context, b, dice));
    ASSERT_EQ(fit.rank, rank);
    const Vector<Real<T>> values = to_host(context, fit.singular_values);
    const double size = norm(x) * values(0) / values(rank - 1);
    EXPECT_TRUE(close(to_host(context, fit.x), x, size));
    if (rank == 3) return;
    const Placed<T> sides(
        context, tabulate<T>(std::max(m, n), 2, [&](Index i, Index j) { return i < m ? b(i, j) : T{}; }), dice);
    EXPECT_TRUE(solve_full_rank(context, Placed<T>(context, a, dice), sides).ok());
    EXPECT_TRUE(close(sides.get().view().row_range(0, n), x, size));
  });
}

TYPED_TEST(OnEveryDevice, EighDecomposesHardMatrices) {
  using T = TypeParam;
  for_each_device_trial(4, [](const Context& context, Dice& dice) {
    const Index n = dice.between(1, 40);
    const Matrix<T> a = scaled(hermitian_part(hard_matrix<T>(n, n, dice)), hard_scale<T>(dice));
    const Triangle triangle = dice.pick({Triangle::lower, Triangle::upper});
    const Placed<T> work(context, dense(Triangular<const T>{a.view(), triangle}, nan<T>), dice),
        vectors(context, Matrix<T>(n, n), dice);
    const Placed<Real<T>> values(context, Matrix<Real<T>>(n, 1), dice);
    EXPECT_EQ(hermitian_eigen(context, Triangular<T>{work.view(), triangle}, values.column(), vectors).count, n);
    const Matrix<T> v = vectors.get();
    EXPECT_TRUE(has_orthonormal_columns(v));
    EXPECT_TRUE(close(product(a, v), times_diagonal(v, values.get().view().col(0)), norm(a)));
  });
}

TYPED_TEST(OnEveryDevice, EighSolvesEachPencilForASubset) {
  using T = TypeParam;
  const Context context = device_context();
  Dice dice(0);
  const Matrix<T> a = hermitian_part(random_values<T>(9, 9, dice)), b = positive_definite<T>(9, dice);
  for (const Pencil pencil : {Pencil::ax_is_bx, Pencil::abx_is_x, Pencil::bax_is_x}) {
    const auto found = eigh(context, a, b, {.subset = {2, 6}, .pencil = pencil});
    const Matrix<T> x = to_host(context, found.vectors), stretched = times_diagonal(x, to_host(context, found.values));
    ASSERT_EQ(x.cols(), 4);
    const double size = norm(a) * norm(x) * norm(b);
    EXPECT_TRUE(pencil == Pencil::ax_is_bx   ? close(product(a, x), product(b, stretched), size / norm(b))
                : pencil == Pencil::abx_is_x ? close(product(a, product(b, x)), stretched, size)
                                             : close(product(b, product(a, x)), stretched, size));
  }
  EXPECT_THAT([&] { eigh(context, b, a); }, refuses<NumericalError>("not positive definite"));
  EXPECT_THAT([&] { eigh(context, scaled(a, nan<T>)); }, refuses<NumericalError>("NaN"));
}

TYPED_TEST(OnEveryDevice, RowsAreExchangedAndTrianglesCopied) {
  using T = TypeParam;
  for_each_device_trial(3, [](const Context& context, Dice& dice) {
    const Index m = dice.between(1, 30), n = dice.between(1, 90), first_row = dice.between(0, 5);
    const Matrix<T> a = random_values<T>(m, n, dice, 8);
    const auto pivots =
        tabulate<Index>(dice.between(0, m), 1, [&](Index, Index) { return first_row + dice.between(0, m - 1); });
    Matrix<T> expected = copy_of(a);
    for (Index i = 0; i < pivots.rows(); ++i) {
      for (Index j = 0; j < n; ++j) std::swap(expected(i, j), expected(pivots(i, 0) - first_row, j));
    }
    const Placed<T> work(context, a, dice);
    const Placed<Index> rows(context, pivots, dice);
    swap_rows(context, work, rows.column(), Direction::forward, first_row);
    EXPECT_TRUE(equal(work.get(), expected));
    swap_rows(context, work, rows.column(), Direction::backward, first_row);
    EXPECT_TRUE(equal(work.get(), a));

    const Triangle triangle = dice.pick({Triangle::lower, Triangle::upper});
    const Placed<T> target(context, Matrix<T>(m, n), dice);
    copy_triangle(context, {work.view(), triangle}, target);
    EXPECT_TRUE(equal(target.get(), dense(Triangular<const T>{a.view(), triangle})));
    const std::vector<Real<T>> sums = column_sums(context, work);
    for (Index j = 0; j < n; ++j) EXPECT_NEAR(sums[j], norm(a.view().col_range(j, 1)), tolerance<T> * m);
  });
  Matrix<T> a(2, 2);
  const std::array<Index, 1> beyond{2};
  EXPECT_THAT([&] { swap_rows(device_context(), a, vector_view(beyond.data(), 1)); },
              refuses("must be a row from 0 to 1"));
}

/// The product of the reflectors, on all the rows of an identity but its first `skipped`.
template <Scalar T>
Matrix<T> unitary_of(const MatrixView<const T>& vectors, const Matrix<T>& scales, Index skipped) {
  Matrix<T> q = identity<T>(vectors.rows());
  for (Index k = scales.rows() - 1; k >= 0; --k) {
    const auto v = tabulate<T>(
        q.rows(), 1, [&](Index i, Index) { return i > k + skipped ? vectors(i, k) : T(i == k + skipped ? 1 : 0); });
    const Matrix<T> weights = product(v.adjoint(), q);
    q = tabulate<T>(q.rows(), q.cols(),
                    [&](Index i, Index j) { return q(i, j) - scales(k, 0) * v(i, 0) * weights(0, j); });
  }
  return q;
}

TYPED_TEST(OnEveryDevice, TheTFactorGivesQInCompactForm) {
  using T = TypeParam;
  for_each_device_trial(2, [](const Context& context, Dice& dice) {
    const Index n = dice.between(1, 12), m = n + dice.between(0, 20);
    Matrix<T> factors = hard_matrix<T>(m, n, dice), scales(n, 1);
    qr_factor(default_context(), factors, scales.view().col(0));
    const Matrix<T> v = dense(lower(factors, Diagonal::unit));
    const Placed<T> t(context, Matrix<T>(n, n), dice), from_gram(context, Matrix<T>(n, n), dice);
    form_t_factor(context, reflectors(Placed<T>(context, factors, dice), scales.view().col(0)), t);
    form_t_factor(context, dense(upper(product(v.adjoint(), v)), nan<T>), scales.view().col(0), from_gram);
    const Matrix<T> update = product(product(v, t.get()), v.adjoint());
    const auto q = tabulate<T>(m, m, [&](Index i, Index j) { return T(i == j ? 1 : 0) - update(i, j); });
    EXPECT_TRUE(close(q, unitary_of<T>(factors.view(), scales, 0), 1));
    EXPECT_TRUE(close(from_gram.get(), t.get(), 2));
  });
}

/// Upper bidiagonal, or symmetric and tridiagonal.
template <RealScalar R>
Matrix<R> two_diagonals(const Matrix<R>& main, const Matrix<R>& off, bool is_symmetric) {
  return tabulate<R>(main.rows(), main.rows(), [&](Index i, Index j) -> R {
    return i == j ? main(i, 0) : j == i + 1 ? off(i, 0) : i == j + 1 && is_symmetric ? off(j, 0) : 0;
  });
}

template <Scalar T>
Matrix<T> converted(const Matrix<Real<T>>& a) {
  return tabulate<T>(a.rows(), a.cols(), [&](Index i, Index j) { return T(a(i, j)); });
}

Index some_side(Dice& dice) { return dice.between(1, dice.one_in(8) ? largest_side : 24); }

TYPED_TEST(OnEveryDevice, AHermitianMatrixIsTridiagonalizedAndThatDecomposed) {
  using T = TypeParam;
  using R = Real<T>;
  for_each_device_trial(2, [](const Context& context, Dice& dice) {
    const Index n = some_side(dice);
    const Matrix<T> a = scaled(hermitian_part(hard_matrix<T>(n, n, dice)), hard_scale<T>(dice));
    const Placed<T> work(context, dense(lower(a), nan<T>), dice), scales(context, Matrix<T>(n - 1, 1), dice);
    const Placed<R> main(context, Matrix<R>(n, 1), dice), off(context, Matrix<R>(n - 1, 1), dice),
        z(context, Matrix<R>(n, n), dice);
    ASSERT_TRUE(tridiagonalize(context, work, main.column(), off.column(), scales.column()).ok());
    const Matrix<T> q = unitary_of<T>(work.get().view(), scales.get(), 1);
    const Matrix<R> t = two_diagonals(main.get(), off.get(), true);
    EXPECT_TRUE(has_orthonormal_columns(q));
    EXPECT_TRUE(close(product(a, q), product(q, converted<T>(t)), norm(a)));

    ASSERT_TRUE(tridiagonal_eigen(context, main.column(), off.column(), z).ok());
    const Matrix<R> values = main.get();
    EXPECT_TRUE(std::is_sorted(values.data(), values.data() + n));
    EXPECT_TRUE(has_orthonormal_columns(z.get()));
    EXPECT_TRUE(close(product(t, z.get()), times_diagonal(z.get(), values.view().col(0)), norm(t)));
  });
}

TYPED_TEST(OnEveryDevice, ATallMatrixIsBidiagonalizedAndThatDecomposed) {
  using T = TypeParam;
  using R = Real<T>;
  for_each_device_trial(2, [](const Context& context, Dice& dice) {
    const Index n = some_side(dice), m = n + dice.between(0, 9);
    const Matrix<T> a = scaled(hard_matrix<T>(m, n, dice), hard_scale<T>(dice));
    const Placed<T> work(context, a, dice), left(context, Matrix<T>(n, 1), dice),
        right(context, Matrix<T>(n - 1, 1), dice);
    const Placed<R> main(context, Matrix<R>(n, 1), dice), off(context, Matrix<R>(n - 1, 1), dice);
    ASSERT_TRUE(bidiagonalize(context, work, main.column(), off.column(), left.column(), right.column()).ok());
    const Matrix<T> q = unitary_of<T>(work.get().view(), left.get(), 0),
                    p = unitary_of<T>(work.get().view().transposed(), right.get(), 1);
    const Matrix<R> b = two_diagonals(main.get(), off.get(), false);
    EXPECT_TRUE(has_orthonormal_columns(q) && has_orthonormal_columns(p));
    EXPECT_TRUE(close(product(a, p), product(q.view().col_range(0, n), converted<T>(b)), norm(a)));

    const Placed<R> u(context, Matrix<R>(n, n), dice), vh(context, Matrix<R>(n, n), dice);
    ASSERT_TRUE(bidiagonal_svd(context, main.column(), off.column(), u, vh).ok());
    const Matrix<R> values = main.get();
    EXPECT_TRUE(std::is_sorted(values.data(), values.data() + n, std::greater()) && values(n - 1, 0) >= 0);
    EXPECT_TRUE(has_orthonormal_columns(u.get()) && has_orthonormal_columns(vh.get()));
    EXPECT_TRUE(close(product(times_diagonal(u.get(), values.view().col(0)), vh.get()), b, norm(b)));
  });
}

TYPED_TEST(OnEveryDevice, AMatrixIsReducedToHessenbergAndThenToSchurForm) {
  using T = TypeParam;
  for_each_device_trial(2, [](const Context& context, Dice& dice) {
    const Index n = some_side(dice);
    const Matrix<T> a = scaled(hard_matrix<T>(n, n, dice), hard_scale<T>(dice));
    const Placed<T> work(context, a, dice), scales(context, Matrix<T>(n - 1, 1), dice);
    ASSERT_TRUE(reduce_to_hessenberg(context, work, scales.column()).ok());
    const Placed<T> z(context, unitary_of<T>(work.get().view(), scales.get(), 1), dice);
    const Placed<Complex<T>> values(context, Matrix<Complex<T>>(n, 1), dice);
    ASSERT_TRUE(hessenberg_schur(context, work, values.column(), z).ok());
    const Matrix<T> t = work.get();
    EXPECT_TRUE(has_orthonormal_columns(z.get()));
    EXPECT_TRUE(close(product(a, z.get()), product(z.get(), t), norm(a)));
    const Matrix<Complex<T>> found = values.get();
    for (Index j = 0; j < n; ++j) {
      EXPECT_EQ(found(j, 0).real(), std::real(t(j, j)));
      for (Index i = j + (RealScalar<T> && found(j, 0).imag() > 0 ? 2 : 1); i < n; ++i) ASSERT_EQ(t(i, j), T{});
    }
  });
}

TYPED_TEST(OnEveryDevice, TheStagesRefuseWrongLengthsAndReportNan) {
  using T = TypeParam;
  const Context context = device_context();
  Matrix<T> a = scaled(identity<T>(3), nan<T>), wide(2, 3);
  Vector<Real<T>> main(3), off(2);
  Vector<T> two(2), three(3);
  EXPECT_EQ(tridiagonalize(context, a, main, off, two).status(), Status::not_finite);
  EXPECT_EQ(bidiagonalize(context, a, main, off, three, two).status(), Status::not_finite);
  EXPECT_EQ(reduce_to_hessenberg(context, a, two).status(), Status::not_finite);
  off(1) = nan<T>;
  EXPECT_EQ(tridiagonal_eigen(context, main, off).status(), Status::not_finite);
  EXPECT_EQ(bidiagonal_svd(context, main, off).status(), Status::not_finite);
  EXPECT_THAT([&] { (void)tridiagonalize(context, a, main, off, three); }, refuses("scales must have 2 elements"));
  EXPECT_THAT([&] { (void)bidiagonalize(context, wide, main, off, three, two); }, refuses("may not be wide"));
  EXPECT_THAT([&] { (void)tridiagonal_eigen(context, off, main); }, refuses("one shorter"));
  Vector<Complex<T>> values(3);
  EXPECT_THAT([&] { (void)hessenberg_schur(context, a, values, a); }, refuses("h overlaps z"));
  EXPECT_THAT([&] { (void)column_sums(context, column_major<T>(nullptr, 4, 4)); }, refuses("column_sums: a"));
  const auto solve_identity = [](const MatrixView<T>& /*x*/, Transpose /*either*/) {};
  EXPECT_THAT([&] { estimate_condition<T>(-1, 1, solve_identity); }, refuses("n may not be negative"));
  EXPECT_THAT([&] { estimate_condition<T>(2, -1, solve_identity); }, refuses("norm may not be negative"));
}

}  // namespace
}  // namespace tilework::test
