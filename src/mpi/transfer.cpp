// One call from start to finish: staging its buffers, cutting it into pieces, and waiting for them.
//
// Every MPI call is made before `start` returns. So a request needs nothing from us until it is waited for, and
// blocking in any other call, ours or not, cannot keep it from completing.
#include <exception>

#include <fmt/format.h>

#include <tilework/array/detail/overlap.hpp>
#include <tilework/base/detail/arithmetic.hpp>

#include "datatype/description/node.hpp"
#include "mpi/agreement.hpp"
#include "mpi/checks.hpp"
#include "mpi/native.hpp"
#include "mpi/numbers.hpp"

namespace tilework::mpi {
namespace {

/// With fewer pieces there is too little to overlap.
constexpr Index least_pieces = 4;

array::Bounds reach_of(const Buffer& buffer) {
  const auto base = reinterpret_cast<Index>(buffer.base);
  if (!buffer.type) return {base, base + buffer.bytes};
  const auto [low, high] = buffer.type->node().reach(buffer.repeats);
  return {base + low, base + high};
}

/// MPICH 4.0 crashes on a long reduction in place, unless its root is 0.
#ifdef MPICH_VERSION
constexpr bool any_root_reduces_in_place = false;
#else
constexpr bool any_root_reduces_in_place = true;
#endif

/// Whether the output could be written before the input has been read. Unpacking comes after all packing, and MPI can
/// reduce in place.
bool output_spoils_input(const Call& call) {
  const Buffer &input = call.input, &output = call.output;
  if (input.bytes == 0 || output.bytes == 0 || (!input.contiguous_from && !output.contiguous_from)) return false;
  const array::Bounds read = reach_of(input), written = reach_of(output);
  const bool in_place = is_elementwise(call.kind) && input.contiguous_from && output.contiguous_from &&
                        read.begin == written.begin &&
                        (any_root_reduces_in_place || call.kind != Kind::reduce || call.root == 0);
  return !in_place && read.begin < written.end && written.begin < read.end;
}

bool needs_host_memory(const Communicator::State& state, const Call& call) {
  if (!state.gpu_aware) return true;
  return reduces(call.kind) && call.input.bytes > 0 && native_reduction(call.input.number, call.reduction)->is_custom;
}

/// An empty message still has one piece.
template <class Visit>
void for_each_piece(Index bytes, Index piece_bytes, const Visit& visit) {
  Index first = 0;
  do {
    visit(Chunk{first, std::min(piece_bytes, bytes - first)});
    first += piece_bytes;
  } while (first < bytes);
}

}  // namespace

class Transfer {
 public:
  /// The call must have been checked.
  Transfer(const Communicator& communicator, const Call& call)
      : communicator_(communicator),
        state_(communicator.state()),
        kind_(call.kind),
        arrival_(call.arrival),
        if_too_long_(call.if_too_long),
        shares_memory_(reads_input(call, state_.rank) && writes_output(call, state_.rank) && output_spoils_input(call)),
        input_(communicator_.context(), reads_input(call, state_.rank) ? call.input : Input(),
               {shares_memory_, needs_host_memory(state_, call)}),
        output_(communicator_.context(), written_by_mpi(call),
                {arrival_ != Operation::replace || is_first_of_scan(), needs_host_memory(state_, call)}),
        native_(state_) {
    if (state_.options.checks || state_.options.logs) description_ = describe(call, state_.rank);
    if (state_.options.logs) fmt::print(stderr, "tilework.mpi: rank {}: {}\n", state_.rank, description_);
  }
  Transfer(const Transfer&) = delete;
  Transfer& operator=(const Transfer&) = delete;

  ~Transfer() {
    if (finished_ == posted_.size()) return;
    // Waiting could take for ever, and MPI may not be left with memory that is about to be freed.
    if (std::uncaught_exceptions() > exceptions_) {
      abort_job(fmt::format("an exception was thrown while a {} was in flight", to_string(kind_)));
    }
    try {
      wait();
    } catch (const Error& error) {
      abort_job(error.what());
    }
  }

