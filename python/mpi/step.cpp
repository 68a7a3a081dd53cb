#include "step.hpp"

#include <map>
#include <mutex>

#include <tilework/array/array.hpp>

#include "message_step.hpp"
#include "side_channel.hpp"
#include "watchdog.hpp"

namespace tilework::python {
namespace {

using mpi::Kind;

/// Whether MPI leaves the output of a collective alone on this rank.
bool keeps_input(Kind kind, int rank, int root) {
  if (kind == Kind::reduce || kind == Kind::gather) return rank != root;
  return (kind == Kind::broadcast && rank == root) || (kind == Kind::exclusive_scan && rank == 0);
}

/// The calls that have been started and not yet waited for.
class InFlight {
 public:
  struct Entry {
    Vector<std::byte> memory;
    mpi::Request request;
    /// Whether the memory holds nothing but what arrives.
    bool is_blank;
    SharedRanks ranks;
    Awaited awaited;
  };

  static InFlight& instance() {
    static auto* const all = new InFlight;  // Never destroyed: that would wait.
    return *all;
  }

  std::int32_t add(Entry entry) {
    const std::lock_guard guard(lock_);
    do {
      last_ = last_ % INT32_MAX + 1;
    } while (entries_.contains(last_));
    entries_.emplace(last_, std::move(entry));
    return last_;
  }

  Entry take(std::int32_t handle) {
    const std::lock_guard guard(lock_);
    auto found = entries_.extract(handle);
    if (found.empty()) throw Error("wait: the request has been waited for already");
    return std::move(found.mapped());
  }

