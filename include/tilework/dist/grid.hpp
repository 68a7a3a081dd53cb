// The 2-D process grid, and the block-cyclic distribution of a matrix's rows or columns over it.
#pragma once

#include <tilework/base/function_ref.hpp>
#include <tilework/mpi/communicator.hpp>

namespace tilework::dist {

struct GridShape {
  int rows = 1, cols = 1;
};

/// The grid shape that makes each rank's part of a matrix as square as possible. In a tie it takes fewer rows.
TILEWORK_API GridShape grid_shape_for(int ranks, Indices<2> extents = {1, 1});

/// Cheap to copy. Its matrices lie on the device of the communicator's context, which also does their work.
class TILEWORK_API Grid {
 public:
  /// The shape must use every rank. Ranks are numbered row by row, unless `order` says otherwise.
  Grid(const mpi::Communicator& ranks, GridShape shape, Order order = Order::row_major);
  explicit Grid(const mpi::Communicator& ranks) : Grid(ranks, grid_shape_for(ranks.size())) {}

  int rows() const { return along_col_.size(); }
  int cols() const { return along_row_.size(); }
  GridShape shape() const { return {rows(), cols()}; }
  /// Where this rank is.
  int row() const { return along_col_.rank(); }
  int col() const { return along_row_.rank(); }
  int rank_at(int i, int j) const { return order_ == Order::row_major ? i * cols() + j : i + j * rows(); }

  const mpi::Communicator& everyone() const { return everyone_; }
  /// The ranks in this one's row, and those in its column.
  const mpi::Communicator& along_row() const { return along_row_; }
  const mpi::Communicator& along_col() const { return along_col_; }
  const Context& context() const { return everyone_.context(); }

  // These two are not collective.
  Grid transposed() const;
  Grid on(const Context& context) const;

 private:
  Order order_;
  mpi::Communicator everyone_, along_row_, along_col_;
};

/// A range of consecutive global indices that one rank holds.
struct Run {
  Index first, count;
  /// The local index of `first` on that rank.
  Index local;
};

/// The block-cyclic distribution of one dimension: blocks of indices go to the ranks in turn.
struct TILEWORK_API Axis {
  Index extent = 0;
  Index block = 1;
  int ranks = 1;
  /// Where index 0 falls in the cyclic pattern, in elements. To give the first block to rank r, it is r·block.
  Index offset = 0;

  /// Maps (index within a block, rank, cycle) to the global index plus `offset`.
  layout::Layout layout() const;

  constexpr int owner(Index i) const { return static_cast<int>((offset + i) / block % ranks); }
  /// How many of the indices before i a rank holds. If it owns i, that is the local index.
  constexpr Index count_before(int rank, Index i) const { return dealt(rank, offset + i) - dealt(rank, offset); }
  constexpr Index count(int rank) const { return count_before(rank, extent); }
  /// The end of the range of consecutive indices, from i on, that have the same owner.
  constexpr Index run_end(Index i) const {
    return ranks == 1 ? extent : std::min(extent, i + block - (offset + i) % block);
  }
  std::vector<Run> runs(int rank) const;

  constexpr Axis part(Index first, Index count) const {
    return {count, block, ranks, (offset + first) % (block * ranks)};
  }

 private:
  constexpr Index dealt(int rank, Index places) const {
    return places / (block * ranks) * block + std::clamp<Index>(places % (block * ranks) - rank * block, 0, block);
  }
};

/// The default block size: large enough for the products to run at full speed, and small enough to keep all ranks busy
/// until near the end.
TILEWORK_API Index block_for(GridShape shape, Indices<2> extents, Device device = Device::cpu());

/// Collective. Runs `work`, which may not communicate. If it throws on any rank, all throw the lowest such rank's
/// error.
TILEWORK_API void together(const mpi::Communicator& ranks, FunctionRef<void()> work);

}  // namespace tilework::dist
