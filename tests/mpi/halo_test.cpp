#include <numeric>

#include "mpi/trials.hpp"

namespace tilework::test {
namespace {

/// A random grid of blocks with three axes, and for each cell the one that it stands for, worked out cell by cell.
class Domain {
 public:
  explicit Domain(Dice& dice) : options{{1, 1, 1}, {}, {}, dice.one_in(2)} {
    for (int rest = mpi::world().size(); rest > 1;) {
      const int factor = rest % 2 == 0 ? 2 : rest;
      options.grid[dice.between(0, 2)] *= factor;
      rest /= factor;
    }
    for (Index& length : extents) {
      options.widths.push_back(dice.between(0, 2));
      options.periodic.push_back(dice.one_in(2));
      length = 3 * options.widths.back() + dice.between(1, 3);
    }
    std::array order{0, 1, 2};
    for (Index turns = dice.between(0, 5); turns > 0; --turns) std::ranges::next_permutation(order);
    for (const int axis : order) strides[axis] = std::exchange(cells, cells * extents[axis]);
  }

  struct Cell {
    int rank;
    Index offset;
    bool operator==(const Cell&) const = default;
  };

  Cell origin_of(Cell cell) const {
    Cell origin{0, 0};
    int ghost_axes = 0, moves = 0;
    for (int axis = 0, later = mpi::world().size(); axis < 3; ++axis) {
      const int ranks = options.grid[axis];
      later /= ranks;
      const int place = cell.rank / later % ranks;
      const Index i = cell.offset / strides[axis] % extents[axis], width = options.widths[axis];
      int step = i < width ? -1 : i >= extents[axis] - width ? 1 : 0;
      ghost_axes += std::abs(step);
      if (!options.periodic[axis] && (place + step < 0 || place + step == ranks)) step = 0;
      moves += std::abs(step);
      origin.rank += (place + step + ranks) % ranks * later;
      origin.offset += (i - step * (extents[axis] - 2 * width)) * strides[axis];
    }
    return moves == 0 || (ghost_axes > 1 && !options.corners) ? cell : origin;
  }

  View<std::int32_t, 3> block(const VectorView<std::int32_t>& memory) const {
    Indices<3> spaced = strides;
    for (Index& stride : spaced) stride *= memory.stride(0);
    return {memory.data(), extents, spaced, memory.device()};
  }

  mpi::HaloOptions options;
  Indices<3> extents{}, strides{};
  Index cells = 1;
};

std::int32_t value_of(Domain::Cell cell) { return values_of(cell.rank, 1, cell.offset)[0]; }

TEST(Halo, FillsEachGhostFromTheCellThatItStandsFor) {
  for_each_mpi_trial([](Trial& trial, Dice& dice) {
    const Domain grid(dice);
    const int rank = trial.ranks().rank();
    const auto memory = trial.put(values_of(rank, grid.cells));
    const mpi::Halo halo(trial.ranks(), grid.block(memory), grid.options);
    Values expected;
    for (Index k = 0; k < grid.cells; ++k) expected.push_back(value_of(grid.origin_of({rank, k})));
    if (dice.one_in(2)) {
      halo.exchange(grid.block(memory));
    } else {
      void(halo.start(grid.block(memory)));
    }
    EXPECT_EQ(trial.get(memory), expected);
  });
}

TEST(Halo, AccumulatesByTheTransposeOfThatMap) {
  for_each_mpi_trial([](Trial& trial, Dice& dice) {
    const Domain grid(dice);
    const auto memory = trial.put(values_of(trial.ranks().rank(), grid.cells));
    mpi::Halo(trial.ranks(), grid.block(memory), grid.options).accumulate(grid.block(memory));
    Values expected(grid.cells);
    for (int rank = 0; rank < trial.ranks().size(); ++rank) {
      for (Index k = 0; k < grid.cells; ++k) {
        const Domain::Cell origin = grid.origin_of({rank, k});
        if (origin.rank == trial.ranks().rank()) expected[origin.offset] += value_of({rank, k});
      }
    }
    EXPECT_EQ(trial.get(memory), expected);
  });
}

TEST(Halo, WrapsABlockOfEightAxes) {
  auto block = Array<std::int32_t, 8>::zeros({6, 6, 2, 2, 2, 2, 2, 2});
  std::iota(block.data(), block.data() + block.size(), 0);
  const mpi::HaloOptions options{{1, 1, mpi::world().size(), 1, 1, 1, 1, 1},
                                 {2, 2, 0, 0, 0, 0, 0, 0},
                                 {true, true, false, false, false, false, false, false}};
  mpi::Halo(mpi::world(), block, options).exchange(block);
  for (Index k = 0; k < block.size(); ++k) ASSERT_EQ(block.data()[k], 2 + k % 2 + 6 * (2 + k / 6 % 2) + k / 36 * 36);
}

TEST(Halo, RefusesWhatItCannotExchange) {
  const mpi::Communicator& world = mpi::world();
  auto block = Matrix<double>::zeros({6, 5});
  EXPECT_THAT(
      [&] {
        mpi::Halo(world, block, {{9, 1}, {1, 1}});
      },
      refuses("the grid 9×1 and the widths 1, 1, but there are"));
  EXPECT_THAT([&] { mpi::Halo(world, block, {{world.size(), 1}, {1, 2}}); }, refuses("a third of the length"));
  EXPECT_THAT([&] { mpi::Halo(world, block, {{world.size()}, {1, 1}}); }, refuses("an entry for each axis"));
  const mpi::Halo halo(world, block, {{world.size(), 1}, {1, 1}});
  EXPECT_THAT([&] { halo.exchange(block.view().transposed()); }, refuses("the block must be as planned"));
}

}  // namespace
}  // namespace tilework::test
