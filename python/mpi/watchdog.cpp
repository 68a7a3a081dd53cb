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
  static constexpr int ticks_of_deadlock = 50;

  /// A question about one communicator, or its answer.
  struct Note {
    std::uint64_t key = 0;
    std::int64_t entered = 0;
    bool is_question = false, has_finished = false;
    /// All of XLA's workers are in calls on other communicators, and the rank that asks is missing from each of them.
    bool is_held_up_by_asker = false;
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
        send(answer_about({status.MPI_SOURCE, note.key}), status.MPI_SOURCE);
      } else {
        answers_[{status.MPI_SOURCE, note.key}] = {note, true};
      }
    }
  }

  Note answer_about(const Subject& asked) {
    const auto [asker, key] = asked;
    const std::lock_guard guard(lock_);
    const bool is_in_call = std::ranges::any_of(waits_, [key = key](const Wait* wait) { return key_of(*wait) == key; });
    return {.key = key,
            .entered = collectives_entered(key),
            .has_finished = has_finished_,
            .is_held_up_by_asker = !is_in_call && is_held_up_by(asker),
            .is_in_call = is_in_call};
  }

  static std::uint64_t key_of(const Wait& wait) { return wait.awaited_.ranks->progress->key; }

  /// Whether the call cannot end without that rank, which has not joined it.
  bool lacks(const Wait& wait, int rank) const {
    const Awaited& awaited = wait.awaited_;
    const auto answer = answers_.find({rank, key_of(wait)});
    if (answer == answers_.end() || !answer->second.has_arrived || answer->second.is_in_call) return false;
    if (awaited.kind == Awaited::Kind::collective) return answer->second.entered <= awaited.index;
    const std::vector<Subject> peers = peers_of(awaited);
    return awaited.call != "wait" && peers.size() == 1 && peers[0].first == rank;
  }

  /// Whether XLA can start no other program until that rank makes a call.
  bool is_held_up_by(int rank) const {
    const auto holds_worker = [&](const Wait* wait) { return wait->holds_worker_ && lacks(*wait, rank); };
    return std::ranges::count_if(waits_, holds_worker) >= xla_workers_;
  }

  /// A rank that holds up this one, and is held up by it.
  std::optional<Subject> find_deadlocked(const std::vector<Subject>& peers) {
    const auto found = std::ranges::find_if(
        peers, [&](const Subject& peer) { return answers_[peer].is_held_up_by_asker && is_held_up_by(peer.first); });
    return found == peers.end() ? std::nullopt : std::optional(*found);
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
      const std::optional<Subject> deadlocked = find_deadlocked(peers);
      wait->deadlocked_ticks_ = deadlocked ? wait->deadlocked_ticks_ + 1 : 0;
      if (deadlocked && wait->deadlocked_ticks_ > ticks_of_deadlock) report_deadlock(wait->awaited_, *deadlocked);
      const Subject next = deadlocked.value_or(peers[wait->ticks_ % peers.size()]);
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
                   ", which waits for this rank on another communicator, and XLA has no worker free on either. Start "
                   "compiled programs in the same order on every rank, or set PJRT_NPROC to the number of threads "
                   "that start them.");
  }

  const int xla_workers_ = count_xla_workers();
  std::mutex lock_;
  std::vector<Wait*> waits_;

  // Only the thread uses these, and `finish` once that has stopped.
  MPI_Comm channel_ = MPI_COMM_NULL;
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
