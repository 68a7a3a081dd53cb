#include "matrices.hpp"

namespace tilework::test {
namespace {

using Complex = std::complex<float>;
using testing::ElementsAre;

TEST(SparseView, RefusesArraysThatAreNoMatrix) {
  const std::vector<double> values{1, 2, 3};
  const auto view = [&](const std::vector<int>& pointers, const std::vector<Index>& rows) {
    return [=] { compressed_columns({3, 2}, pointers, rows, values); };
  };
  EXPECT_THAT(view({0, 3}, {0, 1, 2}), refuses("there are 2 pointers"));
  EXPECT_THAT(view({1, 2, 3}, {0, 1, 2}), refuses("the first pointer is 1"));
  EXPECT_THAT(view({0, 3, 2}, {0, 1, 2}), refuses("may not decrease"));
  EXPECT_THAT(view({0, 2, 4}, {0, 1, 2, 2}), refuses("hold only 3 entries"));
  EXPECT_THAT(view({0, 2, 3}, {0, 3, 2}), refuses("an index is 3, but must be from 0 to 2"));
  EXPECT_THAT(view({0, 2, 3}, {0, -1, 2}), refuses("an index is -1"));
}

TEST(SparseView, IsCanonicalOnlyIfEachLineRises) {
  const std::vector<double> values(4);
  const auto is_canonical = [&](const std::vector<int>& pointers, const std::vector<int>& rows) {
    return compressed_columns({3, 4}, pointers, rows, values).is_canonical();
  };
  EXPECT_TRUE(is_canonical({0, 0, 2, 2, 4}, {1, 2, 0, 2}));
  EXPECT_FALSE(is_canonical({0, 0, 2, 2, 4}, {1, 2, 2, 2}));
  EXPECT_FALSE(is_canonical({0, 2, 2, 2, 4}, {2, 1, 0, 2}));
}

TEST(SparseMatrix, SumsTripletsInTheirOrderAndKeepsZeros) {
  const std::vector<Triplet<double>> triplets{{2, 0, 1e20}, {0, 0, 0}, {2, 0, -1e20}, {1, 1, 5}, {2, 0, 3}};
  const auto a = SparseMatrix<double>::from_triplets({3, 2}, triplets);
  EXPECT_THAT(std::vector(a.values().begin(), a.values().end()), ElementsAre(0, 3, 5));
  EXPECT_THAT([&] { SparseMatrix<double>::from_triplets({2, 2}, triplets); }, refuses("(2, 0) is outside"));
  EXPECT_THAT([] { SparseMatrix<double>::from_triplets({Index{1} << 40, 1}, {}); }, refuses("from 0 to 1073741823"));
}

TEST(SparseMatrix, TransposesAndPermutes) {
  const SparseMatrix<Complex> a = mesh<Complex>({3, 2, 1}, Kind::general);
  const std::vector rows{3, 0, 5, 1, 2, 4};
  const std::vector<Index> cols{1, 0, 2, 5, 4, 3};
  const Matrix<Complex> dense = to_dense(a);
  const Matrix<Complex> adjoint = to_dense(to_sparse(a.adjoint()));
  const Matrix<Complex> moved = to_dense(permuted(a, rows, cols));
  for (Index k = 0; k < 36; ++k) {
    EXPECT_EQ(adjoint(k % 6, k / 6), std::conj(dense(k / 6, k % 6)));
    EXPECT_EQ(moved(k % 6, k / 6), dense(rows[k % 6], cols[k / 6]));
  }
  EXPECT_THAT([&] { permuted(a, std::vector(6, 0), cols); }, refuses("rows[1] is 0"));
}

template <Scalar T>
void check_products(const Context& context) {
  Matrix<T> dense = random_block<T>(1100, 90);
  for (Index k = 0; k < dense.size(); ++k) dense.data()[k] *= k % 1100 < 3 || k % 7 == 0 ? 1 : 0;
  for (const Compression compression : {Compression::rows, Compression::columns}) {
    const auto a = SparseMatrix<T>::from_dense(dense, compression);
    for (const Index width : {1, 3, 19}) {
      const Matrix<T> x = random_block<T>(1100, width, 2);
      Matrix<T> y = random_block<T>(90, width, 3);
      Matrix<T> expected = to_array(y);
      sparse_multiply(context, a.adjoint(), x, y, {2, -1});
      gemm(context, dense.adjoint(), x, expected, {.alpha = 2, .beta = -1});
      for (Index k = 0; k < y.size(); ++k)
        ASSERT_LE(std::abs(y.data()[k] - expected.data()[k]), 1000 * unit_roundoff<T>);
    }
  }
}

TEST(SparseProduct, AgreesWithTheDenseOneOnEachInstructionSet) {
  for (const Isa isa : available_isas()) {
    const Context context({.threads = 3, .isa = isa});
    check_products<float>(context);
    check_products<std::complex<double>>(context);
  }
}

TEST(SparseProduct, HasTheSameBitsOnAnyThreads) {
  const SparseMatrix<float> a = mesh<float>({30, 30, 20}, Kind::general);
  const Matrix<float> x = random_block<float>(a.cols(), 2);
  for (const SparseView<float>& form : {SparseView<float>(a), a.transposed()}) {
    const Matrix<float> alone = matmul(Context({.threads = 1}), form, x);
    const Matrix<float> shared = matmul(Context({.threads = 3}), form, x);
    EXPECT_TRUE(std::ranges::equal(alone.elements(), shared.elements()));
  }
}

}  // namespace
}  // namespace tilework::test
