// Finds a rank that has exited while others still wait for it in `tilework.dist`.
//
// Importing that module is not collective, so it has no private communicator before its first grid. A rank that ends
// therefore tells the launcher's name service instead. Under a launcher that has none, the others go on waiting.
#pragma once

#include <array>
#include <chrono>
#include <cstdlib>
#include <numeric>
#include <thread>

#include <tilework/mpi/communicator.hpp>

namespace tilework::python {

/// Jobs that spawn each other share a name service, in which the launcher's name for this job sets ours apart.
inline std::string exit_notice_of(int world_rank) {
  const char* job = std::getenv("PMIX_NAMESPACE");
  if (job == nullptr) job = std::getenv("PMI_KVSNAME");
  MPI_Comm parent = MPI_COMM_NULL;
  MPI_Comm_get_parent(&parent);
  if (job == nullptr && parent != MPI_COMM_NULL) return "";
  return "tilework-exit-" + std::string(job == nullptr ? "" : job) + "-" + std::to_string(world_rank);
}

/// A lookup that finds nothing is an error, which must not be fatal while this lives.
class ErrorsReturn {
 public:
  ErrorsReturn() {
    for (auto& [ranks, handler] : saved_) {
      MPI_Comm_get_errhandler(ranks, &handler);
      MPI_Comm_set_errhandler(ranks, MPI_ERRORS_RETURN);
    }
  }
  ErrorsReturn(const ErrorsReturn&) = delete;
  ErrorsReturn& operator=(const ErrorsReturn&) = delete;
  ~ErrorsReturn() {
    for (auto& [ranks, handler] : saved_) {
      MPI_Comm_set_errhandler(ranks, handler);
      MPI_Errhandler_free(&handler);
    }
  }

 private:
  std::array<std::pair<MPI_Comm, MPI_Errhandler>, 2> saved_{
      {{MPI_COMM_WORLD, MPI_ERRHANDLER_NULL}, {MPI_COMM_SELF, MPI_ERRHANDLER_NULL}}};
};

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
  const std::string name = exit_notice_of(rank);
  if (size == 1 || name.empty()) return;
  const ErrorsReturn errors_return;
  MPI_Publish_name(name.c_str(), ThisJobOnly().info, "exited");
}

inline bool has_exited(int world_rank) {
  const std::string name = exit_notice_of(world_rank);
  const ErrorsReturn errors_return;
  char notice[MPI_MAX_PORT_NAME];
  return !name.empty() && MPI_Lookup_name(name.c_str(), ThisJobOnly().info, notice) == MPI_SUCCESS;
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
    if (ranks.empty()) continue;
    int own = 0;
    MPI_Comm_rank(handle, &own);
    const int before = ranks[(own + ranks.size() - 1) % ranks.size()];
    if (!has_exited(before)) continue;
    // That rank cannot have done the whole call without us. What it sent before it exited gets time to arrive.
    if (ends_within(2s)) return;
    mpi::abort_job("tilework.dist waits for rank " + std::to_string(before) +
                   ", which has exited. No rank may end before the calls that others wait for.");
  }
}

}  // namespace tilework::python
