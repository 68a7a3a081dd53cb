// What we keep for each of mpi4py's communicators.
#pragma once

#include <atomic>

#include <tilework/dist/grid.hpp>
#include <tilework/mpi.hpp>

namespace tilework::python {

/// The same on every rank.
template <class T>
std::uint64_t hash_of(std::span<const T> numbers) {
  return std::hash<std::string_view>()({reinterpret_cast<const char*>(numbers.data()), numbers.size_bytes()});
}

/// How far this rank has come in a communicator's collectives, which all its ranks call in the same order.
struct Progress {
  /// Names the communicator, and is the same on all its ranks.
  std::uint64_t key = 0;
  std::atomic<std::int64_t> entered = 0;
};

/// Its user may free the communicator while programs still refer to it.
struct Ranks {
  explicit Ranks(const mpi::Communicator& borrowed);

  /// The user's `Free` calls this, so it is collective.
  void release();

  mpi::Communicator communicator;
  /// The number of each rank in MPI_COMM_WORLD. Empty if some come from another job.
  std::vector<int> in_world;
  std::shared_ptr<Progress> progress;
  std::atomic<bool> is_freed = false;
  /// The first solve makes these: the grid that it factors on, and all the ranks in one column.
  std::optional<std::pair<dist::Grid, dist::Grid>> grids;
};

using SharedRanks = std::shared_ptr<Ranks>;

/// From now on, duplicates of MPI_COMM_WORLD get keys of their own. Others share the key of their group.
void tell_duplicates_apart();

/// How many collectives this rank has entered on the communicator with that key.
std::int64_t collectives_entered(std::uint64_t key);

}  // namespace tilework::python
