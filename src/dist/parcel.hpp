#pragma once

#include <numeric>

#include "dist/selection.hpp"
#include "dist/team.hpp"

namespace tilework::dist {

/// Rows of a local matrix on their way within a column of ranks.
template <Scalar T>
class Parcel {
 public:
  /// A grid with one row needs none, and gets no memory.
  Parcel(Team& team, const Grid& grid, Index most_elements) : team_(team), grid_(grid) {
    for (Vector<T>* memory : {&sent_, &received_})
      *memory = team.allocate<T>(grid.rows() > 1 ? most_elements : 0, grid.context().device());
  }

  /// Every rank will get the rows that each gives. `places` has as many for each rank as that gives.
  void start_gathering(const MatrixView<const T>& from, const Runs& given, std::span<const Runs> places) {
    const mpi::Counts counts = counts_of(places, from.cols());
    const VectorView<T> room = received_.view().row_range(0, std::reduce(counts.begin(), counts.end()));
    journey_ = team_.track(grid_.along_col().start().all_gather(packed(from, {&given, 1}), room, counts));
  }

  /// Each rank will get its part of the root's rows.
  void start_scattering(const MatrixView<const T>& from, std::span<const Runs> parts, int root) {
    const mpi::Counts counts = counts_of(parts, from.cols());
    const VectorView<T> whole = packed(from, parts.first(grid_.row() == root ? parts.size() : 0));
    journey_ = team_.track(
        grid_.along_col().start().scatter(whole, received_.view().row_range(0, counts[grid_.row()]), root, counts));
  }

  /// Waits, and puts the rows that have come in these places.
  void deliver(const MatrixView<T>& to, std::span<const Runs> places) {
    team_.wait(journey_);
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

  /// The parts follow each other in memory. Returns what they fill.
  template <class Move>
  VectorView<T> for_each_part(const MatrixView<const T>& a, std::span<const Runs> parts, Vector<T>& memory,
                              const Move& move) {
    Index done = 0;
    for (const Runs& rows : parts) {
      const VectorView<T> part = memory.view().row_range(done, rows.total * a.cols());
      if (!part.empty()) team_.alone([&] { move(datatype_of(a, rows, Runs(a.cols())), bytes_of(part)); });
      done += part.size();
    }
    return memory.view().row_range(0, done);
  }

  Team& team_;
  const Grid& grid_;
  Vector<T> sent_, received_;
  Ticket journey_;
};

}  // namespace tilework::dist
