// Small matrices that every rank knows in full, dealt out in awkward ways by the definition of block-cyclic.
#pragma once

#include <tilework/dist.hpp>

#include "gpu/placed.hpp"

namespace tilework::test {

/// Every grid of all the ranks, in both orders.
inline const std::vector<dist::Grid>& all_grids() {
  static const auto* const grids = [] {
    auto* const found = new std::vector<dist::Grid>;
    const int ranks = mpi::world().size();
    for (int rows = 1; rows <= ranks; ++rows) {
      if (ranks % rows == 0)
        found->emplace_back(mpi::world(), dist::GridShape{rows, ranks / rows},
                            rows == 2 ? Order::column_major : Order::row_major);
    }
    return found;
  }();
  return *grids;
}

/// Runs `trial(grid, dice)` so many times on each grid, where the dice of all ranks fall alike. If there are GPUs, a
/// rank has its own for the first.
template <class Trial>
void for_each_grid(unsigned count, const Trial& trial) {
  for (const dist::Grid& grid : all_grids()) {
    SCOPED_TRACE(fmt::format("on {}×{}", grid.rows(), grid.cols()));
    bool uses_gpu = gpu_count() > 0;
    for_each_seed(uses_gpu ? 3 : count, [&](Dice& dice) {
      Dice varied(dice.between(0, 1 << 20) + 100 * grid.rows() + grid.cols());
      trial(std::exchange(uses_gpu, false) ? grid.on(default_context(Device::gpu(mpi::world().rank() % gpu_count())))
                                           : grid,
            varied);
    });
  }
}

/// On the same device.
inline dist::Grid any_grid(const dist::Grid& like, Dice& dice) {
  return dice.one_in(2) ? like : all_grids()[dice.between(0, std::ssize(all_grids()) - 1)].on(like.context());
}

template <Scalar T>
class Spread : public dist::View<T> {
 public:
  /// Blocks are often square, sometimes so large that a rank has none, and need not start on the first rank.
  Spread(const dist::Grid& grid, const Matrix<T>& whole, Dice& dice) : Spread(grid, Dealt(grid, whole, dice)) {}

  /// On every rank. It also expects that no gap has been touched.
  Matrix<T> whole() const {
    const Matrix<T> local = dealt_->memory.get();
    Matrix<T> all(this->rows(), this->cols());
    for (Index j = 0; j < local.cols(); ++j) {
      for (Index i = 0; i < local.rows(); ++i) all(dealt_->own_rows[i], dealt_->own_cols[j]) = local(i, j);
    }
    mpi::world().all_reduce(all, all);
    return all;
  }

 private:
  struct Dealt {
    Dealt(const dist::Grid& grid, const Matrix<T>& whole, Dice& dice)
        : rows(any_axis(whole.rows(), grid.rows(), dice.pick({1, 3, 4, 8, 30}), dice)),
          cols(any_axis(whole.cols(), grid.cols(), dice.one_in(3) ? dice.pick({2, 5}) : rows.block, dice)),
          own_rows(indices(rows, grid.row())),
          own_cols(indices(cols, grid.col())),
          own_dice(dice.between(0, 1 << 20) + mpi::world().rank()),
          memory(grid.context(),
                 tabulate<T>(std::ssize(own_rows), std::ssize(own_cols),
                             [&](Index i, Index j) { return whole(own_rows[i], own_cols[j]); }),
                 own_dice, grid.context().device()) {}

    static dist::Axis any_axis(Index extent, int ranks, Index block, Dice& dice) {
      return {extent, block, ranks, dice.one_in(2) ? 0 : dice.between(0, block * ranks)};
    }
    static std::vector<Index> indices(const dist::Axis& axis, int rank) {
      std::vector<Index> own;
      for (Index i = 0; i < axis.extent; ++i) {
        if ((i + axis.offset) / axis.block % axis.ranks == rank) own.push_back(i);
      }
      return own;
    }

    dist::Axis rows, cols;
    std::vector<Index> own_rows, own_cols;
    Dice own_dice;
    Placed<T> memory;
  };

  Spread(const dist::Grid& grid, Dealt dealt)
      : dist::View<T>(grid, dealt.rows, dealt.cols, dealt.memory.view()), dealt_(std::move(dealt)) {}

  std::optional<Dealt> dealt_;
};

}  // namespace tilework::test