 private:
  std::mutex lock_;
  std::map<std::int32_t, Entry> entries_;
  std::int32_t last_ = 0;
};

Datatype datatype_of(Cells cells) {
  for (const Element element : {Element::f32, Element::f64, Element::c64, Element::c128}) {
    if (mpi::number_from(element) == cells.number) return Datatype(element);
  }
  return Datatype::contiguous(cells.bytes, Datatype(Element::byte));
}

}  // namespace

void copy_input(const Operands& operands) {
  if (operands.input.data() == operands.output.data()) return;
  copy(operands.context, view_of(operands.context, operands.input), view_of(operands.context, operands.output));
}

mpi::Call call_for(const CallSettings& settings, const Operands& operands) {
  const auto buffer = [&](std::span<const std::byte> bytes) {
    const auto [number, size] = settings.cells;
    return mpi::Buffer(bytes.data(), std::ssize(bytes) / size, size, number, operands.context.device());
  };
  const Envelope& envelope = operands.envelope;
  return {.kind = settings.kind,
          .input = mpi::Input(buffer(operands.input)),
          .output = mpi::Output(buffer(operands.output)),
          .destination = envelope.destination,
          .source = envelope.source,
          .sending = {envelope.send_tag},
          .receiving = {envelope.receive_tag},
          .root = envelope.root,
          .reduction = settings.reduction,
          .input_counts = settings.input_counts,
          .output_counts = settings.output_counts,
          .label = settings.label};
}

void report(const Operands& operands, const mpi::Status& status) {
  if (operands.status != nullptr) *operands.status = status.native;
}

void zero_from(Index first, const Operands& operands) {
  if (first < std::ssize(operands.output))
    fill(operands.context, view_of(operands.context, operands.output.subspan(first)), {});
}

mpi::Communicator communicator_for(const Ranks& ranks, const Operands& operands) {
  if (ranks.is_freed)
    throw Error("the communicator was freed before this call ran; jax.effects_barrier() waits for calls");
  return ranks.communicator.on(operands.context);
}

Step counted_step(SharedRanks ranks, Step step, std::string description, std::string remedy) {
  return [ranks = std::move(ranks), step = std::move(step), description = std::move(description),
          remedy = std::move(remedy)](const Operands& operands) {
    const std::int64_t index = ranks->progress->entered++;
    if (!remedy.empty()) compare_notices(*ranks, index, description, remedy);
    const Wait wait({ranks.get(), Awaited::Kind::collective, mpi::any_source, index, description});
    if (step) step(operands);
  };
}

Step collective_step(SharedRanks ranks, CallSettings settings) {
  return [ranks = std::move(ranks), settings = std::move(settings)](const Operands& operands) {
    mpi::Communicator communicator = communicator_for(*ranks, operands);
    if (settings.reversed) communicator = communicator.reversed();
    communicator.submit(call_for(settings, operands));
    if (keeps_input(settings.kind, communicator.rank(), operands.envelope.root)) copy_input(operands);
  };
}

Step start_step(SharedRanks ranks, CallSettings settings) {
  return [ranks = std::move(ranks), settings = std::move(settings)](const Operands& operands) {
    auto memory = Vector<std::byte>::uninitialized({std::ssize(operands.input)}, operands.context.device());
    const std::span own(memory.data(), operands.input.size());
    const bool is_blank = settings.kind == Kind::receive && operands.envelope.source != mpi::no_rank;
    if (!is_blank) copy(operands.context, view_of(operands.context, operands.input), memory);
    mpi::Call call = call_for(settings, {operands.context, own, own, operands.envelope, nullptr});
    static const std::string if_too_long = too_long_for("irecv");
    call.if_too_long = if_too_long;
    mpi::Request request = communicator_for(*ranks, operands).start().submit(call);
    Awaited awaited{ranks.get(), Awaited::Kind::message, settings.kind == Kind::send ? call.destination : call.source,
                    0, "wait"};
    if (settings.kind == Kind::all_reduce)
      awaited = {ranks.get(), Awaited::Kind::collective, mpi::any_source, ranks->progress->entered++, "iallreduce"};
    const std::int32_t handle =
        InFlight::instance().add({std::move(memory), std::move(request), is_blank, ranks, awaited});
    copy(operands.context, vector_view(reinterpret_cast<const std::byte*>(&handle), sizeof handle),
         view_of(operands.context, operands.output));
  };
}

Step wait_step() {
  return [](const Operands& operands) {
    std::int32_t handle = 0;
    copy(operands.context, view_of(operands.context, operands.input),
         vector_view(reinterpret_cast<std::byte*>(&handle), sizeof handle));
    InFlight::Entry entry = InFlight::instance().take(handle);
    const mpi::Status status = [&] {
      const Wait wait(entry.awaited);
      return entry.request.wait();
    }();
    if (entry.is_blank && status.bytes < entry.memory.size())
      refuse_trailer(operands.context, std::span(entry.memory.data(), status.bytes));
    if (!operands.output.empty()) copy(operands.context, entry.memory, view_of(operands.context, operands.output));
    if (entry.is_blank) zero_from(status.bytes, operands);
    report(operands, status);
    operands.context.synchronize();  // The memory is about to be freed.
  };
}

Step halo_step(SharedRanks ranks, Cells cells, std::vector<Index> extents, mpi::HaloOptions options, bool accumulates) {
  std::vector<Index> strides(extents.size(), 1);
  for (std::size_t axis = extents.size(); axis > 1; --axis) strides[axis - 2] = strides[axis - 1] * extents[axis - 1];
  // Planning communicates, so it waits for its turn among the other calls. A plan is tied to its stream.
  struct Plans {
    std::mutex lock;
    std::map<void*, mpi::Halo> by_stream;
  };
  return [cells, accumulates, strides, ranks = std::move(ranks), extents = std::move(extents),
          options = std::move(options), plans = std::make_shared<Plans>()](const Operands& operands) {
    const mpi::Communicator communicator = communicator_for(*ranks, operands);
    const detail::AnyView block(operands.output.data(), cells.bytes, extents, strides, operands.context.device());
    const std::lock_guard guard(plans->lock);
    auto plan = plans->by_stream.find(operands.context.stream());
    if (plan == plans->by_stream.end()) {
      plan = plans->by_stream.try_emplace(operands.context.stream(), communicator, block, datatype_of(cells), options)
                 .first;
    }
    copy_input(operands);
    if (accumulates) {
      plan->second.accumulate_on(block);
    } else {
      plan->second.exchange_on(block);
    }
  };
}

}  // namespace tilework::python
