#include "linalg/matrices.hpp"
#include "sparse/matrices.hpp"

namespace tilework::test {
namespace {

SCALAR_SUITE(SparseEigen);

/// So many copies of a matrix along the diagonal.
template <Scalar T>
SparseMatrix<T> repeated(const SparseMatrix<T>& block, Index copies) {
  const Index n = block.rows();
  std::vector<Triplet<T>> entries;
  for (Index k = 0; k < copies; ++k)
    block.for_each_entry([&](Index i, Index j, T value) { entries.push_back({k * n + i, k * n + j, value}); });
  return SparseMatrix<T>::from_triplets({copies * n, copies * n}, entries);
}

TYPED_TEST(SparseEigen, FindsEveryCopyAndProvesTheCount) {
  using T = TypeParam;
  constexpr Index copies = 7, count = 9;
  const SparseMatrix<T> k = mesh<T>({4, 3, 3}, Kind::indefinite), m = mesh<T>({4, 3, 3}, Kind::definite, 2);
  const Vector<Real<T>> expected = eigh(to_dense(k), to_dense(m)).values;
  const SparseMatrix<T> mass = repeated(m, copies);
  const auto [values, vectors, report] =
      eigsh<T>(default_context(), repeated(k, copies), &mass, {.count = count, .which = Which::smallest});
  ASSERT_TRUE(report.ok()) << report.message();
  ASSERT_EQ(values.size(), count);
  for (Index j = 0; j < count; ++j) EXPECT_NEAR(values(j), expected(j / copies), 100 * unit_roundoff<T>);
  EXPECT_EQ(report.method, EigenMethod::shift_invert);
  EXPECT_TRUE(report.is_count_proven || (std::same_as<Real<T>, float>));
}

TYPED_TEST(SparseEigen, TheOtherDriversAgreeWithADenseDecomposition) {
  using T = TypeParam;
  const Context& context = default_context();
  const SparseMatrix<T> a = mesh<T>({5, 4, 4}, Kind::definite);
  const Vector<Real<T>> expected = eigh(to_dense(a)).values;
  const double limit = 2000 * unit_roundoff<T>, largest = expected(a.rows() - 1);
  const GeneralPairs<T> general = eigs<T>(context, a, nullptr, {.count = 2, .shift = T{0}});
  const SingularTriplets<T> singular = svds<T>(context, a, {.count = 2});
  const HermitianPairs<T> block = lobpcg<T>(context, {to_operator<T>(context, a)}, random_block<T>(a.rows(), 2));
  ASSERT_TRUE(general.report.ok() && singular.report.ok() && block.report.ok());
  EXPECT_NEAR(general.values(1).real(), expected(1), limit);
  EXPECT_NEAR(singular.values(0), largest, limit);
  EXPECT_NEAR(block.values(1), expected(1), limit);
}

TEST(SparseEigenErrors, NameTheirCause) {
  const Context& context = default_context();
  const auto a = mesh<double>({3, 3, 1}, Kind::definite), other = mesh<double>({2, 2, 1}, Kind::definite);
  const EigenOperators<double> operators{to_operator<double>(context, a)};
  EXPECT_THAT([&] { (void)eigsh<double>(context, a, &other); }, refuses("must have one shape"));
  EXPECT_THAT([&] { (void)eigs<double>(context, a, nullptr, {.count = 10}); }, refuses("there are only 9"));
  EXPECT_THAT([&] { (void)eigsh<double>(context, operators, {.shift = 1.0}); }, refuses("the inverse is needed"));
  EXPECT_EQ(eigsh<double>(context, mesh<double>({3, 3, 1}, Kind::general), nullptr).report.status(),
            Status::not_hermitian);
}

}  // namespace
}  // namespace tilework::test
