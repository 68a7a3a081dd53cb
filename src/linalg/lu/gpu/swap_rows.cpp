// Exchanges depend on each other, and a trip to memory for each in turn would take longer than the rest of LU. So a
// thread first traces which rows end up in the two places of one exchange, and then all rows move at once.
#include "linalg/common/gpu/teams.hpp"
#include "linalg/lu/gpu/launches.hpp"

namespace tilework::linalg::gpu {
namespace {

template <class K>
struct SwapRows {
  static constexpr int cols_per_block = 64 / sizeof(K);
  using Block = simt::Block<128>;
  struct Shared {
    std::uint32_t rows[Block::threads], partners[Block::threads];
  };
  Strided<K> a;
  Strided<Index> pivots;
  Index first_row;
  Direction direction;

  TILEWORK_DEVICE void operator()(Block block, Shared& shared) const {
    const int thread = block.thread();
    for (Index done = 0; done < pivots.rows; done += Block::threads) {
      const auto count = static_cast<int>(std::min<Index>(Block::threads, pivots.rows - done));
      const Index row = direction == Direction::forward ? done + thread : pivots.rows - 1 - done - thread;
      const Index given = thread < count ? pivots.at(row) - first_row : row;
      const bool is_valid = 0 <= given && given < a.rows;
      const Index places[]{row, is_valid ? given : row};
      shared.rows[thread] = places[0];
      shared.partners[thread] = places[1];
      block.barrier();

      std::uint32_t sources[]{shared.rows[thread], shared.partners[thread]};
      for (int p = thread < count ? count - 1 : -1; p >= 0; --p) {
        const std::uint32_t x = shared.rows[p], y = shared.partners[p];
        for (std::uint32_t& source : sources) source = source == x ? y : source == y ? x : source;
      }

      for (Index first = block.index() * cols_per_block; first < a.cols; first += block.grid_size() * cols_per_block) {
        const Index cols = thread < count ? a.cols - first : 0;
        K held[cols_per_block][2];
        TILEWORK_UNROLL
        for (int c = 0; c < cols_per_block; ++c) {
          for (int k = 0; k < 2; ++k) held[c][k] = c < cols ? a.at(sources[k], first + c) : K();
        }
        block.barrier();
        TILEWORK_UNROLL
        for (int c = 0; c < cols_per_block; ++c) {
          for (int k = 0; k < 2 && c < cols; ++k) a.at(places[k], first + c) = held[c][k];
        }
        block.barrier();
        for (Index c = 0; c < std::min<Index>(cols, cols_per_block) && !is_valid; ++c)
          a.at(row, first + c) = not_a_number<K>();
      }
    }
  }
};

}  // namespace

template <Scalar T>
void swap_rows(const Context& context, const MatrixView<T>& a, const Exchanges<const Index>& exchanges,
               Direction direction) {
  using Kernel = SwapRows<Number<T>>;
  constexpr Index enough_blocks = 2048;  // Each traces the exchanges again.
  if (exchanges.size() == 0) return;
  simt::launch(context, std::min(simt::blocks_for(a.cols(), Kernel::cols_per_block), enough_blocks),
               Kernel{strided(a), strided(exchanges.pivots), exchanges.first_row, direction});
}

TILEWORK_INSTANTIATE(swap_rows)

}  // namespace tilework::linalg::gpu
