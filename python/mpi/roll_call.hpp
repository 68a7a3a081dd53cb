// Finds a rank that has exited while others still wait for it in `tilework.dist`.
//
// Importing that module is not collective, so it has no private communicator before its first grid. A rank that ends
// therefore tells the launcher's name service instead. Under a launcher that has none, the others go on waiting.
#pragma once

#include <chrono>
#include <numeric>
#include <thread>

#include <tilework/mpi/communicator.hpp>

namespace tilework::python {

inline std::string exit_notice_of(int world_rank) { return "tilework-exit-" + std::to_string(world_rank); }

/// A lookup that finds nothing is an error, which must not be fatal. The ranks of a spawned job would share our names.
inline bool may_use_name_service() {
  MPI_Comm parent = MPI_COMM_NULL;
  MPI_Comm_get_parent(&parent);
  bool errors_return = true;
  for (MPI_Comm ranks : {MPI_COMM_WORLD, MPI_COMM_SELF}) {
    MPI_Errhandler handler = MPI_ERRHANDLER_NULL;
    MPI_Comm_get_errhandler(ranks, &handler);
    errors_return = errors_return && handler == MPI_ERRORS_RETURN;
    MPI_Errhandler_free(&handler);
  }
  return errors_return && parent == MPI_COMM_NULL;
}

/// Keeps names within this job, where jobs share a name service.
struct ThisJobOnly {
  ThisJobOnly() {
    MPI_Info_create(&info);
    MPI_Info_set(info, "range", "nspace");
  }
  ThisJobOnly(const ThisJobOnly&) = delete;
  ThisJobOnly& operator=(const ThisJobOnly&) = delete;
  ~ThisJobOnly() { MPI_Info_free(&info); }

  MPI_Info info = MPI_INFO_NULL;
};

inline void announce_exit() {
  int rank = 0;
  int size = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  if (size > 1 && may_use_name_service()) MPI_Publish_name(exit_notice_of(rank).c_str(), ThisJobOnly().info, "exited");
}

/// MPI_Finalize begins by deleting the attributes of MPI_COMM_SELF, the latest first.
template <void (*Hook)()>
void call_when_finalizing() {
  const auto on_delete = [](MPI_Comm /*self*/, int /*attribute*/, void* /*value*/, void* /*extra*/) {
    Hook();
    return MPI_SUCCESS;
  };
  int attribute = MPI_KEYVAL_INVALID;
  MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, on_delete, &attribute, nullptr);
  MPI_Comm_set_attr(MPI_COMM_SELF, attribute, nullptr);
}

/// The number of each rank in MPI_COMM_WORLD. Empty if some come from another job.
inline std::vector<int> numbers_in_world(MPI_Comm handle) {
  MPI_Group own = MPI_GROUP_NULL;
  MPI_Group world = MPI_GROUP_NULL;
  MPI_Comm_group(handle, &own);
  MPI_Comm_group(MPI_COMM_WORLD, &world);
  int size = 0;
  MPI_Group_size(own, &size);
  std::vector<int> ranks(size);
  std::vector<int> numbers(size);
  std::iota(ranks.begin(), ranks.end(), 0);
  MPI_Group_translate_ranks(own, size, ranks.data(), world, numbers.data());
  MPI_Group_free(&own);
  MPI_Group_free(&world);
  if (std::ranges::count(numbers, MPI_UNDEFINED) > 0) numbers.clear();
  return numbers;
}

/// A barrier that ends the job if a rank exits instead of joining it. Each rank watches only the one before it: in a
/// ring, some rank that has not exited follows one that has.
inline void call_roll(MPI_Comm handle) {
  using namespace std::chrono_literals;
  MPI_Request barrier = MPI_REQUEST_NULL;
  MPI_Ibarrier(handle, &barrier);
  const auto ends_within = [&](std::chrono::milliseconds time) {
    const auto start = std::chrono::steady_clock::now();
    for (int is_over = 0; MPI_Test(&barrier, &is_over, MPI_STATUS_IGNORE) == MPI_SUCCESS && is_over == 0;) {
      const auto waited = std::chrono::steady_clock::now() - start;
      if (waited > time) return false;
      if (waited > 10ms) std::this_thread::sleep_for(100us);
    }
    return true;
  };
  while (!ends_within(2s)) {
    const std::vector<int> ranks = numbers_in_world(handle);
    if (ranks.empty() || !may_use_name_service()) continue;
    int own = 0;
    MPI_Comm_rank(handle, &own);
    const int before = ranks[(own + ranks.size() - 1) % ranks.size()];
    char notice[MPI_MAX_PORT_NAME];
    if (MPI_Lookup_name(exit_notice_of(before).c_str(), ThisJobOnly().info, notice) != MPI_SUCCESS) continue;
    // That rank cannot have done the whole call without us. What it sent before it exited gets time to arrive.
    if (ends_within(2s)) return;
    mpi::abort_job("tilework.dist waits for rank " + std::to_string(before) +
                   ", which has exited. No rank may end before the calls that others wait for.");
  }
}

}  // namespace tilework::python
