#include "message_step.hpp"

#include <tilework/runtime/scratch.hpp>

#include "side_channel.hpp"
#include "watchdog.hpp"

namespace tilework::python {

namespace {

struct Trailer {
  static constexpr std::uint64_t expected_magic = 0x9d3f'71c5'e84b'26a7;
  /// An odd length tells it from any whole array of wider numbers.
  static constexpr Index bytes = 21;

  std::uint64_t magic = 0;
  std::int32_t tag = first_derivative_tag, order = 0, tangents = 0;

  std::span<std::byte> in_memory() { return std::as_writable_bytes(std::span(this, 1)).first(bytes); }
};

/// Derivatives pair up by these tags, even if a program receives its messages in another order than it sent them.
int next_derivative_tag() {
  static std::atomic<unsigned> count = 0;
  return first_derivative_tag + 2 * static_cast<int>(count++ % ((end_of_tags - first_derivative_tag) / 2));
}

std::optional<Trailer> trailer_of(const Context& context, std::span<const std::byte> message) {
  if (std::ssize(message) < Trailer::bytes) return std::nullopt;
  Trailer trailer;
  const std::span<std::byte> bytes = trailer.in_memory();
  copy(context, view_of(context, message.last(Trailer::bytes)), vector_view(bytes.data(), Trailer::bytes));
  return trailer.magic == Trailer::expected_magic ? std::optional(trailer) : std::nullopt;
}

class Exchange {
 public:
  Exchange(SharedRanks ranks, CallSettings settings, MessageSettings message)
      : ranks_(std::move(ranks)), settings_(std::move(settings)), message_(std::move(message)) {}

  void operator()(const Operands& operands) const {
    const mpi::Status status = message_.order > 0 ? run_differentiated(operands) : run(operands, settings_);
    if (settings_.kind == mpi::Kind::send) return;
    const Index room = std::ssize(operands.output);
    if (status.bytes < room && operands.envelope.source != mpi::no_rank) {
      refuse_trailer(operands.context, operands.output.first(status.bytes));
      if (message_.is_mapped || message_.is_derivative) refuse_size(status.bytes, room);
    }
    zero_from(status.bytes, operands);
    report(operands, status);
  }

 private:
  [[noreturn]] void refuse_size(Index bytes, Index room) const {
    mpi::abort_job(message_.description + " got " + std::to_string(bytes) + " bytes, but must fill its template of " +
                   std::to_string(room) + ". The sender's array must have the same shape, and be mapped alike.");
  }

  mpi::Status run(const Operands& operands, const CallSettings& settings) const {
    mpi::Communicator communicator = communicator_for(*ranks_, operands);
    mpi::Call sending = call_for(settings, operands);
    if (message_.is_derivative) {
      communicator = side_channel_of(*ranks_)->on(operands.context);
      sending.destination = in_world(sending.destination);
      sending.source = in_world(sending.source);
    }
    mpi::Call receiving = sending;
    sending.kind = mpi::Kind::send;
    sending.source = mpi::no_rank;
    sending.output = {};
    receiving.kind = mpi::Kind::receive;
    receiving.destination = mpi::no_rank;
    receiving.input = {};
    receiving.if_too_long = if_too_long_;

    // Each half has its own wait, so that the watchdog knows which rank is awaited.
    if (settings.kind != mpi::Kind::send_receive) {
      const bool sends = settings.kind == mpi::Kind::send;
      const Wait wait(awaited(sends ? operands.envelope.destination : operands.envelope.source));
      return communicator.submit(sends ? sending : receiving);
    }
    mpi::Request arrival = communicator.start().submit(receiving);
    try {
      const Wait wait(awaited(operands.envelope.destination));
      communicator.submit(sending);
    } catch (const Error& error) {
      mpi::abort_job(error.what());
    }
    const Wait wait(awaited(operands.envelope.source));
    return arrival.wait();
  }

  mpi::Status run_differentiated(const Operands& operands) const {
    const Context& context = operands.context;
    const Index size = std::ssize(operands.input), room = std::ssize(operands.output);
    Trailer own{Trailer::expected_magic, next_derivative_tag(), message_.order, message_.tangents};
    const ScratchBytes sent(context, size + Trailer::bytes), received(context, room + Trailer::bytes);
    const std::span outgoing(static_cast<std::byte*>(sent.data()), size + Trailer::bytes);
    const std::span incoming(static_cast<std::byte*>(received.data()), room + Trailer::bytes);
    if (own.tangents != 0) {
      copy(context, view_of(context, operands.input), view_of(context, outgoing.first(size)));
      copy(context, vector_view(own.in_memory().data(), Trailer::bytes), view_of(context, outgoing.subspan(size)));
    }

    CallSettings in_bytes = settings_;
    in_bytes.cells = {mpi::Number::other, 1};
    mpi::Status status =
        run({context, own.tangents != 0 ? outgoing : operands.input, incoming, operands.envelope, nullptr}, in_bytes);
    const Trailer other = trailer_of(context, incoming.first(status.bytes)).value_or(Trailer());
    if (other.tangents != 0) status.bytes -= Trailer::bytes;
    if (status.bytes > room || (other.tangents != 0 && status.bytes < room)) refuse_size(status.bytes, room);
    if (other.tangents != 0 && other.order != own.order) {
      mpi::abort_job(message_.description + " got a message that is differentiated to order " +
                     std::to_string(other.order) + ". Make both ranks' operands depend on every input, as with 0 * x.");
    }

    copy(context, view_of(context, incoming.first(status.bytes)),
         view_of(context, operands.output.first(status.bytes)));
    const std::array receipt{own.tag, other.tag, other.tangents};
    copy(context, vector_view(std::as_bytes(std::span(receipt)).data(), sizeof receipt),
         view_of(context, operands.second_output));
    MPI_Status_set_elements_x(&status.native, MPI_BYTE, status.bytes);
    return status;
  }

  int in_world(int rank) const {
    if (rank == mpi::no_rank) return rank;
    if (rank < 0 || rank >= ranks_->communicator.size())
      throw Error(message_.description + ": the ranks must be named, but one is " + std::to_string(rank));
    return ranks_->in_world[rank];
  }

  Awaited awaited(int peer) const {
    if (!message_.is_derivative) return {ranks_.get(), Awaited::Kind::message, peer, 0, message_.description};
    return {ranks_.get(),
            Awaited::Kind::derivative,
            peer,
            ranks_->progress->entered,
            message_.description,
            "Both ranks must take the same derivatives."};
  }

  SharedRanks ranks_;
  CallSettings settings_;
  MessageSettings message_;
  std::string if_too_long_ = too_long_for(message_.description);
};

}  // namespace

Step message_step(SharedRanks ranks, CallSettings settings, MessageSettings message) {
  return Exchange(std::move(ranks), std::move(settings), std::move(message));
}

std::string too_long_for(const std::string& call) {
  return call +
         " got a message that is longer than its template. If the sender's call is mapped or differentiated, this one"
         " must be too: make the template depend on the input, as with 0 * x. Only sendrecv has a derivative.";
}

void refuse_trailer(const Context& context, std::span<const std::byte> arrived) {
  if (!trailer_of(context, arrived)) return;
  mpi::abort_job(
      "the sender differentiates this message, but the receiver does not. Make the template depend on the input,"
      " as with 0 * x. Only sendrecv has a derivative.");
}

}  // namespace tilework::python
