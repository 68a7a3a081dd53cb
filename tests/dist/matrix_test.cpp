// Dealing out, moving, products, norms and faults.
#include <tilework/array/random.hpp>

#include "dist/spread.hpp"

namespace tilework::test {
namespace {

using C = std::complex<float>;

TEST(DistMatrix, MovesBetweenAnyArrangements) {
  for_each_grid(12, [](const dist::Grid& grid, Dice& dice) {
    const Matrix<C> a = random_values<C>(dice.extent(40), dice.extent(40), dice);
    const int root = static_cast<int>(dice.between(0, mpi::world().size() - 1));
    const bool is_root = mpi::world().rank() == root;
    const Spread<C> first(grid, Matrix<C>(a.rows(), a.cols()), dice),
        second(any_grid(grid, dice), Matrix<C>(a.cols(), a.rows()), dice);
    dist::scatter(is_root ? a.view() : MatrixView<const C>(), first, root);
    EXPECT_TRUE(equal(first.whole(), a));
    dist::redistribute(first.adjoint(), second);
    EXPECT_TRUE(equal(second.whole(), a.adjoint()));

    const Index skipped = dice.between(0, a.rows());
    Matrix<C> back(a.rows() - skipped, a.cols());
    dist::gather(dist::to_array(second.transposed().rows_from(skipped), default_context()),
                 is_root ? back.view() : MatrixView<C>(), root);
    EXPECT_TRUE(!is_root || equal(back, a.conjugated().rows_from(skipped)));
  });
}

TEST(DistMatrix, MovesMoreThanOnePieceAndIsRandomAlikeOnAnyGrid) {
  const dist::Matrix<double> a(all_grids().front(), {1500, 900}, 7), b(all_grids().back(), {1500, 900});
  dist::fill_random(a, 5);
  dist::redistribute(a, b);
  const Matrix<double> expected = random_matrix<double>(1500, 900, 5);
  b.for_each_block([&](const MatrixView<double>& block, Indices<2> at) {
    EXPECT_TRUE(equal(block, expected.view().block(at[0], at[1], block.rows(), block.cols())));
  });
}

TEST(DistMatrix, WrapsAScalapackArrayInPlace) {
  // Five rows in blocks of two, from the last row of ranks, and one column.
  const dist::Grid& grid = all_grids().back();
  std::array<double, 6> local{};
  const dist::View<double> a =
      dist::from_descriptor(grid, local.data(), std::array{1, 0, 5, 1, 2, 1, grid.rows() - 1, 0, 6});
  dist::scatter(as_matrix(Vector<double>::from_values({1, 2, 3, 4, 5})), a);
  const int turn = (grid.row() + 1) % grid.rows();
  EXPECT_EQ(local[0], turn < 3 ? 2 * turn + 1 : 0);
  EXPECT_THAT(
      [&] {
        dist::from_descriptor(grid, local.data(), std::array{1, 0, 99, 1, 2, 1, 0, 0, 6});
      },
      refuses("the leading dimension is 6"));
}

TEST(DistMatrix, MultipliesOperandsThatAreDealtOutInAnyWays) {
  for_each_grid(8, [](const dist::Grid& grid, Dice& dice) {
    const Index least = dice.pick({0, 33}), m = least + dice.extent(20), n = least + dice.extent(20),
                k = grid.context().device().is_cpu() && dice.one_in(3) ? 600 : dice.extent(20);
    const Matrix<C> a = random_values<C>(k, m, dice, 2), b = random_values<C>(k, n, dice, 2),
                    c = random_values<C>(m, n, dice, 2);
    const Spread<C> left(any_grid(grid, dice), a, dice), right(any_grid(grid, dice), b, dice), result(grid, c, dice);
    dist::gemm(left.adjoint(), right, result, {C(0, 2), -1});
    const Matrix<C> sums = product(a.adjoint(), b);
    EXPECT_TRUE(
        equal(result.whole(), tabulate<C>(m, n, [&](Index i, Index j) { return C(0, 2) * sums(i, j) - c(i, j); })));
  });
}

TEST(DistMatrix, HasNormsAndKnowsIfItIsHermitian) {
  for_each_grid(4, [](const dist::Grid& grid, Dice& dice) {
    const Index n = grid.context().device().is_cpu() && dice.one_in(2) ? 300 : dice.between(2, 20);
    Matrix<C> a = positive_definite<C>(n, dice);
    EXPECT_TRUE(dist::is_hermitian(Spread<C>(grid, a, dice)));
    a(n - 2, n - 1) = 1e30F;
    const Spread<C> spread(grid, a, dice);
    EXPECT_FALSE(dist::is_hermitian(spread));
    EXPECT_NEAR(dist::column_lengths(spread)[n - 1], 1e30, 1e24);
    EXPECT_NEAR(dist::infinity_norm(spread.col_range(0, n - 1)) / norm(a.transposed().row_range(0, n - 1)), 1, 1e-6);
  });
}

TEST(DistFaults, MisuseIsRefusedOnEveryRank) {
  const dist::Grid& grid = all_grids().front();
  const dist::Matrix<double> a(grid, {3, 4});
  EXPECT_THAT([] { dist::Grid(mpi::world(), {7, 7}); }, refuses("the shape is 7×7"));
  EXPECT_THAT([&] { dist::Matrix<double>(grid, {3, 3}, 0); }, refuses("block is 0"));
  EXPECT_THAT([&] { dist::redistribute(a.col_range(0, 3), a.col_range(1, 3)); }, refuses("overlaps an input"));
  EXPECT_THAT([&] { dist::gemm(a.col_range(0, 3), a, a); }, refuses("overlaps an input"));
  EXPECT_THAT([&] { dist::gemm(a, a, a); }, refuses("a is 3×4 and b is 3×4"));
  EXPECT_THAT([&] { dist::scatter(Matrix<double>(4, 3).view(), a); }, refuses("the whole matrix is 4×3"));
  EXPECT_THAT([&] { (void)dist::lu_factor(a, Vector<Index>(4)); }, refuses("one on the host for each"));
}

/// Gives out so many blocks, and then none.
class Rationed : public std::pmr::memory_resource {
 public:
  Index left = 0;

