#include "side_channel.hpp"

#include <chrono>
#include <cstdio>
#include <mutex>
#include <thread>

#include "watchdog.hpp"

namespace tilework::python {
namespace {

/// Never destroyed: MPI may have stopped by then.
std::atomic<const mpi::Communicator*> channel = nullptr;

MPI_Comm duplicate_world() {
  using namespace std::chrono_literals;
  MPI_Comm handle = MPI_COMM_NULL;
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Comm_idup(MPI_COMM_WORLD, &handle, &request);
  auto time_to_explain = std::chrono::steady_clock::now() + 20s;
  for (int is_done = 0; MPI_Test(&request, &is_done, MPI_STATUS_IGNORE) == MPI_SUCCESS && is_done == 0;) {
    if (std::chrono::steady_clock::now() > time_to_explain) {
      (void)std::fputs(
          "tilework.mpi: waiting for every rank to import it. If some never do, set TILEWORK_MPI_ALL_RANKS=0.\n",
          stderr);
      time_to_explain = std::chrono::steady_clock::time_point::max();
    }
    std::this_thread::sleep_for(100us);
  }
  return handle;
}

struct Notice {
  std::uint64_t key, hash;
  std::int64_t index;
  char text[104];
};

}  // namespace

void open_side_channel() {
  static std::once_flag once;
  std::call_once(once, [] {
    auto options = mpi::CommunicatorOptions::from_environment();
    const auto* const opened = new mpi::Communicator(mpi::Communicator::own(duplicate_world(), options));
    tell_duplicates_apart();
    start_watchdog(opened->handle());
    channel = opened;
  });
}

const mpi::Communicator* side_channel_of(const Ranks& ranks) {
  return ranks.in_world.empty() ? nullptr : channel.load();
}

void compare_notices(const Ranks& ranks, std::int64_t index, const std::string& description,
                     const std::string& remedy) {
  const int rank = ranks.communicator.rank(), size = ranks.communicator.size();
  const mpi::Communicator* const side = side_channel_of(ranks);
  if (side == nullptr || size == 1) return;

  Notice own{ranks.progress->key, std::hash<std::string>()(description), index, {}}, other{};
  description.copy(own.text, sizeof own.text - 1);
  const int before = (rank + size - 1) % size, after = (rank + 1) % size;
  const int tag = first_notice_tag + static_cast<int>(own.key % (first_derivative_tag - first_notice_tag));
  const Wait wait({&ranks, Awaited::Kind::derivative, before, index, description, remedy});
  if (MPI_Sendrecv(&own, sizeof own, MPI_BYTE, ranks.in_world[after], tag, &other, sizeof other, MPI_BYTE,
                   ranks.in_world[before], tag, side->handle(), MPI_STATUS_IGNORE) != MPI_SUCCESS)
    mpi::abort_job(description + " failed");
  if (other.key == own.key && other.index == own.index && other.hash == own.hash) return;
  const auto numbered = [](const Notice& notice) {
    return std::string(notice.text) + " as collective " + std::to_string(notice.index + 1);
  };
  mpi::abort_job("this rank calls " + numbered(own) + ", but rank " + std::to_string(ranks.in_world[before]) +
                 " calls " + numbered(other) + ". " + remedy);
}

}  // namespace tilework::python
