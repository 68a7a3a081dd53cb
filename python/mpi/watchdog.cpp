#include "watchdog.hpp"

#include <climits>
#include <condition_variable>
#include <cstdlib>
#include <map>
#include <mutex>
#include <thread>

#include <sched.h>

#include "roll_call.hpp"
#include "side_channel.hpp"

namespace tilework::python {
namespace {

thread_local bool is_in_compiled_program = false;

/// How many programs XLA runs at once on the CPU.
int count_xla_workers() {
  for (const char* const name : {"PJRT_NPROC", "NPROC"}) {
    if (const char* const setting = std::getenv(name)) return static_cast<int>(std::strtol(setting, nullptr, 10));
  }
  cpu_set_t cpus;
  return sched_getaffinity(0, sizeof cpus, &cpus) == 0 ? CPU_COUNT(&cpus) : INT_MAX;
}

}  // namespace

class Watchdog {
 public:
  /// Never destroyed: MPI stops after this module.
  static Watchdog& instance() {
    static auto* const only = new Watchdog;
    return *only;
  }

  void add(Wait* wait) {
    const std::lock_guard guard(lock_);
    waits_.push_back(wait);
  }

  void remove(Wait* wait) {
    const std::lock_guard guard(lock_);
    std::erase(waits_, wait);
  }

  void start(MPI_Comm channel) {
    channel_ = channel;
    MPI_Comm_size(channel, &world_size_);
    thread_ = std::jthread([this](const std::stop_token& stop) {
      std::mutex idle;
      std::condition_variable_any alarm;
      for (std::unique_lock asleep(idle); !alarm.wait_for(asleep, stop, tick, [&] { return stop.stop_requested(); });) {
        read_notes();
        for (const auto& [peer, key] : review_waits()) send({.key = key, .is_question = true}, peer);
      }
    });
  }