 private:
  void* do_allocate(std::size_t bytes, std::size_t alignment) override {
    return (left-- > 0 ? std::pmr::new_delete_resource() : std::pmr::null_memory_resource())
        ->allocate(bytes, alignment);
  }
  void do_deallocate(void* memory, std::size_t bytes, std::size_t alignment) override {
    std::pmr::new_delete_resource()->deallocate(memory, bytes, alignment);
  }
  bool do_is_equal(const memory_resource& other) const noexcept override { return this == &other; }
};

TEST(DistFaults, MemoryThatRunsOutOnOneRankMidwayFailsAllAlike) {
  const int last = mpi::world().size() - 1;
  for (const dist::Grid& grid : all_grids()) {
    Rationed memory;
    const dist::Matrix<double> a(grid.on(Context({.scratch = mpi::world().rank() == last ? &memory : nullptr})),
                                 {60, 60}, 4);
    const auto starved = [&](Index blocks, const auto& work) {
      return [&, blocks] {
        dist::fill_random(a, 0);
        memory.left = blocks;
        work();
      };
    };
    const auto fails = refuses<OutOfMemory>((last > 0 ? fmt::format("rank {}: ", last) : "") + "out of memory");
    for (const Index blocks : {0, 3, 9})
      EXPECT_THAT(starved(blocks, [&] { dist::qr_factor(a, Vector<double>(60)); }), fails);
    memory.left = 1000;
    dist::fill_random(a, 0);
    EXPECT_TRUE(dist::lu_factor(a, Vector<Index>(60)).ok());
  }
  const dist::Grid& row = all_grids().front();
  const Index giant = Index{1} << 28;
  EXPECT_THAT(
      [&] {
        dist::Matrix<double>(row, dist::Axis{giant}, dist::Axis{giant, giant, row.cols(), last * giant});
      },
      refuses<OutOfMemory>("cannot allocate"));
}

TEST(DistFaults, AnExceptionFromProgressOnOneRankReachesAll) {
  for (const dist::Grid& grid : all_grids()) {
    const dist::Matrix<double> a(grid, {40, 40}, 4);
    const FactorOptions options{[](double fraction) {
      if (fraction > 0.3 && mpi::world().rank() == mpi::world().size() / 2) throw Error("enough");
    }};
    dist::fill_random(a, 0);
    EXPECT_THAT([&] { (void)dist::lu_factor(a, Vector<Index>(40), options); }, refuses("enough"));
  }
}

TEST(DistFaults, SoDoesAnExceptionOfAnyType) {
  struct Cancelled {};
  const auto cancel_on_first = [] {
    if (mpi::world().rank() == 0) throw Cancelled();
  };
  EXPECT_THAT([&] { dist::together(mpi::world(), cancel_on_first); }, refuses("threw an exception"));
}

}  // namespace
}  // namespace tilework::test
