// The factorizations that take a column at a time, and Jacobi's methods for batches.
#include <deque>

#include <tilework/tilework.hpp>

#include "gpu/placed.hpp"

namespace tilework::test {
namespace {

GPU_SUITE(GpuDecompositions, double, std::complex<float>);

TYPED_TEST(GpuDecompositions, LdlSolvesAndCountsSignsFromEitherTriangle) {
  using T = TypeParam;
  Index trial = 0;
  for_each_gpu_trial(emulated_or_real(4, 40), [&](const Context& context, Dice& dice) {
    const Index n = ++trial == 1 ? emulated_or_real(53, 700) : dice.extent(emulated_or_real(12, 300));
    const Symmetry symmetry = trial % 3 == 2 ? Symmetry::symmetric : Symmetry::hermitian;
    const Matrix<T> x = scaled(random_values<T>(n, n, dice), hard_scale<T>(dice));
    const auto mirror = x.transposed().conjugated(symmetry == Symmetry::hermitian);
    const bool is_hollow = n > 1 && dice.one_in(3);
    const auto a =
        tabulate<T>(n, n, [&](Index i, Index j) { return i == j && is_hollow ? T{} : x(i, j) + mirror(i, j); });
    const Triangle triangle = trial % 2 == 0 ? Triangle::lower : Triangle::upper;
    const Placed<T> work(context, dense(Triangular<const T>{a.view(), triangle}, nan<T>), dice, context.device());
    const Placed<Index> pivots(context, Matrix<Index>(n, 1), dice);
    ASSERT_TRUE(ldl_factor(context, Triangular<T>{work.view(), triangle}, pivots.column(), symmetry).ok());
    const Matrix<T> stored = work.get();
    EXPECT_TRUE(equal(stored, dense(Triangular<const T>{stored.view(), triangle}, nan<T>)));

    const LdlFactors<T> factors{{work.view(), triangle}, pivots.column(), symmetry};
    const Matrix<T> b = product(a, scaled(random_values<T>(n, 2, dice), Real<T>{1} / 1024));
    const Placed<T> solution(context, b, dice);
    ldl_solve<T>(context, factors, solution);
    EXPECT_LT(solve_error(a, solution.get(), b), tolerance<T>);
    if (symmetry == Symmetry::symmetric) return;
    const Vector<Real<T>> values = eigh(a).values;
    const Index negative = std::ranges::count_if(values.elements(), [](Real<T> value) { return value < 0; });
    EXPECT_EQ(ldl_inertia(context, factors), (Inertia{negative, 0, n - negative}));
  });
}

TYPED_TEST(GpuDecompositions, LdlReportsItsZeroPivot) {
  const Context context = gpu_context();
  const auto found = ldl(context, Matrix<TypeParam>::from_rows({{2, 2, 0}, {2, 2, 0}, {0, 0, -1}}));
  EXPECT_EQ(found.outcome().index(), 1);
  EXPECT_EQ(found.inertia(), (Inertia{1, 1, 1}));
}

TYPED_TEST(GpuDecompositions, PivotedQrTakesTheLongestColumnWhateverTheRank) {
  using T = TypeParam;
  Index trial = 0;
  for_each_gpu_trial(emulated_or_real(5, 40), [&](const Context& context, Dice& dice) {
    const auto side = [&] {
      return trial == 1 ? dice.between(34, emulated_or_real(36, 600)) : dice.extent(emulated_or_real(9, 200));
    };
    ++trial;
    const Index m = side(), n = side(), k = std::min(m, n);
    const Matrix<T> low_rank = product(random_values<T>(m, k / 2, dice), random_values<T>(k / 2, n, dice));
    const Matrix<T> a = trial % 2 == 0 ? scaled(hard_matrix<T>(m, n, dice), hard_scale<T>(dice)) : copy_of(low_rank);
    const Placed<T> work(context, a, dice, context.device()), scales(context, Matrix<T>(k, 1), dice);
    const Placed<Index> places(context, Matrix<Index>(n, 1), dice);
    pivoted_qr_factor(context, work.view(), scales.column(), places.column());
    const Matrix<Index> order = places.get();
    const Matrix<T> factors = work.get();
    expect_qr_of(tabulate<T>(m, n, [&](Index i, Index j) { return a(i, order(j, 0)); }), factors, scales.get());
    for (Index j = 1; j < k; ++j)
      EXPECT_LE(std::abs(factors(j, j)), 1.01 * std::abs(factors(j - 1, j - 1)) + 1e-3 * unit_roundoff<T> * norm(a));
  });
}

TYPED_TEST(GpuDecompositions, DriversSendLargeReductionsToTheGpu) {
  using T = TypeParam;
  const Context context = gpu_context();
  Dice dice(0);
  const Index n = emulated_or_real(48, 1024);
  const Matrix<T> a = random_values<T>(n, n, dice);
  Matrix<T> work = copy_of(a), u(n, n), vh(n, n);
  if constexpr (RealScalar<T>) {
    Vector<Complex<T>> values(n);
    ASSERT_TRUE(schur_factor(context, work, values, u).ok());
    EXPECT_TRUE(close(product(a, u), product(u, work), norm(a)));
  } else {
    Vector<Real<T>> values(n);
    ASSERT_TRUE(svd_factor(context, work, values, u, vh).ok());
    EXPECT_TRUE(close(product(times_diagonal(u, values), vh), a, norm(a)));
  }
  EXPECT_TRUE(has_orthonormal_columns(u));
}

/// Matrices on the GPU.
template <class T>
struct List {
  void add(const Context& context, const Matrix<T>& values, Dice& dice) {
    views.push_back(placed.emplace_back(context, values, dice, context.device()).view());
  }

