// Products with compressed rows. Each block has about the same number of entries, however long the rows are, and reads
// them in the order of storage (Greathouse and Daga, 2014).
#include "sparse/iteration/gpu/numbers.hpp"

namespace tilework::sparse::gpu {
namespace {

/// A RowUpdate, once a row's sum is known.
template <Scalar T>
struct Finish {
  Number<T> alpha, beta;
  const Number<T>*side, *weights, *start;
  Number<T>* y;

  TILEWORK_DEVICE void operator()(Index i, Number<T> sum) const {
    sum = product(alpha, sum);
    if (side != nullptr) sum = multiply_add(beta, side[i], sum);
    if (weights != nullptr) sum = product(weights[i], sum);
    y[i] = start != nullptr ? start[i] + sum : sum;
  }
};

template <Scalar T>
struct MultiplyTiles {
  static constexpr int threads = RowTile::most_rows;
  using Block = simt::Block<threads>;
  using Shared = simt::Slots<Number<T>, RowTile::most_entries>;
  const RowTile* tiles;
  const Index* starts;
  const Id* indices;
  const Number<T>*values, *x;
  Number<T>* partial_sums;
  Finish<T> finish;

  TILEWORK_DEVICE void operator()(Block block, Shared& terms) const {
    const RowTile tile = tiles[block.index()];
    for (int k = block.thread(); k < tile.entries; k += threads)
      terms[k] = product(values[tile.first_entry + k], x[indices[tile.first_entry + k]]);
    block.barrier();

    // Each row gets as large a team of lanes as the block can spare.
    int team = simt::least_lanes;
    while (team * tile.rows > threads) team /= 2;
    const int row = block.thread() / team;
    const int member = block.thread() - row * team;
    Number<T> sum{};
    if (row < tile.rows) {
      const Index first = std::max<Index>(starts[tile.first_row + row] - tile.first_entry, 0);
      const Index end = std::min<Index>(starts[tile.first_row + row + 1] - tile.first_entry, tile.entries);
      for (auto k = static_cast<int>(first + member); k < end; k += team) sum = sum + terms[k];
    }
    const simt::Warp warp = block.warp();
    for (int step = team / 2; step > 0; step /= 2) sum = sum + warp.shuffle(sum, warp.lane() ^ step);
    if (row >= tile.rows || member > 0) return;
    if (tile.slot == none) return finish(tile.first_row + row, sum);
    partial_sums[tile.slot] = sum;
  }
};

template <Scalar T>
struct FinishLongRows {
  const LongRow* rows;
  const Number<T>* partial_sums;
  Finish<T> finish;

  TILEWORK_DEVICE void operator()(Index k) const {
    Number<T> sum{};
    for (Id slot = 0; slot < rows[k].slots; ++slot) sum = sum + partial_sums[rows[k].first_slot + slot];
    finish(rows[k].row, sum);
  }
};

}  // namespace

template <Scalar T>
void update_rows(const Context& context, const RowArrays<T>& a, const VectorView<const RowTile>& tiles,
                 const VectorView<const LongRow>& long_rows, T* partial_sums, const RowUpdate<T>& update) {
  const Finish<T> finish{number_of(update.alpha),   number_of(update.beta),  in_kernel(update.side),
                         in_kernel(update.weights), in_kernel(update.start), in_kernel(update.y)};
  simt::launch(context, tiles.size(),
               MultiplyTiles<T>{tiles.data(), a.starts, a.indices, in_kernel(a.values), in_kernel(update.x),
                                in_kernel(partial_sums), finish});
  simt::for_each(context, long_rows.size(), FinishLongRows<T>{long_rows.data(), in_kernel(partial_sums), finish});
}

TILEWORK_INSTANTIATE(update_rows)

}  // namespace tilework::sparse::gpu
