#pragma once

#include <numeric>

#include "dist/redistribute/selection.hpp"
#include "dist/team.hpp"

namespace tilework::dist {

/// A non-blocking gather or scatter of selected local rows, within a column of ranks.
template <Scalar T>
class RowMessage {
 public:
  /// On a grid of one row nothing is sent, so no buffers are allocated.
  RowMessage(Team& team, const Grid& grid, Index most_elements) : team_(team), grid_(grid) {
    for (Vector<T>* memory : {&sent_, &received_})
      *memory = team.allocate<T>(grid.rows() > 1 ? most_elements : 0, grid.context().device());
  }

  /// Starts an all-gather of each rank's `given` rows. `places[r]` has as many rows as rank r gives.
  void start_gathering(const MatrixView<const T>& from, const Runs& given, std::span<const Runs> places) {
    const mpi::Counts counts = counts_of(places, from.cols());
    const VectorView<T> room = received_.view().row_range(0, std::reduce(counts.begin(), counts.end()));
    transfer_ = team_.track(grid_.along_col().start().all_gather(packed(from, {&given, 1}), room, counts));
  }

  /// Starts to send the rows `parts[r]` of the root's matrix to each rank r.
  void start_scattering(const MatrixView<const T>& from, std::span<const Runs> parts, int root) {
    const mpi::Counts counts = counts_of(parts, from.cols());
    const VectorView<T> whole = packed(from, parts.first(grid_.row() == root ? parts.size() : 0));
    transfer_ = team_.track(
        grid_.along_col().start().scatter(whole, received_.view().row_range(0, counts[grid_.row()]), root, counts));
  }

  /// Waits, and puts the rows that have come in these places.
  void deliver(const MatrixView<T>& to, std::span<const Runs> places) {
    team_.wait(transfer_);
    for_each_part(to, places, received_, [&](const Datatype& type, std::span<std::byte> bytes) {
      unpack(grid_.context(), bytes, {to.data(), 1, type});
    });
  }

 private:
  static mpi::Counts counts_of(std::span<const Runs> parts, Index cols) {
    mpi::Counts counts;
    for (const Runs& rows : parts) counts.push_back(rows.total * cols);
    return counts;
  }

  VectorView<T> packed(const MatrixView<const T>& from, std::span<const Runs> parts) {
    return for_each_part(from, parts, sent_, [&](const Datatype& type, std::span<std::byte> bytes) {
      pack(grid_.context(), {from.data(), 1, type}, bytes);
    });
  }

  /// Calls `move` on each part with its bytes in `memory`, where parts are consecutive. Returns the memory used.
  template <class Move>
  VectorView<T> for_each_part(const MatrixView<const T>& a, std::span<const Runs> parts, Vector<T>& memory,
                              const Move& move) {
    Index done = 0;
    for (const Runs& rows : parts) {
      const VectorView<T> part = memory.view().row_range(done, rows.total * a.cols());
      if (!part.empty()) team_.run_locally([&] { move(datatype_of(a, rows, Runs(a.cols())), bytes_of(part)); });
      done += part.size();
    }
    return memory.view().row_range(0, done);
  }

  Team& team_;
  const Grid& grid_;
  Vector<T> sent_, received_;
  SharedRequest transfer_;
};

}  // namespace tilework::dist
