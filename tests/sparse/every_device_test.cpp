// Iterations on any device. This file is part of the CPU's suite and of the GPU's.
#include "gpu/placed.hpp"
#include "sparse/matrices.hpp"

namespace tilework::test {
namespace {

#ifdef TILEWORK_GPU_SUITE
GPU_SUITE(SparseOnEveryDevice, float, std::complex<double>);
Context device_context() { return gpu_context(); }
#else
SCALAR_SUITE(SparseOnEveryDevice);
Context device_context() { return default_context(); }
#endif

template <Scalar T>
Matrix<T> product_on(const Context& context, const LinearOperator<T>& a, const Matrix<T>& x) {
  auto y = Matrix<T>::uninitialized({a.rows, x.cols()}, context.device());
  const Matrix<T> there = to_array(context, x);
  a.apply(there.view(), y.view());
  return to_host(context, y);
}

TYPED_TEST(SparseOnEveryDevice, MultipliesRowsOfVeryDifferentLengths) {
  using T = TypeParam;
  constexpr Index rows = 700, cols = 5000;
  std::mt19937 random(1);
  std::vector<Triplet<T>> entries;
  for (Index i = 0; i < rows; ++i) {
    const Index length = i % 331 == 5 ? cols - i : i % 50 == 0 ? 300 : i > 400 ? 6 : i % 4;
    for (Index k = 0; k < length; ++k) entries.push_back({i, (i + k) % cols, random_scalar<T>(random)});
  }
  const auto a = SparseMatrix<T>::from_triplets({rows, cols}, entries);
  const Matrix<T> x = random_block<T>(cols, 2);
  const Context context = device_context();
  EXPECT_LT(error_in_roundings<T>(a, x, product_on(context, to_operator<T>(context, a), x)), 4);
}

TYPED_TEST(SparseOnEveryDevice, MultipliesAMeshByItsDiagonals) {
  using T = TypeParam;
  const SparseMatrix<T> a = mesh<T>({37, 9, 7}, Kind::general);
  const Matrix<T> x = random_block<T>(a.cols(), 1);
  const Context context = device_context();
  EXPECT_LT(error_in_roundings<T>(a, x, product_on(context, to_operator<T>(context, a), x)), 4);
}

TYPED_TEST(SparseOnEveryDevice, AnInfinityReachesOnlyTheRowsThatUseIt) {
  using T = TypeParam;
  constexpr Index side = 37, place = 10 * side;  // The row before it ends a line of the mesh, and has no entry there.
  const SparseMatrix<T> a = mesh<T>({side, 20, 1}, Kind::definite);
  Matrix<T> x = random_block<T>(a.cols(), 1);
  x(place, 0) = std::numeric_limits<Real<T>>::infinity();
  const Context context = device_context();
  const Matrix<T> y = product_on(context, to_operator<T>(context, a), x), dense = to_dense(a);
  for (Index i = 0; i < a.rows(); ++i) EXPECT_EQ(is_finite(y(i, 0)), dense(i, place) == T{}) << i;
}

TYPED_TEST(SparseOnEveryDevice, UnlimitedIncompleteFactorsAreExact) {
  using T = TypeParam;
  const Context context = device_context();
  // The first has wide levels, and the second has narrow ones.
  const auto pairs = [] {
    std::vector<Triplet<T>> entries;
    for (Index i = 0; i < 1200; ++i) entries.insert(entries.end(), {{i, i, 3}, {i, (i + 600) % 1200, 1}});
    return SparseMatrix<T>::from_triplets({1200, 1200}, entries);
  };
  for (const SparseMatrix<T>& a : {pairs(), mesh<T>({4, 3, 3}, Kind::definite)}) {
    const Matrix<T> b = random_block<T>(a.rows(), 1);
    for (const auto factor : {incomplete_cholesky<T>, incomplete_lu<T>})
      EXPECT_LT(error_in_roundings<T>(a, product_on(context, factor(context, a, {0, 100}), b), b), 16);
  }
}

TYPED_TEST(SparseOnEveryDevice, EachMethodAndPreconditionerSolves) {
  using T = TypeParam;
  using enum KrylovMethod;
  using P = Preconditioner;
  const SparseMatrix<T> a = mesh<T>({7, 6, 5}, Kind::definite);
  const Matrix<T> b = random_block<T>(a.rows(), 1);
  const std::vector<std::pair<KrylovMethod, P>> choices{
      {cg, P::multigrid},      {cg, P::incomplete_cholesky}, {minres, P::jacobi},          {gmres, P::single_factors},
      {idr, P::incomplete_lu}, {bicgstab, P::block_jacobi},  {KrylovMethod::lsqr, P::none}};
  for (const auto& [method, preconditioner] : choices) {
    SCOPED_TRACE(static_cast<int>(method));
    Matrix<T> x(a.rows(), 1);
    const IterativeReport report = solve_iteratively<T>(device_context(), a, b, x, {method, preconditioner, 1e-5});
    EXPECT_TRUE(report.ok()) << report.message();
    EXPECT_LT(error_in_roundings<T>(a, x, b) * unit_roundoff<T>, method == KrylovMethod::lsqr ? 1e-3 : 2e-5);
  }
}

TYPED_TEST(SparseOnEveryDevice, CgNamesAnIndefiniteMatrix) {
  using T = TypeParam;
  const Context context = device_context();
  const SparseMatrix<T> a = mesh<T>({4, 4, 4}, Kind::indefinite);
  const Matrix<T> b = random_block<T>(a.rows(), 1);
  Vector<T> x(a.rows());
  EXPECT_EQ(krylov_solve(context, to_operator<T>(context, a), b.col(0), x, {KrylovMethod::cg}).status(),
            Status::indefinite);
}

}  // namespace
}  // namespace tilework::test
