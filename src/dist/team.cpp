#include "dist/team.hpp"

namespace tilework::dist {
namespace {

/// A pause between polls costs a message little, and leaves the core to the products.
constexpr std::chrono::microseconds poll_interval(200);

bool may_poll_from_a_thread() {
  int level = MPI_THREAD_SINGLE;
  MPI_Query_thread(&level);
  return level >= MPI_THREAD_SERIALIZED;
}

/// An exception as text that can be broadcast: a letter for its type, and then its message.
std::string encoded(const std::exception_ptr& failure) {
  try {
    std::rethrow_exception(failure);
  } catch (const OutOfGpuMemory& error) {
    return fmt::format("G{}", error.what());
  } catch (const OutOfMemory& error) {
    return fmt::format("M{}", error.what());
  } catch (const std::bad_alloc&) {
    return "Mout of memory";
  } catch (const FileError& error) {
    return fmt::format("F{}", error.what());
  } catch (const std::exception& error) {
    return fmt::format("E{}", error.what());
  } catch (...) {
    return "Ea callback threw an exception";
  }
}

}  // namespace

void Team::run_locally(FunctionRef<void()> work) {
  try {
    if (!failure_) work();
  } catch (...) {
    if (!failure_) failure_ = std::current_exception();
  }
}

void Team::overlap(FunctionRef<void()> work) {
  // A GPU's work is only queued, and this thread is soon back in MPI.
  if (pending_.empty() || ranks_.context().device().is_gpu() || !may_poll_from_a_thread()) return run_locally(work);
  const auto set_overlapping = [&](bool value) {
    const std::lock_guard guard(lock_);
    is_overlapping_ = value;
  };
  set_overlapping(true);
  wake_.notify_one();
  run_locally([&] {
    if (!poller_.joinable()) poller_ = std::jthread([this](const std::stop_token& stop) { poll(stop); });
    work();
  });
  set_overlapping(false);
}

void Team::poll(const std::stop_token& stop) {
  std::unique_lock lock(lock_);
  while (wake_.wait(lock, stop, [&] { return is_overlapping_ && !pending_.empty(); })) {
    std::erase_if(pending_, [](const SharedRequest& shared) { return shared->is_done(); });
    wake_.wait_for(lock, stop, poll_interval, [] { return false; });
  }
}

SharedRequest Team::track(mpi::Request request) {
  const std::lock_guard guard(lock_);
  return pending_.emplace_back(std::make_shared<mpi::Request>(std::move(request)));
}

void Team::wait(SharedRequest& shared) {
  if (!shared) return;
  const std::lock_guard guard(lock_);
  shared->wait();
  std::erase(pending_, std::exchange(shared, nullptr));
}

void Team::agree() {
  std::array first{failure_ ? ranks_.rank() : ranks_.size()};
  ranks_.all_reduce(first, first, Operation::min);
  if (first[0] == ranks_.size()) return;
  std::string text = failure_ ? encoded(failure_) : "";
  broadcast_text(ranks_, text, first[0]);
  has_agreed_to_fail_ = true;
  const std::string message = (first[0] > 0 ? fmt::format("rank {}: ", first[0]) : "") + text.substr(1);
  if (text[0] == 'G') throw OutOfGpuMemory(message);
  if (text[0] == 'M') throw OutOfMemory(message);
  if (text[0] == 'F') throw FileError(message);
  throw Error(message);
}

void as_team(const mpi::Communicator& ranks, FunctionRef<void(Team&)> body) {
  Team team(ranks);
  try {
    body(team);
    team.run_locally([&] { ranks.context().synchronize(); });
    team.agree();
  } catch (const std::exception& error) {
    if (!team.has_agreed_to_fail()) mpi::abort_job(error.what());
    throw;
  }
}

void together(const mpi::Communicator& ranks, FunctionRef<void()> work) {
  as_team(ranks, [&](Team& team) { team.run_locally(work); });
}

void broadcast_text(const mpi::Communicator& ranks, std::string& text, int root) {
  std::array size{text.size()};
  ranks.broadcast(size, root);
  text.resize(size[0]);
  ranks.broadcast(text, root);
}

void require_same_ranks(const char* operation, const Grid& a, const Grid& b) {
  int likeness = MPI_UNEQUAL;
  MPI_Comm_compare(a.everyone().handle(), b.everyone().handle(), &likeness);
  if (likeness != MPI_IDENT && likeness != MPI_CONGRUENT)
    throw Error(fmt::format("dist::{}: the matrices' grids must have the same ranks, in the same order", operation));
}

}  // namespace tilework::dist
