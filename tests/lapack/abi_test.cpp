// Other lists of exports over the same routines: Fortran with 64-bit integers, and LAPACKE in both layouts.
#include "lapack/abi/export.hpp"
#include "lapack/routines/band.hpp"
#include "lapack/routines/hermitian_eigen.hpp"
#include "lapack/routines/lu.hpp"
#include "lapack/routines/svd.hpp"
#include "linalg/matrices.hpp"

namespace tilework::netlib {
namespace wide {
using Word = std::int64_t;
TILEWORK_LAPACK(dgesv_64_, gesv<double>)
TILEWORK_LAPACK(dsyevd_64_, syevd<double>)
}  // namespace wide

using Word = std::int32_t;
TILEWORK_LAPACKE(lapacke_dgesv, gesv<double>)
TILEWORK_LAPACKE(lapacke_dgbsv, gbsv<double>)
TILEWORK_LAPACKE(lapacke_dgesdd, gesdd<double, Int>)
TILEWORK_LAPACKE(lapacke_dsyevr, syevr<double>)

namespace {

using namespace test;

constexpr int row_major_code = 101, column_major_code = 102;

TEST(Abi, WideFortranHasWidePivotsAndWorkspaces) {
  const std::int64_t two = 2, one = 1, query = -1;
  std::array<double, 4> a{1, 4, 2, 4};
  std::array<double, 2> b{5, 12};
  std::array<std::int64_t, 2> pivots{-1, -1};
  std::int64_t info = -1;
  wide::dgesv_64_(&two, &one, a.data(), &two, pivots.data(), b.data(), &two, &info);
  EXPECT_EQ(info, 0);
  EXPECT_THAT(pivots, testing::ElementsAre(2, 2));
  EXPECT_THAT(b, testing::ElementsAre(1, 2));
  wide::dgesv_64_(&two, &one, a.data(), &one, pivots.data(), b.data(), &two, &info);
  EXPECT_EQ(info, -4);

  const std::int64_t n = std::int64_t{1} << 20;  // Its workspace is beyond 32 bits.
  double work = 0;
  std::int64_t iwork = -1;
  wide::dsyevd_64_("V", "L", &n, nullptr, &n, nullptr, &work, &query, &iwork, &query, &info);
  EXPECT_EQ(info, 0);
  EXPECT_EQ(work, 1 + 6 * n + 2 * n * n);
  EXPECT_EQ(iwork, 3 + 5 * n);
}

/// A copy of a matrix in one of the layouts.
struct Laid {
  Laid(int layout, const Matrix<double>& a)
      : memory(layout == row_major_code ? copy_of(a.transposed()) : copy_of(a)),
        view(layout == row_major_code ? memory.view().transposed() : memory.view()),
        leading(static_cast<int>(memory.rows())) {}

  Matrix<double> memory;
  MatrixView<double> view;
  int leading;
};

TEST(Abi, LapackeTakesEitherLayoutAndNoWorkspace) {
  for (const int layout : {row_major_code, column_major_code}) {
    Dice dice(layout);
    const Matrix<double> a = random_values<double>(7, 7, dice), b = random_values<double>(7, 3, dice);
    std::array<int, 14> integers{};
    const Laid factors(layout, a), x(layout, b);
    ASSERT_EQ(lapacke_dgesv(layout, 7, 3, factors.view.data(), 7, integers.data(), x.view.data(), x.leading), 0);
    EXPECT_LT(solve_error(a, x.view, b), tolerance<double>);
    EXPECT_EQ(lapacke_dgesv(layout, 7, 3, factors.view.data(), 7, integers.data(), x.view.data(), x.leading - 1), -8);

    const auto banded = tabulate<double>(7, 7, [&](Index i, Index j) { return std::abs(i - j) <= 1 ? a(i, j) : 0; });
    const Laid band(layout, tabulate<double>(4, 7,
                                             [&](Index k, Index j) {
                                               return 0 <= j + k - 2 && j + k - 2 < 7 ? banded(j + k - 2, j) : 0;
                                             })),
        y(layout, b);
    ASSERT_EQ(
        lapacke_dgbsv(layout, 7, 1, 1, 3, band.view.data(), band.leading, integers.data(), y.view.data(), y.leading),
        0);
    EXPECT_LT(solve_error(banded, y.view, b), tolerance<double>);

    Vector<double> values(7);
    const Laid tall(layout, b), u(layout, Matrix<double>(7, 3)), vt(layout, Matrix<double>(3, 3));
    ASSERT_EQ(lapacke_dgesdd(layout, 'S', 7, 3, tall.view.data(), tall.leading, values.data(), u.view.data(), u.leading,
                             vt.view.data(), 3),
              0);
    EXPECT_TRUE(close(product(times_diagonal(u.view, values), vt.view), b, norm(b)));

    const Matrix<double> h = hermitian_part(a);
    const Laid triangle(layout, dense(upper(h), test::nan<double>)), z(layout, Matrix<double>(7, 2));
    int found = 0;
    ASSERT_EQ(lapacke_dsyevr(layout, 'V', 'I', 'U', 7, triangle.view.data(), 7, 0, 0, 2, 3, 0, &found, values.data(),
                             z.view.data(), z.leading, integers.data()),
              0);
    EXPECT_EQ(found, 2);
    EXPECT_TRUE(close(product(h, z.view), times_diagonal(z.view, values), norm(h)));
  }
  EXPECT_EQ(lapacke_dgesv(0, 0, 0, nullptr, 1, nullptr, nullptr, 1), -1);
}

}  // namespace
}  // namespace tilework::netlib
