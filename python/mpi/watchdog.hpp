// Ends the job when a call waits for a rank that can no longer join it, because it has exited or waits for this one.
// A long wait alone is never a fault.
//
// A thread wakes a few times a second. If a call has been waiting for a while, it asks the other ranks' threads how far
// they have come. So a call that does not wait long sends no message of ours.
#pragma once

#include "ranks.hpp"

namespace tilework::python {

/// Collective. The watchdog runs until MPI is finalized, and only if every rank has THREAD_MULTIPLE.
void start_watchdog(MPI_Comm side_channel);

struct Awaited {
  enum class Kind : std::uint8_t {
    collective,  ///< Hopeless if a rank has finished without entering it.
    message,     ///< Hopeless if the peer has finished, or for any source if all others have.
    derivative,  ///< Also hopeless if the peer has gone on to enter collective number `index`.
  };

  const Ranks* ranks;
  Kind kind;
  int peer;
  std::int64_t index;
  std::string_view call, remedy = "No rank may end before the calls that others wait for.";
};

/// Lives as long as one of XLA's workers runs a call.
struct InCompiledProgram {
  InCompiledProgram();
  InCompiledProgram(const InCompiledProgram&) = delete;
  InCompiledProgram& operator=(const InCompiledProgram&) = delete;
  ~InCompiledProgram();
};

/// Lives as long as a thread is blocked.
class Wait {
 public:
  explicit Wait(const Awaited& awaited);
  Wait(const Wait&) = delete;
  Wait& operator=(const Wait&) = delete;
  ~Wait();

 private:
  friend class Watchdog;

  Awaited awaited_;
  bool holds_worker_;
  int ticks_ = 0, hopeless_ticks_ = 0, deadlocked_ticks_ = 0;
};

}  // namespace tilework::python