  std::deque<Placed<T>> placed;
  std::vector<MatrixView<T>> views;
};

/// Member 0 has rank one, member 1 is graded, and member 2 is not finite.
template <Scalar T>
Matrix<T> member_numbered(Index k, Index m, Index n, Dice& dice) {
  if (k > 2) return scaled(k % 2 == 0 ? hard_matrix<T>(m, n, dice) : random_values<T>(m, n, dice), hard_scale<T>(dice));
  const Matrix<T> a = random_values<T>(m, n, dice);
  return tabulate<T>(m, n, [&](Index i, Index j) {
    return k == 0 ? T{1} : k == 1 ? a(i, j) * std::ldexp(Real<T>{1}, -6 * static_cast<int>(i + j)) : nan<T>;
  });
}

constexpr std::array<Indices<2>, 9> shapes{
    {{6, 4}, {4, 4}, {2, 2}, {1, 1}, {3, 7}, {32, 5}, {9, 9}, {2, 1}, {TILEWORK_EMULATED ? 8 : 32, 12}}};

TYPED_TEST(GpuDecompositions, BatchesOfSmallEigenproblems) {
  using T = TypeParam;
  for_each_gpu_trial(emulated_or_real(1, 30), [](const Context& context, Dice& dice) {
    const Triangle triangle = ComplexScalar<T> ? Triangle::upper : Triangle::lower;
    std::vector<Matrix<T>> given;
    List<T> a, vectors;
    List<Real<T>> values;
    for (const auto& [rows, cols] : shapes) {
      const Index n = TILEWORK_EMULATED ? cols : rows;
      given.push_back(hermitian_part(member_numbered<T>(std::ssize(given), n, n, dice)));
      a.add(context, dense(Triangular<const T>{given.back().view(), triangle}, nan<T>), dice);
      vectors.add(context, Matrix<T>(n, n), dice);
      values.add(context, Matrix<Real<T>>(n, 1), dice);
    }
    const auto outcomes = batched::hermitian_eigen<T>(context, a.views, values.views, vectors.views, triangle);
    for (Index k = 0; k < std::ssize(shapes); ++k) {
      EXPECT_EQ(outcomes[k].status(), k == 2 ? Status::not_finite : Status::ok);
      if (k == 2) continue;
      const Matrix<T> v = vectors.placed[k].get();
      const Matrix<Real<T>> found = values.placed[k].get();
      EXPECT_TRUE(std::ranges::is_sorted(found.elements()) && has_orthonormal_columns(v)) << k;
      EXPECT_TRUE(close(product(given[k], v), times_diagonal(v, found.view().col(0)), norm(given[k]))) << k;
    }
  });
}

TYPED_TEST(GpuDecompositions, BatchesOfSmallSvds) {
  using T = TypeParam;
  for_each_gpu_trial(emulated_or_real(1, 30), [](const Context& context, Dice& dice) {
    std::vector<Matrix<T>> given;
    List<T> a, left, right;
    List<Real<T>> values, alone;
    for (const auto& [m, n] : shapes) {
      given.push_back(member_numbered<T>(std::ssize(given), m, n, dice));
      a.add(context, given.back(), dice);
      left.add(context, Matrix<T>(m, RealScalar<T> ? m : std::min(m, n)), dice);
      right.add(context, Matrix<T>(RealScalar<T> ? std::min(m, n) : n, n), dice);
      values.add(context, Matrix<Real<T>>(std::min(m, n), 1), dice);
      alone.add(context, Matrix<Real<T>>(std::min(m, n), 1), dice);
    }
    const auto outcomes = batched::svd_factor<T>(context, a.views, values.views, left.views, right.views);
    EXPECT_EQ(batched::svd_factor<T>(context, a.views, alone.views).first_failed(), 2);
    for (Index k = 0; k < std::ssize(shapes); ++k) {
      EXPECT_EQ(outcomes[k].status(), k == 2 ? Status::not_finite : Status::ok);
      if (k == 2) continue;
      const Matrix<T> u = left.placed[k].get(), vh = right.placed[k].get();
      const Matrix<Real<T>> found = values.placed[k].get();
      const Index count = found.rows();
      EXPECT_TRUE(std::ranges::is_sorted(found.elements(), std::greater()) && found(count - 1, 0) >= 0) << k;
      EXPECT_TRUE(has_orthonormal_columns(u) && has_orthonormal_columns(vh.adjoint())) << k;
      const Matrix<T> weighted = times_diagonal(u.view().col_range(0, count), found.view().col(0));
      EXPECT_TRUE(close(product(weighted, vh.view().row_range(0, count)), given[k], norm(given[k]))) << k;
      EXPECT_TRUE(close(alone.placed[k].get(), found, norm(given[k]))) << k;
    }
  });
}

}  // namespace
}  // namespace tilework::test
