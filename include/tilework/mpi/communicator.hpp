// Communicators. Misuse throws Error before anything is sent. A failure of MPI itself ends the whole job with this
// rank's message, since the other ranks would otherwise wait for ever.
#pragma once

#include <climits>

#include <tilework/mpi/call.hpp>
#include <tilework/runtime/context.hpp>

namespace tilework::mpi {

/// All ranks must pass the same options, except for `logs`.
struct TILEWORK_API CommunicatorOptions {
  /// From TILEWORK_MPI_GPU_AWARE, TILEWORK_MPI_CHECK, TILEWORK_MPI_CHECK_SECONDS and TILEWORK_MPI_DEBUG.
  static CommunicatorOptions from_environment();

  /// Whether MPI takes pointers to a GPU's memory. If unset, the MPI library is asked.
  std::optional<bool> gpu_aware = std::nullopt;
  /// Ends the job if ranks disagree about a collective, or if a call has waited for `patience` seconds.
  bool checks = false;
  double patience = 60;
  /// Prints each call on stderr.
  bool logs = false;
  /// The size of a piece of a pipelined message, a multiple of 16. The default stays in the second-level cache between
  /// being packed and being sent.
  Index piece_bytes = Index{256} * 1024;
  /// No count above this is given to MPI.
  int largest_count = INT_MAX;
};

/// Describes a message that was received.
struct Status {
  int source = no_rank;
  int tag = any_tag;
  Index bytes = 0;
  MPI_Status native = {};
};

class Transfer;

/// A call that has been started. Until it is over, its memory must be left alone. Destroying it waits.
class TILEWORK_API Request {
 public:
  explicit Request(std::unique_ptr<Transfer> transfer);
  Request(Request&& other) noexcept;
  Request& operator=(Request&& other) noexcept;
  ~Request();

  bool is_done();
  Status wait();

 private:
  std::unique_ptr<Transfer> transfer_;
};

class Starter;

/// Cheap to copy. Its operations return when their memory may be used again, on a GPU too.
class TILEWORK_API Communicator : public Operations<Communicator> {
 public:
  /// The handle stays the caller's, and must outlive every copy.
  static Communicator borrow(MPI_Comm handle,
                             const CommunicatorOptions& options = CommunicatorOptions::from_environment());
  /// The last copy frees the handle. All its ranks must use it through Tilework.
  static Communicator own(MPI_Comm handle,
                          const CommunicatorOptions& options = CommunicatorOptions::from_environment());

  // Declaring the copies removes the moves, so that no communicator is ever left without its state.
  Communicator(const Communicator&) = default;
  Communicator& operator=(const Communicator&) = default;
  ~Communicator() = default;

  int rank() const;
  int size() const;
  MPI_Comm handle() const;
  const CommunicatorOptions& options() const;

  /// This communicator with another context for packing. Buffers on a GPU need a context for that GPU, and are ordered
  /// with the work on its stream.
  Communicator on(const Context& context) const;
  const Context& context() const { return context_; }

  // These are collective.

  Communicator duplicate() const { return duplicate(options()); }
  Communicator duplicate(const CommunicatorOptions& options) const;
  /// Ranks of one colour, which is not negative, in the order of their keys.
  Communicator split(int colour, int key = 0) const;
  /// The ranks in reverse order. Only the first call communicates.
  Communicator reversed() const;
  /// Frees an owned handle now, and not with the last copy. A later call through any copy throws.
  void release() const;

  /// The non-blocking operations, which return a Request: `auto request = world.start().receive(x, 0)`. As in MPI, a
  /// collective must be non-blocking on every rank or on none.
  Starter start() const;

  Status submit(const Call& call) const;

  /// Defined inside the library.
  struct State;
  Communicator(std::shared_ptr<State> state, const Context& context) : state_(std::move(state)), context_(context) {}
  State& state() const { return *state_; }

 private:
  std::shared_ptr<State> state_;
  Context context_;
};

class TILEWORK_API Starter : public Operations<Starter> {
 public:
  explicit Starter(const Communicator& communicator) : communicator_(communicator) {}

  [[nodiscard]] Request submit(const Call& call) const;

 private:
  Communicator communicator_;
};

inline Starter Communicator::start() const { return Starter(*this); }

/// A duplicate of MPI_COMM_WORLD, so the first call is collective. A program started without mpiexec is one rank.
/// If MPI has not been started, this starts it, and stops it at exit; an exit that reports failure ends every rank.
TILEWORK_API const Communicator& world();

/// Prints the message with this rank's number, and ends every rank.
[[noreturn]] TILEWORK_API void abort_job(std::string_view message);

}  // namespace tilework::mpi
