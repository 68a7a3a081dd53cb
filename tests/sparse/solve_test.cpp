#include <fmt/format.h>

#include "matrices.hpp"

namespace tilework::test {
namespace {

constexpr std::array kinds{Kind::definite, Kind::indefinite, Kind::symmetric, Kind::general};

template <Scalar T>
void check_against_dense(const Context& context, Kind kind, Ordering ordering) {
  SCOPED_TRACE(fmt::format("{}, kind {}, ordering {}", scalar_name<T>, int(kind), int(ordering)));
  const SparseMatrix<T> a = mesh<T>({7, 6, 6}, kind);
  const SparseFactors<T> factors = factorize(context, a, {.ordering = ordering});
  const std::array methods{SparseMethod::cholesky, SparseMethod::ldl,
                           ComplexScalar<T> ? SparseMethod::symmetric_ldl : SparseMethod::ldl, SparseMethod::lu};
  ASSERT_EQ(factors.method(), methods[static_cast<int>(kind)]);
  for (const Index sides : {1, 3, 37}) {
    const Matrix<T> b = random_block<T>(a.rows(), sides);
    EXPECT_LT(error_in_roundings<T>(a, factors.solve(b), b), 40);
    EXPECT_LT(error_in_roundings(a.transposed(), factors.solve(b, Transpose::transpose), b), 40);
    EXPECT_LT(error_in_roundings(a.adjoint(), factors.solve(b, Transpose::adjoint), b), 40);
  }
  // These use the factors alone, which no refinement could cover for.
  const auto dense = lu(context, to_dense(a));
  const double tolerance = std::sqrt(unit_roundoff<T>) * 30;
  EXPECT_NEAR(factors.log_determinant().log_abs, dense.log_determinant().log_abs, tolerance);
  EXPECT_LT(std::abs(factors.log_determinant().sign - dense.log_determinant().sign), tolerance);
  EXPECT_NEAR(factors.condition() / dense.condition(), 1, 0.05);
  if (kind <= Kind::indefinite) {
    EXPECT_EQ(factors.inertia(), ldl(context, to_dense(a)).inertia());
  }
}

TEST(SparseFactors, AgreeWithDenseOnes) {
  for (const Isa isa : available_isas()) {
    const Context context({.isa = isa});
    for (const Kind kind : kinds) {
      check_against_dense<double>(context, kind, Ordering::nested_dissection);
      check_against_dense<float>(context, kind, Ordering::natural);
      check_against_dense<std::complex<double>>(context, kind, Ordering::minimum_degree);
      check_against_dense<std::complex<float>>(context, kind, Ordering::automatic);
    }
  }
}

TEST(SparseFactors, HaveTheSameBitsOnAnyThreads) {
  for (const Kind kind : {Kind::definite, Kind::indefinite, Kind::general}) {
    const SparseMatrix<double> a = mesh<double>({20, 20, 12}, kind);
    const Matrix<double> b = random_block<double>(a.rows(), 2);
    const auto on = [&](int threads) {
      return solve(Context({.threads = threads}), a, b, {}, {Ordering::nested_dissection});
    };
    const auto [alone, report] = on(1);
    const Matrix<double> shared = on(5).x;
    EXPECT_LT(error_in_roundings<double>(a, alone, b), 90);
    EXPECT_NE(report.method, SolveMethod::augmented);
    EXPECT_EQ(report.cost.delayed_pivots > 0, kind != Kind::definite);
    EXPECT_TRUE(std::ranges::equal(alone.elements(), shared.elements()));
  }
}

TEST(SparseFactors, TakeNewValuesPatternsAndSymmetries) {
  SparseFactors<double> factors = factorize(mesh<double>({6, 5, 4}, Kind::definite));
  const Matrix<double> b = random_block<double>(120, 1);
  for (unsigned round = 0; round < 12; ++round) {
    const SparseMatrix<double> a =
        mesh<double>(round < 10 ? Indices<3>{6, 5, 4} : Indices<3>{12, 5, 2}, kinds[round / 2 % 4], round);
    ASSERT_TRUE(factors.refactor(a).ok());
    EXPECT_LT(error_in_roundings<double>(a, factors.solve(b), b), 40);
    EXPECT_NEAR(factors.log_determinant().log_abs, lu(to_dense(a)).log_determinant().log_abs, 1e-8);
  }
  EXPECT_THAT(
      [&] {
        (void)factors.refactor(mesh<double>({2, 2, 2}, Kind::general));
      },
      refuses("the factors are 120×120"));
}

TEST(SparseFactors, CountZeroEigenvalues) {
  const std::vector<Triplet<double>> entries{{0, 1, 2}, {1, 0, 2}, {3, 3, -1}};
  const SparseFactors<double> factors = factorize(SparseMatrix<double>::from_triplets({4, 4}, entries));
  EXPECT_EQ(factors.outcome().message(), "the matrix is singular: column 3 is zero or depends on the others");
  EXPECT_EQ(factors.inertia(), (Inertia{2, 1, 1}));
  EXPECT_EQ(factors.log_determinant().sign, 0);
}

TEST(SparseFactors, StopWhenPolledAndRecover) {
  std::atomic<int> polls_left = 1 << 30;
  const Context context({.poll = [&] {
    if (--polls_left < 0) throw Error("interrupted");
  }});
  const SparseMatrix<double> a = mesh<double>({16, 16, 12}, Kind::definite);
  const Matrix<double> b = random_block<double>(a.rows(), 1);
  SparseFactors<double> factors = factorize(context, a);
  polls_left = 1;
  EXPECT_THAT([&] { (void)factors.refactor(a); }, refuses("interrupted"));
  polls_left = 1 << 30;
  EXPECT_THROW(factors.solve(b), NumericalError);
  ASSERT_TRUE(factors.refactor(a).ok());
  EXPECT_LT(error_in_roundings<double>(a, factors.solve(b), b), 40);
}

TEST(SparseOrdering, LeavesAnArrowAndATriangleWithoutFill) {
  constexpr Index n = 3000;
  std::vector<Triplet<double>> arrow{{0, 0, n}};
  std::vector<Triplet<double>> triangle;
  std::mt19937 random(1);
  for (Index i = 1; i < n; ++i) arrow.insert(arrow.end(), {{i, i, 4}, {i, 0, 1}, {0, i, 1}});
  for (Index i = 0; i < n; ++i)
    triangle.insert(triangle.end(), {{i, i, 4}, {i, Index(random() % (i + 1)), 1}, {i, Index(random() % (i + 1)), 1}});
  EXPECT_LT(predict_cost(default_context(), SparseMatrix<double>::from_triplets({n, n}, arrow)).factor_entries, 3 * n);
  EXPECT_LE(predict_cost(default_context(), SparseMatrix<double>::from_triplets({n, n}, triangle)).factor_entries,
            3 * n);
}

TEST(SparseOrdering, DissectionBeatsMinimumDegreeOnACube) {
  const SparseMatrix<float> a = mesh<float>({32, 32, 32}, Kind::definite);
  const auto work = [&](Ordering ordering) {
    return predict_cost(default_context(), a, {.ordering = ordering}).operations;
  };
  EXPECT_LT(work(Ordering::minimum_degree), work(Ordering::natural) / 3);
  EXPECT_LT(work(Ordering::nested_dissection), work(Ordering::minimum_degree) * 0.75);
  EXPECT_EQ(work(Ordering::automatic), work(Ordering::nested_dissection));
}

TEST(SparseSolve, SolvesRandomPatternsOrAgreesThatTheyAreSingular) {
  int solved = 0;
  for (unsigned seed = 0; seed < 300; ++seed) {
    std::mt19937 random(seed);
    const Index n = 1 + random() % 60;
    std::vector<Triplet<double>> entries;
    for (Index k = 0; k < n * (2 + seed % 4); ++k) {
      const Triplet<double> entry{k % n, Index(random() % n),
                                  random_scalar<double>(random) * std::pow(10, -Index(random() % 4))};
      entries.push_back(entry);
      if (seed % 3 == 0) entries.push_back({entry.col, entry.row, entry.value});
    }
    const auto a =
        SparseMatrix<double>::from_triplets({n, n}, entries, seed % 2 == 0 ? Compression::rows : Compression::columns);
    const Matrix<double> b = random_block<double>(n, 2);
    Matrix<double> x(n, 2);
    if (!solve_system(default_context(), a, b, x).ok()) {
      EXPECT_GT(lu(to_dense(a)).condition(), 1e14) << seed;
      continue;
    }
    ++solved;
    EXPECT_LT(error_in_roundings<double>(a, x, b), 90) << seed;
  }
  EXPECT_GT(solved, 100);
  EXPECT_LT(solved, 300);
}

TEST(SparseSolve, FitsAsDenseLeastSquaresDoes) {
  using T = std::complex<double>;
  const Matrix<T> square = to_dense(mesh<T>({6, 6, 3}, Kind::general));
  const auto tall = SparseMatrix<T>::from_dense(square.view().col_range(0, 70));
  for (const SparseView<T>& a : {SparseView<T>(tall), tall.adjoint()}) {
    const Matrix<T> b = random_block<T>(a.rows(), 2);
    const auto [x, report] = solve(a, b);
    const Matrix<T> expected = solve(to_dense(a), b).x;
    EXPECT_EQ(report.rank, 70);
    for (Index k = 0; k < x.size(); ++k) ASSERT_LT(std::abs(x.data()[k] - expected.data()[k]), 1e-12);
  }
}

TEST(SparseSolve, RefusesMisuse) {
  const SparseMatrix<double> a = mesh<double>({2, 2, 1}, Kind::general);
  Matrix<double> b(4, 1);
  EXPECT_THAT([&] { solve(a, Matrix<double>(3, 1)); }, refuses("a is 4×4 and b is 3×1"));
  EXPECT_THAT([&] { (void)solve_system(default_context(), a, b, b); }, refuses("overlap"));
  EXPECT_THAT([&] { solve(a, b, {.mixed = true}); }, refuses("own precision"));
  EXPECT_THAT([&] { solve(a, b, {.method = SolveMethod::cholesky}); }, refuses("not Hermitian"));
}

}  // namespace
}  // namespace tilework::test