  /// With `may_block`, MPI's blocking calls are used where one will do, since they are faster.
  void start(const Call& call, bool may_block) {
    if (state_.options.checks && is_collective(kind_)) compare_with_others(call, may_block);
    if (shares_memory_) input_.fill(whole(input_)).wait();
    if (!output_.is_copy()) output_.settle();
    if (!is_collective(kind_)) return start_message(call, may_block && !state_.options.checks);
    if (is_elementwise(kind_)) {
      start_elementwise(call, may_block);
    } else {
      start_distribution(call, may_block);
    }
  }

  bool is_done() {
    for (int is_over = 1; finished_ < posted_.size();) {
      MPI_Status status;
      succeed(MPI_Test(&posted_[finished_].request, &is_over, &status));
      if (is_over == 0) return false;
      finish(posted_[finished_++].arrives, status);
    }
    output_.settle();
    return true;
  }

  Status wait() {
    while (finished_ < posted_.size()) {
      Posted& next = posted_[finished_++];
      MPI_Status status;
      if (state_.options.checks) {
        wait_with_timeout(state_, next.request, status, description_);
      } else {
        succeed(MPI_Wait(&next.request, &status));
      }
      finish(next.arrives, status);
    }
    output_.settle();
    return status_;
  }

 private:
  struct Posted {
    /// The part of the output that has arrived once this and all earlier requests have completed.
    std::optional<Chunk> arrives;
    MPI_Request request = MPI_REQUEST_NULL;
  };

  static Chunk whole(const Stage& stage) { return {0, stage.buffer().bytes}; }
  static std::byte* address(const Stage& stage, Index offset = 0) {
    return stage.buffer().bytes == 0 ? nullptr : stage.data() + offset;
  }

  bool is_first_of_scan() const { return kind_ == Kind::exclusive_scan && state_.rank == 0; }
  /// MPI may write anything to rank 0's output in an exclusive scan, so it gets a staging buffer of the input's size.
  Buffer written_by_mpi(const Call& call) const {
    if (is_first_of_scan()) return call.input;
    return writes_output(call, state_.rank) ? call.output : Output();
  }
  void succeed(int code) const {
    if (code == MPI_SUCCESS) return;
    int cause = MPI_SUCCESS;
    MPI_Error_class(code, &cause);
    if (cause == MPI_ERR_TRUNCATE && !if_too_long_.empty()) abort_job(if_too_long_);
    require_success(code, to_string(kind_));
  }
  MPI_Request& post(std::optional<Chunk> arrives = std::nullopt) {
    return posted_.emplace_back(Posted{arrives}).request;
  }

  void compare_with_others(const Call& call, bool may_block) {
    if (!may_block) return void(agreement_.emplace(state_, "the start of " + description_, post()));
    require_agreement(state_, description_);
    if (kind_ == Kind::all_to_all && !call.input_counts.empty()) require_matching_counts(state_, call);
  }

  /// Visits each piece as soon as the input's is packed. A GPU packs the next ones meanwhile.
  template <class Visit>
  void for_each_packed(Index bytes, Index piece_bytes, const Visit& visit) {
    const auto fill = [&](Chunk piece) { return shares_memory_ ? Event() : input_.fill(piece); };
    std::vector<Event> queued;
    if (input_.buffer().device.is_gpu()) {
      for_each_piece(bytes, piece_bytes, [&](Chunk piece) { queued.push_back(fill(piece)); });
    }
    for_each_piece(bytes, piece_bytes, [&](Chunk piece) {
      (queued.empty() ? fill(piece) : queued[piece.first / piece_bytes]).wait();
      visit(piece);
      if (piece.first + piece.bytes == bytes) return;
      int is_over = 0;  // MPI moves data only while it is being called.
      MPI_Request_get_status(posted_.back().request, &is_over, MPI_STATUS_IGNORE);
    });
  }

