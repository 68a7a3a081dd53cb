#include "watchdog.hpp"

#include <condition_variable>
#include <map>
#include <mutex>
#include <thread>

#include "roll_call.hpp"
#include "side_channel.hpp"

namespace tilework::python {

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
        for (const auto& [peer, key] : review_waits()) send({key, 0, true, false}, peer);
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

  /// A question about one communicator, or its answer.
  struct Note {
    std::uint64_t key;
    std::int64_t entered;
    bool is_question, has_finished;
  };

  /// A rank of the world, and a communicator's key.
  using Subject = std::pair<int, std::uint64_t>;

  /// The latest answer. It stays true, since ranks only go forward.
  struct Answer {
    std::int64_t entered = 0;
    bool has_finished = false, is_awaited = false;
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
        send({note.key, collectives_entered(note.key), false, has_finished_}, status.MPI_SOURCE);
      } else {
        answers_[{status.MPI_SOURCE, note.key}] = {note.entered, note.has_finished};
      }
    }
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
      const Subject next = peers[wait->ticks_ % peers.size()];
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

Wait::Wait(const Awaited& awaited) : awaited_(awaited) { Watchdog::instance().add(this); }
Wait::~Wait() { Watchdog::instance().remove(this); }

}  // namespace tilework::python
