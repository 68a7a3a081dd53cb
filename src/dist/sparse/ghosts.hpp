// The elements of a vector that a rank needs from the others, and the persistent requests that bring them.
#pragma once

#include <numeric>

#include "dist/team.hpp"

namespace tilework::dist {

template <Scalar T>
class GhostExchange {
 public:
  /// Collective. Rank r owns the elements from starts[r] to before starts[r + 1]. `wanted` rises, and has none of ours.
  GhostExchange(const mpi::Communicator& ranks, std::span<const Index> starts, const std::vector<Index>& wanted)
      : ranks_(ranks.duplicate()), ghosts_(wanted.size()) {
    mpi::Counts received(ranks.size()), sent(ranks.size());
    for (int r = 0; r < ranks.size(); ++r)
      received[r] = std::ranges::lower_bound(wanted, starts[r + 1]) - std::ranges::lower_bound(wanted, starts[r]);
    ranks.all_to_all(received, sent);
    sent_places_.resize(std::accumulate(sent.begin(), sent.end(), Index{0}));
    ranks.all_to_all(wanted, sent_places_, received, sent);
    for (Index& place : sent_places_) place -= starts[ranks.rank()];
    packed_.resize(sent_places_.size());
    add_requests(MPI_Recv_init, ghosts_.data(), received);
    add_requests(MPI_Send_init, packed_.data(), sent);
  }
  GhostExchange(const GhostExchange&) = delete;
  GhostExchange& operator=(const GhostExchange&) = delete;
  ~GhostExchange() {
    int is_finalized = 0;
    MPI_Finalized(&is_finalized);
    if (is_finalized != 0) return;
    for (MPI_Request& request : requests_) MPI_Request_free(&request);
  }

  void start(const VectorView<const T>& own) {
    std::ranges::transform(sent_places_, packed_.begin(), [&](Index place) { return own(place); });
    if (!requests_.empty()) require_success(MPI_Startall(static_cast<int>(requests_.size()), requests_.data()));
  }

  /// The wanted elements, in their order.
  std::span<const T> finish() {
    require_success(MPI_Waitall(static_cast<int>(requests_.size()), requests_.data(), MPI_STATUSES_IGNORE));
    return ghosts_;
  }

 private:
  static void require_success(int code) {
    if (code != MPI_SUCCESS)
      mpi::abort_job(fmt::format("the exchange for a sparse product failed with MPI error {}", code));
  }

  /// A count is at most `max_sparse_extent`, so that twice as many real numbers fit an int.
  void add_requests(const auto& make_request, T* buffer, const mpi::Counts& counts) {
    for (int r = 0; r < ranks_.size(); buffer += counts[r++]) {
      if (counts[r] == 0) continue;
      const auto parts = static_cast<int>(counts[r] * (ComplexScalar<T> ? 2 : 1));
      require_success(make_request(buffer, parts, std::same_as<Real<T>, double> ? MPI_DOUBLE : MPI_FLOAT, r, 0,
                                   ranks_.handle(), &requests_.emplace_back()));
    }
  }

  const mpi::Communicator ranks_;
  std::vector<Index> sent_places_;
  std::vector<T> packed_, ghosts_;
  std::vector<MPI_Request> requests_;
};

}  // namespace tilework::dist