  void start_message(const Call& call, bool may_block) {
    const auto piece_bytes = [&](const MessageOptions& options, const Stage& stage) {
      return options.in_pieces ? state_.options.piece_bytes : std::max<Index>(stage.buffer().bytes, 1);
    };
    if (may_block && !call.sending.in_pieces && !call.receiving.in_pieces) {
      return for_each_packed(input_.buffer().bytes, piece_bytes({}, input_), [&](Chunk /*all*/) {
        MPI_Status status;
        succeed(native_.exchange(call, address(input_), address(output_), status));
        finish(whole(output_), status);
      });
    }
    for_each_piece(output_.buffer().bytes, piece_bytes(call.receiving, output_), [&](Chunk piece) {
      succeed(native_.receive(call, address(output_, piece.first), piece.bytes, post(piece)));
    });
    if (call.destination == no_rank) return;
    for_each_packed(input_.buffer().bytes, piece_bytes(call.sending, input_), [&](Chunk piece) {
      succeed(native_.send(call, address(input_, piece.first), piece.bytes, post()));
    });
  }

  /// Whether any rank stages its buffers, so that all cut the collective into the same pieces. Asking costs
  /// microseconds, where the call takes milliseconds.
  bool some_rank_packs(Index bytes) const {
    if (!state_.is_owned || bytes < least_pieces * state_.options.piece_bytes) return false;
    int packs = input_.is_copy() || (output_.is_copy() && !is_first_of_scan()) ? 1 : 0;
    succeed(MPI_Allreduce(MPI_IN_PLACE, &packs, 1, MPI_INT, MPI_LOR, state_.handle));
    return packs != 0;
  }

  void start_elementwise(const Call& call, bool may_block) {
    const Index bytes = std::max(input_.buffer().bytes, output_.buffer().bytes);
    const Index size = kind_ == Kind::broadcast ? 1 : bytes_of(call.input.number);
    Index piece_bytes = round_down(state_.options.largest_count * size, 16);
    if (may_block && some_rank_packs(bytes)) piece_bytes = std::min(piece_bytes, state_.options.piece_bytes);
    const bool blocks = may_block && bytes <= piece_bytes;
    for_each_packed(bytes, piece_bytes, [&](Chunk piece) {
      succeed(native_.combine(call, address(input_, piece.first), address(output_, piece.first), piece.bytes,
                              blocks ? nullptr : &post(piece)));
      if (blocks) finish(piece, {});
    });
  }

  void start_distribution(const Call& call, bool may_block) {
    if (!shares_memory_) input_.fill(whole(input_)).wait();
    succeed(native_.distribute(call, address(input_), address(output_), [&] { return may_block ? nullptr : &post(); }));
    if (may_block) {
      finish(whole(output_), {});
    } else {
      void(post(whole(output_)));
    }
  }

  void finish(std::optional<Chunk> arrives, const MPI_Status& status) {
    if (agreement_ && finished_ == 1) agreement_->require();
    if (!arrives || is_first_of_scan()) return;
    if (!is_collective(kind_)) {
      MPI_Count bytes = 0;
      MPI_Get_elements_x(&status, MPI_BYTE, &bytes);
      arrives->bytes = bytes;
      status_ = {status.MPI_SOURCE, status.MPI_TAG, status_.bytes + bytes, status};
    }
    output_.drain(*arrives, arrival_);
  }

  const Communicator communicator_;
  const Communicator::State& state_;
  const Kind kind_;
  const Operation arrival_;
  const std::string_view if_too_long_;
  const bool shares_memory_;
  const int exceptions_ = std::uncaught_exceptions();
  const Stage input_, output_;
  Native native_;
  std::string description_;
  /// If present, its request is the first in `posted_`.
  std::optional<Agreement> agreement_;
  std::vector<Posted> posted_;
  std::size_t finished_ = 0;
  Status status_;
};

Status Communicator::submit(const Call& call) const {
  check_call(*this, call);
  Transfer transfer(*this, call);
  transfer.start(call, true);
  return transfer.wait();
}

Request Starter::submit(const Call& call) const {
  check_call(communicator_, call);
  auto transfer = std::make_unique<Transfer>(communicator_, call);
  transfer->start(call, false);
  return Request(std::move(transfer));
}

Request::Request(std::unique_ptr<Transfer> transfer) : transfer_(std::move(transfer)) {}
Request::Request(Request&&) noexcept = default;
Request& Request::operator=(Request&&) noexcept = default;
Request::~Request() = default;

bool Request::is_done() { return transfer_ == nullptr || transfer_->is_done(); }
Status Request::wait() { return transfer_ == nullptr ? Status() : transfer_->wait(); }

}  // namespace tilework::mpi
