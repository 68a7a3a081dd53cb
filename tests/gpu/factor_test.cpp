// LU, Cholesky and QR of one matrix, and what is solved with them.
#include <tilework/linalg/cholesky.hpp>
#include <tilework/linalg/least_squares.hpp>
#include <tilework/linalg/qr.hpp>

#include "gpu/placed.hpp"

namespace tilework::test {
namespace {

GPU_SUITE(GpuFactors, float, double, std::complex<float>, std::complex<double>);

template <Scalar T>
Outcome expect_lu(const Context& context, const Matrix<T>& a, Dice& dice, const FactorOptions& how) {
  const Placed<T> work(context, a, dice);
  const Placed<Index> pivots(context, Matrix<Index>(std::min(a.rows(), a.cols()), 1), dice);
  SCOPED_TRACE(fmt::format("{}×{} on {}, {}", a.rows(), a.cols(), to_string(work.view().device()), describe(how)));
  Outcome outcome = lu_factor(context, work, pivots.column(), how);
  expect_factors_of(a, lu_factors(work.get(), pivots.get().view().col(0)));
  return outcome;
}

template <Scalar T>
void expect_qr(const Context& context, const Matrix<T>& a, Dice& dice, const FactorOptions& how) {
  const Placed<T> work(context, a, dice), scales(context, Matrix<T>(std::min(a.rows(), a.cols()), 1), dice);
  SCOPED_TRACE(fmt::format("{}×{} on {}, {}", a.rows(), a.cols(), to_string(work.view().device()), describe(how)));
  qr_factor(context, work, scales.column(), how);
  expect_qr_of(a, work.get(), scales.get());
}

TYPED_TEST(GpuFactors, LuTakesAnyShapeOnAnySchedule) {
  for_each_gpu_trial(12, [](const Context& context, Dice& dice) {
    const Index m = dice.extent(60);
    const auto a = random_values<TypeParam>(m, dice.one_in(2) ? m : dice.extent(60), dice);
    EXPECT_TRUE(expect_lu(context, scaled(a, hard_scale<TypeParam>(dice)), dice, any_schedule(dice)).ok());
  });
}

TYPED_TEST(GpuFactors, LuReportsTheFirstZeroPivotAndFactorsAllTheSame) {
  for_each_gpu_trial(4, [](const Context& context, Dice& dice) {
    const Index n = dice.between(20, 45), first = dice.between(0, n - 1);
    auto a = random_values<TypeParam>(n, n, dice);
    for (const Index j : {first, dice.between(first, n - 1)}) fill(default_context(), a.view().col(j), 0);
    const Outcome outcome = expect_lu(context, a, dice, any_schedule(dice));
    EXPECT_EQ(outcome.status(), Status::singular);
    EXPECT_EQ(outcome.index(), first);
  });
}

TYPED_TEST(GpuFactors, LeavesThatAreTooTallForOneBlockTakeMany) {
  using T = TypeParam;
  for_each_gpu_trial(2, [](const Context& context, Dice& dice) {
    const Index n = 9, m = 48 * 1024 / Index{sizeof(T)} / n + dice.between(0, 99);
    Matrix<T> a = random_values<T>(m, n, dice);
    fill(default_context(), a.view().col(6), 0);
    const SimpleKernels scope;
    EXPECT_EQ(expect_lu(context, a, dice, {}).index(), 6);
    expect_qr(context, scaled(a, hard_scale<T>(dice)), dice, {});
  });
}

TYPED_TEST(GpuFactors, LeavesWhoseBlocksCooperateTakeHardMatrices) {
  using T = TypeParam;
  for_each_gpu_trial(emulated_or_real(2, 12), [](const Context& context, Dice& dice) {
    const Index m = dice.between(257, emulated_or_real(560, 2000)), n = dice.between(33, emulated_or_real(42, 200));
    const Matrix<T> a = scaled(hard_matrix<T>(m, n, dice), hard_scale<T>(dice));
    (void)expect_lu(context, a, dice, {});
    expect_qr(context, a, dice, {});
  });
}

// More blocks send a message than one warp receives at once.
TYPED_TEST(GpuFactors, LeavesOfAnyHeightAgreeWithTheHostOnPivots) {
  using T = TypeParam;
  Dice dice(0);
  const Context context = gpu_context();
  for (const Index m : {emulated_or_real(2500, 20000), emulated_or_real(2600, 80000)}) {
    const Matrix<T> a = random_values<T>(m, 3, dice);
    const auto found = lu(context, a), expected = lu(a);
    const Vector<Index> pivots = to_host(context, found.factors().pivots);
    for (Index j = 0; j < 3; ++j) EXPECT_EQ(pivots(j), expected.factors().pivots(j));
    expect_qr(context, a, dice, {});
  }
}

TYPED_TEST(GpuFactors, CholeskyOfSeveralLeavesFindsItsFirstBadPivot) {
  using T = TypeParam;
  for_each_gpu_trial(emulated_or_real(1, 3), [](const Context& context, Dice& dice) {
    const Index n = dice.between(129, emulated_or_real(140, 700)), bad = dice.between(n / 2, n - 1);
    Matrix<T> a = positive_definite<T>(n, dice);
    const Matrix<T> l = dense(lower(to_host(context, cholesky(context, a).factor().matrix)));
    EXPECT_TRUE(close(product(l, l.adjoint()), a, norm(a)));
    a(bad, bad) = 0;
    EXPECT_EQ(cholesky(context, a).outcome().index(), bad);
  });
}

// Powers of two round nothing, so D·A·D has the factor D·L, although the reciprocal of its least pivot overflows.
TYPED_TEST(GpuFactors, CholeskyFollowsAGradingAcrossTheWholeRange) {
  using T = TypeParam;
  using Limits = std::numeric_limits<Real<T>>;
  for_each_gpu_trial(emulated_or_real(1, 3), [](const Context& context, Dice& dice) {
    const Index n = dice.between(129, emulated_or_real(140, 500));
    Matrix<T> a = positive_definite<T>(n, dice);
    const Real<T> largest = norm(a);
    a = scaled(a, 1 / largest);
    const Matrix<T> expected = dense(lower(cholesky(a).factor().matrix));
    const int most = (Limits::max_exponent + std::ilogb(std::real(a(0, 0)))) / 2 + 2;
    std::vector<Real<T>> d(n);
    for (Real<T>& scale : d) scale = std::ldexp(Real<T>{1}, static_cast<int>(dice.between(8 - most, most - 4)));
    d[0] = std::ldexp(Real<T>{1}, -most);
    for (Index k = 0; k < n * n; ++k) a(k % n, k / n) = a(k % n, k / n) * d[k % n] * d[k / n];
    Matrix<T> l = dense(lower(to_host(context, cholesky(context, a).factor().matrix)));
    for (Index k = 0; k < n * n; ++k) l(k % n, k / n) /= d[k % n];
    EXPECT_TRUE(close(l, expected, 64));
  });
}

TYPED_TEST(GpuFactors, CholeskyTouchesOneTriangleOnAnySchedule) {
  using T = TypeParam;
  for_each_gpu_trial(10, [](const Context& context, Dice& dice) {
    const Index n = dice.extent(dice.one_in(4) ? 80 : 45), bad = dice.one_in(3) ? dice.between(-1, n - 1) : -1;
    const Triangle triangle = dice.pick({Triangle::lower, Triangle::upper});
    Matrix<T> a = positive_definite<T>(n, dice);
    if (bad >= 0) a(bad, bad) = dice.pick<Real<T>>({-1, nan<T>});
    const Placed<T> work(context, dense(Triangular<T>{a.view(), triangle}, nan<T>), dice);
    const FactorOptions how = any_schedule(dice);
    SCOPED_TRACE(fmt::format("{} on {}, {}", n, to_string(work.view().device()), describe(how)));
    const Triangular<T> factor{work.view(), triangle};
    EXPECT_EQ(cholesky_factor(context, factor, how).index(), bad);

    Matrix<T> found = work.get();
    EXPECT_TRUE(equal(found, dense(Triangular<T>{found.view(), triangle}, nan<T>)));
    const Index good = bad < 0 ? n : bad;
    const Matrix<T> f = dense(Triangular<T>{found.view().block(0, 0, good, good), triangle});
    EXPECT_TRUE(close(triangle == Triangle::lower ? product(f, f.adjoint()) : product(f.adjoint(), f),
                      a.view().block(0, 0, good, good), norm(a.view().block(0, 0, good, good))));
    if (bad >= 0) return;
    const Matrix<T> b = random_values<T>(n, 3, dice);
    const Placed<T> x(context, b, dice);
    cholesky_solve(context, factor, x);
    EXPECT_LT(solve_error(a, x.get(), b), tolerance<T>);
  });
}

TYPED_TEST(GpuFactors, QrTakesHardMatricesOnAnySchedule) {
  for_each_gpu_trial(8, [](const Context& context, Dice& dice) {
    const auto a = hard_matrix<TypeParam>(dice.extent(45), dice.extent(45), dice);
    expect_qr(context, scaled(a, hard_scale<TypeParam>(dice)), dice, any_schedule(dice));
  });
}

}  // namespace
}  // namespace tilework::test
