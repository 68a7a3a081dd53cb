// What the ranks share during one distributed operation: propagation of errors, and progress of non-blocking messages.
#pragma once

#include <condition_variable>
#include <mutex>
#include <thread>

#include <fmt/format.h>

#include <tilework/array/detail/overlap.hpp>
#include <tilework/dist/matrix.hpp>

#include "dist/common.hpp"

namespace tilework::dist {

/// The request of a non-blocking MPI call.
using SharedRequest = std::shared_ptr<mpi::Request>;

/// A rank whose own work has failed does no more of it, but still sends and receives whatever it would have. So no rank
/// is left waiting, and all learn of the failure at the next `agree`.
class Team {
 public:
  explicit Team(const mpi::Communicator& ranks) : ranks_(ranks) {}

  const mpi::Communicator& ranks() const { return ranks_; }

  /// Runs work that does not communicate.
  void run_locally(FunctionRef<void()> work);
  /// Like `run_locally`, for long work. MPI makes progress only inside its calls, so a helper thread polls pending
  /// requests.
  void overlap(FunctionRef<void()> work);

  /// The result is empty after a failure, so call `agree` before using it.
  template <class T>
  Vector<T> allocate(Index count, Device device) {
    Vector<T> memory;
    run_locally([&] { memory = Vector<T>::uninitialized({count}, device); });
    return memory;
  }

  /// Collective. Throws the error of the first rank that has one.
  void agree();
  bool has_agreed_to_fail() const { return has_agreed_to_fail_; }

  SharedRequest track(mpi::Request request);
  void wait(SharedRequest& shared);

 private:
  void poll(const std::stop_token& stop);

  mpi::Communicator ranks_;
  std::exception_ptr failure_;
  bool has_agreed_to_fail_ = false;

  std::mutex lock_;
  std::condition_variable_any wake_;
  std::vector<SharedRequest> pending_;
  bool is_overlapping_ = false;
  std::jthread poller_;
};

/// Runs `body(team)` on every rank. An exception that the ranks have not agreed on would leave the others waiting, so
/// it ends the job.
void as_team(const mpi::Communicator& ranks, FunctionRef<void(Team&)> body);

/// Gives every rank the root's text.
void broadcast_text(const mpi::Communicator& ranks, std::string& text, int root);

/// The first elements of some memory, as a matrix without gaps.
template <class T>
MatrixView<T> matrix_in(Vector<T>& memory, Index rows, Index cols, Index offset = 0) {
  return column_major(memory.view().row_range(offset, rows * cols).data(), rows, cols, rows, memory.device());
}

/// A matrix without gaps, in the order of its memory, which is how it travels.
template <class T>
VectorView<T> flat(const MatrixView<T>& a) {
  return vector_view(a.data(), a.size(), 1, a.device());
}

/// Throws if the local parts overlap, which may be so on some ranks only.
template <class A, class B>
void require_apart(const char* operation, const View<A>& input, const View<B>& output) {
  if (array::overlap(input.local(), output.local()))
    throw Error(fmt::format("dist::{}: the output overlaps an input; copy that first", operation));
}

// Argument checks that give the same result on all ranks.

template <class A, class B>
void require_shapes(bool holds, const char* operation, const char* a_name, const A& a, const char* b_name, const B& b,
                    const char* rule) {
  if (!holds)
    throw Error(fmt::format("dist::{}: {} is {}×{} and {} is {}×{}, but {}", operation, a_name, a.rows(), a.cols(),
                            b_name, b.rows(), b.cols(), rule));
}

void require_same_ranks(const char* operation, const Grid& a, const Grid& b);

inline void require_stored_diagonal(const char* operation, Diagonal diagonal) {
  if (diagonal == Diagonal::unit)
    throw Error(fmt::format("dist::{}: the diagonal must be stored, not unit", operation));
}

/// A·X = B, for a square A on B's ranks.
template <class A, class B>
void require_system(const char* operation, const View<A>& a, const View<B>& b) {
  require_shapes(a.rows() == a.cols() && a.rows() == b.rows(), operation, "the matrix", a, "b", b,
                 "the first must be square, with the rows of the second");
  require_same_ranks(operation, a.grid(), b.grid());
}

}  // namespace tilework::dist