  /// Goes on answering until every rank has come here.
  void finish() {
    thread_ = {};
    has_finished_ = true;
    MPI_Request barrier = MPI_REQUEST_NULL;
    MPI_Ibarrier(channel_, &barrier);
    for (int is_over = 0; is_over == 0 && MPI_Test(&barrier, &is_over, MPI_STATUS_IGNORE) == MPI_SUCCESS;) {
      read_notes();
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
  }

 private:
  static constexpr std::chrono::milliseconds tick{200};
  static constexpr int ticks_before_asking = 3;
  /// What a rank sent before its answer must have time to arrive.
  static constexpr int ticks_of_grace = 10;
  /// An eager call from another thread could still break a cycle of waits, so this is longer.
  static constexpr int ticks_of_deadlock = 150;

  /// A question about one communicator, or its answer.
  struct Note {
    std::uint64_t key = 0;
    std::int64_t entered = 0;
    bool is_question = false, has_finished = false;
    /// See `chain_length`.
    int chain_length = 0;
    /// A thread is in a call on this communicator.
    bool is_in_call = false;
  };

  /// A rank of the world, and a communicator's key.
  using Subject = std::pair<int, std::uint64_t>;

  /// The latest answer. Its count and `has_finished` stay true, since ranks only go forward.
  struct Answer : Note {
    bool has_arrived = false, is_awaited = false;
  };

  void send(const Note& note, int peer) const { MPI_Send(&note, sizeof note, MPI_BYTE, peer, watchdog_tag, channel_); }

  void read_notes() {
    // A probe that finds nothing makes MPI look for news, which the next one sees.
    for (int misses = 0; misses < 2;) {
      int has_arrived = 0;
      MPI_Status status;
      MPI_Iprobe(MPI_ANY_SOURCE, watchdog_tag, channel_, &has_arrived, &status);
      misses = has_arrived == 0 ? misses + 1 : 0;
      if (has_arrived == 0) continue;
      Note note{};
      MPI_Recv(&note, sizeof note, MPI_BYTE, status.MPI_SOURCE, watchdog_tag, channel_, MPI_STATUS_IGNORE);
      if (note.is_question) {
        send(answer_about(note.key), status.MPI_SOURCE);
      } else {
        answers_[{status.MPI_SOURCE, note.key}] = {note, true};
      }
    }
  }

  Note answer_about(std::uint64_t key) {
    const std::lock_guard guard(lock_);
    const auto is_about_it = [&](const Wait* wait) { return wait->awaited_.ranks->progress->key == key; };
    return {.key = key,
            .entered = collectives_entered(key),
            .has_finished = has_finished_,
            .chain_length = chain_length(),
            .is_in_call = std::ranges::any_of(waits_, is_about_it)};
  }

  /// Of the ranks that a call cannot end without, and that have not joined it, the one with the longest chain.
  std::optional<Subject> find_missing(const Awaited& awaited) const {
    const std::vector<Subject> peers = peers_of(awaited);
    const bool is_collective = awaited.kind == Awaited::Kind::collective;
    if (!is_collective && (awaited.call == "wait" || peers.size() != 1)) return std::nullopt;
    std::optional<Subject> missing;
    for (const Subject& peer : peers) {
      const auto found = answers_.find(peer);
      if (found == answers_.end()) continue;
      const Answer& answer = found->second;
      if (!answer.has_arrived || answer.is_in_call || (is_collective && answer.entered > awaited.index)) continue;
      if (!missing || answer.chain_length > answers_.at(*missing).chain_length) missing = peer;
    }
    return missing;
  }

  /// A rank is held up if each of XLA's workers is in a call from which some rank is missing. This counts how many such
  /// ranks wait for each other in a chain from this one. Only around a cycle does it pass the size of the job.
  int chain_length() const {
    int held_workers = 0;
    int shortest = world_size_;
    for (const Wait* const wait : waits_) {
      const std::optional<Subject> missing = wait->holds_worker_ ? find_missing(wait->awaited_) : std::nullopt;
      if (!missing) continue;
      ++held_workers;
      shortest = std::min(shortest, answers_.at(*missing).chain_length);
    }
    return held_workers >= xla_workers_ ? shortest + 1 : 0;
  }

  /// Returns what to ask about. Each wait asks one rank at a tick, so that a large job is not flooded.
  std::vector<Subject> review_waits() {
    const std::lock_guard guard(lock_);
    std::vector<Subject> questions;
    bool has_long_wait = false;
    for (Wait* const wait : waits_) {
      const std::vector<Subject> peers =
          ++wait->ticks_ < ticks_before_asking ? std::vector<Subject>() : peers_of(wait->awaited_);
      if (peers.empty()) continue;
      has_long_wait = true;
      if (const auto absent = find_absent(wait->awaited_, peers); absent && ++wait->hopeless_ticks_ > ticks_of_grace)
        give_up(wait->awaited_, *absent);
      const std::optional<Subject> missing = find_missing(wait->awaited_);
      wait->deadlocked_ticks_ = missing && chain_length() > world_size_ ? wait->deadlocked_ticks_ + 1 : 0;
      if (wait->deadlocked_ticks_ > ticks_of_deadlock) report_deadlock(wait->awaited_, *missing);
      const bool follows_chain = missing && wait->ticks_ % 2 == 0;
      const Subject next = follows_chain ? *missing : peers[wait->ticks_ / (missing ? 2 : 1) % peers.size()];
      if (!answers_[next].has_finished && !std::exchange(answers_[next].is_awaited, true)) questions.push_back(next);
    }
    if (!has_long_wait) answers_.clear();
    return questions;
  }

  static std::vector<Subject> peers_of(const Awaited& awaited) {
    const Ranks& ranks = *awaited.ranks;
    const auto size = static_cast<int>(ranks.in_world.size());
    std::vector<Subject> peers;
    for (int step = 1; step < size; ++step) {
      const int rank = (ranks.communicator.rank() + step) % size;
      if (awaited.peer == rank || awaited.peer == mpi::any_source)
        peers.emplace_back(ranks.in_world[rank], ranks.progress->key);
    }
    return peers;
  }

  std::optional<Subject> find_absent(const Awaited& awaited, const std::vector<Subject>& peers) {
    const auto is_absent = [&](const Subject& peer) {
      const Answer& answer = answers_[peer];
      const bool has_entered = answer.entered > awaited.index;
      if (awaited.kind == Awaited::Kind::collective) return answer.has_finished && !has_entered;
      return answer.has_finished || (awaited.kind == Awaited::Kind::derivative && has_entered);
    };
    if (awaited.kind == Awaited::Kind::message && !std::ranges::all_of(peers, is_absent)) return std::nullopt;
    const auto found = std::ranges::find_if(peers, is_absent);
    return found == peers.end() ? std::nullopt : std::optional(*found);
  }

  [[noreturn]] void give_up(const Awaited& awaited, const Subject& peer) {
    const Answer& answer = answers_[peer];
    const bool has_gone_on = awaited.kind == Awaited::Kind::derivative && answer.entered > awaited.index;
    mpi::abort_job(std::string(awaited.call) + " waits for rank " + std::to_string(peer.first) +
                   (has_gone_on ? ", which has made another call instead. " : ", which has exited. ") +
                   std::string(awaited.remedy));
  }

  [[noreturn]] static void report_deadlock(const Awaited& awaited, const Subject& peer) {
    mpi::abort_job(std::string(awaited.call) + " waits for rank " + std::to_string(peer.first) +
                   ", in a cycle of compiled programs that hold all of XLA's workers. Start them in the same order on "
                   "every rank, or set PJRT_NPROC to the number of threads that communicate.");
  }

  const int xla_workers_ = count_xla_workers();
  std::mutex lock_;
  std::vector<Wait*> waits_;

  // Only the thread uses these, and `finish` once that has stopped.
  MPI_Comm channel_ = MPI_COMM_NULL;
  int world_size_ = 0;
  std::map<Subject, Answer> answers_;
  bool has_finished_ = false;
  std::jthread thread_;
};

namespace {

void finish() {
  announce_exit();  // The hook of `tilework.dist` may come after this one, which blocks.
  Watchdog::instance().finish();
}

}  // namespace

void start_watchdog(MPI_Comm side_channel) {
  int level = MPI_THREAD_SINGLE, size = 0;
  MPI_Query_thread(&level);
  MPI_Allreduce(MPI_IN_PLACE, &level, 1, MPI_INT, MPI_MIN, side_channel);
  MPI_Comm_size(side_channel, &size);
  if (level < MPI_THREAD_MULTIPLE || size == 1) return;

  call_when_finalizing<finish>();
  Watchdog::instance().start(side_channel);
}

InCompiledProgram::InCompiledProgram() { is_in_compiled_program = true; }
InCompiledProgram::~InCompiledProgram() { is_in_compiled_program = false; }

Wait::Wait(const Awaited& awaited) : awaited_(awaited), holds_worker_(is_in_compiled_program) {
  Watchdog::instance().add(this);
}
Wait::~Wait() { Watchdog::instance().remove(this); }

}  // namespace tilework::python
