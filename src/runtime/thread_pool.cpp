#include <cfenv>
#include <condition_variable>
#include <csignal>
#include <cstdint>
#include <exception>
#include <mutex>
#include <system_error>
#include <thread>

#include <pthread.h>

#include <tilework/base/detail/arithmetic.hpp>
#include <tilework/runtime/parallel.hpp>

#include "runtime/spin.hpp"

namespace tilework {

using namespace runtime;

namespace {

/// How long an idle worker polls before it sleeps: several times the cost of waking it.
constexpr std::chrono::microseconds idle_patience{500};

thread_local bool inside_team = false;

class Job {
 public:
  explicit Job(FunctionRef<void(bool)> member) : member_(member) { fegetmode(&floating_point_mode_); }

  void take_part(bool is_caller) noexcept {
    if (!is_caller) fesetmode(&floating_point_mode_);
    inside_team = true;
    try {
      member_(is_caller);
    } catch (...) {
      if (!failed_.test_and_set()) exception_ = std::current_exception();
    }
    inside_team = false;
  }

  void rethrow_if_failed() const {
    if (exception_) std::rethrow_exception(exception_);
  }

 private:
  FunctionRef<void(bool)> member_;
  femode_t floating_point_mode_{};
  std::atomic_flag failed_;
  std::exception_ptr exception_;
};

/// Blocks every signal for its lifetime. Threads started meanwhile inherit that, and leave signals to the program.
class SignalsBlocked {
 public:
  SignalsBlocked() {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &previous_);
  }
  ~SignalsBlocked() { pthread_sigmask(SIG_SETMASK, &previous_, nullptr); }
  SignalsBlocked(const SignalsBlocked&) = delete;
  SignalsBlocked& operator=(const SignalsBlocked&) = delete;

 private:
  sigset_t previous_{};
};

class ThreadPool {
 public:
  /// Runs the job with up to `helpers` workers, or alone if another caller has the pool.
  void run(Job& job, int helpers) {
    const std::unique_lock ownership(owner_, std::try_to_lock);
    if (!ownership) return job.take_part(true);

    grow_to(helpers);
    job_ = &job;
    gate_.store({.serial = ++jobs_posted_, .workers = static_cast<std::uint16_t>(helpers), .inside = 0});
    if (sleepers_.load() > 0) {
      const std::lock_guard lock(sleep_lock_);
      wake_.notify_all();
    }
    job.take_part(true);
    change_gate([](Gate& gate) { gate.workers = 0; });
    wait_until([&] { return gate_.load().inside == 0; });
  }

 private:
  /// All that workers poll, in one atomic word. A worker may touch the job only while it is counted as inside.
  struct alignas(8) Gate {
    std::uint32_t serial;
    std::uint16_t workers;  ///< Workers numbered below this may enter.
    std::uint16_t inside;
  };

  template <class Change>
  void change_gate(const Change& change) {
    Gate gate = gate_.load();
    Gate changed{};
    do {
      change(changed = gate);
    } while (!gate_.compare_exchange_weak(gate, changed));
  }

  void grow_to(int count) {
    if (workers_ >= count) return;
    const SignalsBlocked blocked;
    try {
      for (; workers_ < count; ++workers_) std::thread(&ThreadPool::work, this, workers_).detach();
    } catch (const std::system_error&) {
      // The system has no more threads for us, so the team stays smaller.
    }
  }

  [[noreturn]] void work(int number) {
    pthread_setname_np(pthread_self(), "tilework");
    fedisableexcept(FE_ALL_EXCEPT);  // It would keep for good the traps of whoever started it.
    std::uint32_t last_served = 0;
    Gate gate{};
    const auto invited = [&] {
      gate = gate_.load();
      return gate.serial != last_served && number < gate.workers;
    };
    while (true) {
      if (!spin_until(invited, idle_patience)) sleep_through(gate.serial);
      while (invited()) {
        Gate entered = gate;
        ++entered.inside;
        if (!gate_.compare_exchange_weak(gate, entered)) continue;
        last_served = gate.serial;
        job_->take_part(false);
        change_gate([](Gate& left) { --left.inside; });
      }
    }
  }

  /// Sleeps until another job is posted. Even if that one is over by then, the worker is awake for the next.
  void sleep_through(std::uint32_t serial) {
    std::unique_lock lock(sleep_lock_);
    ++sleepers_;
    wake_.wait(lock, [&] { return gate_.load().serial != serial; });
    --sleepers_;
  }

  alignas(cache_line) std::atomic<Gate> gate_{};
  Job* job_ = nullptr;

  alignas(cache_line) std::mutex owner_;
  int workers_ = 0;
  std::uint32_t jobs_posted_ = 0;

  std::atomic<int> sleepers_ = 0;
  std::mutex sleep_lock_;
  std::condition_variable wake_;
};

// The pool is never destroyed, so exit has nothing to join. A forked child has none of its threads and perhaps one of
// its locks, so it builds a new pool over the old one.
ThreadPool& the_pool() {
  alignas(ThreadPool) static std::byte storage[sizeof(ThreadPool)];
  static ThreadPool* const pool = [] {
    pthread_atfork(nullptr, nullptr, [] { new (storage) ThreadPool; });
    return new (storage) ThreadPool;
  }();
  return *pool;
}

}  // namespace

void detail::run_team(int threads, FunctionRef<void(bool)> member) {
  if (threads <= 1 || inside_team) return member(true);
  Job job(member);
  the_pool().run(job, threads - 1);
  job.rethrow_if_failed();
}

int detail::usable_threads(const Context& context) {
  return inside_team || context.device().is_gpu() ? 1 : context.threads();
}

}  // namespace tilework
