// The exchange of ghost cells between the blocks of a grid.
#pragma once

#include <tilework/mpi/communicator.hpp>

namespace tilework::mpi {

/// Each list has an entry for each axis of the block.
struct HaloOptions {
  /// How many ranks lie along the axis. As in MPI, ranks count through the grid with its last axis fastest.
  std::vector<int> grid;
  /// The layers of ghost cells at each end. They are part of the block.
  std::vector<Index> widths;
  /// Empty if no axis is periodic. On other axes, the outermost ghost cells are left for the user's boundary values.
  std::vector<bool> periodic = {};
  /// Whether to fill the cells that are ghosts along several axes.
  bool corners = true;
};

/// Planned once, for any number of blocks of one shape and layout. Making one is collective, and so is using it.
/// Neighbours' blocks may differ in length along the axis that they meet on, but must order their axes alike in memory.
class TILEWORK_API Halo {
 public:
  template <ArrayLike A>
  Halo(const Communicator& communicator, const A& block, const HaloOptions& options)
      : Halo(communicator, block.view(), Datatype::of<ValueOf<A>>(), options) {}
  Halo(const Communicator& communicator, const detail::AnyView& block, const Datatype& element,
       const HaloOptions& options);

  /// Until the requests are over, the block's inner cells may be read, and its ghost cells must be left alone.
  template <WritableArray A>
  [[nodiscard]] std::vector<Request> start(A&& block) const {
    return start_on(block.view());
  }
  /// Fills each ghost cell from the cell that it stands for.
  template <WritableArray A>
  void exchange(A&& block) const {
    exchange_on(block.view());
  }
  /// The adjoint: adds each of those ghost cells to the cell that it stands for, and then sets it to zero.
  template <WritableArray A>
  void accumulate(A&& block) const {
    accumulate_on(block.view());
  }

  [[nodiscard]] std::vector<Request> start_on(const detail::AnyView& block) const;
  void exchange_on(const detail::AnyView& block) const;
  void accumulate_on(const detail::AnyView& block) const;

 private:
  class Plan;
  std::shared_ptr<const Plan> plan_;
};

}  // namespace tilework::mpi
