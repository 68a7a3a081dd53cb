#include <tilework/dist.hpp>

#include "linalg/matrices.hpp"
#include "sparse/matrices.hpp"

namespace tilework::test {
namespace {

SCALAR_SUITE(DistSparse);

/// The ranges differ in length, and the first of several ranks has none.
Index start_of(int rank, Index n) {
  const int ranks = mpi::world().size();
  return rank == ranks ? n : n * rank * std::max(rank - 1, 0) / (ranks * ranks);
}

template <Scalar T>
dist::SparseMatrix<T> dealt(const SparseMatrix<T>& a) {
  const Index first = start_of(mpi::world().rank(), a.rows()), end = start_of(mpi::world().rank() + 1, a.rows());
  std::vector<Triplet<T>> entries;
  a.for_each_entry([&](Index i, Index j, T value) {
    if (i >= first && i < end) entries.push_back({i - first, j, value});
  });
  return {mpi::world(), SparseMatrix<T>::from_triplets({end - first, a.cols()}, entries)};
}

TYPED_TEST(DistSparse, MultipliesAndSolves) {
  using T = TypeParam;
  for (const Kind kind : {Kind::definite, Kind::general}) {
    SparseMatrix<T> a = mesh<T>({6, 5, 7}, kind);
    for (Index j = 0; j < a.cols(); ++j) {
      for (Index k = a.pointers()[j]; k < a.pointers()[j + 1]; ++k) a.values()[k] += a.indices()[k] == j ? 7 : 0;
    }
    const dist::SparseMatrix<T> spread = dealt(a);
    const auto own = [&](auto& whole) { return whole.view().row_range(spread.first_row(), spread.local_rows()); };
    const Matrix<T> given = random_block<T>(a.rows(), 2);
    Matrix<T> product(a.rows(), 2), x(a.rows(), 2);
    spread.multiply(own(given), own(product));
    mpi::world().all_reduce(product, product);
    EXPECT_LT(error_in_roundings<T>(a, given, product), 4);

    const IterativeReport report = spread.solve(own(given), own(x), {.tolerance = 1e-5});
    mpi::world().all_reduce(x, x);
    EXPECT_TRUE(report.ok()) << report.message();
    EXPECT_EQ(report.method, kind == Kind::definite ? KrylovMethod::cg : KrylovMethod::gmres);
    EXPECT_LT(error_in_roundings<T>(a, x, given) * unit_roundoff<T>, 2e-5);
  }
}

TEST(DistSparseErrors, AreThrownOnEveryRank) {
  const dist::SparseMatrix<double> a = dealt(mesh<double>({4, 4, 4}, Kind::definite));
  Matrix<double> b(a.local_rows(), 1), x(a.local_rows(), 1),
      longer(a.local_rows() + (mpi::world().rank() == 0 ? 1 : 0), 1);
  EXPECT_THAT([&] { a.multiply(b, longer); }, refuses("this rank's must be"));
  EXPECT_THAT([&] { (void)a.solve(b, x, {.method = KrylovMethod::lsqr}); }, refuses("only on one rank"));
}

}  // namespace
}  // namespace tilework::test
