// The easy calls for pencils, functions and equations. This file is part of the CPU's suite and of the GPU's.
#include <numbers>

#include <tilework/tilework.hpp>

#include "gpu/placed.hpp"

namespace tilework::test {
namespace {

#ifdef TILEWORK_GPU_SUITE
GPU_SUITE(Functions, float, std::complex<double>);
Context device_context() { return gpu_context(); }
#else
template <class T>
using Functions = testing::Test;
using Ends = testing::Types<float, std::complex<double>>;
TYPED_TEST_SUITE(Functions, Ends);
Context device_context() { return default_context(); }
#endif

constexpr Index n = 19;

template <Scalar T>
Matrix<T> sum(const Matrix<T>& a, const Matrix<T>& b) {
  return tabulate<T>(a.rows(), a.cols(), [&](Index i, Index j) { return a(i, j) + b(i, j); });
}

TYPED_TEST(Functions, PencilsAndMatricesComeInSortedSchurForm) {
  using T = TypeParam;
  Dice dice(0);
  const Context context = device_context();
  const auto host = [&](const auto& x) { return to_host(context, x); };
  const Matrix<T> a = random_values<T>(n, n, dice), b = random_values<T>(n, n, dice);
  const auto form = ordqz(context, a, b, [](Complex<T> alpha, Real<T> beta) { return std::abs(alpha) < beta; });
  EXPECT_TRUE(close(product(a, host(form.z)), product(host(form.q), host(form.s)), norm(a)));
  EXPECT_TRUE(close(product(b, host(form.z)), product(host(form.q), host(form.t)), norm(b)));
  EXPECT_LT(std::abs(eigenvalue(host(form.alpha)(0), host(form.beta)(0))), 1);
  EXPECT_GT(std::abs(eigenvalue(host(form.alpha)(n - 1), host(form.beta)(n - 1))), 1);
  const auto found = eig(context, a, b);
  EXPECT_TRUE(close(times_diagonal(product(tabulate<Complex<T>>(n, n, a.view()), host(found.right)), host(found.beta)),
                    times_diagonal(product(tabulate<Complex<T>>(n, n, b.view()), host(found.right)), host(found.alpha)),
                    norm(a) * norm(b)));
  EXPECT_THAT([&] { qz(context, Matrix<T>(n, n), Matrix<T>(n, n)); }, refuses<NumericalError>("pencil is singular"));

  const auto sorted = schur(context, a, [](Complex<T> value) { return value.real() < 0; });
  EXPECT_TRUE(close(product(a, host(sorted.z)), product(host(sorted.z), host(sorted.t)), norm(a)));
  EXPECT_LT(host(sorted.values)(0).real(), 0);
  EXPECT_GT(host(sorted.values)(n - 1).real(), 0);
  const auto [h, q] = hessenberg(context, a);
  EXPECT_TRUE(close(product(a, host(q)), product(host(q), host(h)), norm(a)));
}

TYPED_TEST(Functions, EachUndoesItsInverse) {
  using T = TypeParam;
  Dice dice(1);
  const Context context = device_context();
  const auto host = [&](const auto& x) { return to_host(context, x); };
  const Matrix<T> a = scaled(random_values<T>(n, n, dice), Real<T>{0.25}), exponential = host(expm(context, a));
  const Matrix<T> root = host(sqrtm(context, exponential)), definite = positive_definite<T>(n, dice);
  EXPECT_TRUE(close(host(logm(context, exponential)), a, norm(a)));
  EXPECT_TRUE(close(product(root, root), exponential, norm(exponential)));
  EXPECT_TRUE(close(product(host(pinvh(context, definite)), definite), identity<T>(n), 10));
  const auto [u, p] = polar(context, a);
  EXPECT_TRUE(has_orthonormal_columns(host(u)));
  EXPECT_TRUE(close(product(host(u), host(p)), a, norm(a)));
  EXPECT_TRUE(close(product(a.view().row_range(0, 5), host(null_space(context, a.view().row_range(0, 5)))),
                    Matrix<T>(5, n - 5), norm(a)));
  if (RealScalar<T>) {
    EXPECT_THAT([&] { sqrtm(context, scaled(definite, Real<T>{-1})); }, refuses<NumericalError>("negative eigenvalue"));
  }

  Vector<double> diagonal(n), ones(n - 1);
  std::ranges::fill(ones.elements(), 1);
  EXPECT_NEAR(host(eigh_tridiagonal(context, diagonal, ones, {.subset = {.first = n - 1}}).values)(0),
              2 * std::cos(std::numbers::pi / (n + 1)), 1e-14);
}

TYPED_TEST(Functions, EquationsAreSatisfied) {
  using T = TypeParam;
  Dice dice(2);
  const Context context = device_context();
  const auto host = [&](const auto& x) { return to_host(context, x); };
  const Matrix<T> a = scaled(random_values<T>(n, n, dice), Real<T>{0.1}), q = positive_definite<T>(n, dice),
                  one = identity<T>(n);
  const Matrix<T> stable = sum(a, scaled(one, Real<T>{-1}));
  Matrix<T> x = host(solve_sylvester(context, a, q, one));
  EXPECT_TRUE(close(sum(product(a, x), product(x, q)), one, norm(q) * norm(x)));
  x = host(solve_continuous_lyapunov(context, stable, q));
  EXPECT_TRUE(close(sum(product(stable, x), product(x, stable.adjoint())), q, norm(q)));
  x = host(solve_discrete_lyapunov(context, a, q));
  EXPECT_TRUE(close(sum(product(product(a, x), a.adjoint()), q), x, norm(q)));
  x = host(solve_continuous_are(context, a, one, q, one));
  EXPECT_TRUE(close(sum(sum(product(a.adjoint(), x), product(x, a)), q), product(x, x), norm(q)));
  x = host(solve_discrete_are(context, a, one, q, one));  // Here X − Q is Aᴴ·(I + X)⁻¹·X·A.
  EXPECT_TRUE(close(sum(product(a.adjoint(), solve(sum(one, x), product(x, a)).x), q), x, norm(x)));
  EXPECT_THAT([&] { solve_sylvester(context, a, scaled(a, Real<T>{-1}), q); },
              refuses<NumericalError>("no unique solution"));
}

}  // namespace
}  // namespace tilework::test
