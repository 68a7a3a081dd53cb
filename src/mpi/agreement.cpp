#include "mpi/agreement.hpp"

#include <chrono>
#include <thread>

#include <fmt/format.h>

namespace tilework::mpi {

Agreement::Agreement(const Communicator::State& state, const std::string& description, MPI_Request& request)
    : mine_{std::hash<std::string>()(description), {}}, claims_(state.size) {
  description.copy(mine_.text, sizeof mine_.text - 1);
  require_success(
      MPI_Iallgather(&mine_, sizeof mine_, MPI_BYTE, claims_.data(), sizeof mine_, MPI_BYTE, state.handle, &request),
      description);
}

void Agreement::require() const {
  const auto other = std::ranges::find_if(claims_, [&](const Claim& claim) { return claim.hash != claims_[0].hash; });
  if (other == claims_.end()) return;
  abort_job(fmt::format("the ranks disagree: rank 0 calls {}, but rank {} calls {}.", claims_[0].text,
                        other - claims_.begin(), other->text));
}

void require_agreement(const Communicator::State& state, const std::string& description) {
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Status status;
  const Agreement agreement(state, description, request);
  wait_with_timeout(state, request, status, description);
  agreement.require();
}

void require_matching_counts(const Communicator::State& state, const Call& call) {
  Counts sent = call.input_counts, arriving(state.size);
  for (Index& count : sent) count *= call.input.unit;
  require_success(MPI_Alltoall(sent.data(), 1, MPI_INT64_T, arriving.data(), 1, MPI_INT64_T, state.handle),
                  "all_to_all");
  for (int rank = 0; rank < state.size; ++rank) {
    if (const Index expected = call.output_counts[rank] * call.output.unit; arriving[rank] != expected) {
      abort_job(fmt::format("the ranks disagree: in all_to_all, rank {} sends {} bytes to rank {}, which expects {}.",
                            rank, arriving[rank], state.rank, expected));
    }
  }
}

void wait_with_timeout(const Communicator::State& state, MPI_Request& request, MPI_Status& status,
                       std::string_view description) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::duration<double>(state.options.patience);
  for (int is_done = 0; require_success(MPI_Test(&request, &is_done, &status), description), is_done == 0;) {
    if (std::chrono::steady_clock::now() > deadline) {
      abort_job(fmt::format("after {} s, another rank has not joined this {}.", state.options.patience, description));
    }
    std::this_thread::yield();
  }
}

}  // namespace tilework::mpi
